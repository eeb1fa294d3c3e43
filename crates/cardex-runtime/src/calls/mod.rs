//! The one way to call an agent or an MCP server: resolve, policy, quota, inspect, credential, send, inspect, audit.

pub mod audit;
mod choice;
mod context;
mod egress;
mod errors;
mod hosted;
mod link;
mod listing;
mod mcp;
mod metrics;
mod passage;
mod peers;
mod push;
mod seal;
mod settings;
mod stream;
mod target;

use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwapOption;
use cardex_a2a::{Params, Reply, Request};
use cardex_catalog::{Catalog, EntryName};
pub use context::{CallContext, CallError};
pub use egress::Egress;
pub use errors::in_protocol;
pub use hosted::Hosted;
use http::HeaderName;
use link::Link;
pub use mcp::McpRequest;
pub use push::PUSH_PATH;
pub(crate) use push::check_webhook;
use seal::{Keys, Route};
pub use settings::GatewaySettings;
pub use target::Target;

use crate::Stop;
use crate::governance::{Governance, Names};
use crate::outbound::Outbound;

/// Counts the registries that a call has passed, so that one which comes round again is cut.
pub const HOPS_HEADER: HeaderName = HeaderName::from_static("x-cardex-hops");
pub const TRACEPARENT_HEADER: HeaderName = HeaderName::from_static("traceparent");
pub const TRACESTATE_HEADER: HeaderName = HeaderName::from_static("tracestate");

pub struct Pipeline {
    pub governance: Governance,
    catalog: Arc<Catalog>,
    settings: GatewaySettings,
    egress: Egress,
    hosted: OnceLock<Arc<dyn Hosted>>,
    /// Where agents reach this server.
    own_url: OnceLock<String>,
    keys: ArcSwapOption<Keys>,
    peers: peers::Peers,
    ledger: audit::Ledger,
    stop: Stop,
}

impl Pipeline {
    pub fn new(
        catalog: Arc<Catalog>,
        outbound: Outbound,
        settings: &GatewaySettings,
        names: Names,
        stop: Stop,
    ) -> Arc<Self> {
        let (hosted, own_url, keys, peers, ledger) = Default::default();
        Arc::new(Self {
            governance: Governance::new(catalog.clone(), outbound.clone(), names),
            settings: settings.clone(),
            egress: Egress::new(outbound),
            catalog,
            hosted,
            own_url,
            keys,
            peers,
            ledger,
            stop,
        })
    }

    /// Set once, at the start. What is hosted should hold this pipeline by a `Weak`.
    pub fn host(&self, hosted: Arc<dyn Hosted>) {
        assert!(self.hosted.set(hosted).is_ok(), "there is one kind of hosted agent");
    }

    /// Stores the record of calls and shares the counts of quotas, until the server stops and its last call has ended.
    pub async fn tend(self: Arc<Self>) {
        tokio::select! {
            _ = async { tokio::join!(self.keep_ledger(), self.prune_ledger()) } => {}
            () = self.governance.tend() => {}
        }
    }

    /// Calls a registered agent. The ids in the reply hold for this caller and agent, on any replica and after a restart.
    /// An agent that cannot stream answers a streaming send with one event.
    pub async fn call(
        self: &Arc<Self>,
        context: &CallContext,
        name: &EntryName,
        request: Request,
    ) -> Result<Reply, CallError> {
        self.call_by(Route::Agent, context, name, request).await
    }

    async fn call_by(
        self: &Arc<Self>,
        route: Route,
        context: &CallContext,
        name: &EntryName,
        request: Request,
    ) -> Result<Reply, CallError> {
        let link = Link::open(self, route, context, name, request.params.operation().name()).await;
        let link = link.map_err(CallError::unsent)?;
        match request.params {
            Params::ListTasks(filter) if link.seal.is_some() => {
                Box::pin(self.list_agents_tasks(link, context, filter)).await.map_err(CallError::sent)
            }
            _ => link.exchange(context, request).await,
        }
    }
}
