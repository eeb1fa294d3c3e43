//! The registry as an MCP server: plain JSON replies without sessions, in both generations of the protocol.

mod call_agent;
mod fault;
mod generation;
mod metadata;
mod prompts;
mod tools;

use cardex_catalog::{Action, Error, ErrorKind, Resource, Result};
use http::StatusCode;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use self::fault::{Code, Fault};
use self::generation::Generation;
pub use self::generation::routing_headers;
pub(crate) use self::metadata::challenge;
use crate::Settings;
use crate::http::{Access, Call, Response, Routes, reply};

pub const PATH: &str = "/mcp";
const BATCH_LIMIT: usize = 32;

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Result { jsonrpc: &'static str, id: Option<Value>, result: Output },
    Fault(Value),
    Batch(Vec<Reply>),
}

/// A tool's data is written once, and never held as a tree.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    #[serde(flatten)]
    members: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
}

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    let mut face = routes.face(PATH, refusal);
    face.post("", Access::Visible, serve);
    face.get("/server-card", Access::Open, metadata::server_card);
    if settings.auth.oidc.enabled {
        let mut face = routes.face(metadata::PROTECTED_RESOURCE, reply::problem);
        face.get("", Access::Open, metadata::protected_server);
        face.get(PATH, Access::Open, metadata::protected_endpoint);
    }
}

/// What is refused before any message is read.
fn refusal(error: &Error, _: &Settings) -> Response {
    let status = reply::status(error.kind);
    let code = if status.is_server_error() { Code::Internal } else { Code::InvalidRequest };
    respond(status, &Reply::Fault(Fault::new(code, &error.message).reply(None)))
}

fn respond(status: StatusCode, message: &Reply) -> Response {
    reply::with_status(status, reply::bytes(reply::JSON, serde_json::to_vec(message).expect("a reply is JSON")))
}

async fn serve(call: &Call<'_>) -> Result<Response> {
    // A client signs in only once it is refused, so one that may see next to nothing is refused at once.
    if let Err(error) = call.reader().require(Action::Read, Resource::Registry)
        && starts_sign_in(call, &error)
    {
        return Err(error);
    }
    let replied = match call.json().await {
        Ok(Value::Array(messages)) => batch(call, messages).await?,
        Ok(message) => answer(call, message).await?,
        Err(error) if error.kind == ErrorKind::BadRequest => Some(Fault::new(Code::Parse, error.message).refusal(None)),
        Err(error) => return Err(error),
    };
    let accepted = || reply::with_status(StatusCode::ACCEPTED, Response::default());
    Ok(replied.map_or_else(accepted, |(status, message)| respond(status, &message)))
}

/// Whether a 401 would let the client get a token. Where it would not, the model is told instead.
fn starts_sign_in(call: &Call, error: &Error) -> bool {
    error.kind == ErrorKind::Unauthenticated && call.app.settings.auth.oidc.enabled
}

async fn batch(call: &Call<'_>, messages: Vec<Value>) -> Result<Option<(StatusCode, Reply)>> {
    if !generation::has_batches(call) || !(1..=BATCH_LIMIT).contains(&messages.len()) {
        let message = format!("a batch takes 1 to {BATCH_LIMIT} messages, and exists only up to revision 2025-03-26");
        return Ok(Some(Fault::new(Code::InvalidRequest, message).refusal(None)));
    }
    let mut replies = Vec::new();
    for message in messages {
        replies.extend(answer(call, message).await?.map(|(_, reply)| reply));
    }
    Ok((!replies.is_empty()).then(|| (StatusCode::OK, Reply::Batch(replies))))
}

/// `None` for a notification or a response, neither of which means anything to a server without state.
async fn answer(call: &Call<'_>, mut message: Value) -> Result<Option<(StatusCode, Reply)>> {
    let id = message.get("id").filter(|id| id.is_string() || id.is_i64() || id.is_u64()).cloned();
    let is_response = message.get("result").or(message.get("error")).is_some();
    let is_sound = message["jsonrpc"] == "2.0" && (message["params"].is_object() || message["params"].is_null());
    let method = match message["method"].as_str() {
        Some(method) if is_sound && id.is_some() => method.to_owned(),
        Some(_) if is_sound && message.get("id").is_none() => return Ok(None),
        None if is_sound && is_response => return Ok(None),
        _ => {
            let rule = r#"a request has "jsonrpc": "2.0", a method, a string or integer id, and an object as params"#;
            return Ok(Some(Fault::new(Code::InvalidRequest, rule).refusal(id)));
        }
    };
    let generation = match Generation::of(call, &message) {
        Ok(generation) => generation,
        Err(fault) => return Ok(Some(fault.refusal(id))),
    };
    Ok(Some(match run(call, generation, &method, message["params"].take()).await {
        Some(Ok(output)) => {
            let result = Output { members: generation.complete(output.members), ..output };
            (StatusCode::OK, Reply::Result { jsonrpc: "2.0", id, result })
        }
        Some(Err(error)) if starts_sign_in(call, &error) => return Err(error),
        Some(Err(error)) => (StatusCode::OK, Reply::Fault(Fault::from(error).reply(id))),
        None => {
            let fault = Fault::new(Code::MethodNotFound, format!("there is no method '{method:.80}' here"));
            (generation.status_of_unknown_method(), Reply::Fault(fault.reply(id)))
        }
    }))
}

/// `None` if there is no such method.
async fn run(call: &Call<'_>, generation: Generation, method: &str, params: Value) -> Option<Result<Output>> {
    let members = match (method, generation) {
        ("initialize", Generation::Handshake) => Ok(metadata::initialized(&params)),
        ("ping", Generation::Handshake) => Ok(json!({})),
        ("server/discover", Generation::Stateless) => {
            Ok(generation.cacheable(metadata::discovered(), metadata::TTL_MS))
        }
        ("tools/list", _) => Ok(generation.cacheable(tools::list(), metadata::TTL_MS)),
        ("tools/call", _) => return Some(tools::call(call, params).await),
        // The next publish changes it.
        ("prompts/list", _) => prompts::list(call, params).await.map(|page| generation.cacheable(page, 0)),
        ("prompts/get", _) => prompts::get(call, params).await,
        _ => return None,
    };
    Some(members.map(|members| Output { members, structured_content: None }))
}

/// The `params` of `tools/call` and `prompts/get`.
#[derive(serde::Deserialize)]
struct Named {
    name: String,
    arguments: Option<serde_json::Map<String, Value>>,
}

impl Named {
    fn of(params: Value) -> Result<Self> {
        serde_json::from_value(params)
            .map_err(|_| Error::bad_request("params takes a `name`, and `arguments` as an object"))
    }
}
