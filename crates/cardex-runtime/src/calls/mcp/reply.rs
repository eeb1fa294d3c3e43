//! Passes a server's reply on, whole or as events: inspected, and without the tools that the caller may not use.

use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use cardex_a2a::{Body, Error, ErrorKind, EventBlock, EventBlocks, Result};
use futures_util::stream;
use http::header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use http::response::Parts;
use http::{HeaderValue, Response, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{CALL_TOOL, SESSION_HEADER, payloads};
use crate::calls::audit::CallOutcome;
use crate::calls::egress::is_event_stream;
use crate::calls::passage::Passage;
use crate::calls::seal::Seal;

pub(super) struct Answer {
    head: Parts,
    content: Content,
}

enum Content {
    Nothing,
    Message(Bytes),
    Events(Body),
}

/// As much of a message as its record needs.
#[derive(Deserialize)]
struct Gist {
    #[serde(rename = "jsonrpc")]
    _version: IgnoredAny,
    result: Option<Verdict>,
    error: Option<Verdict>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Verdict {
    is_error: Option<bool>,
    code: Option<i64>,
}

/// Reads all but a stream. A body that is no JSON-RPC is never repeated.
pub(super) async fn receive(response: Response<Body>) -> Result<Answer> {
    let (head, body) = response.into_parts();
    if head.status.is_success() && is_event_stream(&head.headers) {
        return Ok(Answer { head, content: Content::Events(body) });
    }
    let body = cardex_a2a::whole_body(body).await?;
    let is_message = serde_json::from_slice::<Gist>(&body).is_ok();
    let kind = match head.status.as_u16() {
        200..300 | 400 | 404 | 405 if is_message => return Ok(Answer { head, content: Content::Message(body) }),
        // A client tells from these that a session has ended, or that the server is of the other generation.
        202 | 204 | 400 | 404 | 405 => return Ok(Answer { head, content: Content::Nothing }),
        200 if body.is_empty() => return Ok(Answer { head, content: Content::Nothing }),
        200..300 => return Err(no_message()),
        401 => ErrorKind::Unauthenticated,
        403 => ErrorKind::Forbidden,
        413 => ErrorKind::TooLarge,
        429 => ErrorKind::RateLimited,
        _ => ErrorKind::InvalidAgentResponse,
    };
    let retry_after = head.headers.get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()?.parse().ok());
    let error = Error::new(kind, format!("the reply has the HTTP status {}", head.status));
    Err(Error { retry_after: retry_after.map(Duration::from_secs), ..error })
}

pub(super) async fn pass_on(
    mut passage: Passage,
    seal: &Seal,
    request_id: Option<Value>,
    Answer { head, content }: Answer,
) -> Result<Response<Body>> {
    passage.answered();
    if !head.status.is_success() && head.status != StatusCode::METHOD_NOT_ALLOWED {
        passage.trail.end(CallOutcome::Error, head.status.as_str());
    }
    let (media_type, body) = match content {
        Content::Nothing => (None, Body::empty()),
        Content::Message(message) => (Some("application/json"), screened(&mut passage, message).await?.into()),
        Content::Events(body) => (Some("text/event-stream"), relayed(passage, body, request_id)),
    };
    let mut response = Response::new(body);
    *response.status_mut() = head.status;
    let headers = response.headers_mut();
    headers.extend(media_type.map(|media_type| (CONTENT_TYPE, HeaderValue::from_static(media_type))));
    headers.extend(head.headers.get(ALLOW).map(|methods| (ALLOW, methods.clone())));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    if let Some(mut session) = head.headers.get(SESSION_HEADER).and_then(|id| id.to_str().ok()).map(str::to_owned) {
        seal.close_id(&mut session);
        headers.extend(session.try_into().ok().map(|session| (SESSION_HEADER, session)));
    }
    Ok(response)
}

/// The message's own bytes, unless it has to be looked into.
async fn screened(passage: &mut Passage, bytes: Bytes) -> Result<Bytes> {
    match serde_json::from_slice(&bytes) {
        Ok(Gist { error: Some(Verdict { code, .. }), .. }) => {
            passage.trail.end(CallOutcome::Error, &code.unwrap_or_default().to_string());
        }
        Ok(Gist { result: Some(Verdict { is_error: Some(true), .. }), .. }) => {
            passage.trail.end(CallOutcome::Error, "TOOL_ERROR")
        }
        Ok(_) => {}
        Err(_) => return Err(passage.failed(no_message()).await),
    }
    // A stream that is taken up again may hold the reply to anything.
    let may_list_tools = matches!(&*passage.trail.record.operation, "tools/list" | "listen");
    if !may_list_tools && !passage.admission.inspects_replies() {
        return Ok(bytes);
    }
    let Ok(mut message) = serde_json::from_slice::<Value>(&bytes) else {
        return Err(passage.failed(no_message()).await);
    };
    if let Some(tools) = message.pointer_mut("/result/tools").and_then(Value::as_array_mut).filter(|_| may_list_tools) {
        tools.retain(|tool| passage.allows(CALL_TOOL, tool["name"].as_str().unwrap_or_default()));
        message.pointer_mut("/result/cacheScope").into_iter().for_each(|scope| *scope = "private".into());
    }
    for payload in payloads(&mut message) {
        passage.inspect_reply(payload).await?;
    }
    Ok(message.to_string().into())
}

/// An error ends the stream, as the reply to the request that opened it.
fn relayed(mut passage: Passage, body: Body, request_id: Option<Value>) -> Body {
    passage.opened();
    let state = Box::new((passage, EventBlocks::new(body), request_id));
    Body::from_stream(stream::unfold(Some(state), |state| async {
        let mut state = state?;
        let (passage, blocks, request_id) = &mut *state;
        let arrived = blocks.next().await.transpose()?;
        let (block, state) = match Box::pin(screened_block(passage, arrived)).await {
            Ok(block) => (block, Some(state)),
            Err(error) => {
                let error = json!({"code": error.kind.json_rpc_code(), "message": error.message});
                let reply = json!({"jsonrpc": "2.0", "id": request_id.take()?, "error": error});
                (EventBlock { data: reply.to_string().into(), ..EventBlock::default() }, None)
            }
        };
        Some((Ok::<_, Infallible>(block.to_bytes()), state))
    }))
}

async fn screened_block(passage: &mut Passage, arrived: Result<EventBlock>) -> Result<EventBlock> {
    passage.confirm()?;
    match arrived {
        Ok(block) if block.data.trim_ascii().is_empty() => Ok(block),
        Ok(EventBlock { fields, data }) => Ok(EventBlock { fields, data: screened(passage, data).await? }),
        Err(error) => Err(passage.failed(error).await),
    }
}

fn no_message() -> Error {
    Error::new(ErrorKind::InvalidAgentResponse, "the reply is no JSON-RPC message")
}
