//! Branches.

use cardex_catalog::query::Page;
use cardex_catalog::{BranchId, Result, VersionId};
use serde::Deserialize;

use super::replies::{self, BranchJson, VersionJson};
use super::{ARTIFACT, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let branches = &format!("{ARTIFACT}/branches");
    let branch = &format!("{branches}/{{branchId}}");
    let versions = &format!("{branch}/versions");
    face.get(branches, Access::Visible, list);
    face.post(branches, Access::Write, create);
    face.get(branch, Access::Visible, get);
    face.put(branch, Access::Write, update);
    face.delete(branch, Access::Write, delete);
    face.get(versions, Access::Visible, list_versions);
    face.put(versions, Access::Write, replace_versions);
    face.post(versions, Access::Write, add_version);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateBranch {
    branch_id: BranchId,
    description: Option<String>,
    versions: Option<Vec<VersionId>>,
}

#[derive(Deserialize)]
struct EditBranch {
    description: Option<String>,
}

#[derive(Deserialize)]
struct ReplaceVersions {
    versions: Vec<VersionId>,
}

#[derive(Deserialize)]
struct AddVersion {
    version: VersionId,
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let (query, entry) = (call.query(), params::artifact(call)?);
    let (paging, branches) = (params::paging(&query, &[])?, call.reader().branches(entry));
    let page = Page { count: branches.len(), items: branches.iter().skip(paging.offset).take(paging.limit).collect() };
    replies::list(&query, "branches", page, |branch| BranchJson::of(&entry.scope.group, &entry.scope.id, branch))
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let (path, CreateBranch { branch_id, description, versions }) = (call.artifact_path()?, call.json().await?);
    let branch = call
        .catalog()
        .create_branch(&call.caller, path.clone(), branch_id, description, versions.unwrap_or_default())
        .await?;
    reply::json(&BranchJson::of(&path.0, &path.1, &branch))
}

async fn get(call: &Call<'_>) -> Result<Response> {
    let entry = params::artifact(call)?;
    reply::json(&BranchJson::of(
        &entry.scope.group,
        &entry.scope.id,
        &call.reader().branch(entry, &call.param("branchId")?)?,
    ))
}

async fn update(call: &Call<'_>) -> Result<Response> {
    let EditBranch { description } = call.json().await?;
    call.catalog().describe_branch(&call.caller, call.artifact_path()?, call.param("branchId")?, description).await?;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().delete_branch(&call.caller, call.artifact_path()?, call.param("branchId")?).await?;
    reply::no_content()
}

async fn list_versions(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let page = call.reader().branch_versions(
        params::artifact(call)?,
        &call.param("branchId")?,
        &params::paging(&query, &[])?,
    )?;
    replies::list(&query, "versions", page, VersionJson::of)
}

async fn replace_versions(call: &Call<'_>) -> Result<Response> {
    let ReplaceVersions { versions } = call.json().await?;
    call.catalog().replace_branch(&call.caller, call.artifact_path()?, call.param("branchId")?, versions).await?;
    reply::no_content()
}

async fn add_version(call: &Call<'_>) -> Result<Response> {
    let AddVersion { version } = call.json().await?;
    call.catalog().append_to_branch(&call.caller, call.artifact_path()?, call.param("branchId")?, version).await?;
    reply::no_content()
}
