//! The registry as an A2A agent.

mod card;
mod settings;
mod skills;

use cardex_a2a::{Error, Outcome, Params, Protocol, Reply, Request};
use cardex_catalog::{Action, Resource, Result};
use cardex_runtime::calls::in_protocol;
use cardex_runtime::tasks::Session;
pub use settings::AgentSettings;
pub(crate) use skills::Skills;

use crate::Settings;
use crate::http::{Access, Call, Response, Routes, a2a, reply};
use crate::relay::{self, Relay};

const BASE: &str = "/a2a";
/// The registry among the agents whose tasks this server keeps.
const NAME: &str = "registry";

struct Agent<'a>(&'a Call<'a>);

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    if !settings.agent.enabled {
        return;
    }
    let mut face = routes.face("", reply::problem);
    for file in ["agent-card.json", "agent.json"] {
        face.get(&format!("/.well-known/{file}"), Access::Open, card::for_a2a_clients);
        face.get(&format!("{BASE}/.well-known/{file}"), Access::Open, card::for_a2a_clients);
        face.get(&format!("/apis/registry/v3/well-known/{file}"), Access::Open, card::for_apicurio_clients);
    }
    a2a::mount(routes, BASE, &a2a::BELOW_A_BASE, below_base);
    // Apicurio's card names the root for HTTP+JSON, and ours keeps that entry.
    a2a::mount(routes, "", &[Protocol::Grpc, Protocol::Rest], at_root);
}

async fn below_base(call: &Call<'_>) -> Result<Response> {
    a2a::serve(call, BASE, &Agent(call)).await
}

async fn at_root(call: &Call<'_>) -> Result<Response> {
    a2a::serve(call, "", &Agent(call)).await
}

impl cardex_a2a::Handler for Agent<'_> {
    async fn handle(&self, request: Request, protocol: Protocol) -> cardex_a2a::Result<Reply> {
        let Call { app, caller, .. } = self.0;
        if protocol == Protocol::Grpc && !relay::tenant(self.0, &request).is_empty() {
            return Box::pin(Relay { call: self.0, address: None }.handle(request, protocol)).await;
        }
        if !request.tenant.is_empty() {
            return Err(Error::invalid("this agent has no tenants"));
        }
        if let Params::GetExtendedCard(_) = request.params {
            self.0.reader().require(Action::Call, Resource::Registry).map_err(in_protocol)?;
            return Ok(Outcome::Card(card::extended(self.0)).into());
        }
        let AgentSettings { streaming, push_notifications, .. } = app.settings.agent;
        let (tasks, executor) = (&app.tasks, &app.executor);
        let session = Session { tasks, agent: NAME, executor, caller, protocol, streaming, push_notifications };
        session.handle(request.params).await.map(Reply::from)
    }
}
