//! Groups.

use cardex_catalog::Result;
use cardex_catalog::query::Search;
use cardex_catalog::records::MetadataUpdate;
use serde::Deserialize;

use super::replies::{self, GroupJson};
use super::requests::{self, EditableMetadata, WireLabels};
use super::{GROUP, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    face.get("/groups", Access::Read, list);
    face.post("/groups", Access::Write, create);
    face.get(GROUP, Access::Read, get);
    face.put(GROUP, Access::Write, update);
    face.delete(GROUP, Access::Write, delete);
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateGroup {
    group_id: Option<String>,
    description: Option<String>,
    labels: WireLabels,
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let page = call.reader().search_groups(&Search::default(), &params::paging(&query, params::GROUP_ORDERS)?)?;
    replies::list(&query, "groups", page, GroupJson::of)
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let body: CreateGroup = call.json().await?;
    let id = requests::required(body.group_id, "groupId")?.parse()?;
    let group =
        call.catalog().create_group(&call.caller, id, requests::metadata(None, body.description, body.labels)).await?;
    reply::json(&GroupJson::of(&group))
}

async fn get(call: &Call<'_>) -> Result<Response> {
    reply::json(&GroupJson::of(call.reader().group(&call.param("groupId")?)?))
}

async fn update(call: &Call<'_>) -> Result<Response> {
    let (update, owner) = call.json::<EditableMetadata>().await?.into_parts();
    call.catalog()
        .update_group(&call.caller, call.param("groupId")?, MetadataUpdate { name: None, ..update }, owner)
        .await?;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().erase_group(&call.caller, call.param("groupId")?).await?;
    reply::no_content()
}
