//! Names, search strings, filters, orders and masks, and the bodies of the faces that have no OpenAPI file.

use cardex_catalog::{EntryName, VersionExpression};
use cardex_testkit::cards::card;
use cardex_testkit::skills::{server, skill};
use reqwest::Method;
use serde_json::{Value, json};

use super::fuzz;
use crate::google::{agent, revision};
use crate::harness::{Registry, Reply, V3};

const GOOGLE: &str = "/v1/projects/p/locations/global";
const JSON_RPC_INTERNAL_ERROR: i32 = -32603;

async fn filled() -> Registry {
    let registry = Registry::start().await;
    registry.publish("p/planner", card("Trip Planner", "1.0.0", &["plan", "book"])).await;
    registry.publish("p/orders", server("example.shop/orders", "1.0.0", &["find"])).await;
    registry
}

fn is_answered(reply: Reply) -> bool {
    let body: Value = serde_json::from_slice(&reply.bytes).unwrap();
    assert!(reply.status < 500 && body["error"]["code"] != JSON_RPC_INTERNAL_ERROR, "{body}");
    reply.status < 300 && body["error"].is_null()
}

/// Each input is the value of one query parameter of a read.
async fn fuzz_parameter(registry: &Registry, target: &str, path: &str, name: &str, seeds: &[&str]) {
    let check = async |text: &[u8]| {
        let request = registry.request(Method::GET, path).query(&[(name, String::from_utf8_lossy(text))]);
        // The client itself refuses an address of 64 KiB.
        text.len() < 7000 && is_answered(Reply::to(request).await)
    };
    fuzz(target, seeds, check).await;
}

async fn fuzz_body(registry: &Registry, target: &str, method: Method, path: &str, seeds: &[Value]) {
    let check = async |body: &[u8]| {
        let request = registry.request(method.clone(), path).header("content-type", "application/json");
        is_answered(Reply::to(request.body(body.to_vec())).await)
    };
    fuzz(target, &seeds.iter().map(Value::to_string).collect::<Vec<_>>(), check).await;
}

#[tokio::test]
async fn names_read_back_as_they_are_written() {
    let check = async |bytes: &[u8]| {
        let text = String::from_utf8_lossy(bytes);
        text.parse::<VersionExpression>().iter().for_each(|version| assert_eq!(version.to_string(), text));
        text.parse::<EntryName>()
            .inspect(|name| assert_eq!(&name.to_string().parse::<EntryName>().unwrap(), name))
            .is_ok()
    };
    fuzz("names", &["a%2Fb/c%40d@1.0.0-rc+2", "Default/a/b@branch=1.x", "branch=latest", "1.0"], check).await;
}

#[tokio::test]
async fn searches() {
    let registry = &filled().await;
    let words = ["trip planner that can't book \"a table\"", "bookTrip_v2 Édith 旅行"];
    fuzz_parameter(registry, "search", "/api/v1/search", "q", &words).await;
    let versions = format!("{V3}/search/versions");
    fuzz_parameter(registry, "names-with-wildcards", &versions, "name", &["*rip*", "Trip Planner"]).await;
    fuzz_parameter(registry, "labels", &versions, "labels", &["team:*ravel*", "a.b*", "a:b:c"]).await;
    let send = |part| {
        let message = json!({"messageId": "m", "role": "ROLE_USER", "parts": [part]});
        json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}})
    };
    let texts = ["find agents for planning a trip", "get p/planner@1.0.0", "list versions of p/orders"];
    fuzz_body(registry, "messages", Method::POST, "/a2a", &texts.map(|text| send(json!({"text": text})))).await;
}

#[tokio::test]
async fn google() {
    let (registry, agents) = (&filled().await, &format!("{GOOGLE}/agents"));
    let filters = [
        "displayName = \"T*\" -description:BOOK AND NOT (version:* OR skills.id:('plan' OR book))",
        "create_time >= 2020-01-01T00:00:00.5+01:00 protocols.type != CUSTOM attributes.\"a/b\".uri:\"\\\"é\"",
        "name:projects/p/locations/global/agents/planner OR agentId=\"urn:agent:projects-p:planner\" trip!",
    ];
    fuzz_parameter(registry, "google-filters", agents, "filter", &filters).await;
    fuzz_parameter(registry, "google-orders", agents, "orderBy", &["display_name desc", "updateTime"]).await;
    let searches = filters.map(|text| json!({"searchString": text, "searchType": "KEYWORD", "pageSize": 1}));
    fuzz_body(registry, "google-searches", Method::POST, &format!("{agents}:search"), &searches).await;

    let service = agent(card("Own", "1.0.0", &["plan"]));
    registry.post(&format!("{GOOGLE}/services?serviceId=own"), service.clone()).await.ok();
    let own = format!("{GOOGLE}/services/own");
    let check = async |mask: &[u8]| {
        let request = registry.request(Method::PATCH, &own).query(&[("updateMask", String::from_utf8_lossy(mask))]);
        mask.len() < 7000 && is_answered(Reply::to(request.json(&service)).await)
    };
    fuzz(
        "google-masks",
        &["display_name,agentSpec.content.skills", "agent_spec.content.capabilities.streaming"],
        check,
    )
    .await;
    fuzz_body(registry, "google-services", Method::PATCH, &own, &[service]).await;

    let first = json!({"displayName": "Pdf", "initialRevision": revision(&skill("pdf", "Fill it"))});
    registry.post(&format!("{GOOGLE}/skills?skillId=pdf"), first).await.ok();
    let changed = json!({"displayName": "Forms", "description": "Fills forms"});
    fuzz_body(registry, "google-skills", Method::PATCH, &format!("{GOOGLE}/skills/private-pdf"), &[changed]).await;
}

#[tokio::test]
async fn ard() {
    let registry = &filled().await;
    let filters = [
        "type = 'application/a2a-agent-card+json, mcp' AND createdAfter > 2020-01-01T00:00:00Z and tags=a=b",
        "identifier=\"urn:air:cardex.localhost:p:planner\" AND displayName = Trip AND healthy=false",
    ];
    fuzz_parameter(registry, "ard-filters", "/.well-known/ard/agents", "filter", &filters).await;
    let query = json!({"text": "trip", "filter": {"capabilities": ["plan"], "signed": false, "version": "1.0.0"}});
    let search = json!({"query": query, "federation": "none", "pageSize": 1, "pageToken": "MQ=="});
    fuzz_body(registry, "ard-searches", Method::POST, "/.well-known/ard/search", &[search]).await;
    let explore = json!({"query": query, "resultType": {"facets": [{"field": "tags", "limit": 1, "minCount": 1}]}});
    fuzz_body(registry, "ard-facets", Method::POST, "/.well-known/ard/explore", &[explore]).await;
}
