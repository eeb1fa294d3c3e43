//! Versions, and what is known of their content.

use cardex_formats::Description;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{Metadata, Millis, Number, Stamps, is_default};
use crate::trust::{Check, Review};
use crate::{ArtifactId, BranchId, Digest, EntryName, GroupId, VersionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    /// Within an artifact, it rises with `order`.
    pub number: Number,
    pub artifact: Number,
    pub id: VersionId,
    pub global_id: i64,
    /// One more than the highest in its artifact when it was made.
    pub order: u32,
    pub state: State,
    /// Each branch that it is on, with its place there; the highest place is the tip.
    pub branches: Vec<(BranchId, u32)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub comments: Vec<Comment>,
    pub stamps: Stamps,
    pub content: Content,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<Box<Review>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Enabled,
    Deprecated,
    Disabled,
    Sunset,
    Draft,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    /// Shared by versions with the same `hash`.
    pub id: i64,
    /// The hash of the bytes alone, under which they are stored.
    pub blob: Digest,
    /// The hash of the bytes and the references.
    pub hash: Digest,
    /// The hash of the canonical form and the references.
    pub canonical_hash: Digest,
    pub media_type: CompactString,
    pub size: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    /// A draft's content, which shares its id with nothing and is not found by id or hash.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provisional: bool,
    /// The [`cardex_formats::DESCRIBER`] that made `description` and `canonical_hash`.
    pub describer: u16,
    pub description: Description,
    /// It is empty unless this is an Agent Card with signatures.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub signatures: Box<[Check]>,
}

/// Its fields are hashed with the content in exactly this form, as Apicurio does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// As the publisher wrote it; none is the default group.
    pub group_id: Option<GroupId>,
    pub artifact_id: ArtifactId,
    /// None is the latest.
    pub version: Option<VersionId>,
    /// The text by which the content refers to it.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub id: CompactString,
    pub owner: CompactString,
    pub created_on: Millis,
    pub value: String,
}

impl State {
    /// Whether a branch may resolve to a version in this state when it is read.
    pub fn is_current(self) -> bool {
        !matches!(self, Self::Disabled | Self::Sunset)
    }
}

impl Version {
    /// It stays in memory for good, and lists that were grown or parsed have room to spare.
    pub(crate) fn compacted(mut self) -> Self {
        self.branches = self.branches.as_slice().into();
        self.content.description.interfaces = self.content.description.interfaces.as_slice().into();
        self
    }
}

impl Content {
    /// The hash that identifies content: of its bytes, and then of its references if it has any.
    pub(crate) fn hash_of(bytes: &[u8], references: &[Reference]) -> Digest {
        if references.is_empty() {
            return Digest::of(&[bytes]);
        }
        Digest::of(&[bytes, &serde_json::to_vec(references).expect("references are plain data")])
    }
}

impl Reference {
    pub fn group(&self) -> GroupId {
        self.group_id.clone().unwrap_or_default()
    }

    pub fn target_name(&self) -> EntryName {
        EntryName::new(&self.group(), &self.artifact_id, self.version.as_ref())
    }
}
