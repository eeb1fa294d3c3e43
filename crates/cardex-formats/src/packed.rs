//! Reads lists that are packed into one string.

/// Like [`str::split_terminator`] for an ASCII character, and several times quicker on short pieces.
pub(crate) fn pieces(packed: &str, end: char) -> impl Iterator<Item = &str> {
    let (mut ends, mut start) = (memchr::memchr_iter(end as u8, packed.as_bytes()), 0);
    std::iter::from_fn(move || {
        let rest = packed.get(start..).filter(|rest| !rest.is_empty())?;
        let piece = ends.next().map_or(rest, |end| &packed[start..end]);
        start += piece.len() + 1;
        Some(piece)
    })
}
