//! The address of a registered MCP server.

use cardex_a2a::{Error, ErrorKind};
use cardex_catalog::Result;
use cardex_runtime::calls::{McpRequest, in_protocol};
use http::header::RETRY_AFTER;
use http::{Method, StatusCode};
use serde_json::{Value, json};

use crate::http::{Access, Call, Response, Routes, reply};
use crate::relay;

const LATEST: &str = "/gateway/mcp/{groupId}/{artifactId}";
const PINNED: &str = "/gateway/mcp/{groupId}/{artifactId}/versions/{version}";

pub(super) fn routes(routes: &mut Routes) {
    for base in [LATEST, PINNED] {
        let mut face = routes.face(base, |error, _| refusal(None, &in_protocol(error.clone())));
        for method in [Method::POST, Method::GET, Method::DELETE] {
            face.add(method, "", Access::Visible, serve);
        }
    }
}

async fn serve(call: &Call<'_>) -> Result<Response> {
    let (server, body) = (super::entry(call)?, call.bytes().await?);
    let request = match McpRequest::read(&call.head.method, &call.head.headers, &body) {
        Ok(request) => request,
        Err(error) => return Ok(refusal(None, &error)),
    };
    let id = request.id();
    let answer = call.app.pipeline.call_mcp(&relay::context(call), &server, request).await;
    Ok(answer.unwrap_or_else(|error| refusal(id, &error)))
}

/// Some clients give up their session on any HTTP error, so one about a single request is a plain JSON-RPC reply.
/// The status is kept where a client acts on it: to sign in, to start a new session, or to wait.
fn refusal(id: Option<Value>, error: &Error) -> Response {
    use ErrorKind::*;
    let keeps_status = id.is_none() || matches!(error.kind, Unauthenticated | NotFound | RateLimited | Unavailable);
    let mut message =
        json!({"jsonrpc": "2.0", "error": {"code": error.kind.json_rpc_code(), "message": error.message}});
    id.into_iter().for_each(|id| message["id"] = id);
    let status = if keeps_status { error.kind.status() } else { StatusCode::OK };
    let mut response = reply::with_status(status, reply::bytes(reply::JSON, message.to_string()));
    response.headers_mut().extend(error.seconds_to_wait().map(|seconds| (RETRY_AFTER, seconds.into())));
    response
}
