//! The HTTP+JSON binding. Parameters are spread over the path, the query and the body.

use http::{Method, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use super::{json_rpc, to_text};
use crate::operation::NAMES;
use crate::{Error, ErrorKind, Object, Operation, Protocol, Result};

pub(crate) const A2A_JSON: &str = "application/a2a+json";
const LEGACY_PREFIX: &str = "/v1";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// The operation that a path names, and the parameters in it.
pub(crate) struct Route {
    pub operation: Operation,
    pub protocol: Protocol,
    pub params: Object,
}

/// The path of an operation below the agent's address, with braces for parameters.
pub(crate) fn template(operation: Operation, protocol: Protocol) -> String {
    let prefix = if protocol.is_legacy() { LEGACY_PREFIX } else { "" };
    format!("{prefix}{}", unprefixed(operation, protocol))
}

/// The text of 1.0 subscribes with POST, and its proto and 0.3 with GET.
pub(crate) fn methods(operation: Operation) -> impl Iterator<Item = Method> {
    [operation.names().method.clone()].into_iter().chain((operation == Operation::Subscribe).then_some(Method::GET))
}

pub(crate) fn route(method: &Method, path: &str) -> Result<Route> {
    let path = path.strip_suffix('/').unwrap_or(path);
    let (protocol, path) =
        path.strip_prefix(LEGACY_PREFIX).map_or((Protocol::Rest, path), |path| (Protocol::Rest03, path));
    // Backwards, so that `{id}:subscribe` is tried before `{id}`.
    let mut candidates = NAMES.iter().rev().map(|names| names.operation);
    let found = candidates.find_map(|operation| {
        let params = matched(unprefixed(operation, protocol), path)?;
        methods(operation).any(|known| known == method).then_some(Route { operation, protocol, params })
    });
    found.ok_or_else(|| Error::new(ErrorKind::MethodNotFound, format!("A2A has no operation {method} at this path")))
}

/// The query's parameters, with the types that they have in a body.
pub(crate) fn query_params(query: &str) -> impl Iterator<Item = (String, Value)> {
    let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| !name.eq_ignore_ascii_case("a2a-version"));
    pairs.map(|(name, text)| {
        let typed = match &*name.replace('_', "").to_ascii_lowercase() {
            "historylength" | "pagesize" | "includeartifacts" => serde_json::from_str(&text.to_ascii_lowercase()).ok(),
            _ => None,
        };
        (name.into_owned(), typed.unwrap_or_else(|| text.into()))
    })
}

/// The path with the parameters in their places, and in the query if the request has no body.
pub(crate) fn write_path(operation: Operation, protocol: Protocol, mut params: Object) -> Result<String> {
    let mut path = template(operation, protocol);
    for name in ["taskId", "id"] {
        let place = format!("{{{name}}}");
        if path.contains(&place) {
            let value = params.shift_remove(name).unwrap_or_default();
            path = path.replace(&place, &segment(value.as_str().unwrap_or_default())?);
        }
    }
    let mut query = form_urlencoded::Serializer::new(String::new());
    for (name, value) in params.iter().filter(|_| operation.names().method != Method::POST) {
        match value {
            Value::String(text) => query.append_pair(name, text),
            Value::Bool(_) | Value::Number(_) => query.append_pair(name, &value.to_string()),
            _ => continue,
        };
    }
    let query = query.finish();
    Ok(if query.is_empty() { path } else { format!("{path}?{query}") })
}

/// Text as one segment of a path. Dots would name another path, also between slashes, which some servers decode first.
pub(crate) fn segment(text: &str) -> Result<String> {
    let climbs = percent_decode_str(text).decode_utf8_lossy().split(['/', '\\', ';']).any(|piece| piece == "..");
    if climbs || matches!(text, "" | ".") {
        return Err(Error::invalid(format!("'{text:.64}' cannot be an id")));
    }
    Ok(utf8_percent_encode(text, RESERVED).to_string())
}

pub(crate) fn write_error(protocol: Protocol, error: &Error) -> Vec<u8> {
    let (codes, message, details) = (error.kind.codes(), &error.message, error.all_details());
    to_text(&match protocol {
        Protocol::Rest03 => json!({"code": codes.json_rpc, "message": message, "data": details}),
        _ => json!({"error": {"code": codes.http, "status": codes.grpc.1, "message": message, "details": details}}),
    })
}

/// The error in a reply that is no success, in the form of either version or of JSON-RPC.
/// A body in no such form is not repeated.
pub(crate) fn read_error(protocol: Protocol, status: StatusCode, body: &[u8]) -> Error {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let error = body.get("error").unwrap_or(&body);
    let code = error["code"].as_i64();
    let by_status = ErrorKind::of_status(status);
    match error["message"].as_str() {
        Some(_) if code.is_some_and(|code| code < 0) => {
            let mut error = json_rpc::read_error(error).expect("it has a code");
            if matches!(error.kind, ErrorKind::Other(_)) && by_status != ErrorKind::Internal {
                error.kind = by_status;
            }
            error
        }
        Some(message) if code.is_some() || protocol == Protocol::Rest03 => {
            let stated = code.and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
            Error::received(stated.map_or(by_status, ErrorKind::of_status), message, &error["details"])
        }
        _ => {
            let is_general = matches!(status.as_u16(), 401 | 403 | 413 | 429 | 500..);
            let kind = if is_general { by_status } else { ErrorKind::InvalidAgentResponse };
            Error::new(kind, format!("the reply has the HTTP status {status}"))
        }
    }
}

fn unprefixed(operation: Operation, protocol: Protocol) -> &'static str {
    if protocol.is_legacy() && operation == Operation::GetExtendedCard { "/card" } else { operation.names().path }
}

fn matched(template: &str, path: &str) -> Option<Object> {
    let (mut params, mut segments) = (Object::new(), path.split('/'));
    for wanted in template.split('/') {
        let segment = segments.next()?;
        match wanted.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((name, suffix)) => {
                let value = percent_decode_str(segment.strip_suffix(suffix)?).decode_utf8_lossy();
                params.insert(name.into(), value.into());
            }
            None if wanted == segment => {}
            None => return None,
        }
    }
    segments.next().is_none().then_some(params)
}
