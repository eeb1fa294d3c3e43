//! All that an entry's page begins with, in one reply.

use std::collections::BTreeMap;

use cardex_catalog::health::Health;
use cardex_catalog::query::Paging;
use cardex_catalog::records::{Labels, State};
use cardex_catalog::rules::Rules;
use cardex_catalog::trust::SignatureReport;
use cardex_catalog::{Action, ErrorKind, Resource, Result, VersionEntry, VersionExpression, VersionPath, Visibility};
use cardex_formats::skill::Skill;
use cardex_formats::{ArtifactType, Interface, Part, syntax};
use cardex_runtime::sources::report::OriginReport;
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::markdown::{self, Node};
use crate::http::body::off_thread_if_large;
use crate::http::{Access, Call, Response, gzip};
use crate::native::Api;
use crate::native::access::time;
use crate::native::entries::ENTRY;

/// Of skills or tools, and of the index keys of one kind.
const LISTED: usize = 200;
const DOCUMENT_BYTES: u64 = 256 << 10;
const ARCHIVE_BYTES: u64 = 4 << 20;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EntryDetails<'a> {
    group_id: &'a str,
    artifact_id: &'a str,
    #[schemars(with = "String")]
    artifact_type: ArtifactType,
    /// The name that was set on the entry, in place of its document's own.
    name: Option<&'a str>,
    /// Likewise.
    description: Option<&'a str>,
    /// The description that counts, read as Markdown.
    about: Vec<Node>,
    labels: &'a Labels,
    /// `public`, `entitled` or `private`.
    #[schemars(with = "String")]
    visibility: Visibility,
    owner: &'a str,
    retired: bool,
    /// The rules that are set on the entry itself.
    #[schemars(with = "BTreeMap<String, String>")]
    rules: &'a Rules,
    #[schemars(with = "BTreeMap<String, String>")]
    rules_in_force: Rules,
    /// Null if it was never checked.
    health: Option<Health>,
    /// Null unless a source follows it.
    origin: Option<OriginReport>,
    may_change: bool,
    may_call: bool,
    version_count: usize,
    /// The version that is served when none is named.
    latest: Option<&'a str>,
    /// The one that was asked for, else the latest, else the newest.
    version: Option<VersionDetails<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VersionDetails<'a> {
    id: &'a str,
    #[schemars(with = "String")]
    state: State,
    created_by: &'a str,
    created_on: String,
    media_type: &'a str,
    size: u64,
    sha256: String,
    dialect: Option<&'a str>,
    /// What the document calls itself.
    name: Option<&'a str>,
    signature: SignatureReport,
    part_count: usize,
    /// The first 200 skills or tools.
    parts: Vec<PartDetails<'a>>,
    #[schemars(with = "Vec<Value>")]
    interfaces: &'a [Interface],
    /// The first 200 index keys of each kind.
    keys: BTreeMap<&'a str, Vec<&'a str>>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize, JsonSchema)]
struct PartDetails<'a> {
    id: &'a str,
    name: &'a str,
    description: &'a str,
    tags: Vec<&'a str>,
    examples: Vec<&'a str>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Content {
    /// A JSON or YAML object of up to 256 KiB, or a skill's front matter.
    document: Option<Value>,
    /// A skill's instructions, read as Markdown.
    instructions: Option<Vec<Node>>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, ENTRY, Access::Visible, details)
        .named("getEntry", "Describes an entry and one of its versions.")
        .query::<String>("version", "By default the latest.")
        .returns::<EntryDetails>();
}

async fn details(call: &Call<'_>) -> Result<Response> {
    let (reader, (group, id)) = (call.reader(), call.artifact_path()?);
    let entry = reader.artifact(&group, &id)?;
    let (scope, metadata) = (&*entry.scope, &entry.artifact.metadata);
    let history = reader.versions_of(entry, &Paging::newest_first(0, 1));
    let origin = match call.app.sources.origin(&call.caller, &group, &id).await {
        // Reading the catalog goes on while the database is away.
        Err(error) if matches!(error.kind, ErrorKind::NotFound(_) | ErrorKind::Unavailable) => None,
        found => Some(found?),
    };
    let shown = match call.query().parsed::<VersionExpression>("version")? {
        Some(version) => Some(&**reader.current_version(&VersionPath { group, artifact: id, version })?),
        None => entry.latest.as_deref().or(history.items.first().copied()),
    };
    let own_text = shown.and_then(|shown| shown.version.content.description.text.as_deref());
    let may = |action| reader.may(action, Resource::Artifact(scope));
    let details = EntryDetails {
        group_id: &scope.group,
        artifact_id: &scope.id,
        artifact_type: scope.artifact_type,
        name: metadata.name.as_deref(),
        description: metadata.description.as_deref(),
        about: markdown::parse(metadata.description.as_deref().or(own_text).unwrap_or_default()),
        labels: &metadata.labels,
        visibility: scope.visibility,
        owner: &scope.owner,
        retired: scope.retired,
        rules: &entry.artifact.rules,
        rules_in_force: reader.rules_in_force(entry),
        health: call.app.health.status(entry),
        origin,
        may_change: may(Action::Write),
        may_call: may(Action::Call),
        version_count: history.count,
        latest: entry.latest.as_ref().map(|latest| &*latest.version.id),
        version: match shown {
            Some(shown) => Some(VersionDetails::of(shown, reader.signature(shown), Content::of(call, shown).await?)),
            None => None,
        },
    };
    gzip::json(call, &details).await
}

impl<'a> VersionDetails<'a> {
    fn of(entry: &'a VersionEntry, signature: SignatureReport, content: Content) -> Self {
        let (version, stored) = (&*entry.version, &entry.version.content);
        let description = &stored.description;
        let mut keys = BTreeMap::<_, Vec<_>>::new();
        for (kind, value) in description.keys.iter() {
            let values = keys.entry(kind.name()).or_default();
            values.extend((values.len() < LISTED).then_some(value));
        }
        let part =
            |Part { id, name, description, tags, examples }| PartDetails { id, name, description, tags, examples };
        Self {
            id: &version.id,
            state: version.state,
            created_by: &version.stamps.owner,
            created_on: time(version.stamps.created_on),
            media_type: &stored.media_type,
            size: stored.size,
            sha256: stored.blob.to_string(),
            dialect: description.dialect.as_deref(),
            name: description.title.as_deref().or(description.name.as_deref()),
            signature,
            part_count: description.parts.iter().count(),
            parts: description.parts.iter().take(LISTED).map(part).collect(),
            interfaces: &description.interfaces,
            keys,
            content,
        }
    }
}

impl Content {
    async fn of(call: &Call<'_>, entry: &VersionEntry) -> Result<Self> {
        let is_skill = entry.scope.artifact_type == ArtifactType::AgentSkill;
        let limit = if is_skill { ARCHIVE_BYTES } else { DOCUMENT_BYTES };
        if entry.version.state == State::Disabled || entry.version.content.size > limit {
            return Ok(Self::default());
        }
        let bytes = call.catalog().content(entry).await?;
        let content = match is_skill {
            // A small archive may hold much.
            true => tokio::task::spawn_blocking(move || Self::of_skill(&bytes)).await?,
            false => off_thread_if_large(bytes, |bytes| Ok(Self::parsed(bytes))).await?,
        };
        Ok(content.unwrap_or_default())
    }

    fn of_skill(bytes: &[u8]) -> Option<Self> {
        let skill = Skill::read(bytes).ok()?;
        Some(Self { instructions: Some(markdown::parse(&skill.instructions)), document: Some(skill.front_matter) })
    }

    fn parsed(bytes: &[u8]) -> Option<Self> {
        let document = syntax::json_or_yaml(&syntax::text(bytes).ok()?).ok().filter(|value| !value.is_string());
        Some(Self { document, instructions: None })
    }
}
