//! Versions: their metadata and state.

use cardex_catalog::commands::{IfExists, Naming, Publish};
use cardex_catalog::query::Paging;
use cardex_catalog::records::{Metadata, State};
use cardex_catalog::{Error, Result};
use serde::{Deserialize, Serialize};

use super::replies::{self, Cause, VersionJson, Warned};
use super::requests::{CreateVersion, EditableMetadata};
use super::{ARTIFACT, VERSION, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let (versions, state) = (&format!("{ARTIFACT}/versions"), &format!("{VERSION}/state"));
    face.get(versions, Access::Visible, list);
    face.post(versions, Access::Write, create);
    face.get(VERSION, Access::Visible, get);
    face.put(VERSION, Access::Write, update);
    face.delete(VERSION, Access::Write, delete);
    face.get(state, Access::Visible, get_state);
    face.put(state, Access::Write, set_state);
}

#[derive(Serialize, Deserialize)]
struct WrappedState {
    state: State,
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let paging = params::paging(&query, params::VERSION_ORDERS)?;
    // Here the default is the order of creation.
    let paging = Paging { sort_by: query.text("orderby").and(paging.sort_by), ..paging };
    replies::list(&query, "versions", call.reader().versions_of(params::artifact(call)?, &paging), VersionJson::of)
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let (group, id) = call.artifact_path()?;
    let request = Publish {
        group,
        naming: Naming::Given(id),
        artifact_type: None,
        metadata: Metadata::default(),
        version: Some(call.json::<CreateVersion>().await?.into_version()?),
        if_exists: IfExists::Required,
        dry_run: call.query().flag("dryRun")?,
    };
    let published = call.catalog().publish(&call.caller, request).await?;
    let version = published.version.as_ref().ok_or_else(|| Error::internal("no version was made"))?;
    reply::json(&Warned {
        reply: VersionJson::of_record(&published.artifact, version),
        warnings: Cause::list(&published.warnings),
    })
}

async fn get(call: &Call<'_>) -> Result<Response> {
    reply::json(&VersionJson::of(call.reader().current_version(&params::version_path(call)?)?))
}

async fn update(call: &Call<'_>) -> Result<Response> {
    let (update, _) = call.json::<EditableMetadata>().await?.into_parts();
    call.catalog().update_version(&call.caller, params::version_path(call)?, update).await?;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().erase_version(&call.caller, params::version_path(call)?).await?;
    reply::no_content()
}

async fn get_state(call: &Call<'_>) -> Result<Response> {
    reply::json(&WrappedState { state: call.reader().version(&params::version_path(call)?)?.version.state })
}

async fn set_state(call: &Call<'_>) -> Result<Response> {
    let WrappedState { state } = call.json().await?;
    call.catalog().set_state(&call.caller, params::version_path(call)?, state, call.query().flag("dryRun")?).await?;
    reply::no_content()
}
