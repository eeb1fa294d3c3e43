//! Records as Apicurio's clients read them. Null fields are left out, and so is the id of the default group.

use std::collections::BTreeMap;

use cardex_catalog::query::Page;
use cardex_catalog::records::{Artifact, Branch, Group, Labels, Metadata, Millis, Stamps, State, Version};
use cardex_catalog::{ArtifactEntry, ArtifactId, GroupId, Result, Scope, VersionEntry};
use cardex_formats::{ArtifactType, Problem};
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::http::{Query, Response, reply};
use crate::written::Form;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct GroupJson<'a> {
    group_id: &'a GroupId,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ArtifactJson<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    artifact_type: ArtifactType,
    #[serde(flatten)]
    common: Common<'a>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    retired: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct VersionJson<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    version: &'a str,
    artifact_type: ArtifactType,
    global_id: i64,
    content_id: i64,
    state: State,
    #[serde(flatten)]
    common: Common<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BranchJson<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    branch_id: &'a str,
    system_defined: bool,
    #[serde(flatten)]
    common: Common<'a>,
}

/// A reply with the faults of content that was stored all the same.
#[derive(Serialize)]
pub(super) struct Warned<'a, T> {
    #[serde(flatten)]
    pub reply: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Cause<'a>>,
}

#[derive(Serialize)]
pub(super) struct Cause<'a> {
    description: &'a str,
    context: &'a str,
}

/// UTC, in whole seconds.
pub(super) struct Date(pub Millis);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Place<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group_id: Option<&'a GroupId>,
    artifact_id: &'a ArtifactId,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Common<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    labels: Option<&'a Labels>,
    owner: &'a str,
    created_on: Date,
    modified_by: &'a str,
    modified_on: Date,
}

#[derive(Serialize)]
struct List<'a, T> {
    count: usize,
    #[serde(flatten)]
    items: BTreeMap<&'a str, Vec<T>>,
}

/// `{"count": …, key: […]}`.
pub(super) fn list<T, Json: Serialize>(
    query: &Query,
    key: &str,
    page: Page<T>,
    json: impl Fn(T) -> Json,
) -> Result<Response> {
    let count = if query.flag("skipCount")? { 0 } else { page.count };
    let items: Vec<_> = page.items.into_iter().map(json).collect();
    reply::json_of_size(64 + items.len() * 320, &List { count, items: BTreeMap::from([(key, items)]) })
}

pub(super) fn artifacts(query: &Query, Page { count, items }: Page<&ArtifactEntry>) -> Result<Response> {
    let form = Form::new("apicurio", ());
    let items = items.into_iter().map(|entry| form.of(entry).get_or_write(|| ArtifactJson::of(entry)));
    list(query, "artifacts", Page { count, items: items.collect::<Result<_>>()? }, |json| json)
}

impl<'a> GroupJson<'a> {
    pub fn of(group: &'a Group) -> Self {
        Self { group_id: &group.id, common: Common { name: None, ..Common::of(&group.metadata, &group.stamps) } }
    }
}

impl<'a> ArtifactJson<'a> {
    pub fn of(entry: &'a ArtifactEntry) -> Self {
        Self::of_record(&entry.artifact)
    }

    pub fn of_record(artifact: &'a Artifact) -> Self {
        let Artifact { group, id, artifact_type, metadata, stamps, retired, .. } = artifact;
        Self {
            place: Place::of(group, id),
            artifact_type: *artifact_type,
            common: Common::of(metadata, stamps),
            retired: *retired,
        }
    }
}

impl<'a> VersionJson<'a> {
    pub fn of(entry: &'a VersionEntry) -> Self {
        let Scope { group, id, artifact_type, .. } = &*entry.scope;
        Self::new(Place::of(group, id), *artifact_type, &entry.version)
    }

    pub fn of_record(artifact: &'a Artifact, version: &'a Version) -> Self {
        Self::new(Place::of(&artifact.group, &artifact.id), artifact.artifact_type, version)
    }

    fn new(place: Place<'a>, artifact_type: ArtifactType, version: &'a Version) -> Self {
        let Version { id, global_id, state, metadata, stamps, content, .. } = version;
        Self {
            place,
            version: id,
            artifact_type,
            global_id: *global_id,
            content_id: content.id,
            state: *state,
            common: Common::of(metadata, stamps),
        }
    }
}

impl<'a> BranchJson<'a> {
    pub fn of(group: &'a GroupId, artifact: &'a ArtifactId, branch: &'a Branch) -> Self {
        let common = Common { description: branch.description.as_deref(), ..Common::stamped(&branch.stamps) };
        Self { place: Place::of(group, artifact), branch_id: &branch.id, system_defined: branch.system, common }
    }
}

impl<'a> Cause<'a> {
    pub fn list(problems: &'a [Problem]) -> Vec<Self> {
        problems.iter().map(|problem| Self { description: &problem.message, context: &problem.path }).collect()
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Timestamp::from_second(self.0.div_euclid(1000)).unwrap_or_default())
    }
}

impl<'a> Place<'a> {
    fn of(group: &'a GroupId, artifact_id: &'a ArtifactId) -> Self {
        Self { group_id: group.named(), artifact_id }
    }
}

impl<'a> Common<'a> {
    fn of(metadata: &'a Metadata, stamps: &'a Stamps) -> Self {
        let labels = Some(&metadata.labels).filter(|labels| !labels.is_empty());
        Self {
            name: metadata.name.as_deref(),
            description: metadata.description.as_deref(),
            labels,
            ..Self::stamped(stamps)
        }
    }

    fn stamped(stamps: &'a Stamps) -> Self {
        let (created_on, modified_on) = (Date(stamps.created_on), Date(stamps.modified_on));
        Self {
            name: None,
            description: None,
            labels: None,
            owner: &stamps.owner,
            created_on,
            modified_by: &stamps.modified_by,
            modified_on,
        }
    }
}
