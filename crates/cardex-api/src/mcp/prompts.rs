//! Stored prompt templates as MCP prompts, named `GROUP/ID`.

use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::{ArtifactEntry, Error, ErrorKind, Result};
use cardex_formats::ArtifactType;
use cardex_formats::prompt_template::{self, Parameter};
use cardex_runtime::skills::{Operation, Outcome, Request};
use serde_json::{Map, Value, json};

use super::Named;
use crate::http::Call;

const PAGE: usize = 100;

/// Oldest first, so that what is published meanwhile does not shift the pages.
pub(super) async fn list(call: &Call<'_>, params: Value) -> Result<Value> {
    let offset = match &params["cursor"] {
        Value::Null => Some(0),
        cursor => cursor.as_str().and_then(|cursor| cursor.parse::<u32>().ok()),
    };
    let offset = offset.ok_or_else(|| Error::bad_request("the cursor is not one that this server gave"))? as usize;
    let templates = Discovery { artifact_type: Some(ArtifactType::PromptTemplate), ..Discovery::default() };
    let page = call.reader().discover(&templates, &Paging { offset, limit: PAGE, ..Paging::ALL });
    let mut prompts = Vec::new();
    for entry in page.items {
        prompts.extend(prompt(call, entry).await?);
    }
    let next = (offset + PAGE < page.count).then(|| (offset + PAGE).to_string());
    Ok(without_nulls(json!({"prompts": prompts, "nextCursor": next})))
}

/// `None` for a template that cannot be read, which must not cost the caller all the others.
async fn prompt(call: &Call<'_>, entry: &ArtifactEntry) -> Result<Option<Value>> {
    let Some(latest) = &entry.latest else { return Ok(None) };
    let parameters = match call.catalog().with_document(call.reader(), latest, prompt_template::parameters).await {
        Ok(Ok(parameters)) => parameters,
        Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
        _ => return Ok(None),
    };
    Ok(Some(without_nulls(json!({
        "name": entry.scope.name().to_string(),
        "title": entry.artifact.metadata.name.as_deref().or(latest.version.content.description.title.as_deref()),
        "description": entry.display_description(),
        "arguments": parameters.into_iter().map(argument).collect::<Value>(),
    }))))
}

/// An argument is always text, so its description says what the text must be.
fn argument(Parameter { name, description, required, type_name }: Parameter) -> Value {
    let hint = type_name.filter(|name| name != "string").map(|name| format!("({name}, as in JSON)"));
    let description = [description, hint].into_iter().flatten().reduce(|own, hint| format!("{own} {hint}"));
    without_nulls(json!({"name": name, "description": description, "required": required}))
}

pub(super) async fn get(call: &Call<'_>, params: Value) -> Result<Value> {
    let Named { name, arguments } = Named::of(params)?;
    let mut variables = arguments.unwrap_or_default();
    // Clients send a form's empty fields too.
    variables.retain(|_, value| value != "");
    let arguments = Map::from_iter([("entry".into(), name.into()), ("variables".into(), variables.into())]);
    match Request::new(Operation::Render, arguments).run(call.catalog(), &call.caller).await? {
        Outcome::Done(text) => {
            Ok(json!({"messages": [{"role": "user", "content": {"type": "text", "text": text.to_string()}}]}))
        }
        Outcome::Missing(missing) => Err(Error::bad_request(missing.question)),
    }
}

fn without_nulls(mut object: Value) -> Value {
    object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    object
}
