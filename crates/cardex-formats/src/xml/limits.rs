//! A scan of the tags that refuses what would make the parser, or a walk of its tree, deep or slow.

use memchr::{memchr, memmem};

use crate::Unreadable;
use crate::syntax::MAX_DEPTH;

/// The parser compares each attribute of an element with every other.
const MAX_ATTRIBUTES: usize = 256;
/// The parser copies the declarations in scope for each element that adds one.
const MAX_NAMESPACES_IN_SCOPE: usize = 256;
/// It is part of every name, so it is read again for each.
const MAX_NAMESPACE_BYTES: usize = 2048;

/// Malformed text passes, for the parser to describe.
pub(super) fn check(mut rest: &[u8]) -> Result<(), Unreadable> {
    // The number of namespace declarations in scope, for each open element.
    let mut open = Vec::new();
    while let Some(start) = memchr(b'<', rest) {
        rest = &rest[start + 1..];
        match rest {
            [b'!', b'-', b'-', comment @ ..] => rest = after(comment, b"-->"),
            [b'!', b'[', data @ ..] => rest = after(data, b"]]>"),
            [b'?', instruction @ ..] => rest = after(instruction, b"?>"),
            [b'!', ..] => break,
            [b'/', ..] => drop(open.pop()),
            _ => {
                let tag = StartTag::read(rest);
                let in_scope = open.last().unwrap_or(&0) + tag.declarations;
                within(open.len() + 1, MAX_DEPTH, "levels of nesting")?;
                within(tag.attributes, MAX_ATTRIBUTES, "attributes on one element")?;
                within(in_scope, MAX_NAMESPACES_IN_SCOPE, "namespace declarations in scope")?;
                within(tag.longest_namespace, MAX_NAMESPACE_BYTES, "bytes in the name of a namespace")?;
                if !rest[..tag.length].ends_with(b"/") {
                    open.push(in_scope);
                }
                rest = &rest[tag.length..];
            }
        }
    }
    Ok(())
}

fn within(count: usize, limit: usize, what: &str) -> Result<(), Unreadable> {
    if count > limit { Err(Unreadable::Limit(format!("the XML is past the limit of {limit} {what}"))) } else { Ok(()) }
}

fn after<'a>(text: &'a [u8], end: &[u8]) -> &'a [u8] {
    memmem::find(text, end).map_or(&[], |at| &text[at + end.len()..])
}

#[derive(Default)]
pub(super) struct StartTag {
    /// The number of bytes before its `>`.
    length: usize,
    attributes: usize,
    pub declarations: usize,
    longest_namespace: usize,
}

impl StartTag {
    pub fn read(text: &[u8]) -> Self {
        let (mut tag, mut names_namespace) = (Self::default(), false);
        while let Some(&byte) = text.get(tag.length) {
            let rest = &text[tag.length + 1..];
            match byte {
                b'>' => break,
                b'"' | b'\'' => {
                    tag.attributes += 1;
                    let value = memchr(byte, rest).map_or(rest.len(), |end| end + 1);
                    tag.length += value;
                    if std::mem::take(&mut names_namespace) {
                        tag.longest_namespace = tag.longest_namespace.max(value.saturating_sub(1));
                    }
                }
                _ if byte.is_ascii_whitespace() => {
                    let declares = rest.starts_with(b"xmlns");
                    tag.declarations += usize::from(declares);
                    names_namespace |=
                        declares || rest.starts_with(b"targetNamespace") || rest.starts_with(b"namespace");
                }
                _ => {}
            }
            tag.length += 1;
        }
        tag
    }
}
