//! An A2A address for each registered agent and for each skill in a group, and an MCP address for each remote server.

mod mcp;

use cardex_a2a::Protocol;
use cardex_catalog::{EntryName, Result};
use cardex_runtime::calls::PUSH_PATH;
use serde_json::Value;

use crate::Settings;
use crate::http::{Access, Call, Response, Routes, a2a, reply};
use crate::relay::{self, Address, Relay};

const LATEST: &str = "/gateway/agents/{groupId}/{artifactId}";
const PINNED: &str = "/gateway/agents/{groupId}/{artifactId}/versions/{version}";
const SKILL: &str = "/gateway/skills/{groupId}/{skill}";

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    for base in [LATEST, PINNED, SKILL] {
        a2a::mount(routes, base, &a2a::BELOW_A_BASE, by_path);
        let mut face = routes.face(base, reply::problem);
        face.get("/.well-known/agent-card.json", Access::Visible, card);
        face.get("/.well-known/agent.json", Access::Visible, card_without_grpc);
    }
    // Otherwise the registry's own agent has these paths, and hands on what names a tenant.
    if !settings.agent.enabled {
        a2a::mount(routes, "", &[Protocol::Grpc], by_tenant);
    }
    routes.face(PUSH_PATH, reply::problem).post("", Access::Visible, push);
    mcp::routes(routes);
}

async fn by_path(call: &Call<'_>) -> Result<Response> {
    let address = address(call)?;
    let base = match &address {
        Address::Agent(EntryName { version: None, .. }) => LATEST,
        Address::Agent(_) => PINNED,
        Address::Skill(..) => SKILL,
    };
    a2a::serve(call, base, &Relay { call, address: Some(address) }).await
}

async fn by_tenant(call: &Call<'_>) -> Result<Response> {
    a2a::serve(call, "", &Relay { call, address: None }).await
}

async fn card(call: &Call<'_>) -> Result<Response> {
    let card = relay::card(call, &address(call)?).await?;
    Ok(served(call, card))
}

/// ADK refuses a card with an address that is no URL. Clients that know only the older name get no gRPC here anyway.
async fn card_without_grpc(call: &Call<'_>) -> Result<Response> {
    let mut card = relay::card(call, &address(call)?).await?;
    if let Some(Value::Array(interfaces)) = card.get_mut("supportedInterfaces") {
        interfaces.retain(|interface| interface["protocolBinding"] != Protocol::Grpc.binding().name());
    }
    Ok(served(call, card))
}

fn served(call: &Call, mut card: Value) -> Response {
    if !call.app.settings.agent.strict_card {
        cardex_a2a::card::merge_legacy(&mut card);
    }
    reply::cacheable(call, "private, max-age=60", card.to_string().into())
}

/// The ticket is all that an agent needs to show.
async fn push(call: &Call<'_>) -> Result<Response> {
    let (query, body) = (call.query(), call.bytes().await?);
    match call.app.pipeline.relay_push(query.text("ticket").unwrap_or_default(), &body).await {
        Ok(()) => Ok(Response::default()),
        // The reason is the caller's business, and is in the record of calls.
        Err(error) => Ok(reply::with_status(error.kind.status(), Response::default())),
    }
}

fn address(call: &Call) -> Result<Address> {
    match call.has_param("skill") {
        true => Address::skill(call.param("groupId")?, &call.text_param("skill")?),
        false => entry(call).map(Address::Agent),
    }
}

fn entry(call: &Call) -> Result<EntryName> {
    let (group, artifact) = call.artifact_path()?;
    Ok(EntryName { group, artifact, version: call.has_param("version").then(|| call.param("version")).transpose()? })
}
