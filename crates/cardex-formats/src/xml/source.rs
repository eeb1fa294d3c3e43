//! Turns the bytes of a document, and of those that it refers to, into XML trees.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8};

use super::{Node, limits};
use crate::{Document, Problem, Unreadable, syntax};

/// The decoded texts, which the trees borrow.
pub(crate) struct Sources<'a> {
    main: Cow<'a, str>,
    referenced: Vec<(&'a str, Result<Cow<'a, str>, Unreadable>)>,
}

pub(crate) struct Trees<'a> {
    main: roxmltree::Document<'a>,
    referenced: HashMap<&'a str, Result<roxmltree::Document<'a>, Unreadable>>,
}

impl<'a> Sources<'a> {
    pub fn decode(document: &Document<'a>) -> Result<Self, Unreadable> {
        let referenced = document.references.iter().map(|other| (other.name, decode(other.bytes))).collect();
        Ok(Self { main: decode(document.bytes)?, referenced })
    }

    pub fn parse(&self) -> Result<Trees<'_>, Unreadable> {
        let referenced =
            self.referenced.iter().map(|(name, text)| (*name, text.as_deref().map_err(Clone::clone).and_then(parse)));
        Ok(Trees { main: parse(&self.main)?, referenced: referenced.collect() })
    }
}

impl Trees<'_> {
    pub fn root(&self) -> Node<'_> {
        self.main.root_element()
    }

    /// The root element of the document at a location. `None` if it was not supplied.
    pub fn referenced(&self, location: &str) -> Option<Result<Node<'_>, &Unreadable>> {
        Some(self.referenced.get(location)?.as_ref().map(|tree| tree.root_element()))
    }
}

/// Whether the document is XML with a root element in one of the namespaces.
pub(crate) fn root_is_in(document: &Document, namespaces: &[&str]) -> bool {
    let Some(text) = markup(document.bytes) else { return false };
    namespaces.iter().any(|namespace| text.contains(namespace))
        && parse(&text)
            .is_ok_and(|tree| tree.root_element().tag_name().namespace().is_some_and(|own| namespaces.contains(&own)))
}

/// The text, if it opens as XML does.
pub(super) fn markup(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let may_be_markup = bytes.trim_ascii_start().starts_with(b"<") || Encoding::for_bom(bytes).is_some();
    may_be_markup.then(|| decode(bytes).ok())?.filter(|text| text.trim_start().starts_with('<'))
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    // Text sent inside JSON arrives as UTF-8 whatever it declares, so the declaration is only the second choice.
    syntax::text(bytes).or_else(|error| {
        let encoding = declared_encoding(bytes).filter(|encoding| encoding.output_encoding() != UTF_8);
        encoding.and_then(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes)).ok_or(error)
    })
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let rest = &declaration[memchr::memmem::find(declaration, b"encoding")?..];
    Encoding::for_label(rest.split(|byte| matches!(byte, b'"' | b'\'')).nth(1)?)
}

pub(super) fn parse(text: &str) -> Result<roxmltree::Document<'_>, Unreadable> {
    use roxmltree::Error;

    limits::check(text.as_bytes())?;
    roxmltree::Document::parse(text).map_err(|error| match error {
        Error::DtdDetected => Unreadable::Limit("XML may not have a DTD or declare entities".into()),
        Error::NamespacesLimitReached => Unreadable::Limit("XML may declare at most 65535 namespaces".into()),
        _ => {
            let problem = Problem::new("", format!("not well-formed XML: {error}"));
            Unreadable::Syntax(problem.at(error.pos().row as usize, error.pos().col as usize))
        }
    })
}
