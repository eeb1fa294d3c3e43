//! Registering by URL, and following sources. Everything that is fetched is a site of the test's own.

mod bad_input;
mod by_url;
mod federation;
mod listings;
mod mcp;
mod restraint;
mod rights;

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3, each, eventually};

const CARD: &str = "/.well-known/agent-card.json";
/// For a source that only the test's own requests are to sync.
const NEVER: u32 = 604_800;

async fn registry() -> Registry {
    Registry::with(json!({"sources": {"shortest_interval_seconds": 1}})).await
}

/// All of these work in the group `team`.
impl Registry {
    async fn register_url(&self, url: &str) -> Reply {
        self.post("/api/v1/groups/team/registrations", json!({"url": url, "intervalSeconds": NEVER})).await
    }

    async fn add_source(&self, id: &str, kind: &str, location: &str) -> Value {
        self.set_source(id, json!({"kind": kind, "location": location})).await
    }

    /// Its report once it has been read, which may be after the server has stopped waiting.
    async fn set_source(&self, id: &str, mut terms: Value) -> Value {
        (terms["group"], terms["intervalSeconds"]) = ("team".into(), NEVER.into());
        let path = format!("/api/v1/sources/{id}");
        self.put(&path, terms).await.ok();
        eventually("it is read", async || self.get(&path).await.ok()["state"] != "pending").await;
        self.get(&path).await.ok()
    }

    async fn refresh_source(&self, id: &str) -> Value {
        self.post(&format!("/api/v1/sources/{id}/refresh"), json!({})).await.ok()
    }

    async fn refresh_entry(&self, id: &str) -> Value {
        self.post(&format!("/api/v1/groups/team/entries/{id}/refresh"), json!({})).await.ok()
    }

    async fn origin(&self, id: &str) -> Reply {
        self.get(&format!("/api/v1/groups/team/entries/{id}/origin")).await
    }

    /// Such as `1.0.0 ENABLED`.
    async fn latest_of(&self, id: &str) -> String {
        let version = self.get(&format!("{V3}/groups/team/artifacts/{id}/versions/branch=latest")).await.ok();
        format!("{} {}", version["version"].as_str().unwrap(), version["state"].as_str().unwrap())
    }

    async fn ids_in_team(&self) -> Vec<String> {
        let page = self.get(&format!("{V3}/search/artifacts?groupId=team&orderby=artifactId&limit=1000")).await.ok();
        each(&page["artifacts"], "artifactId").into_iter().map(Into::into).collect()
    }

    async fn last_revision(&self) -> String {
        self.get("/health/live").await.header("cardex-revision").into()
    }
}
