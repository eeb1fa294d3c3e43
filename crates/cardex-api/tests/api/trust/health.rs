//! Probes, heartbeats, and what searches make of them.

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use cardex_testkit::skills::server;
use serde_json::{Value, json};

use super::{GROUP, eventually};
use crate::harness::{Registry, each};

const NO_SUCH_TASK: &str = r#"{"jsonrpc": "2.0", "id": 1, "error": {"code": -32001, "message": "no such task"}}"#;

async fn registry() -> Registry {
    waiting_for(60).await
}

async fn waiting_for(seconds: u32) -> Registry {
    let health = json!({"interval_seconds": 1, "timeout_seconds": seconds});
    Registry::with(json!({"health": health, "sources": {"shortest_interval_seconds": 1}})).await
}

impl Registry {
    async fn opt_in(&self, id: &str, document: Value) {
        assert!(!document.to_string().contains("https://"), "it is probed, so it has to be on loopback");
        self.submit(&format!("id={id}&label=cardex.health=probe"), &document).await.ok();
    }

    async fn health(&self, id: &str) -> Value {
        self.get(&format!("{GROUP}/entries/{id}/health")).await.ok()
    }

    async fn becomes(&self, id: &str, state: &str) -> Value {
        eventually(&format!("{id} is {state}"), async || self.health(id).await["state"] == state).await;
        self.health(id).await["last"].take()
    }

    async fn beat(&self, id: &str, body: Value) {
        self.post(&format!("{GROUP}/entries/{id}/heartbeat"), body).await.expect(204);
    }
}

#[tokio::test]
async fn an_agent_dies_and_comes_back_and_the_catalog_is_not_written_to() {
    let (registry, agent, bystander) = (registry().await, Site::start(), Site::start());
    agent.reply("/a2a", "200 OK", NO_SUCH_TASK);
    registry.opt_in("agent", agent.own(&card("agent", "1", &[]))).await;
    registry.publish("com.example/bystander", bystander.own(&card("bystander", "1", &[]))).await;
    let revision = async || registry.get("/health/live").await.header("cardex-revision").to_owned();
    let (before, up) = (revision().await, registry.becomes("agent", "healthy").await);
    assert!(up["latencyMs"].is_u64() && up["by"] == "probe", "{up}");

    let (failed, failures) = std::sync::mpsc::channel();
    agent.handle("/a2a", move |request| {
        failed.send(()).unwrap();
        request.reply("503 Service Unavailable", "a secret");
    });
    let down = registry.becomes("agent", "down").await;
    assert!(failures.try_iter().count() >= 3);
    assert_eq!(down["reason"], "the reply has the status 503 Service Unavailable");
    assert!(down["since"].as_i64() > up["since"].as_i64());
    assert!(registry.get("/metrics").await.text().contains("cardex_entries_down 1"));

    agent.reply("/a2a", "401 Unauthorized", "");
    registry.becomes("agent", "needs-credentials").await;
    assert_eq!(registry.get("/api/v1/search?healthy=true").await.ok()["hits"][0]["health"], "needs-credentials");
    agent.reply("/a2a", "200 OK", NO_SUCH_TASK);
    registry.becomes("agent", "healthy").await;
    let history = registry.health("agent").await["history"].take();
    assert_eq!(each(&history, "state"), ["healthy", "needs-credentials", "down", "healthy"]);

    assert_eq!(revision().await, before);
    assert!(bystander.visits().is_empty());
    assert_eq!(registry.health("bystander").await["state"], "unknown");
}

#[tokio::test]
async fn probes_speak_each_binding_and_mcp_and_say_why_they_fail() {
    let (registry, other, site) = (waiting_for(3).await, Registry::start().await, Site::start());
    let own = other.get("/.well-known/agent-card.json").await.ok();
    let interfaces = &own["supportedInterfaces"].as_array().unwrap()[..5];
    for (number, interface) in interfaces.iter().enumerate() {
        let card = json!({"name": "agent", "supportedInterfaces": [interface]});
        registry.opt_in(&format!("binding{number}"), card).await;
    }
    let mut mcp = server("com.example/mcp", "1.0.0", &[]);
    mcp["remotes"][0]["url"] = format!("{}/mcp", other.url).into();
    registry.opt_in("mcp", mcp).await;

    site.reply("/page", "200 OK", "<html>");
    site.handle("/silent", std::mem::forget);
    let failures = [("page", "not A2A"), ("absent", "404"), ("silent", "in time")];
    for (path, _) in failures {
        registry.opt_in(path, json!({"name": path, "url": format!("{}/{path}", site.url), "skills": []})).await;
    }
    for id in (0..5).map(|number| format!("binding{number}")).chain(["mcp".into()]) {
        registry.becomes(&id, "healthy").await;
    }
    for (id, cause) in failures {
        registry.becomes(id, "down").await;
        eventually(cause, async || registry.health(id).await["last"]["reason"].to_string().contains(cause)).await;
    }
}

#[tokio::test]
async fn the_fetch_of_a_followed_card_is_its_probe() {
    let (registry, agent) = (registry().await, Site::start());
    agent.serve("/.well-known/agent-card.json", &card("followed", "1", &[]));
    registry.post(&format!("{GROUP}/registrations"), json!({"url": agent.url, "intervalSeconds": 1})).await.ok();
    assert_eq!(registry.becomes("followed", "healthy").await["by"], "sync");
    agent.reply("/.well-known/agent-card.json", "502 Bad Gateway", "");
    registry.becomes("followed", "down").await;
    assert!(agent.visits().iter().all(|visit| visit.path != "/a2a"));
}

#[tokio::test]
async fn a_heartbeat_counts_at_once_and_until_it_runs_out() {
    let registry = registry().await;
    registry.publish("com.example/worker", card("worker", "1", &[])).await;
    let path = format!("{GROUP}/entries/worker/heartbeat");
    registry.post(&path, json!({"ttlSeconds": 0})).await.refused(400, "1 to 86400 seconds");
    registry.beat("worker", json!({"ttlSeconds": 600})).await;
    assert_eq!(registry.health("worker").await["state"], "healthy");
    registry.beat("worker", json!({"ttlSeconds": 1})).await;
    assert_eq!(registry.becomes("worker", "down").await["reason"], "no heartbeat came within 1 s");
}

#[tokio::test]
async fn every_search_filters_by_health() {
    let (registry, all) = (registry().await, ["alive", "broken", "unchecked"]);
    for id in all {
        registry.publish(&format!("com.example/{id}"), card(id, "1", &["plan"])).await;
    }
    registry.beat("alive", json!({"ttlSeconds": 600})).await;
    registry.beat("broken", json!({"healthy": false, "reason": "it is draining"})).await;
    registry.every_search_finds("healthy", true, &all, &["alive"]).await;
    registry.every_search_finds("healthy", false, &all, &["broken"]).await;
    registry.get("/api/v1/search?healthy=maybe").await.refused(400, "healthy must be one of");

    let list = registry.get("/api/v1/health").await.ok();
    assert_eq!(each(&list["entries"], "entry"), ["com.example/broken", "com.example/alive"]);
    assert_eq!(list["entries"][0]["last"]["reason"], "it is draining");
    let second = registry.get("/api/v1/health?offset=1").await.ok();
    assert_eq!((each(&second["entries"], "state"), &second["count"]), (vec!["healthy"], &json!(2)));

    for id in ["used", "idle"] {
        let tool = json!({"name": id, "description": "Looks", "inputSchema": {"type": "object"}});
        registry.publish(&format!("com.example/{id}"), tool).await;
    }
    registry.beat("used", json!({})).await;
    assert_eq!(each(&registry.get("/.well-known/mcp-tools?healthy=true").await.ok()["tools"], "artifactId"), ["used"]);
}
