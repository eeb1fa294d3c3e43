//! `$ref` in models and prompts: following, inlining and rewriting.

use serde_json::Value;

use crate::json_schema::references::{self, Links, Parsed};
use crate::{Document, Unreadable};

/// A document's tree, with the trees of those that it refers to.
pub(crate) struct Linked<'a> {
    pub(crate) root: Value,
    referenced: Parsed<'a>,
}

impl<'a> Linked<'a> {
    pub(crate) fn new(root: Value, document: &Document<'a>) -> Self {
        Self { root, referenced: Parsed::new(document.references) }
    }

    pub(crate) fn links(&self) -> Links<'_> {
        Links::new(&self.root, &self.referenced)
    }

    /// The links of the schema under `member`. Authors mean by `#` either that schema or the whole document.
    pub(crate) fn schema_links(&self, member: &str) -> Links<'_> {
        let (own, whole) = (Links::new(&self.root[member], &self.referenced), self.links());
        let prefix = format!("/{member}/");
        let dangling_in_whole = whole.unresolved().iter().filter(|problem| problem.path.starts_with(&prefix)).count();
        if own.unresolved().len() <= dangling_in_whole { own } else { whole }
    }

    /// The top-level property names of the schema under `member`, which may be a bare `$ref` to it.
    pub(crate) fn property_names(&self, member: &str) -> impl Iterator<Item = &str> {
        let schema = &self.root[member];
        let resolved = if schema.get("$ref").is_some() { resolve(&self.schema_links(member), schema) } else { schema };
        resolved["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str())
    }
}

/// What a `$ref` leads to, or else the value itself.
pub(crate) fn resolve<'a>(links: &Links<'a>, value: &'a Value) -> &'a Value {
    links.follow(value).unwrap_or(value)
}

pub(crate) fn dereference(root: &Value, document: &Document) -> Result<Vec<u8>, Unreadable> {
    Ok(written(&references::inline(root, document.references)?, root, document))
}

pub(crate) fn rewrite(root: &Value, document: &Document, addresses: &[(&str, &str)]) -> Vec<u8> {
    let mut rewritten = root.clone();
    references::rewrite(&mut rewritten, addresses);
    written(&rewritten, root, document)
}

/// The published bytes if nothing changed, or else JSON, which a YAML reader takes as well.
fn written(result: &Value, original: &Value, document: &Document) -> Vec<u8> {
    if result == original { document.bytes.to_vec() } else { result.to_string().into_bytes() }
}
