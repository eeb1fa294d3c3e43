//! Groups, artifacts and their branches.

use cardex_formats::ArtifactType;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{Metadata, Number, Stamps, is_default};
use crate::rules::Rules;
use crate::{ArtifactId, BranchId, GroupId};

/// The default group has no record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub number: Number,
    pub id: GroupId,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Rules,
    pub stamps: Stamps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    pub number: Number,
    pub group: GroupId,
    pub id: ArtifactId,
    #[serde(rename = "type")]
    pub artifact_type: ArtifactType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Metadata,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Rules,
    /// `latest` and `drafts` are here only once they have a description. Versions say which branches they are on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub branches: Vec<Branch>,
    /// What derived the id from the content, if the publisher gave none. Only the same origin adds to it by name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<CompactString>,
    /// Deleted, but not erased: it is in no list or search, and its history stays.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: bool,
    pub stamps: Stamps,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub id: BranchId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The catalog decides which versions are on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub system: bool,
    pub stamps: Stamps,
}

impl Artifact {
    pub(crate) fn new(
        number: Number,
        group: GroupId,
        id: ArtifactId,
        artifact_type: ArtifactType,
        stamps: Stamps,
    ) -> Self {
        let (metadata, rules, branches, origin, retired) = Default::default();
        Self { number, group, id, artifact_type, metadata, rules, branches, origin, retired, stamps }
    }
}
