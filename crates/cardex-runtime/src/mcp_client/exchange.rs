//! The requests of one conversation with an MCP server, and their replies as JSON or as events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use cardex_formats::syntax;
use futures_util::{TryStreamExt, stream};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::{Generation, McpClient};
use crate::outbound::{Failure, Fetched};

const STATELESS: &str = "2026-07-28";
const WITH_HANDSHAKE: &str = "2025-11-25";
const VERSION_HEADER: &str = "mcp-protocol-version";
const SESSION_HEADER: &str = "mcp-session-id";
/// For all the replies of a conversation. No larger list of tools can be stored.
const BYTE_LIMIT: usize = 4 << 20;
const FAREWELL_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Session<'a> {
    client: McpClient<'a>,
    pub generation: Generation,
    /// What the handshake agreed on.
    headers: HeaderMap,
    last_id: u64,
    received: Arc<AtomicUsize>,
}

impl<'a> Session<'a> {
    /// Also gives the server's first result, which describes it.
    pub async fn open(client: McpClient<'a>, generation: Generation) -> Result<(Self, Value), Failure> {
        let mut session = Self { client, generation, headers: HeaderMap::new(), last_id: 0, received: Arc::default() };
        let other = || Failure::Unexpected("the reply is not that of an MCP server".into());
        if generation == Generation::Stateless {
            let greeting = session.call("server/discover", json!({})).await?;
            return if greeting["supportedVersions"].is_array() { Ok((session, greeting)) } else { Err(other()) };
        }
        let params = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": client_info()});
        let greeting = session.call("initialize", params).await?;
        let version = greeting["protocolVersion"].as_str().and_then(|version| version.parse().ok());
        session.headers.insert(VERSION_HEADER, version.ok_or_else(other)?);
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        client.outbound.send(session.request(Method::POST)?.json(&ready)).await?;
        Ok((session, greeting))
    }

    /// The result, which is an object.
    pub async fn call(&mut self, method: &'static str, mut params: Value) -> Result<Value, Failure> {
        let mut request = self.request(Method::POST)?;
        if self.generation == Generation::Stateless {
            request = request.header(VERSION_HEADER, STATELESS).header("mcp-method", method);
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
        }
        self.last_id += 1;
        let message = json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params});
        let response = self.client.outbound.send(request.json(&message)).await?;
        if !response.status().is_success() {
            return Err(Failure::Status(response.status()));
        }
        self.headers.extend(
            response
                .headers()
                .get(SESSION_HEADER)
                .map(|id| (reqwest::header::HeaderName::from_static(SESSION_HEADER), id.clone())),
        );
        let mut reply = self.reply(response).await?;
        match reply["error"]["code"].as_i64() {
            Some(code) => Err(Failure::Unexpected(format!("{method} was answered with the error {code}"))),
            None if reply["result"].is_object() => Ok(reply["result"].take()),
            None => Err(Failure::Unexpected(format!("the reply to {method} is no JSON-RPC result"))),
        }
    }

    /// Frees what the server holds for the session, if it holds anything.
    pub async fn close(self) {
        if let Some(Ok(request)) = self.headers.contains_key(SESSION_HEADER).then(|| self.request(Method::DELETE)) {
            drop(self.client.outbound.fetch(request.timeout(FAREWELL_LIMIT), 4096).await);
        }
    }

    fn request(&self, method: Method) -> Result<RequestBuilder, Failure> {
        let request = self.client.outbound.request(method, self.client.url)?;
        let accepted = HeaderValue::from_static("application/json, text/event-stream");
        Ok(request.headers(self.client.headers.clone()).headers(self.headers.clone()).header(ACCEPT, accepted))
    }

    async fn reply(&self, response: Response) -> Result<Value, Failure> {
        let is_over = |received: usize| received > BYTE_LIMIT;
        let media_type = response.headers().get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        if !media_type.starts_with(b"text/event-stream") {
            let body = Fetched::read(response, BYTE_LIMIT).await?.body;
            let received = self.received.fetch_add(body.len(), Relaxed) + body.len();
            return if is_over(received) { Err(Failure::TooLarge(BYTE_LIMIT)) } else { Ok(parsed(&body)) };
        }
        let chunks =
            stream::try_unfold((response, self.received.clone()), move |(mut response, received)| async move {
                let Some(chunk) = response.chunk().await? else { return Ok(None) };
                match is_over(received.fetch_add(chunk.len(), Relaxed) + chunk.len()) {
                    true => Err(Failure::TooLarge(BYTE_LIMIT)),
                    false => Ok(Some((chunk, (response, received)))),
                }
            });
        let mut events = std::pin::pin!(cardex_a2a::server_sent_events(cardex_a2a::Body::from_stream(chunks)));
        while let Ok(Some(event)) = events.try_next().await {
            let message = parsed(&event);
            if message["id"] == self.last_id && message.get("method").is_none() {
                return Ok(message);
            }
        }
        match is_over(self.received.load(Relaxed)) {
            true => Err(Failure::TooLarge(BYTE_LIMIT)),
            false => Err(Failure::Unexpected("the events ended without a reply".into())),
        }
    }
}

/// Null unless it is JSON.
fn parsed(bytes: &[u8]) -> Value {
    syntax::text(bytes).and_then(|text| syntax::json(&text)).unwrap_or_default()
}

fn client_info() -> Value {
    json!({"name": "cardex", "version": env!("CARGO_PKG_VERSION")})
}
