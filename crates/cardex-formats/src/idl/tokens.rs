//! Splits Protobuf and Thrift into tokens.

/// A name with its dots, a number, a string with its quotes, or one other character.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub offset: usize,
}

/// Skips blanks and comments. A string or comment that never closes yields its first character as a token.
pub(crate) struct Tokens<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let rest = &self.text.as_bytes()[self.offset..];
            let skipped = match rest {
                [] => return None,
                [b' ' | b'\t'..=b'\r', ..] => Some(1),
                [b'#', ..] | [b'/', b'/', ..] => Some(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
                [b'/', b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|end| end + 4),
                _ => None,
            };
            if let Some(length) = skipped {
                self.offset += length;
                continue;
            }
            let length = match rest {
                [b'/', b'*', ..] => None,
                [b'"' | b'\'', ..] => string_length(rest),
                [b'+' | b'-', b'0'..=b'9' | b'.', ..] => Some(1 + word_length(&rest[1..])),
                _ => Some(word_length(rest).max(1)),
            };
            let offset = self.offset;
            let end = self.text.ceil_char_boundary(offset + length.unwrap_or(1));
            self.offset = if length.is_some() { end } else { self.text.len() };
            return Some(Token { text: &self.text[offset..end], offset });
        }
    }
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(bytes[0], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn word_length(bytes: &[u8]) -> usize {
    let plain =
        |bytes: &[u8]| bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count();
    let (word, rest) = bytes.split_at(plain(bytes));
    match (word, rest) {
        ([b'0', b'x' | b'X', ..], _) => word.len(),
        ([b'0'..=b'9' | b'.', .., b'e' | b'E'], [b'+' | b'-', exponent @ ..]) => word.len() + 1 + plain(exponent),
        _ => word.len(),
    }
}

/// The tokens with one space between them: a canonical form without layout or comments.
pub(crate) fn spaced<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for token in tokens {
        bytes.extend_from_slice(token.text.as_bytes());
        bytes.push(b' ');
    }
    bytes.pop();
    bytes
}
