//! An A2A address for each registered agent, which relays through the call pipeline.

use cardex_a2a::{Protocol, Reply, Request};
use cardex_catalog::{EntryName, Result};
use cardex_runtime::calls::{CallContext, HOPS_HEADER};

use crate::http::{Call, Response, Routes, a2a};

const LATEST: &str = "/gateway/agents/{groupId}/{artifactId}";
const PINNED: &str = "/gateway/agents/{groupId}/{artifactId}/versions/{version}";

struct Relay<'a> {
    call: &'a Call<'a>,
    agent: EntryName,
}

pub(crate) fn routes(routes: &mut Routes) {
    for base in [LATEST, PINNED] {
        a2a::mount(routes, base, &a2a::BELOW_A_BASE, relay);
    }
}

async fn relay(call: &Call<'_>) -> Result<Response> {
    let (group, artifact) = call.artifact_path()?;
    let version = call.has_param("version").then(|| call.param("version")).transpose()?;
    let base = if version.is_some() { PINNED } else { LATEST };
    a2a::serve(call, base, &Relay { call, agent: EntryName { group, artifact, version } }).await
}

impl cardex_a2a::Handler for Relay<'_> {
    async fn handle(&self, request: Request, protocol: Protocol) -> cardex_a2a::Result<Reply> {
        let hops = self.call.header(HOPS_HEADER).and_then(|hops| hops.parse().ok()).unwrap_or(0);
        let context = CallContext { hops, protocol, ..CallContext::new(self.call.caller.clone()) };
        Ok(self.call.app.pipeline.call(&context, &self.agent, request).await?)
    }
}
