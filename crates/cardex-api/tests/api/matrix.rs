//! What is published through any face is found through every other that carries its type. `docs/faces.md` has the table.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cardex_testkit::cards::card;
use cardex_testkit::skills::{archive, server, skill};
use reqwest::Method;
use serde_json::{Value, json};

use crate::google;
use crate::harness::{Registry, Reply, V3};

pub const CARD: &str = "AGENT_CARD";
const SERVER: &str = "MCP_SERVER";
const TOOL: &str = "MCP_TOOL";
const ENDPOINT: &str = "ENDPOINT";
const SKILL: &str = "AGENT_SKILL";
const ALL: &[&str] = &[CARD, SERVER, TOOL, ENDPOINT, SKILL];
const GOOGLE: &str = "/v1/projects/com.example/locations/global";

#[derive(Clone, Copy, Debug)]
pub enum Writer {
    Apicurio,
    Native,
    Mcp,
    A2a,
    Google,
    McpRegistry,
}

pub const WRITERS: [(Writer, &[&str]); 6] = [
    (Writer::Apicurio, ALL),
    (Writer::Native, ALL),
    (Writer::Mcp, ALL),
    (Writer::A2a, ALL),
    (Writer::Google, &[CARD, SERVER, ENDPOINT, SKILL]),
    (Writer::McpRegistry, &[SERVER]),
];

/// A request that lists or searches, and the types that it carries. `ID` stands for the entry's id.
pub fn readers() -> Vec<(String, Value, &'static [&'static str])> {
    let get = |path: &str, types| (path.to_owned(), Value::Null, types);
    let post = |path: &str, body, types| (path.to_owned(), body, types);
    vec![
        get(&format!("{V3}/search/artifacts?limit=100"), ALL),
        get("/.well-known/agents", &[CARD]),
        get("/.well-known/mcp-tools", &[TOOL]),
        get("/api/v1/search?q=ID", ALL),
        post("/mcp", tool_call("search", json!({})), ALL),
        post("/a2a", message("search", json!({})), ALL),
        get(&format!("{GOOGLE}/services"), &[CARD, SERVER, ENDPOINT]),
        get(&format!("{GOOGLE}/agents"), &[CARD]),
        post(&format!("{GOOGLE}/agents:search"), json!({"searchString": "ID"}), &[CARD]),
        get(&format!("{GOOGLE}/mcpServers"), &[SERVER]),
        post(&format!("{GOOGLE}/mcpServers:search"), json!({"searchString": "ID"}), &[SERVER]),
        get(&format!("{GOOGLE}/endpoints"), &[ENDPOINT]),
        get(&format!("{GOOGLE}/skills"), &[SKILL]),
        get(&format!("{GOOGLE}/skills:search?searchString=ID"), &[SKILL]),
        get("/v0.1/servers", &[SERVER]),
        get("/.well-known/agent-skills/index.json", &[SKILL]),
        get("/.well-known/ai-catalog.json", &[CARD, SERVER, TOOL, SKILL]),
        post("/.well-known/ard/search", json!({"query": {"text": "ID"}}), &[CARD, SERVER, TOOL, SKILL]),
    ]
}

#[tokio::test]
async fn every_face_finds_what_any_face_published_until_it_is_deleted() {
    let registry = Registry::start().await;
    for (writer, types) in WRITERS {
        for artifact_type in types {
            let id = format!("{writer:?}{}", artifact_type.replace('_', "")).to_lowercase();
            send(&registry, writer, artifact_type, &id).await.ok();
            let entry =
                registry.get(&format!("{V3}/search/artifacts?artifactId=*{id}")).await.ok()["artifacts"][0].take();
            assert_eq!(entry["artifactType"], *artifact_type, "{id}");
            check(&registry, &id, Some(artifact_type)).await;
            registry.delete(&format!("/api/v1/groups/com.example/entries/{id}")).await.ok();
            check(&registry, &id, None).await;
        }
    }
}

/// Exactly the readers that carry the type show the id.
pub async fn check(registry: &Registry, id: &str, artifact_type: Option<&str>) {
    for (path, body, types) in readers() {
        let reply = read(registry, id, &path, &body).await;
        let is_carried = artifact_type.is_some_and(|own| types.contains(&own));
        assert_eq!(reply.ok().to_string().contains(id), is_carried, "{id} at {path}: {}", reply.text());
    }
}

pub async fn read(registry: &Registry, id: &str, path: &str, body: &Value) -> Reply {
    let (path, body) = (path.replace("ID", id), body.to_string().replace("ID", id));
    match serde_json::from_str(&body).unwrap() {
        Value::Null => registry.get(&path).await,
        body => registry.post(&path, body).await,
    }
}

pub async fn send(registry: &Registry, writer: Writer, artifact_type: &str, id: &str) -> Reply {
    let document = document(artifact_type, id);
    let (bytes, media_type) = match artifact_type {
        SKILL => (archive(&[("SKILL.md", &skill(id, "Go."))]), "application/zip"),
        _ => (document.to_string().into_bytes(), "application/json"),
    };
    let encoded = BASE64_STANDARD.encode(&bytes);
    match (writer, artifact_type) {
        (Writer::Apicurio, _) => {
            let content = json!({"content": encoded, "contentType": media_type, "encoding": "base64"});
            let artifact =
                json!({"artifactId": id, "artifactType": artifact_type, "firstVersion": {"content": content}});
            registry.post(&format!("{V3}/groups/com.example/artifacts"), artifact).await
        }
        (Writer::Native, _) => {
            let path = format!("/api/v1/groups/com.example/entries?id={id}");
            Reply::to(registry.request(Method::POST, &path).body(bytes)).await
        }
        (Writer::Mcp | Writer::A2a, _) => {
            let content = if artifact_type == SKILL { format!("data:;base64,{encoded}").into() } else { document };
            let arguments = json!({"entry": format!("com.example/{id}"), "content": content});
            match writer {
                Writer::Mcp => registry.post("/mcp", tool_call("publish", arguments)).await,
                _ => registry.post("/a2a", message("publish", arguments)).await,
            }
        }
        (Writer::Google, SKILL) => {
            let body = json!({"initialRevision": google::revision(&skill(id, "Go."))});
            registry.post(&format!("{GOOGLE}/skills?skillId={id}"), body).await
        }
        (Writer::Google, _) => {
            registry.post(&format!("{GOOGLE}/services?serviceId={id}"), service(artifact_type, document)).await
        }
        (Writer::McpRegistry, _) => registry.post("/v0.1/publish", document).await,
    }
}

fn document(artifact_type: &str, id: &str) -> Value {
    match artifact_type {
        CARD => card(id, "1.0.0", &["plan"]),
        SERVER => server(&format!("com.example/{id}"), "1.0.0", &["look"]),
        TOOL => json!({"name": id, "description": "Looks", "inputSchema": {"type": "object"}}),
        _ => json!({"name": id, "interfaces": [{"url": "https://endpoint.example", "protocolBinding": "JSONRPC"}]}),
    }
}

fn service(artifact_type: &str, document: Value) -> Value {
    match artifact_type {
        CARD => google::agent(document),
        SERVER => json!({"mcpServerSpec": {"type": "TOOL_SPEC", "content": {"tools": document["tools"]}}}),
        _ => json!({"endpointSpec": {"type": "NO_SPEC"}, "interfaces": document["interfaces"]}),
    }
}

pub fn tool_call(name: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}})
}

pub fn message(operation: &str, mut data: Value) -> Value {
    data["operation"] = operation.into();
    let message =
        json!({"kind": "message", "messageId": "m", "role": "user", "parts": [{"kind": "data", "data": data}]});
    json!({"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}})
}
