//! Turns an HTTP request of any binding and version into a [`Request`].

use std::borrow::Cow;

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use serde_json::Value;

use super::Writer;
use crate::binding::{Json, grpc, json_rpc, rest};
use crate::legacy::Edit;
use crate::legacy::up::Up;
use crate::protocol::{VERSION_HEADER, major_minor};
use crate::{Binding, Error, ErrorKind, MESSAGE_LIMIT, Operation, Protocol, Request, Result};

/// The writer holds as much as was learned of how to answer, also when the request is refused.
pub(super) fn request(head: &Parts, path: &str, body: &[u8]) -> (Writer, Result<Request>) {
    let mut writer = Writer::new(protocol_at(path));
    let request = match writer.protocol.binding() {
        _ if body.len() > MESSAGE_LIMIT => Err(Error::new(
            ErrorKind::TooLarge,
            format!("the request is over the limit of {} MiB", MESSAGE_LIMIT >> 20),
        )),
        Binding::JsonRpc => from_json_rpc(&mut writer, head, body),
        Binding::Rest => from_rest(&mut writer, head, path, body),
        Binding::Grpc => from_grpc(head, path, body),
    };
    let extensions = head.headers.get(writer.protocol.extensions_header()).cloned();
    (writer, request.map(|request| Request { extensions, ..request }))
}

/// As far as the path tells.
pub(super) fn protocol_at(path: &str) -> Protocol {
    match path {
        "" | "/" => Protocol::JsonRpc,
        _ if path.starts_with(grpc::SERVICE) => Protocol::Grpc,
        _ if path.starts_with("/v1/") => Protocol::Rest03,
        _ => Protocol::Rest,
    }
}

fn from_json_rpc(writer: &mut Writer, head: &Parts, body: &[u8]) -> Result<Request> {
    require_json(head, body)?;
    let mut envelope = json_rpc::Envelope::read(body)?;
    writer.id = envelope.id.take();
    let operation;
    (operation, writer.protocol) = envelope.operation()?;
    require_version(head, writer.protocol, ErrorKind::MethodNotFound)?;
    Request::read(operation, &upgraded(writer.protocol, operation, envelope.params())?)
}

fn from_rest(writer: &mut Writer, head: &Parts, path: &str, body: &[u8]) -> Result<Request> {
    let names_own_type = |name| head.headers.get(name).is_some_and(|value| value == rest::A2A_JSON);
    if names_own_type(ACCEPT) || names_own_type(CONTENT_TYPE) {
        writer.media_type = rest::A2A_JSON;
    }
    let method = if head.method == Method::HEAD { &Method::GET } else { &head.method };
    let rest::Route { operation, protocol, params } = rest::route(method, path)?;
    require_version(head, protocol, ErrorKind::VersionNotSupported)?;
    require_json(head, body)?;
    let mut json = Json::Text(if body.is_empty() { b"{}" } else { body });
    if !params.is_empty() || head.uri.query().is_some() || protocol.is_legacy() {
        let mut tree =
            json.into_tree().map_err(|cause| Error::new(ErrorKind::Parse, format!("the body is not JSON: {cause}")))?;
        if method != Method::POST {
            rest::query_params(head.uri.query().unwrap_or_default()).for_each(|(name, value)| tree.set(&name, value));
        }
        let mut tree = upgraded(protocol, operation, Json::Tree(tree))?.into_tree().map_err(Error::invalid)?;
        for (name, value) in params {
            // It goes last, so that it wins over any other spelling in the body.
            tree.remove(&name);
            tree.set(&name, value);
        }
        json = Json::Tree(tree);
    }
    Request::read(operation, &json)
}

fn from_grpc(head: &Parts, path: &str, body: &[u8]) -> Result<Request> {
    let operation = grpc::route(path)?;
    require_version(head, Protocol::Grpc, ErrorKind::VersionNotSupported)?;
    Request::read(operation, &grpc::read(operation.names().messages.0, body).map_err(Error::invalid)?)
}

fn upgraded(protocol: Protocol, operation: Operation, json: Json) -> Result<Json> {
    if !protocol.is_legacy() {
        return Ok(json);
    }
    let mut tree: Value = json.into_tree().map_err(Error::invalid)?;
    Up(protocol).params(operation, &mut tree);
    Ok(Json::Tree(tree))
}

/// The two versions share no method and no path, so a request that states no version is still understood.
fn require_version(head: &Parts, protocol: Protocol, mismatch: ErrorKind) -> Result<()> {
    let in_query = || {
        let mut pairs = form_urlencoded::parse(head.uri.query()?.as_bytes());
        pairs.find(|(name, _)| name.eq_ignore_ascii_case(VERSION_HEADER.as_str())).map(|(_, version)| version)
    };
    let in_header = head.headers.get(VERSION_HEADER).map(|version| String::from_utf8_lossy(version.as_bytes()));
    let stated = in_header.or_else(in_query).unwrap_or(Cow::Borrowed(""));
    match major_minor(&stated) {
        stated if stated.is_empty() || stated == protocol.version() => Ok(()),
        stated @ ("1.0" | "0.3") => Err(Error::new(
            mismatch,
            format!("this is an operation of A2A {}, but A2A-Version is {stated}", protocol.version()),
        )),
        stated => Err(Error::new(
            ErrorKind::VersionNotSupported,
            format!("A2A {stated:.16} is not supported; 1.0 and 0.3 are"),
        )),
    }
}

fn require_json(head: &Parts, body: &[u8]) -> Result<()> {
    match head.headers.get(CONTENT_TYPE) {
        Some(stated)
            if !body.is_empty() && !stated.as_bytes().windows(4).any(|word| word.eq_ignore_ascii_case(b"json")) =>
        {
            Err(Error::new(ErrorKind::ContentTypeNotSupported, "the Content-Type must be application/json"))
        }
        _ => Ok(()),
    }
}
