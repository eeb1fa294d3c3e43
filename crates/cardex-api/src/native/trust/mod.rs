//! Whether entries are up, who signed them, and who approved them.

pub mod health;
pub mod reviews;
pub mod signatures;

use cardex_catalog::trust::Requirements;
use cardex_catalog::{EntryName, Result, VersionExpression, VersionPath};
use http::Method;

use super::Api;
use crate::http::{Access, Call, Response, reply};

const REQUIREMENTS: &str = "/groups/{groupId}/requirements";

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, REQUIREMENTS, Access::Read, requirements)
        .named("requirements", "Says what a group requires of a version before it serves it.")
        .returns::<Requirements>();
    api.add(Method::PUT, REQUIREMENTS, Access::Write, set_requirements)
        .named("setRequirements", "Sets that. It takes the right to administer the group.")
        .takes::<Requirements>()
        .returns::<Requirements>();
    health::routes(api);
    reviews::routes(api);
    signatures::routes(api);
}

async fn requirements(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.reader().requirements(&call.param("groupId")?)?)
}

async fn set_requirements(call: &Call<'_>) -> Result<Response> {
    let (group, requirements) = (call.param("groupId")?, call.json().await?);
    call.catalog().set_requirements(&call.caller, group, requirements).await?;
    reply::json(&requirements)
}

/// The entry in the path, at the version in the query.
fn version_path(call: &Call, default: VersionExpression) -> Result<VersionPath> {
    let EntryName { group, artifact, version } = call.entry_name("version")?;
    Ok(VersionPath { group, artifact, version: version.unwrap_or(default) })
}
