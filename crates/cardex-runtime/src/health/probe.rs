//! One probe: a request that changes nothing, sent without credentials to the address in an entry's content.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cardex_a2a::{Body, Endpoint, ErrorKind, Params, Protocol, Request, TaskQuery, Transport};
use cardex_catalog::ArtifactEntry;
use cardex_catalog::health::HealthState;
use cardex_formats::{ArtifactType, Interface};
use reqwest::header::HeaderMap;
use reqwest::{Method, StatusCode};

use super::Observation;
use crate::calls::Egress;
use crate::mcp_client::McpClient;
use crate::outbound::{Failure, Outbound, parse_address};

/// No agent has this task, and one that works says so.
const TASK_ID: &str = "cardex-health-probe";

pub(super) struct Probe {
    outbound: Outbound,
    egress: Egress,
    time_limit: Duration,
}

/// Notes the reply's status, which an A2A error does not keep.
struct Watched<'a> {
    egress: &'a Egress,
    status: OnceLock<StatusCode>,
}

impl Probe {
    pub fn new(outbound: Outbound, time_limit: Duration) -> Self {
        Self { egress: Egress::new(outbound.clone()), outbound, time_limit }
    }

    /// `None` if it names no address, as an MCP server that is only a package.
    pub async fn run(&self, entry: &ArtifactEntry) -> Option<Observation> {
        let interfaces = &entry.description()?.interfaces;
        let (first, started) = (interfaces.first()?, Instant::now());
        let of_a2a = |each: &'_ Interface| Protocol::find(&each.protocol_binding, &each.protocol_version);
        let a2a = interfaces.iter().find_map(|each| Some((each, of_a2a(each)?)));
        let mcp = interfaces.iter().find(|each| !each.protocol_binding.eq_ignore_ascii_case("SSE"));
        let asking = async {
            match (entry.scope.artifact_type, a2a, mcp) {
                (ArtifactType::AgentCard, Some((at, protocol)), _) => self.ask_agent(at, protocol, started).await,
                (ArtifactType::McpServer, _, Some(at)) => self.ask_server(at, started).await,
                _ => self.ask_anything(first, started).await,
            }
        };
        let outcome = tokio::time::timeout(self.time_limit, asking).await.unwrap_or(Err(Failure::TimedOut));
        Some(outcome.unwrap_or_else(|failure| Observation::of_failure(&failure, started.elapsed())))
    }

    /// Any answer in A2A will do. The agent's own words are not repeated.
    async fn ask_agent(&self, at: &Interface, protocol: Protocol, started: Instant) -> Result<Observation, Failure> {
        let endpoint = Endpoint { url: &at.url, protocol, tenant: at.tenant.as_deref().unwrap_or_default() };
        let params = Params::GetTask(TaskQuery { id: TASK_ID.into(), ..TaskQuery::default() });
        let request = Request { params, tenant: String::new(), extensions: None };
        let watched = Watched { egress: &self.egress, status: OnceLock::new() };
        let error = cardex_a2a::call(&watched, endpoint, &request, HeaderMap::new()).await.err();
        let up = Observation::up(started.elapsed());
        let Some(error) = error else { return Ok(up) };
        let Some(&status) = watched.status.get() else { return Ok(Observation::down(error)) };
        match error.kind {
            _ if status.is_server_error() || matches!(status.as_u16(), 401 | 403) => Err(Failure::Status(status)),
            ErrorKind::Unauthenticated | ErrorKind::Forbidden => {
                Ok(Observation { state: HealthState::NeedsCredentials, reason: Some(error.kind.reason().into()), ..up })
            }
            ErrorKind::InvalidAgentResponse if !status.is_success() => Err(Failure::Status(status)),
            ErrorKind::InvalidAgentResponse => Ok(Observation::down("the reply is not A2A")),
            ErrorKind::Unavailable | ErrorKind::Disconnected | ErrorKind::TimedOut => {
                Ok(Observation::down(error.kind.reason()))
            }
            _ => Ok(up),
        }
    }

    async fn ask_server(&self, at: &Interface, started: Instant) -> Result<Observation, Failure> {
        let (url, headers) = (&parse_address(&at.url)?, &HeaderMap::new());
        McpClient { outbound: &self.outbound, url, headers, time_limit: self.time_limit }.ping(None).await?;
        Ok(Observation::up(started.elapsed()))
    }

    /// Where the protocol is not ours to speak, the head of a reply to GET has to do.
    async fn ask_anything(&self, at: &Interface, started: Instant) -> Result<Observation, Failure> {
        let status = self.outbound.send(self.outbound.request(Method::GET, &parse_address(&at.url)?)?).await?.status();
        match status.as_u16() {
            401 | 403 | 500.. => Err(Failure::Status(status)),
            _ => Ok(Observation::up(started.elapsed())),
        }
    }
}

impl Transport for Watched<'_> {
    async fn send(&self, request: http::Request<Bytes>) -> cardex_a2a::Result<http::Response<Body>> {
        self.egress.send(request).await.inspect(|reply| _ = self.status.set(reply.status()))
    }
}
