//! Skills. A skill's state is the stage of its artifact, and its scanning policy the SCANNING rule.

mod archives;
pub(super) mod findings;
pub(super) mod revisions;

use std::sync::Arc;

use cardex_catalog::commands::{Revise, Stage};
use cardex_catalog::{ArtifactEntry, ArtifactId, Error, ErrorKind, Reader, Result};
use cardex_formats::ArtifactType;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::input::{self, Fields, Patch};
use super::names::Collection::Skills;
use super::names::{PUBLISHER, Parent, Place, check_new_id, uid};
use super::places::publisher_name;
use super::views::Resource;
use super::writes::{Done, Target, Writer, operate};
use crate::App;
use crate::http::{Call, Response};
use crate::skill_archives::{BLOCKING, LEVELS, refuse_blocked, scanning};

/// Both are in the order of [`Stage::ALL`].
pub(super) const STATES: [&str; 5] =
    ["STATE_DRAFT", "STATE_ACTIVE", "STATE_DISABLED", "STATE_DEPRECATED", "STATE_DECOMMISSIONED"];
pub(super) const TARGET_STATES: [&str; 5] = [
    "TARGET_STATE_DRAFT",
    "TARGET_STATE_ACTIVE",
    "TARGET_STATE_DISABLED",
    "TARGET_STATE_DEPRECATED",
    "TARGET_STATE_DECOMMISSIONED",
];
/// In the order of [`LEVELS`].
const POLICIES: [&str; 3] = ["DISABLED", "ENABLED_BLOCKING", "ENABLED_NONBLOCKING"];
const NAME_CHARACTERS: usize = 512;
/// ADK drops a hit with a longer description.
const ADK_DESCRIPTION_CHARACTERS: usize = 1024;

pub(super) const FIELDS: Fields = Fields {
    writable: &[
        "displayName",
        "description",
        "type",
        "publisher",
        "targetState",
        "defaultRevision",
        "scanningConfig",
        "scanningConfig.policy",
    ],
    output: &["name", "skillId", "uid", "state", "frontmatter", "createTime", "updateTime"],
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input {
    display_name: String,
    description: String,
    r#type: Value,
    publisher: String,
    target_state: Value,
    default_revision: String,
    scanning_config: ScanningConfig,
    initial_revision: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ScanningConfig {
    policy: Value,
}

pub(super) async fn create(call: &Call<'_>) -> Result<Response> {
    let (group, query) = (Place::group_of(call)?, call.query());
    let id: ArtifactId = check_new_id("skillId", input::parameter(&query, "skillId"))?.parse()?;
    let mut input: Input = input::typed(FIELDS.body(call).await?)?;
    let version = match input.initial_revision.take() {
        Some(revision) => Some(revisions::new_version(revision).await?),
        None => None,
    };
    let stage = input.stage()?.unwrap_or(if version.is_some() { Stage::Active } else { Stage::Draft });
    if stage.is_served() && version.is_none() {
        return Err(Error::bad_request("without an initialRevision, targetState must be DRAFT or DISABLED"));
    }
    let (scanning, (name, description)) = (input.scanning()?, input.texts()?);
    operate(call, "create", Skills.resource_name(&group, &id), move |Writer { app, caller }| async move {
        let plan = |_| {
            let new = Revise::create(group.clone(), id.clone(), ArtifactType::AgentSkill);
            let (name, description, version) = (name.clone(), description.clone(), version.clone());
            std::future::ready(Ok(Revise { name, description, version, scanning, stage: Some(stage), ..new }))
        };
        app.catalog.revise(&caller, plan).await.map(Done::from)
    })
    .await
}

pub(super) async fn delete(call: &Call<'_>) -> Result<Response> {
    let (target, force) = (Target::of(call)?, call.query().flag("force")?);
    operate(call, "delete", target.name(), move |writer| async move {
        let check = |reader: Reader, entry: &ArtifactEntry| match force || reader.revisions(entry).next().is_none() {
            true => Ok(()),
            false => {
                Err(Error::new(ErrorKind::Conflict, "the skill has revisions; send force=true to delete them too"))
            }
        };
        writer.delete(&target, check).await
    })
    .await
}

pub(super) fn wants_archive(call: &Call) -> bool {
    ["alt", "$alt"].iter().any(|name| call.query().text(name) == Some("media"))
}

pub(super) async fn resource(app: &App, reader: Reader<'_>, entry: &ArtifactEntry) -> Result<Box<RawValue>> {
    let (urn, stage, default) = (Skills.urn(&entry.scope), reader.stage(entry), reader.revisions(entry).next());
    let front_matter = match default {
        Some(default) => archives::front_matter(app, default).await?,
        None => Arc::default(),
    };
    let policy = LEVELS.iter().position(|level| *level == scanning(reader, entry)).map(|place| POLICIES[place]);
    let own = json!({
        "skillId": urn,
        "uid": uid(&urn, entry.artifact.stamps.created_on).to_string(),
        "type": "SIMPLE",
        "publisher": publisher_name(&Parent::of(&entry.scope.group)),
        "state": STATES[stage as usize],
        "targetState": TARGET_STATES[stage as usize],
        "defaultRevision": default.map(|default| revisions::name(default)),
        "frontmatter": *front_matter,
        "scanningConfig": {"policy": policy},
    });
    Resource::write(Skills, entry, input::without_empty(own))
}

/// The description that was set, or else as much of the front matter's as ADK takes.
pub(super) fn description(entry: &ArtifactEntry) -> Option<&str> {
    entry.artifact.metadata.description.as_deref().or_else(|| {
        let own = entry.description()?.text.as_deref()?;
        Some(own.char_indices().nth(ADK_DESCRIPTION_CHARACTERS).map_or(own, |(end, _)| &own[..end]))
    })
}

pub(super) async fn updated(
    app: &App,
    reader: Reader<'_>,
    entry: &Arc<ArtifactEntry>,
    patch: &Patch,
) -> Result<Revise> {
    let (set, was) = (&entry.artifact.metadata, reader.stage(entry));
    let old = input::without_empty(json!({"displayName": set.name, "description": set.description}));
    let input: Input = input::typed(patch.applied_to(old))?;
    if input.initial_revision.is_some() {
        return Err(Error::bad_request("initialRevision is only for a new skill; create a revision instead"));
    }
    let (stage, (name, description)) = (input.stage()?.unwrap_or(was), input.texts()?);
    let level = input.scanning()?.or(patch.writes("scanningConfig").then_some(BLOCKING));
    let level = level.filter(|level| *level != scanning(reader, entry));

    let current = reader.revisions(entry).next();
    let chosen = input::filled(&input.default_revision).map(|name| revisions::of_name(reader, entry, &name));
    let chosen = chosen.transpose()?.filter(|chosen| current.is_none_or(|current| !Arc::ptr_eq(current, chosen)));
    if let Some(coming) = chosen.or(current.filter(|_| stage.is_served() && !was.is_served())) {
        refuse_blocked(app, level.unwrap_or(scanning(reader, entry)), coming).await?;
    }
    let default = chosen.map(|chosen| chosen.version.id.clone());
    Ok(Revise { name, description, scanning: level, stage: Some(stage), default, ..Revise::update(entry) })
}

impl Input {
    fn stage(&self) -> Result<Option<Stage>> {
        Ok(input::choice("targetState", &self.target_state, &TARGET_STATES)?.map(|place| Stage::ALL[place]))
    }

    fn scanning(&self) -> Result<Option<&'static str>> {
        Ok(input::choice("scanningConfig.policy", &self.scanning_config.policy, &POLICIES)?.map(|place| LEVELS[place]))
    }

    /// The display name and the description, once the fields that can have only one value are checked.
    fn texts(&self) -> Result<(Option<String>, Option<String>)> {
        input::choice("type", &self.r#type, &["SIMPLE"])?;
        input::check_length("displayName", &self.display_name, NAME_CHARACTERS)?;
        if !matches!(self.publisher.rsplit('/').next(), Some("" | PUBLISHER)) {
            return Err(Error::bad_request(format!("the only publisher here is '{PUBLISHER}'")));
        }
        Ok((input::filled(&self.display_name), input::filled(&self.description)))
    }
}
