//! What a source is told to follow.

use cardex_formats::ArtifactType;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::records::Labels;
use crate::{Error, GroupId, Result};

const TEXT_BYTES: usize = 2048;
const LONGEST_INTERVAL: u32 = 7 * 24 * 3600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    /// One agent, MCP server or document.
    Url,
    /// The documents below a folder on the server.
    Folder,
    /// The annotated Services of a cluster.
    Kubernetes,
    /// An ARD or AI Catalog manifest.
    Manifest,
    /// The servers of an MCP Registry.
    McpRegistry,
    /// The artifacts of an Apicurio Registry or a Cardex.
    Apicurio,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SourceTerms {
    pub kind: SourceKind,
    /// A URL, the absolute path of a folder, or a Kubernetes namespace, where `*` is all of them.
    pub location: String,
    /// Where its entries are published.
    #[serde(default)]
    #[schemars(with = "String")]
    pub group: GroupId,
    /// How often it is read. By default that depends on the kind.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interval_seconds: Option<u32>,
    /// Narrows the listing: a label selector in Kubernetes, part of a name in an MCP Registry, a group in Apicurio.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
    /// Only documents of these types; by default all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub types: Vec<ArtifactType>,
    /// Labels for each entry that it creates.
    #[serde(default, skip_serializing_if = "Labels::is_empty")]
    pub labels: Labels,
    /// Where the server finds a bearer token for the location's own origin: `env:NAME` or `file:PATH`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl SourceKind {
    pub const ALL: [Self; 6] =
        [Self::Url, Self::Folder, Self::Kubernetes, Self::Manifest, Self::McpRegistry, Self::Apicurio];

    pub fn name(self) -> &'static str {
        match self {
            Self::Url => "url",
            Self::Folder => "folder",
            Self::Kubernetes => "kubernetes",
            Self::Manifest => "manifest",
            Self::McpRegistry => "mcp-registry",
            Self::Apicurio => "apicurio",
        }
    }

    /// Whether its documents come from the agents and servers themselves, and not from a list of them.
    pub fn is_first_hand(self) -> bool {
        matches!(self, Self::Url | Self::Kubernetes)
    }
}

impl SourceTerms {
    pub fn interval_seconds(&self) -> u32 {
        self.interval_seconds.unwrap_or(match self.kind {
            SourceKind::Url | SourceKind::Folder | SourceKind::Kubernetes => 30,
            SourceKind::Manifest | SourceKind::McpRegistry | SourceKind::Apicurio => 900,
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        use SourceKind::{Folder, Kubernetes, Manifest, Url};
        let labels = self.labels.iter().map(|(key, value)| key.len() + value.len()).sum();
        let texts = [Some(&self.location), self.select.as_ref(), self.secret.as_ref()];
        let fault = if texts.into_iter().flatten().map(String::len).chain([labels]).any(|bytes| bytes > TEXT_BYTES) {
            format!("a source's location, select, secret and labels each take up to {TEXT_BYTES} bytes")
        } else if !(1..=LONGEST_INTERVAL).contains(&self.interval_seconds()) {
            format!("the interval is from 1 to {LONGEST_INTERVAL} seconds")
        } else if self.select.is_some() && matches!(self.kind, Url | Folder | Manifest) {
            format!("a {} source has nothing to select by", self.kind.name())
        } else if self.secret.is_some() && matches!(self.kind, Folder | Kubernetes) {
            format!("a {} source takes no secret", self.kind.name())
        } else {
            return Ok(());
        };
        Err(Error::bad_request(fault))
    }
}
