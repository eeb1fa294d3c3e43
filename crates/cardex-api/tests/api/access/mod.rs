//! Signing in, and who may do what.

mod every_route;
mod rights;
mod samples;
mod sign_in;
mod trail;

use std::net::TcpListener;
use std::sync::LazyLock;

use cardex_testkit::cards::card;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::{Registry, Reply};

const ADMIN_KEY: &str = "the-admin-key";

/// Whoever holds a key. An empty key is nobody.
#[derive(Clone)]
struct Person<'a> {
    registry: &'a Registry,
    key: String,
}

/// A registry with API keys on, beside `settings`.
async fn guarded(mut settings: Value) -> Registry {
    settings["auth"]["admin_key"] = ADMIN_KEY.into();
    Registry::with(settings).await
}

/// Points a sample document at a socket of the tests' own that hangs up, since the gateway calls what is published.
fn on_loopback(document: &Value) -> String {
    static ADDRESS: LazyLock<String> = LazyLock::new(|| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || listener.incoming().for_each(drop));
        address
    });
    let text =
        document.to_string().replace("https://agent.example", &ADDRESS).replace("https://server.example", &ADDRESS);
    assert!(!text.contains("https://"), "{text}");
    text
}

fn admin(registry: &Registry) -> Person<'_> {
    Person { registry, key: ADMIN_KEY.into() }
}

fn anonymous(registry: &Registry) -> Person<'_> {
    Person { registry, key: String::new() }
}

impl Person<'_> {
    async fn invite(&self, key: Value) -> Self {
        let key = self.post("/api/v1/keys", key).await.ok()["secret"].as_str().unwrap().into();
        Self { key, ..*self }
    }

    async fn with_role(&self, name: &str, role: &str) -> Self {
        self.invite(json!({"name": name, "role": Some(role).filter(|role| *role != "none")})).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.registry.request(method, path);
        if self.key.is_empty() { request } else { request.header("x-api-key", &self.key) }
    }

    async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// Publishes a version of a card as `GROUP/ID`.
    async fn publish(&self, entry: &str, version: &str, visibility: &str) -> Reply {
        let (group, id) = entry.split_once('/').unwrap();
        let path = format!("/api/v1/groups/{group}/entries?id={id}&label=apicurio.agent.visibility={visibility}");
        Reply::to(self.request(Method::POST, &path).body(on_loopback(&card(id, version, &[])))).await
    }

    /// The ids of the agents that they find, in order.
    async fn finds(&self) -> Vec<String> {
        let page = self.get("/.well-known/agents").await.ok();
        let mut ids: Vec<_> =
            crate::harness::each(&page["agents"], "artifactId").into_iter().map(String::from).collect();
        assert_eq!(page["count"], ids.len());
        ids.sort();
        ids
    }
}
