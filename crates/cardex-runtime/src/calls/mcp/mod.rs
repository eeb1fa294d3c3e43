//! Relays MCP over Streamable HTTP to a registered server, a message at a time, in either generation of the protocol.

mod reply;
mod request;

use std::sync::Arc;

use bytes::Bytes;
use cardex_a2a::{Body, Error, ErrorKind, Result, Transport};
use cardex_catalog::EntryName;
use cardex_formats::{ArtifactType, Description};
use http::{HeaderName, Response};
pub use request::McpRequest;

use super::errors::in_time;
use super::passage::{Errand, Passage};
use super::seal::{Route, Seal};
use super::target::resolve_as;
use super::{CallContext, Pipeline};

const SESSION_HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const LAST_EVENT_HEADER: HeaderName = HeaderName::from_static("last-event-id");
const CALL_TOOL: &str = "tools/call";

impl Pipeline {
    /// The server's reply, as the caller may see it. A session holds for this caller and server, on any replica.
    pub async fn call_mcp(
        self: &Arc<Self>,
        context: &CallContext,
        name: &EntryName,
        mut request: McpRequest<'_>,
    ) -> Result<Response<Body>> {
        let errand = Errand { target: name, operation: request.operation(), tool: request.tool() };
        let mut passage =
            Passage::admit(self, context, errand, |reader| resolve_as(ArtifactType::McpServer, reader, name).cloned())
                .await?;
        let entry = passage.entry.clone();
        let url = remote(&entry.version.content.description).map_err(|error| passage.unfit(error))?;
        let keys = self.keys().await.map_err(|error| passage.trail.refuse(error))?;
        let seal = Seal::new(&keys, Route::Agent, context, &name.group, &name.artifact);
        let session = request.session(&seal).map_err(|error| passage.trail.refuse(error))?;
        if let Some(message) = &mut request.message {
            for payload in payloads(message) {
                passage.inspect_request(payload).await?;
            }
        }

        let mut headers = request.headers_to_pass();
        if let Some(session) = session {
            headers.insert(SESSION_HEADER, session);
            // Outside a session, an event's id could be another caller's.
            headers.extend(request.headers.get(LAST_EVENT_HEADER).map(|id| (LAST_EVENT_HEADER, id.clone())));
        }
        headers.extend(passage.headers(context, url).await?);
        let body = request.message.as_ref().map_or_else(Bytes::new, |message| message.to_string().into());
        let unusable = |error| Error::unsupported(format!("its address is not usable: {error}"));
        let outgoing = http::Request::builder().method(&request.method).uri(url).body(body);
        let mut outgoing = outgoing.map_err(|error| passage.unfit(unusable(error)))?;
        *outgoing.headers_mut() = headers;

        passage.hand_over();
        let answer = async { reply::receive(self.egress.send(outgoing).await?).await };
        match in_time(self.settings.reply_seconds, answer).await {
            Ok(answer) => reply::pass_on(passage, &seal, request.id(), answer).await,
            Err(error) => Err(passage.failed(error).await),
        }
    }
}

/// The first remote that speaks Streamable HTTP at a fixed URL.
fn remote(server: &Description) -> Result<&str> {
    let remotes = server.interfaces.iter().filter(|remote| remote.protocol_binding.eq_ignore_ascii_case("JSONRPC"));
    remotes.map(|remote| &*remote.url).find(|url| !url.contains('{')).ok_or_else(|| {
        Error::new(ErrorKind::UnsupportedOperation, "it lists no Streamable HTTP remote whose URL has no placeholder")
    })
}

/// The parts of a message that hold what is said.
fn payloads(message: &mut serde_json::Value) -> impl Iterator<Item = &mut serde_json::Value> + Send {
    let fields = message.as_object_mut().into_iter().flatten();
    fields.filter(|(name, _)| !matches!(name.as_str(), "jsonrpc" | "id" | "method")).map(|(_, value)| value)
}
