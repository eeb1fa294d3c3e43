//! Artifacts.

use cardex_catalog::Result;
use cardex_catalog::commands::{IfExists, Naming, Publish};
use serde::{Deserialize, Serialize};

use super::replies::{self, ArtifactJson, Cause, VersionJson, Warned};
use super::requests::{self, CreateVersion, EditableMetadata, WireLabels, non_blank};
use super::{ARTIFACT, GROUP, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let artifacts = &format!("{GROUP}/artifacts");
    face.get(artifacts, Access::Read, list);
    face.post(artifacts, Access::Write, create);
    face.delete(artifacts, Access::Write, delete_all);
    face.get(ARTIFACT, Access::Visible, get);
    face.put(ARTIFACT, Access::Write, update);
    face.delete(ARTIFACT, Access::Write, delete);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateArtifact {
    artifact_id: Option<String>,
    artifact_type: Option<String>,
    name: Option<String>,
    description: Option<String>,
    labels: WireLabels,
    first_version: Option<CreateVersion>,
}

#[derive(Serialize)]
struct Created<'a> {
    artifact: ArtifactJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<VersionJson<'a>>,
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let page =
        call.reader().artifacts_in(&call.param("groupId")?, &params::paging(&query, params::ARTIFACT_ORDERS)?)?;
    replies::artifacts(&query, page)
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let if_exists = [
        ("FAIL", IfExists::Fail),
        ("CREATE_VERSION", IfExists::AddVersion),
        ("UPDATE", IfExists::AddVersion),
        ("FIND_OR_CREATE_VERSION", IfExists::FindOrAdd { canonical: query.flag("canonical")? }),
    ];
    let body: CreateArtifact = call.json().await?;
    let request = Publish {
        group: call.param("groupId")?,
        naming: non_blank(body.artifact_id)
            .map(|id| id.parse())
            .transpose()?
            .map_or_else(Naming::random, Naming::Given),
        artifact_type: non_blank(body.artifact_type).map(|name| name.parse()).transpose()?,
        metadata: requests::metadata(body.name, body.description, body.labels),
        version: body.first_version.map(CreateVersion::into_version).transpose()?,
        if_exists: query.choice("ifExists", &if_exists)?.unwrap_or(IfExists::Fail),
        dry_run: query.flag("dryRun")?,
    };
    let published = call.catalog().publish(&call.caller, request).await?;
    let version = published.version.as_ref().map(|version| VersionJson::of_record(&published.artifact, version));
    let created = Created { artifact: ArtifactJson::of_record(&published.artifact), version };
    reply::json(&Warned { reply: created, warnings: Cause::list(&published.warnings) })
}

async fn delete_all(call: &Call<'_>) -> Result<Response> {
    call.catalog().erase_artifacts_in(&call.caller, call.param("groupId")?).await?;
    reply::no_content()
}

async fn get(call: &Call<'_>) -> Result<Response> {
    reply::json(&ArtifactJson::of(params::artifact(call)?))
}

async fn update(call: &Call<'_>) -> Result<Response> {
    let (update, owner) = call.json::<EditableMetadata>().await?.into_parts();
    call.catalog().update_artifact(&call.caller, call.artifact_path()?, update, owner).await?;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().erase_artifact(&call.caller, call.artifact_path()?).await?;
    reply::no_content()
}
