//! One thing that a source lists, and what is remembered of reading it.

use std::path::PathBuf;

use bytes::Bytes;
use cardex_catalog::Digest;
use cardex_catalog::records::Labels;
use cardex_formats::ArtifactType;
use url::Url;

use crate::finder::{Place, Validators};

/// That of the one item of a URL source.
pub(super) const ONLY_KEY: &str = "url";

pub(super) struct Item {
    /// It stays the same for as long as the source means the same thing.
    pub key: String,
    pub body: Body,
    /// What to make the id from, in place of the document's own name.
    pub name: Option<String>,
    pub artifact_type: Option<ArtifactType>,
    /// Its publisher's own `urn:air`.
    pub identifier: Option<String>,
    pub labels: Labels,
    pub deprecated: bool,
}

pub(super) enum Body {
    Inline(Bytes),
    File(PathBuf),
    Download(Url),
    /// Any address of an agent or an MCP server.
    Live(Url),
    /// It is listed in a way that cannot be followed, for this reason.
    Unusable(String),
}

/// It lives in memory only: losing it costs one full read.
#[derive(Default)]
pub(super) struct Trace {
    /// The address that was listed, and where that led.
    pub way: Option<(Url, Place)>,
    /// Of the document that has this digest.
    pub validators: Option<(Digest, Validators)>,
}

impl Item {
    pub fn new(key: impl Into<String>, body: Body) -> Self {
        let (name, artifact_type, identifier, labels, deprecated) = Default::default();
        Self { key: key.into(), body, name, artifact_type, identifier, labels, deprecated }
    }

    /// It changes with all that is published for the item.
    pub fn digest(&self, bytes: &[u8]) -> Digest {
        let labels = self.labels.iter().flat_map(|(key, value)| [key.as_bytes(), value.as_bytes()]);
        Digest::of(&[bytes].into_iter().chain(labels).collect::<Vec<_>>())
    }
}
