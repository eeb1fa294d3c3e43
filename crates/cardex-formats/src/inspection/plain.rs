//! A text as its reader takes it: with JSON's escapes decoded, and without invisible characters.

use std::ops::Range;

use crate::skill::scan::hidden::is_invisible;

pub(super) struct Plain {
    pub text: String,
    /// Pairs of a place here and its place in the original, from each of which the two run alike.
    shifts: Vec<(usize, usize)>,
}

impl Plain {
    /// `None` if it would be the same. An escape that the text ends in the middle of is left out.
    pub fn of(original: &str) -> Option<Self> {
        if memchr::memchr(b'\\', original.as_bytes()).is_none()
            && (original.is_ascii() || !original.contains(is_invisible))
        {
            return None;
        }
        let (mut plain, mut rest) = (Self { text: String::new(), shifts: vec![(0, 0)] }, original);
        while let Some(first) = rest.chars().next().filter(|_| !is_unfinished(rest)) {
            let (letter, length) = escaped(rest).unwrap_or((first, first.len_utf8()));
            rest = &rest[length..];
            plain.text.extend(Some(letter).filter(|letter| !is_invisible(*letter)));
            if length != letter.len_utf8() || is_invisible(letter) {
                plain.shifts.push((plain.text.len(), original.len() - rest.len()));
            }
        }
        Some(plain)
    }

    /// Where the character at this place stands in the original.
    pub fn origin(&self, place: usize) -> usize {
        let (here, there) = self.shifts[self.shifts.partition_point(|(here, _)| *here <= place) - 1];
        there + (place - here)
    }

    pub fn origins(&self, range: Range<usize>) -> Range<usize> {
        self.origin(range.start)..self.origin(range.end)
    }

    /// The first place whose origin is not before this one.
    pub fn place_from(&self, origin: usize) -> usize {
        (0..self.text.len()).find(|place| self.origin(*place) >= origin).unwrap_or(self.text.len())
    }
}

/// The character that the text starts with an escape for, and the length of that.
fn escaped(text: &str) -> Option<(char, usize)> {
    let letter = match text.strip_prefix('\\')?.chars().next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        letter @ ('"' | '/' | '\\') => letter,
        'u' => return Some((char::from_u32(u32::from_str_radix(text.get(2..6)?, 16).ok()?)?, 6)),
        _ => return None,
    };
    Some((letter, 2))
}

fn is_unfinished(text: &str) -> bool {
    let is_short_number = |digits: &str| digits.len() < 4 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    text == "\\" || text.strip_prefix("\\u").is_some_and(is_short_number)
}
