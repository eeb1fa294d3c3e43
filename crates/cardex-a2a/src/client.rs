//! Sends a request to an agent in the agent's own binding and version.

use std::borrow::Cow;
use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER, TE};
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode, Version};
use serde_json::Value;

use crate::binding::frames::{Frame, Frames, Framing};
use crate::binding::{Addressed, JSON, Json, grpc, json_rpc, rest, to_text, to_tree};
use crate::legacy::down::Down;
use crate::legacy::up::Up;
use crate::protocol::VERSION_HEADER;
use crate::*;

const EVENT_STREAM: &str = "text/event-stream";

/// The HTTP client, which sets the limits on time and on where requests may go.
pub trait Transport: Sync {
    /// A request of version HTTP/2 is gRPC: it needs that version even without TLS, and the reply's trailers.
    /// An error is [`ErrorKind::Unreachable`] only if nothing was sent.
    fn send(&self, request: http::Request<Bytes>) -> impl Future<Output = Result<Response<Body>>> + Send;
}

/// One interface of an agent.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint<'a> {
    /// For gRPC it may be `host:port`, which has TLS if the port is 443.
    pub url: &'a str,
    pub protocol: Protocol,
    /// Empty if the interface names none.
    pub tenant: &'a str,
}

impl<'a> Endpoint<'a> {
    /// The URL that every request is sent to or below.
    pub fn base(&self) -> Cow<'a, str> {
        if self.protocol == Protocol::Grpc { (grpc_origin(self.url) + "/").into() } else { self.url.into() }
    }
}

/// `headers` are sent as well, for credentials and tracing. A stream is returned once its headers have arrived.
pub async fn call(
    transport: &impl Transport,
    endpoint: Endpoint<'_>,
    request: &Request,
    headers: HeaderMap,
) -> Result<Reply> {
    let (protocol, operation) = (endpoint.protocol, request.params.operation());
    let (head, body) = transport.send(write_request(endpoint, request, headers)?).await?.into_parts();
    let retry_after = head.headers.get(RETRY_AFTER).and_then(|wait| wait.to_str().ok()?.parse().ok());
    let retry_after = retry_after.map(Duration::from_secs);
    if let Some(Err(error)) = grpc::read_status(&head.headers) {
        return Err(Error { retry_after, ..error });
    }
    if !head.status.is_success() {
        let body = whole_body(body).await?;
        return Err(Error { retry_after, ..rest::read_error(protocol, head.status, &body) });
    }
    let framing = match head.headers.get(CONTENT_TYPE) {
        _ if protocol == Protocol::Grpc => Framing::Grpc,
        Some(stated) if stated.as_bytes().starts_with(EVENT_STREAM.as_bytes()) => Framing::ServerSentEvents,
        _ => Framing::Whole,
    };
    let mut reader = Reader { frames: Frames::new(body, framing), protocol, operation };
    let outcome = match framing {
        _ if !operation.streams() => reader.only().await?,
        // An agent that refuses to stream answers with plain JSON.
        Framing::Whole => Outcome::Stream(stream::iter(reader.event().await?.map(Ok)).boxed()),
        _ => Outcome::Stream(reader.into_events()),
    };
    Ok(Reply { outcome, extensions: head.headers.get(protocol.extensions_header()).cloned() })
}

/// The request that tells a webhook of an event. One that was set up over 0.3 expects the whole task, in that shape.
pub fn notification(config: &PushConfig, protocol: Protocol, event: &Event) -> Result<http::Request<Bytes>> {
    let mut body = to_tree(event);
    if protocol.is_legacy() {
        Down(Protocol::JsonRpc03).result(Operation::Stream, &mut body);
    }
    let mut request = http::Request::post(&config.url).header(CONTENT_TYPE, JSON);
    if !config.token.is_empty() {
        request = request.header("x-a2a-notification-token", &config.token);
    }
    if let Some(PushAuthentication { scheme, credentials, .. }) = &config.authentication {
        request = request.header(AUTHORIZATION, format!("{scheme} {credentials}").trim());
    }
    request
        .body(to_text(&body).into())
        .map_err(|error| Error::invalid(format!("the push configuration is not usable: {error}")))
}

/// What an agent of either version posts to a webhook.
pub fn read_notification(body: &[u8]) -> Result<Event> {
    let mut tree = Json::Text(body).into_tree().map_err(Error::invalid)?;
    if tree.get("kind").or(tree.get("id")).is_some() {
        Up(Protocol::JsonRpc03).result(Operation::Stream, &mut tree);
    }
    Json::Tree(tree).read().map_err(Error::invalid)
}

fn write_request(endpoint: Endpoint, request: &Request, mut headers: HeaderMap) -> Result<http::Request<Bytes>> {
    let Endpoint { url, protocol, tenant } = endpoint;
    let (params, operation) = (&request.params, request.params.operation());
    let (names, addressed) = (operation.names(), Addressed { tenant, params });
    let (method, url, body) = match protocol {
        Protocol::JsonRpc => (Method::POST, url.to_owned(), json_rpc::write_request(names.current, &addressed)),
        Protocol::JsonRpc03 => {
            (Method::POST, url.to_owned(), json_rpc::write_request(names.legacy, &downgraded(protocol, params)))
        }
        Protocol::Rest | Protocol::Rest03 => write_rest(endpoint, params)?,
        Protocol::Grpc => {
            let body = grpc::write(names.messages.0, &addressed).map_err(Error::invalid)?;
            (Method::POST, format!("{}{}{}", grpc_origin(url), grpc::SERVICE, names.current), body)
        }
    };
    headers.insert(VERSION_HEADER, HeaderValue::from_static(protocol.version()));
    headers.extend(request.extensions.clone().map(|uris| (protocol.extensions_header(), uris)));
    let mut request = http::Request::builder().method(method).uri(url);
    if protocol == Protocol::Grpc {
        request = request.version(Version::HTTP_2);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(grpc::MEDIA_TYPE));
        headers.insert(TE, HeaderValue::from_static("trailers"));
    } else {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        headers.insert(ACCEPT, HeaderValue::from_static(if operation.streams() { EVENT_STREAM } else { JSON }));
    }
    let unusable = |error| Error::new(ErrorKind::Unreachable, format!("its address is not usable: {error}"));
    let mut request = request.body(body.into()).map_err(unusable)?;
    *request.headers_mut() = headers;
    Ok(request)
}

fn write_rest(Endpoint { url, protocol, tenant }: Endpoint, params: &Params) -> Result<(Method, String, Vec<u8>)> {
    let operation = params.operation();
    let method = match operation {
        Operation::Subscribe if protocol.is_legacy() => Method::GET,
        _ => operation.names().method.clone(),
    };
    let body = match method {
        Method::POST if protocol.is_legacy() => to_text(&downgraded(protocol, params)),
        Method::POST => to_text(params),
        _ => Vec::new(),
    };
    // A message has nothing for the path, and may be large.
    let fields = if matches!(params, Params::Send(_) | Params::Stream(_)) { Value::Null } else { to_tree(params) };
    let path = rest::write_path(operation, protocol, fields.as_object().cloned().unwrap_or_default())?;
    let tenant =
        if tenant.is_empty() || protocol.is_legacy() { String::new() } else { format!("/{}", rest::segment(tenant)?) };
    // After a query or a fragment, the operation's path would be none, and the address alone would be fetched.
    let url = url.split('#').next().unwrap_or_default();
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let joint = match query {
        "" => "",
        _ if path.contains('?') => "&",
        _ => "?",
    };
    Ok((method, format!("{}{tenant}{path}{joint}{query}", base.trim_end_matches('/')), body))
}

fn downgraded(protocol: Protocol, params: &Params) -> Value {
    let mut tree = to_tree(params);
    Down(protocol).params(params.operation(), &mut tree);
    tree
}

fn grpc_origin(url: &str) -> String {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let authority = rest.split('/').find(|segment| !segment.is_empty()).unwrap_or_default();
    let is_secure = match scheme {
        "http" | "grpc" => false,
        "https" | "grpcs" => true,
        _ => authority.ends_with(":443") || !authority.contains(':'),
    };
    format!("{}://{authority}", if is_secure { "https" } else { "http" })
}

struct Reader {
    frames: Frames,
    protocol: Protocol,
    operation: Operation,
}

impl Reader {
    async fn only(&mut self) -> Result<Outcome> {
        let frame = self.frames.next().await?.ok_or_else(|| Error::bad_reply("it is empty"))?;
        if self.protocol == Protocol::Grpc {
            // The status follows the message.
            self.frames.next().await?;
        }
        self.read(&frame)
    }

    async fn event(&mut self) -> Result<Option<Event>> {
        match self.frames.next().await?.map(|frame| self.read(&frame)).transpose()? {
            Some(Outcome::Sent(event)) => Ok(Some(event)),
            _ => Ok(None),
        }
    }

    fn into_events(self) -> Events {
        stream::try_unfold(self, |mut reader| async { Ok(reader.event().await?.map(|event| (event, reader))) }).boxed()
    }

    fn read(&self, frame: &Frame) -> Result<Outcome> {
        let Self { protocol, operation, .. } = *self;
        let mut json = match protocol.binding() {
            _ if frame.is_error => {
                return Err(rest::read_error(protocol, StatusCode::INTERNAL_SERVER_ERROR, &frame.bytes));
            }
            Binding::JsonRpc => json_rpc::read_result(&frame.bytes)?,
            Binding::Rest if operation == Operation::DeletePush => return Ok(Outcome::Deleted {}),
            Binding::Rest => Json::Text(&frame.bytes),
            Binding::Grpc => grpc::read(operation.names().messages.1, &frame.bytes).map_err(Error::bad_reply)?,
        };
        if protocol.is_legacy() {
            let mut tree = json.into_tree().map_err(Error::bad_reply)?;
            Up(protocol).result(operation, &mut tree);
            json = Json::Tree(tree);
        }
        Outcome::read(operation, &json).map_err(|cause| Error::bad_reply(without_values(&cause)))
    }
}

/// A parser's complaint quotes what it found, and an error must not repeat what some address answered.
fn without_values(cause: &str) -> String {
    match cause.split_once("invalid ").zip(cause.rsplit_once(", expected ")) {
        Some(((place, _), (_, expected))) => format!("{place}expected {expected}"),
        None => cause.to_owned(),
    }
}
