//! Comments on versions.

use cardex_catalog::Result;
use cardex_catalog::records::Comment;
use serde::Deserialize;
use serde_json::{Value, json};

use super::replies::Date;
use super::requests::required;
use super::{VERSION, params};
use crate::http::{Access, Call, Face, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let (comments, comment) = (&format!("{VERSION}/comments"), &format!("{VERSION}/comments/{{commentId}}"));
    face.get(comments, Access::Visible, list);
    face.post(comments, Access::Write, create);
    face.put(comment, Access::Write, update);
    face.delete(comment, Access::Write, delete);
}

#[derive(Deserialize)]
struct NewComment {
    value: Option<String>,
}

/// Newest first.
async fn list(call: &Call<'_>) -> Result<Response> {
    let comments = &call.reader().version(&params::version_path(call)?)?.version.comments;
    reply::json(&comments.iter().rev().map(describe).collect::<Vec<_>>())
}

async fn create(call: &Call<'_>) -> Result<Response> {
    let comment = call.catalog().add_comment(&call.caller, params::version_path(call)?, value(call).await?).await?;
    reply::json(&describe(&comment))
}

async fn update(call: &Call<'_>) -> Result<Response> {
    set(call, Some(value(call).await?)).await
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    set(call, None).await
}

async fn set(call: &Call<'_>, value: Option<String>) -> Result<Response> {
    let id = call.text_param("commentId")?.into_owned();
    call.catalog().set_comment(&call.caller, params::version_path(call)?, id, value).await?;
    reply::no_content()
}

async fn value(call: &Call<'_>) -> Result<String> {
    required(call.json::<NewComment>().await?.value, "value")
}

fn describe(Comment { id, owner, created_on, value }: &Comment) -> Value {
    json!({"commentId": id, "owner": owner, "createdOn": Date(*created_on), "value": value})
}
