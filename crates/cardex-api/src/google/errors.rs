//! Errors as `google.rpc.Status` words them.

use cardex_catalog::{Error, ErrorKind, Result};
use http::StatusCode;
use serde_json::json;

use crate::Settings;
use crate::http::{Call, Response, reply};

pub(super) fn render(error: &Error, _: &Settings) -> Response {
    use ErrorKind::*;
    let (status, name) = match error.kind {
        Conflict | RuleViolation | Incomparable | SwitchedOff | SystemOwned | ReadOnly => {
            (StatusCode::BAD_REQUEST, "FAILED_PRECONDITION")
        }
        LimitExceeded => (StatusCode::TOO_MANY_REQUESTS, "RESOURCE_EXHAUSTED"),
        kind => (reply::status(kind), name_of(reply::status(kind))),
    };
    respond(status, name, error)
}

/// Answers the methods that have no meaning outside Google Cloud.
pub(super) async fn tied_to_google(_: &Call<'_>) -> Result<Response> {
    let message = "AI Applications, IAM policies and encryption keys belong to Google Cloud; here, grants give access";
    Ok(respond(StatusCode::NOT_IMPLEMENTED, "UNIMPLEMENTED", &Error::bad_request(message)))
}

fn name_of(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 => "UNAUTHENTICATED",
        403 => "PERMISSION_DENIED",
        404 => "NOT_FOUND",
        405 => "UNIMPLEMENTED",
        409 => "ALREADY_EXISTS",
        410 => "OUT_OF_RANGE",
        429 => "RESOURCE_EXHAUSTED",
        503 => "UNAVAILABLE",
        504 => "DEADLINE_EXCEEDED",
        500.. => "INTERNAL",
        _ => "INVALID_ARGUMENT",
    }
}

fn respond(status: StatusCode, name: &str, error: &Error) -> Response {
    let mut body = json!({"error": {"code": status.as_u16(), "message": error.message, "status": name}});
    if !error.problems.is_empty() {
        let violations = error.problems.iter().map(|each| json!({"field": each.path, "description": each.message}));
        body["error"]["details"] = json!([{
            "@type": "type.googleapis.com/google.rpc.BadRequest",
            "fieldViolations": violations.collect::<Vec<_>>(),
        }]);
    }
    reply::with_status(status, reply::bytes(reply::JSON, body.to_string()))
}
