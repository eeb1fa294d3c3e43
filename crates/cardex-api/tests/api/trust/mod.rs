//! Health, signatures and approval. Whatever is probed or fetched is a server of the test's own.

mod approval;
mod health;
mod replicas;
mod signatures;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3, eventually};
use crate::matrix::{message, tool_call};

const GROUP: &str = "/api/v1/groups/com.example";

/// All of these work in the group `com.example`.
impl Registry {
    async fn require(&self, requirements: Value) {
        self.put(&format!("{GROUP}/requirements"), requirements).await.ok();
    }

    async fn submit(&self, query: &str, document: &Value) -> Reply {
        self.post(&format!("{GROUP}/entries?{query}"), document.clone()).await
    }

    async fn put_state(&self, id: &str, version: &str, state: &str) -> Reply {
        self.put(&format!("{V3}/groups/com.example/artifacts/{id}/versions/{version}/state"), json!({"state": state}))
            .await
    }

    async fn serves(&self, id: &str) -> Option<String> {
        let reply = self.get(&format!("/.well-known/agents/com.example/{id}")).await;
        (reply.status != 404).then(|| reply.ok()["version"].as_str().unwrap().into())
    }

    async fn import_from(&self, other: &Self) -> Reply {
        let archive = other.get(&format!("{V3}/admin/export")).await.bytes;
        let request = self.request(Method::POST, &format!("{V3}/admin/import?requireEmptyRegistry=false"));
        let headers = ["x-registry-preserve-globalid", "x-registry-preserve-contentid"];
        Reply::to(headers.iter().fold(request.body(archive), |request, name| request.header(*name, "false"))).await
    }

    /// Asserts that with this filter, each way to search finds exactly `expected` among `all`.
    async fn every_search_finds(&self, filter: &str, value: bool, all: &[&str], expected: &[&str]) {
        let google = "/v1/projects/com.example/locations/global/agents";
        let replies = [
            self.get(&format!("/api/v1/search?{filter}={value}")).await,
            self.get(&format!("/.well-known/agents?{filter}={value}")).await,
            self.get(&format!("{google}?filter={filter}%3D{value}")).await,
            self.post(&format!("{google}:search"), json!({"searchString": format!("demo {filter}={value}")})).await,
            self.get(&format!("/.well-known/ard/agents?filter={filter}%3D{value}")).await,
            self.post("/.well-known/ard/search", json!({"query": {"text": "agent", "filter": {filter: value}}})).await,
            self.post("/mcp", tool_call("search", json!({filter: value}))).await,
            self.post("/a2a", message("search", json!({filter: value}))).await,
        ];
        for (way, reply) in replies.iter().enumerate() {
            let text = reply.ok().to_string();
            let found: Vec<_> = all.iter().copied().filter(|id| text.contains(id)).collect();
            assert_eq!(found, expected, "way {way} with {filter}={value}: {text}");
        }
    }
}
