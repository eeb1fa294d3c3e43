//! Bounds text from a document, since one long name can be repeated in every problem or change below it.

use std::borrow::Cow;

const MAX_BYTES: usize = 1024;
const GAP: &str = "…";

/// Leaves out the middle of a long text: the start of a path says where it is, and the end what it is about.
pub(crate) fn shorten(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_BYTES {
        return text.into();
    }
    let half = (MAX_BYTES - GAP.len()) / 2;
    let (start, end) = (text.floor_char_boundary(half), text.ceil_char_boundary(text.len() - half));
    [&text[..start], GAP, &text[end..]].concat().into()
}
