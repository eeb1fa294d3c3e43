//! Server-sent events.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use cardex_catalog::Error;
use futures_util::{Stream, StreamExt};
use http::HeaderValue;
use http::header::CACHE_CONTROL;
use serde_json::json;

use super::ProblemDetails;
use crate::http::{Response, reply};

pub(super) const EVENT_STREAM: &str = "text/event-stream";
/// Proxies end a connection that is silent for long.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(15);

pub(super) fn event_stream(texts: impl Stream<Item = String> + Send + 'static) -> Response {
    let mut response = reply::bytes(EVENT_STREAM, Body::from_stream(texts.map(Ok::<_, Infallible>)));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

pub(super) fn error_event(error: Error) -> String {
    format!("event: error\ndata: {}\n\n", json!(ProblemDetails::from(error)))
}
