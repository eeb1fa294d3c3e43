//! XML Schema 1.0, with the additions of 1.1 read but not judged.

mod builtin;
mod chains;
mod check;
mod compare;
mod facets;
mod grammar;
mod schemas;

use crate::distinct::distinct;
use crate::format::Format;
use crate::xml::{self, Node, PlainAttributes, Sources, children, children_named};
use crate::{Analysis, Comparison, Description, Document, Key, KeyKind, Unreadable};
use schemas::Schemas;

const NAMESPACE: &str = "http://www.w3.org/2001/XMLSchema";
/// The elements that bring in another schema.
const INCLUSIONS: &[&str] = &["import", "include", "redefine", "override"];

pub(crate) struct Xsd;

impl Format for Xsd {
    fn detects(&self, document: &Document) -> bool {
        xml::root_is_in(document, &[NAMESPACE])
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let sources = Sources::decode(document)?;
        let trees = sources.parse()?;
        let root = trees.root();
        Ok(Analysis {
            problems: check::check(&Schemas::gather(&trees)?),
            description: describe(root),
            canonical: Some(xml::canonical(root.document().root())),
            reference_names: distinct(locations(root)).into_iter().map(String::from).collect(),
        })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(compare::compare(older, newer))
    }
}

/// Where a schema says that the schemas it builds on are.
pub(crate) fn locations<'a>(schema: Node<'a>) -> impl Iterator<Item = &'a str> {
    children_named(schema, INCLUSIONS).filter_map(|inclusion| inclusion.plain("schemaLocation"))
}

/// The index keys of a schema's global elements and types.
pub(crate) fn keys(schema: Node) -> impl Iterator<Item = Key> {
    children(schema).filter_map(|child| {
        let kind = match child.tag_name().name() {
            "element" => KeyKind::Element,
            "complexType" | "simpleType" => KeyKind::Type,
            _ => return None,
        };
        Some(Key(kind, child.plain("name")?.into()))
    })
}

fn describe(schema: Node) -> Description {
    let namespace = schema.plain("targetNamespace").map(|name| Key(KeyKind::Namespace, name.into()));
    Description {
        text: children_named(schema, &["annotation"]).find_map(xml::documentation),
        version: schema.plain("version").map(Into::into),
        keys: namespace.into_iter().chain(keys(schema)).collect(),
        ..Description::default()
    }
}

/// Whether a boolean attribute is present and true.
fn is_set(node: Node, attribute: &str) -> bool {
    matches!(node.plain(attribute).map(str::trim), Some("true" | "1"))
}
