//! An OpenTelemetry span for each request. It holds the route's pattern, and no id, query or name.

use std::sync::OnceLock;

use http::request::Parts;
use opentelemetry::global::{BoxedSpan, BoxedTracer};
use opentelemetry::propagation::Extractor;
use opentelemetry::trace::{Span, SpanKind, Status, Tracer};
use opentelemetry::{KeyValue, global};

use super::Response;
use super::routes::Route;

static TRACER: OnceLock<BoxedTracer> = OnceLock::new();

struct Headers<'a>(&'a http::HeaderMap);

/// Starts tracing through the global provider. Until then a request pays for one load from memory.
pub fn trace_requests() {
    TRACER.get_or_init(|| global::tracer("cardex"));
}

pub(super) fn start(head: &Parts, route: Option<&Route>) -> Option<BoxedSpan> {
    let tracer = TRACER.get()?;
    let route = &route?.info;
    if route.path.starts_with("/health/") || route.path == "/metrics" {
        return None;
    }
    let parent = global::get_text_map_propagator(|propagator| propagator.extract(&Headers(&head.headers)));
    let attributes = [
        KeyValue::new("http.request.method", head.method.to_string()),
        KeyValue::new("http.route", route.path.clone()),
    ];
    let span = tracer.span_builder(format!("{} {}", head.method, route.path)).with_kind(SpanKind::Server);
    Some(span.with_attributes(attributes).start_with_context(tracer, &parent))
}

/// The request's id leads from the span to the log.
pub(super) fn finish(span: Option<BoxedSpan>, response: &Response, request_id: &http::HeaderValue) {
    let Some(mut span) = span else { return };
    let status = response.status();
    span.set_attribute(KeyValue::new("http.response.status_code", i64::from(status.as_u16())));
    span.set_attribute(KeyValue::new("cardex.request.id", request_id.to_str().unwrap_or_default().to_owned()));
    if status.is_server_error() {
        span.set_attribute(KeyValue::new("error.type", status.as_str().to_owned()));
        span.set_status(Status::error(""));
    }
    span.end();
}

impl Extractor for Headers<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(http::HeaderName::as_str).collect()
    }
}
