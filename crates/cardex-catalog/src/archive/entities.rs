//! The entries of an archive. Apicurio refuses unknown fields, so those of the 2.x layout are only ever read.

use std::collections::BTreeMap;

use cardex_formats::ArtifactType;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::records::{Labels, Metadata, Millis, Stamps, State};
use crate::{ArtifactId, BranchId, GroupId, VersionId};

/// How the hash of a draft's content starts, where it shares its id with nothing.
pub const DRAFT_HASH: &str = "draft:";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContentEntity {
    pub content_id: i64,
    pub canonical_hash: Option<String>,
    pub content_hash: Option<String>,
    pub artifact_type: Option<CompactString>,
    pub content_type: Option<CompactString>,
    pub serialized_references: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GlobalRuleEntity {
    pub rule_type: CompactString,
    pub configuration: CompactString,
}

/// A group's rule, or an artifact's.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleEntity {
    pub group_id: Option<GroupId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact_id: Option<ArtifactId>,
    #[serde(rename = "type")]
    pub rule_type: CompactString,
    pub configuration: CompactString,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GroupEntity {
    pub group_id: Option<GroupId>,
    #[serde(flatten)]
    pub texts: Texts,
    #[serde(flatten)]
    pub audit: Audit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ArtifactEntity {
    pub group_id: Option<GroupId>,
    pub artifact_id: ArtifactId,
    pub artifact_type: ArtifactType,
    #[serde(flatten)]
    pub texts: Texts,
    #[serde(flatten)]
    pub audit: Audit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VersionEntity {
    pub global_id: i64,
    pub group_id: Option<GroupId>,
    pub artifact_id: ArtifactId,
    pub version: VersionId,
    #[serde(default, alias = "versionId")]
    pub version_order: u32,
    pub state: Option<State>,
    pub content_id: i64,
    /// In the 2.x layout, which has no entry for the artifact.
    #[serde(skip_serializing)]
    pub artifact_type: Option<ArtifactType>,
    #[serde(flatten)]
    pub texts: Texts,
    #[serde(flatten)]
    pub audit: Audit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchEntity {
    pub group_id: Option<GroupId>,
    pub artifact_id: ArtifactId,
    pub branch_id: BranchId,
    pub description: Option<String>,
    #[serde(default)]
    pub system_defined: bool,
    /// The tip comes last.
    pub versions: Option<Vec<VersionId>>,
    #[serde(flatten)]
    pub audit: Audit,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CommentEntity {
    pub global_id: i64,
    pub comment_id: CompactString,
    #[serde(alias = "createdBy")]
    pub owner: Option<CompactString>,
    #[serde(default)]
    pub created_on: Millis,
    pub value: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Texts {
    /// A group has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    description: Option<String>,
    labels: Option<WireLabels>,
    #[serde(skip_serializing)]
    properties: Option<WireLabels>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "labels that are a map or a list of strings")]
enum WireLabels {
    Map(BTreeMap<String, Option<String>>),
    Words(Vec<String>),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    #[serde(alias = "createdBy")]
    owner: Option<CompactString>,
    created_on: Option<Millis>,
    modified_by: Option<CompactString>,
    modified_on: Option<Millis>,
}

impl From<&Metadata> for Texts {
    fn from(Metadata { name, description, labels }: &Metadata) -> Self {
        let labels = labels.iter().map(|(key, value)| (key.clone(), Some(value.clone()))).collect();
        Self {
            name: name.clone(),
            description: description.clone(),
            labels: Some(WireLabels::Map(labels)),
            properties: None,
        }
    }
}

impl From<Texts> for Metadata {
    fn from(texts: Texts) -> Self {
        let mut labels = Labels::new();
        for wire in [texts.labels, texts.properties].into_iter().flatten() {
            match wire {
                WireLabels::Map(map) => {
                    labels.extend(map.into_iter().map(|(key, value)| (key, value.unwrap_or_default())))
                }
                WireLabels::Words(words) => labels.extend(words.into_iter().map(|word| (word, String::new()))),
            }
        }
        Self { name: texts.name, description: texts.description, labels }
    }
}

impl From<&Stamps> for Audit {
    fn from(stamps: &Stamps) -> Self {
        let Stamps { owner, created_on, modified_by, modified_on } = stamps.clone();
        Self {
            owner: Some(owner),
            created_on: Some(created_on),
            modified_by: Some(modified_by),
            modified_on: Some(modified_on),
        }
    }
}

impl From<Audit> for Stamps {
    fn from(audit: Audit) -> Self {
        let (owner, created_on) = (audit.owner.unwrap_or_default(), audit.created_on.unwrap_or_default());
        let modified_on = audit.modified_on.filter(|time| *time != 0).unwrap_or(created_on);
        Self { modified_by: audit.modified_by.unwrap_or_else(|| owner.clone()), owner, created_on, modified_on }
    }
}
