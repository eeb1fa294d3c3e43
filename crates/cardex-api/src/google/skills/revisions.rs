//! The revisions of a skill, which are its versions.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use cardex_catalog::commands::{NewVersion, Revise};
use cardex_catalog::records::Number;
use cardex_catalog::rules::Upload;
use cardex_catalog::{
    ArtifactEntry, Error, ErrorKind, Reader, Result, Thing, VersionEntry, VersionExpression, VersionPath, View,
};
use cardex_formats::skill::MEDIA_TYPE;
use http::HeaderValue;
use http::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{STATES, archives, findings, wants_archive};
use crate::App;
use crate::google::input::{self, Fields};
use crate::google::names::Collection::Skills;
use crate::google::names::{Place, check_new_id, escape, uid, unescape};
use crate::google::paging::{LIST_SIZES, Listing};
use crate::google::writes::{Done, Target, Writer, operate};
use crate::http::{Call, Response, reply};
use crate::listings::Time;
use crate::skill_archives::{self, UNSCANNED, refuse_blocked, scanning};

const FIELDS: Fields = Fields {
    writable: &[],
    output: &["name", "uid", "state", "sha256Hash", "sizeBytes", "frontmatter", "scanResult", "createTime"],
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Input {
    archive_upload_source: ArchiveUploadSource,
    gcs_source: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct ArchiveUploadSource {
    archive_content: String,
}

/// Oldest first.
pub(crate) async fn list(call: &Call<'_>) -> Result<Response> {
    let (reader, listing) = (call.reader(), Listing::of(call, LIST_SIZES).await?);
    let (entry, first) = (Skills.find(reader, &Place::of(call)?, &call.text_param("id")?)?, listing.start::<Number>()?);
    let mut all: Vec<_> = reader.revisions(entry).map(|revision| (revision.version.number, revision)).collect();
    all.sort_unstable_by_key(|(number, _)| *number);
    let (page, next) = listing.cut(all.into_iter().filter(|(number, _)| *number >= first));
    let mut revisions = Vec::with_capacity(page.len());
    for revision in page {
        revisions.push(resource(call.app, scanning(reader, entry), revision).await?);
    }
    listing.reply("skillRevisions", &revisions, next)
}

pub(crate) async fn get(call: &Call<'_>) -> Result<Response> {
    let entry = Skills.find(call.reader(), &Place::of(call)?, &call.text_param("id")?)?;
    let revision = find(call.reader(), entry, &call.text_param("revision")?)?;
    if wants_archive(call) {
        return archive(call, entry, Some(revision)).await;
    }
    reply::json(&resource(call.app, scanning(call.reader(), entry), revision).await?)
}

/// It becomes the default.
pub(crate) async fn create(call: &Call<'_>) -> Result<Response> {
    let (target, query) = (Target::of(call)?, call.query());
    let id = input::parameter(&query, "skillRevisionId").map(|id| check_new_id("skillRevisionId", Some(id))?.parse());
    let version = NewVersion { id: id.transpose()?, ..new_version(input::body(call).await?).await? };
    operate(call, "create", format!("{}/revisions/", target.name()), |Writer { app, caller }| async move {
        let plan = |view: Arc<View>| {
            let reader = view.reader(&caller);
            std::future::ready(target.find(reader).map(|entry| Revise {
                version: Some(version.clone()),
                stage: Some(reader.stage(entry)),
                ..Revise::update(entry)
            }))
        };
        let revised = app.catalog.revise(&caller, plan).await?;
        Ok(Done { segment: revised.version.map(|id| escape(&id).into()), warnings: revised.warnings })
    })
    .await
}

pub(crate) async fn delete(call: &Call<'_>) -> Result<Response> {
    let (target, segment) = (Target::of(call)?, escape(&unescape(&call.text_param("revision")?)).into_owned());
    operate(call, "delete", format!("{}/revisions/{segment}", target.name()), |Writer { app, caller }| async move {
        let view = app.catalog.fresh_view().await?;
        let VersionEntry { scope, version } =
            &**find(view.reader(&caller), target.find(view.reader(&caller))?, &segment)?;
        let version = VersionExpression::Version(version.id.clone());
        let path = VersionPath { group: scope.group.clone(), artifact: scope.id.clone(), version };
        app.catalog.delete_revision(&caller, path).await.map(|()| Done::default())
    })
    .await
}

pub(crate) async fn archive(
    call: &Call<'_>,
    entry: &ArtifactEntry,
    revision: Option<&Arc<VersionEntry>>,
) -> Result<Response> {
    let stage = call.reader().stage(entry);
    let Some(revision) = revision.filter(|revision| revision.version.state.is_current() && stage.is_served()) else {
        let message =
            format!("the skill is in {}, and only an active or deprecated one is served", STATES[stage as usize]);
        return Err(Error::new(ErrorKind::Conflict, message));
    };
    refuse_blocked(call.app, scanning(call.reader(), entry), revision).await?;
    let mut response = reply::content(call, revision).await?;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(MEDIA_TYPE));
    Ok(response)
}

pub(crate) async fn named(app: &App, reader: Reader<'_>, place: &Place, skill: &str, segment: &str) -> Result<Value> {
    let entry = Skills.find(reader, place, skill)?;
    resource(app, scanning(reader, entry), find(reader, entry, segment)?).await
}

pub(super) fn name(revision: &VersionEntry) -> String {
    let skill = Skills.resource_name(&revision.scope.group, &revision.scope.id);
    format!("{skill}/revisions/{}", escape(&revision.version.id))
}

/// The revision of this skill that a full resource name, or its last segment, stands for.
pub(super) fn of_name<'a>(reader: Reader<'a>, entry: &'a ArtifactEntry, name: &str) -> Result<&'a Arc<VersionEntry>> {
    match name.split('/').collect::<Vec<_>>()[..] {
        [segment] => find(reader, entry, segment),
        ["projects", project, "locations", location, "skills", skill, "revisions", segment]
            if Place::new(project, location)?.holds(&entry.scope.group)
                && Skills.id_in(skill).as_ref() == Some(&entry.scope.id) =>
        {
            find(reader, entry, segment)
        }
        _ => Err(Error::bad_request("defaultRevision must be the name of a revision of this skill")),
    }
}

pub(super) async fn new_version(revision: Value) -> Result<NewVersion> {
    let input: Input = input::typed(FIELDS.writable_part(revision))?;
    let encoded = input.archive_upload_source.archive_content;
    if input.gcs_source.is_some() || encoded.is_empty() {
        let message = "a revision needs archiveUploadSource.archiveContent; nothing is fetched from Cloud Storage";
        return Err(Error::bad_request(message));
    }
    // Protobuf takes both alphabets, with or without padding.
    let decode = move || {
        let standard = encoded.replace(['\r', '\n'], "").replace('-', "+").replace('_', "/");
        BASE64_STANDARD_NO_PAD.decode(standard.trim_end_matches('='))
    };
    let bytes = tokio::task::spawn_blocking(decode).await?;
    let bytes = bytes.map_err(|error| Error::bad_request(format!("archiveContent is not Base64: {error}")))?.into();
    Ok(NewVersion::of(Upload { bytes, media_type: MEDIA_TYPE.into(), references: Vec::new() }))
}

fn find<'a>(reader: Reader<'a>, entry: &'a ArtifactEntry, segment: &str) -> Result<&'a Arc<VersionEntry>> {
    let id = unescape(segment);
    let found = reader.revisions(entry).find(|revision| *revision.version.id == *id);
    found.ok_or_else(|| Error::not_found(Thing::Version, format_args!("revision '{segment:.100}' of this skill")))
}

async fn resource(app: &App, level: &str, revision: &VersionEntry) -> Result<Value> {
    let (name, content, created_on) = (name(revision), &revision.version.content, revision.version.stamps.created_on);
    let scan = match level {
        UNSCANNED => json!({"scanState": "DISABLED"}),
        _ => {
            let count = skill_archives::findings(app, revision).await?.len();
            let names: Vec<_> = (0..count).map(|place| findings::name(revision, place)).collect();
            json!({"scanState": "SUCCEEDED", "scanTime": Time(created_on), "findings": names})
        }
    };
    let front_matter = archives::front_matter(app, revision).await?;
    Ok(input::without_empty(json!({
        "name": name,
        "uid": uid(&name, created_on).to_string(),
        "state": "ACTIVE",
        "sha256Hash": content.blob,
        "sizeBytes": content.size.to_string(),
        "frontmatter": *front_matter,
        "scanResult": scan,
        "createTime": Time(created_on),
    })))
}
