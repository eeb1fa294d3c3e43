//! Replies that several faces give.

use axum::body::Body;
use bytes::Bytes;
use cardex_catalog::records::State;
use cardex_catalog::{Digest, Error, ErrorKind, Result, VersionEntry};
use cardex_formats::Problem;
use cardex_runtime::skills::answers::ProblemSchema;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, HeaderName, IF_NONE_MATCH, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderMap, HeaderValue, StatusCode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Call, Response};
use crate::Settings;

pub(crate) const JSON: &str = "application/json";
pub(crate) const DEPRECATED: HeaderName = HeaderName::from_static("x-registry-deprecated");

/// The body of every error, as RFC 9457 words it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemDetails {
    pub status: u16,
    pub title: String,
    /// Names the cause.
    pub detail: String,
    /// Each fault in the content, where that is the cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<ProblemSchema>")]
    pub problems: Vec<Problem>,
}

impl From<Error> for ProblemDetails {
    fn from(Error { kind, message, problems }: Error) -> Self {
        let status = status(kind);
        let title = status.canonical_reason().unwrap_or_default().into();
        Self { status: status.as_u16(), title, detail: message, problems }
    }
}

pub(crate) fn bytes(media_type: &'static str, body: impl Into<Body>) -> Response {
    let mut response = Response::new(body.into());
    *response.headers_mut() = HeaderMap::with_capacity(6);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

pub(crate) fn json(value: &impl Serialize) -> Result<Response> {
    json_of_size(1024, value)
}

pub(crate) fn json_of_size(expected_bytes: usize, value: &impl Serialize) -> Result<Response> {
    let mut body = Vec::with_capacity(expected_bytes);
    serde_json::to_writer(&mut body, value).map_err(Error::internal)?;
    Ok(bytes(JSON, body))
}

pub(crate) fn no_content() -> Result<Response> {
    Ok(with_status(StatusCode::NO_CONTENT, Response::default()))
}

pub(crate) fn with_status(status: StatusCode, mut response: Response) -> Response {
    *response.status_mut() = status;
    response
}

/// A version's bytes as JSON, or 304 if the client has them. Caches must ask each time, since access can change.
pub(crate) async fn content(call: &Call<'_>, entry: &VersionEntry) -> Result<Response> {
    let tag = entity_tag(&entry.version.content.blob);
    let body = if is_cached(call, &tag) { None } else { Some(call.catalog().content(entry).await?) };
    let mut response = tagged(tag, "private, no-cache", body);
    if entry.version.state == State::Deprecated {
        response.headers_mut().insert(DEPRECATED, HeaderValue::from_static("true"));
    }
    Ok(response)
}

/// A document made for this request, as JSON, or 304 if the client has it.
pub(crate) fn cacheable(call: &Call, cache_control: &'static str, body: Bytes) -> Response {
    let tag = entity_tag(&Digest::of(&[&body]));
    let body = (!is_cached(call, &tag)).then_some(body);
    tagged(tag, cache_control, body)
}

/// The usual status for a kind of error. A face overrides it where its contract differs.
pub(crate) fn status(kind: ErrorKind) -> StatusCode {
    use ErrorKind::*;
    match kind {
        BadRequest | MissingParameter | Invalid(_) | RuleViolation => StatusCode::BAD_REQUEST,
        Unauthenticated => StatusCode::UNAUTHORIZED,
        RateLimited { .. } => StatusCode::TOO_MANY_REQUESTS,
        Forbidden => StatusCode::FORBIDDEN,
        NotFound(_) => StatusCode::NOT_FOUND,
        MethodNotAllowed | SwitchedOff => StatusCode::METHOD_NOT_ALLOWED,
        AlreadyExists(_) | Conflict | SystemOwned | DefaultRule | LimitExceeded | ReadOnly => StatusCode::CONFLICT,
        Gone => StatusCode::GONE,
        TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Incomparable => StatusCode::UNPROCESSABLE_ENTITY,
        Internal => StatusCode::INTERNAL_SERVER_ERROR,
        Unavailable | Stale => StatusCode::SERVICE_UNAVAILABLE,
    }
}

/// An error on a route that no contract covers.
pub(crate) fn problem(error: &Error, _: &Settings) -> Response {
    let body = serde_json::to_vec(&ProblemDetails::from(error.clone())).unwrap_or_default();
    with_status(status(error.kind), bytes("application/problem+json", body))
}

fn tagged(tag: HeaderValue, cache_control: &'static str, body: Option<Bytes>) -> Response {
    let mut response =
        body.map_or_else(|| with_status(StatusCode::NOT_MODIFIED, Response::default()), |body| bytes(JSON, body));
    let headers = response.headers_mut();
    headers.insert(ETAG, tag);
    headers.insert(CACHE_CONTROL, HeaderValue::from_static(cache_control));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn entity_tag(digest: &Digest) -> HeaderValue {
    let mut tag = [b'"'; 66];
    hex::encode_to_slice(digest.0, &mut tag[1..65]).expect("the tag has room");
    HeaderValue::from_bytes(&tag).expect("hex is valid in a header")
}

fn is_cached(call: &Call, tag: &HeaderValue) -> bool {
    let lists = call.head.headers.get_all(IF_NONE_MATCH).into_iter().filter_map(|list| list.to_str().ok());
    lists
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .any(|known| known == "*" || known.trim_start_matches("W/") == tag)
}
