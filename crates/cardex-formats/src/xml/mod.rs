//! Plain XML, and the reading that XSD and WSDL share with it.

mod canonical;
mod findings;
pub(crate) mod grammar;
mod limits;
mod names;
mod source;

pub(crate) use canonical::canonical;
pub(crate) use findings::Findings;
pub(crate) use names::{Name, PlainAttributes, children, children_named, documentation, qualify};
pub(crate) use source::{Sources, Trees, root_is_in};

use crate::format::Format;
use crate::{Analysis, Document, Unreadable};

pub(crate) type Node<'a> = roxmltree::Node<'a, 'a>;

pub(crate) struct Xml;

impl Format for Xml {
    fn detects(&self, document: &Document) -> bool {
        // XML that is past a limit is still XML, so that its refusal names the limit.
        source::markup(document.bytes).is_some_and(|text| !matches!(source::parse(&text), Err(Unreadable::Syntax(_))))
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let text = source::decode(document.bytes)?;
        let tree = source::parse(&text)?;
        Ok(Analysis { canonical: Some(canonical(tree.root())), ..Analysis::default() })
    }
}
