//! Publishes servers and sets their status.

use bytes::Bytes;
use cardex_catalog::commands::{IfExists, Naming, NewVersion, Publish};
use cardex_catalog::query::Release;
use cardex_catalog::records::{Metadata, MetadataUpdate, State, now};
use cardex_catalog::rules::Upload;
use cardex_catalog::{
    ArtifactId, Caller, Error, ErrorKind, GroupId, Reader, Result, Thing, VersionExpression, VersionPath,
};
use cardex_formats::ArtifactType;
use cardex_formats::mcp_server::Server;
use http::StatusCode;
use serde::Deserialize;
use serde_json::json;

use super::addressed;
use super::items::{self, STATUS_MESSAGE, Status};
use crate::http::{Call, Response, reply};

const MESSAGE_LIMIT: usize = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StatusChange {
    status: Status,
    status_message: Option<String>,
}

pub(super) async fn publish(call: &Call<'_>) -> Result<Response> {
    let bytes = call.bytes().await?;
    let (name, version) = tokio::task::spawn_blocking({
        let bytes = bytes.clone();
        move || identity(&bytes)
    })
    .await??;
    let view = call.catalog().fresh_view().await?;
    let (group, id) = home(view.reader(&call.caller), &name, &version)?;
    let upload = Upload { bytes, media_type: reply::JSON.into(), references: Vec::new() };
    // A version that cannot be an id is stored under its number, and still listed as itself.
    let new = NewVersion { id: version.parse().ok(), ..NewVersion::of(upload) };
    let published = call.catalog().publish(&call.caller, request(group, id, Some(new), IfExists::AddVersion)).await?;

    if published.version.as_ref().is_some_and(|version| version.state == State::Draft) {
        let message = format!("version '{version}' of server '{name}' is stored, and waits for approval");
        return Ok(reply::with_status(StatusCode::ACCEPTED, reply::json(&json!({"message": message}))?));
    }

    let view = call.catalog().view();
    let reader = view.reader(&call.caller);
    let server = reader.named(reader.artifact(&published.artifact.group, &published.artifact.id)?);
    let number = published.version.map(|version| version.number);
    let release = server.releases.iter().find(|release| Some(release.entry.version.number) == number);
    let release = release.ok_or_else(|| Error::not_found(Thing::Version, "such version any more"))?;
    reply::json(&items::one(call.app, &server, release).await?)
}

/// The publisher's command wants a token even from a registry that checks none.
pub(super) async fn log_in(call: &Call<'_>) -> Result<Response> {
    if call.caller != Caller::UNRESTRICTED {
        return Err(Error::bad_request("this registry gives out no tokens; publish with your API key or bearer token"));
    }
    reply::json(&json!({"registry_token": "none", "expires_at": now() / 1000 + 24 * 60 * 60}))
}

pub(super) async fn replace(_: &Call<'_>) -> Result<Response> {
    let refusal = json!({"error": "a published version never changes; publish a new one, or set its status"});
    Ok(reply::with_status(StatusCode::NOT_IMPLEMENTED, reply::json(&refusal)?))
}

/// The server goes with its last version.
pub(super) async fn delete(call: &Call<'_>) -> Result<Response> {
    let (server, releases) = addressed(call, call.reader(), false)?;
    let path = path_of(releases[0]);
    call.catalog().set_state(&call.caller, path.clone(), State::Disabled, false).await?;
    let deleted = Release { is_deleted: true, is_latest: false, updated_on: now(), ..releases[0].clone() };
    let item = items::one(call.app, &server, &deleted).await?;
    let view = call.catalog().view();
    let reader = view.reader(&call.caller);
    if reader.named(reader.artifact(&path.group, &path.artifact)?).releases.iter().all(|release| release.is_deleted) {
        call.catalog().delete_artifact(&call.caller, (path.group, path.artifact)).await?;
    }
    reply::json(&item)
}

pub(super) async fn set_status(call: &Call<'_>) -> Result<Response> {
    let change: StatusChange = call.json().await?;
    if change.status_message.as_ref().is_some_and(|message| message.chars().count() > MESSAGE_LIMIT) {
        return Err(Error::bad_request(format!("statusMessage is over the limit of {MESSAGE_LIMIT} characters")));
    }
    let (server, releases) = addressed(call, call.reader(), true)?;
    for release in &releases {
        apply(call, &change, release).await?;
    }
    let scope = &server.entry.scope;
    if scope.retired && change.status != Status::Deleted {
        call.catalog()
            .publish(&call.caller, request(scope.group.clone(), scope.id.clone(), None, IfExists::Fail))
            .await?;
    }

    // `latest` may be another version by now.
    let view = call.catalog().view();
    let reader = view.reader(&call.caller);
    let server = reader.named(reader.artifact(&scope.group, &scope.id)?);
    let mut changed = Vec::from_iter(server.releases);
    changed.retain(|release| !call.has_param("version") || release.version == releases[0].version);
    match &items::all(call.app, &server, &changed).await?[..] {
        [item] if call.has_param("version") => reply::json(item),
        items => reply::json(&json!({"updatedCount": items.len(), "servers": items})),
    }
}

async fn apply(call: &Call<'_>, change: &StatusChange, release: &Release) -> Result<()> {
    let state = match change.status {
        Status::Active => State::Enabled,
        Status::Deprecated => State::Deprecated,
        Status::Deleted => State::Disabled,
    };
    call.catalog().set_state(&call.caller, path_of(release), state, false).await?;
    let mut labels = release.entry.version.metadata.labels.clone();
    if labels.remove(STATUS_MESSAGE) == change.status_message {
        return Ok(());
    }
    labels.extend(change.status_message.clone().map(|message| (STATUS_MESSAGE.into(), message)));
    let update = MetadataUpdate { labels: Some(labels), ..MetadataUpdate::default() };
    call.catalog().update_version(&call.caller, path_of(release), update).await
}

/// The name and version of a valid `server.json`. This API takes no other, whatever the rules allow.
fn identity(bytes: &Bytes) -> Result<(String, String)> {
    let invalid =
        |cause: String| Error::new(ErrorKind::Invalid(Thing::Content), format!("invalid server.json: {cause}"));
    let server = Server::read(bytes).map_err(|unreadable| invalid(unreadable.to_string()))?;
    match server.identity() {
        Ok((name, version)) => Ok((name.into(), version.into())),
        Err(problems) => Err(invalid(problems[0].message.clone()).with_problems(problems)),
    }
}

/// The server that has the name, or else `NAMESPACE/NAME`: whoever owns that group then owns the namespace.
fn home(reader: Reader, name: &str, version: &str) -> Result<(GroupId, ArtifactId)> {
    if let Some(server) = reader.server(name) {
        if server.releases.iter().any(|release| release.version == version) {
            return Err(Error::already_exists(Thing::Version, format_args!("version '{version}' of server '{name}'")));
        }
        return Ok((server.entry.scope.group.clone(), server.entry.scope.id.clone()));
    }
    if Reader::is_derived_name(name) {
        return Err(Error::bad_request("the namespaces 'cardex' and 'cardex.*' are for servers without a name"));
    }
    let (group, id) = name.split_once('/').unwrap_or_default();
    let (group, id) = (group.parse()?, id.parse()?);
    match reader.artifact(&group, &id).is_ok_and(|other| other.latest.is_some() && !other.scope.retired) {
        true => Err(Error::new(ErrorKind::Conflict, format!("{name} is the id of an entry that has another name"))),
        false => Ok((group, id)),
    }
}

fn request(group: GroupId, id: ArtifactId, version: Option<NewVersion>, if_exists: IfExists) -> Publish {
    let (naming, artifact_type) = (Naming::Given(id), Some(ArtifactType::McpServer));
    Publish { group, naming, artifact_type, metadata: Metadata::default(), version, if_exists, dry_run: false }
}

fn path_of(release: &Release) -> VersionPath {
    let (scope, version) = (&release.entry.scope, VersionExpression::Version(release.entry.version.id.clone()));
    VersionPath { group: scope.group.clone(), artifact: scope.id.clone(), version }
}
