//! Workflows, through the native API and the gateway, against agents that count what they are sent.

mod agent;
mod checks;
mod failures;
mod limits;
mod patterns;
mod rights;

use std::ops::Deref;

use cardex_testkit::workers::{Answer, Sent, Workers};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, each, eventually};

struct Desk {
    registry: Registry,
    workers: Workers,
}

impl Desk {
    /// `agents` are `ID:SKILL`, or `ID` with a skill of that name. They are in the group `g`, and stream.
    async fn new(agents: &[&str], script: impl Fn(&Sent) -> Answer + Send + Sync + 'static) -> Self {
        let desk = Self { registry: Registry::start().await, workers: Workers::start(script) };
        for agent in agents {
            let (id, skill) = agent.split_once(':').unwrap_or((agent, agent));
            desk.publish(&format!("g/{id}"), desk.workers.card(id, skill, true)).await;
        }
        desk
    }

    /// An agent that cannot be reached, and the socket that keeps its port closed.
    async fn publish_unreachable(&self, id: &str, skill: &str) -> tokio::net::TcpSocket {
        let closed = tokio::net::TcpSocket::new_v4().unwrap();
        closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let mut card = self.workers.card(id, skill, false);
        card["supportedInterfaces"][0]["url"] = format!("http://{}", closed.local_addr().unwrap()).into();
        self.publish(&format!("g/{id}"), card).await;
        closed
    }

    async fn publish_text(&self, id: &str, yaml: &str) -> Reply {
        Reply::to(self.request(Method::POST, &format!("/api/v1/groups/g/entries?id={id}")).body(yaml.to_owned())).await
    }

    /// Runs steps on the message `hi`, until the run ends or asks.
    async fn run(&self, steps: Value) -> Value {
        self.run_file(json!({"name": "Test", "steps": steps})).await
    }

    async fn run_file(&self, file: Value) -> Value {
        self.post("/api/v1/runs", json!({"source": file.to_string(), "text": "hi", "wait": true})).await.ok()
    }

    /// The path of the run.
    async fn begin(&self, steps: Value) -> String {
        let source = json!({"name": "Test", "steps": steps}).to_string();
        path_of(&self.post("/api/v1/runs", json!({"source": source, "text": "hi"})).await.ok())
    }

    async fn once(&self, path: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let read = async || self.get(path).await.ok();
        eventually("the run gets there", async || holds(&read().await)).await;
        read().await
    }

    async fn ended(&self, path: &str) -> Value {
        self.once(path, |run| !run["endedAt"].is_null()).await
    }

    async fn until(&self, holds: impl Fn(&Workers) -> bool) {
        eventually("the agents get there", async || holds(&self.workers)).await;
    }
}

impl Deref for Desk {
    type Target = Registry;

    fn deref(&self) -> &Registry {
        &self.registry
    }
}

fn path_of(run: &Value) -> String {
    format!("/api/v1/runs/{}", run["id"].as_str().unwrap())
}

fn has_task(run: &Value, step: usize) -> bool {
    run["steps"][step]["calls"][0]["taskId"].is_string()
}

#[track_caller]
fn output(run: &Value) -> &Value {
    assert_eq!(run["state"], "completed", "{run}");
    &run["output"]
}

#[track_caller]
fn assert_failed(run: &Value, cause: &str) {
    assert!(run["state"] == "failed" && run["error"].as_str().unwrap().contains(cause), "{run}");
}
