//! Writes any id in the few characters that a protocol allows in a name, without loss.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Text as one segment of a path.
pub fn segment(text: &str) -> impl Display {
    utf8_percent_encode(text, SEGMENT)
}

/// Letters, digits, `-` and `marks` stay. Any other byte becomes `--` and two hex digits, and so does a `-` before either.
pub fn escape<'a>(id: &'a str, marks: &[u8]) -> Cow<'a, str> {
    let bytes = id.as_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || marks.contains(byte);
    let stays = |at: usize| is_plain(&bytes[at]) || (bytes[at] == b'-' && bytes.get(at + 1).is_none_or(is_plain));
    if (0..bytes.len()).all(stays) {
        return id.into();
    }
    let mut escaped = String::with_capacity(id.len() + 8);
    for (at, byte) in bytes.iter().enumerate() {
        match stays(at) {
            true => escaped.push(char::from(*byte)),
            false => write!(escaped, "--{byte:02X}").expect("a string takes any text"),
        }
    }
    escaped.into()
}

/// `None` for what [`escape`] cannot have written.
pub fn unescape(name: &str) -> Option<String> {
    let mut pieces = name.split("--");
    let mut id = String::from(pieces.next()?);
    for piece in pieces {
        let (code, rest) = piece.split_at_checked(2)?;
        id.push(char::from(u8::from_str_radix(code, 16).ok()?));
        id.push_str(rest);
    }
    Some(id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_id_comes_back() {
        let letters = ["", "a", "-", "/", "_", "2", "D"];
        for number in 0..7_usize.pow(5) {
            let id: String = (0..5).map(|place| letters[number / 7_usize.pow(place) % 7]).collect();
            let escaped = escape(&id, b"_");
            assert!(!escaped.contains('/'));
            assert_eq!(unescape(&escaped), Some(id));
        }
        assert_eq!(escape("my-agent_2", b"_"), "my-agent_2");
    }
}
