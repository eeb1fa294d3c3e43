//! The discovery index of Agent Skills, for the whole catalog and for each group.

use std::borrow::Cow;
use std::collections::HashMap;

use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::records::State;
use cardex_catalog::{ArtifactEntry, Error, GroupId, Result, Thing, VersionExpression, VersionPath, slug};
use cardex_formats::{ArtifactType, skill};
use http::HeaderValue;
use http::header::CONTENT_TYPE;
use serde::Serialize;

use crate::http::{Call, Detached, Response, Routes, reply};
use crate::listings;
use crate::skill_archives::{refuse_blocked, scanning};
use crate::written::{self, Form, Json};

const SCHEMA: &str = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const INDEX: &str = "/.well-known/agent-skills/index.json";
/// An index of more skills than this is written off the request's thread.
const INLINE_SKILLS: usize = 200;

#[derive(Serialize)]
struct Index {
    #[serde(rename = "$schema")]
    schema: &'static str,
    skills: Vec<Json>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    r#type: &'static str,
    description: &'a str,
    url: String,
    digest: String,
}

pub(crate) fn routes(routes: &mut Routes) {
    let face = &mut routes.face("", reply::problem);
    face.get_from_any_origin(INDEX, index);
    face.get_from_any_origin(&format!("/{{groupId}}{INDEX}"), index);
    face.get_from_any_origin("/.well-known/agent-skills/{groupId}/{artifactId}/{version}/skill.zip", archive);
}

/// A group that does not exist has an empty index, like one that is hidden.
async fn index(call: &Call<'_>) -> Result<Response> {
    let group = call.has_param("groupId").then(|| call.param("groupId")).transpose()?;
    let count = call.reader().discover(&skills_of(group.clone()), &Paging::newest_first(0, 0)).count;
    call.detach_if(count > INLINE_SKILLS, |call| write_index(call, group)).await
}

async fn write_index(call: Detached, group: Option<GroupId>) -> Result<Response> {
    let reader = call.reader();
    let entries = reader.discover(&skills_of(group), &Paging::ALL).items;
    // Names are flat. The skill that had one first keeps it, so that nobody replaces it by publishing or renaming another.
    let since = |entry: &ArtifactEntry| {
        let name = entry.description().map(|latest| &latest.name);
        let versions = reader.versions_of(entry, &Paging::ALL).items.into_iter().map(|entry| &entry.version);
        let mut released = versions.filter(|version| version.state != State::Draft);
        released.find(|version| Some(&version.content.description.name) == name).map(|version| version.number)
    };
    let named: Vec<_> = entries.into_iter().filter_map(|entry| Some((name(entry)?, entry))).collect();
    let mut holders = HashMap::with_capacity(named.len());
    for (name, entry) in &named {
        let holder = holders.entry(name).or_insert(entry);
        if !std::ptr::eq(*holder, entry) && since(entry) < since(holder) {
            *holder = entry;
        }
    }
    let form = Form::new("skills-index", &call.base_url);
    let kept = named.iter().filter(|(name, entry)| std::ptr::eq(holders[name], entry));
    let written = kept.map(|(name, entry)| form.of(entry).get_or_write(|| listed(entry, name, &call.base_url)));
    let skills = written.collect::<Result<Vec<_>>>()?;
    reply::json_of_size(written::room_for(&skills), &Index { schema: SCHEMA, skills })
}

async fn archive(call: &Call<'_>) -> Result<Response> {
    let (group, artifact) = call.artifact_path()?;
    let path = VersionPath { group, artifact, version: VersionExpression::Version(call.param("version")?) };
    let entry = call.reader().discovered(ArtifactType::AgentSkill, &path)?;
    if entry.version.state == State::Draft {
        return Err(Error::not_found(
            Thing::Version,
            format_args!("skill to install in {}: it is a draft", entry.name()),
        ));
    }
    let level = scanning(call.reader(), call.reader().artifact(&path.group, &path.artifact)?);
    refuse_blocked(call.app, level, entry).await?;
    let mut response = reply::content(call, entry).await?;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(skill::MEDIA_TYPE));
    Ok(response)
}

fn skills_of(group: Option<GroupId>) -> Discovery<'static> {
    Discovery { artifact_type: Some(ArtifactType::AgentSkill), group, ..Discovery::default() }
}

/// Names and descriptions are brought within the specification's limits, or clients would skip the skill.
fn name(entry: &ArtifactEntry) -> Option<Cow<'_, str>> {
    let own = entry.description().filter(|own| own.text.is_some())?.name.as_deref()?;
    let name = match skill::is_skill_name(own) {
        true => own.into(),
        false => Cow::Owned(format!("{:.64}", slug(own)).trim_end_matches('-').into()),
    };
    Some(name).filter(|name| !name.is_empty())
}

fn listed<'a>(entry: &'a ArtifactEntry, name: &'a str, base_url: &str) -> Option<Listed<'a>> {
    let latest = entry.latest.as_ref()?;
    let content = &latest.version.content;
    let description = content.description.text.as_deref()?;
    // JavaScript counts UTF-16 units, of which there are never more than bytes.
    let fits = description.len() <= 1024 || description.encode_utf16().count() <= 1024;
    Some(Listed {
        name,
        r#type: "archive",
        description: if fits { description } else { &description[..description.floor_char_boundary(1024)] },
        url: format!("{base_url}{}", listings::skill_archive(latest)),
        digest: format!("sha256:{}", content.blob),
    })
}
