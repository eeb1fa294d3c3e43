//! What faces and indexes know of a document. They never read its bytes.

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::{IndexKeys, KeyKind, Parts};

/// The number of the code that makes descriptions and canonical forms.
/// Raise it when either changes, and stored ones are made again.
pub const DESCRIBER: u16 = 1;

/// This is stored and held in memory for every version, so it keeps only what is searched or listed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Description {
    /// The edition of the language, such as `0.3` for an Agent Card or `3.1` for OpenAPI.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialect: Option<CompactString>,
    /// What the document calls itself; an id is derived from it where the publisher gives none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<CompactString>,
    /// A name for people, where the document has one beside `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<CompactString>,
    /// The document's own description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<CompactString>,
    /// Its skills or tools, in the document's order.
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub parts: Parts,
    /// Where an agent is reached, in its order of preference.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub interfaces: Vec<Interface>,
    #[serde(skip_serializing_if = "IndexKeys::is_empty")]
    pub keys: IndexKeys,
    /// The `urn:apicurio:` links in the document, without repeats.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Interface {
    pub url: Box<str>,
    /// As the card spells it; compare without case.
    pub protocol_binding: CompactString,
    pub protocol_version: CompactString,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tenant: Option<Box<str>>,
}

/// The target of `urn:apicurio:<group>/<artifact>[@<version>]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Link {
    pub group: CompactString,
    pub artifact: CompactString,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<CompactString>,
}

impl Description {
    /// The values of the keys of one kind.
    pub fn values(&self, kind: KeyKind) -> impl Iterator<Item = &str> {
        self.keys.iter().filter(move |key| key.0 == kind).map(|key| key.1)
    }
}
