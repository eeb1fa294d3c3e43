//! Policies, quotas, inspection and credentials, on calls through the gateway to servers of the tests' own.

mod credentials;
mod detours;
mod inspection;
mod mock;
mod policies;
mod quotas;
mod streams;
mod tokens;

use std::sync::Arc;
use std::time::Duration;

use cardex_api::{App, Server, Settings};
use cardex_catalog::Catalog;
use cardex_store::{Location, Store};
use cardex_testkit::cards::card;
use mock::Mock;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Reply, eventually};

/// Whoever holds a token, at one replica.
#[derive(Clone)]
struct User {
    url: String,
    token: String,
    client: reqwest::Client,
    /// For the data and for secrets.
    folder: Arc<TempDir>,
}

impl User {
    async fn admin() -> Self {
        Self::admin_of(None, json!({})).await
    }

    /// Of a new server, on this database or else on one of its own.
    async fn admin_of(database: Option<String>, mut settings: Value) -> Self {
        let (folder, token) = (Arc::new(tempfile::tempdir().unwrap()), "the-admin-key".to_owned());
        settings["auth"]["admin_key"] = token.clone().into();
        settings["search"]["model"] = "off".into();
        settings["server"]["listen"] = "127.0.0.1:0".into();
        let settings: Settings = serde_json::from_value(settings).unwrap();
        let location = database.map_or_else(|| Location::Folder(folder.path().join("data")), Location::Postgres);
        let store = tokio::task::spawn_blocking(move || Store::open(&location).unwrap()).await.unwrap();
        let catalog = Catalog::open(store, serde_json::from_value(json!({"authenticated_read": true})).unwrap());
        let server = Server::bind(&settings.server).await.unwrap();
        let url = format!("http://{}", server.address().unwrap());
        let app = Arc::new(App::new(Arc::new(catalog.await.unwrap()), settings).unwrap());
        tokio::spawn(server.serve(app, std::future::pending()));
        Self { url, token, folder, client: reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap() }
    }

    async fn invite(&self, name: &str) -> Self {
        let key = self.ask(Method::POST, "/api/v1/keys", json!({"name": name, "role": "developer"})).await.ok();
        Self { token: key["secret"].as_str().unwrap().into(), ..self.clone() }
    }

    async fn ask(&self, method: Method, path: &str, body: Value) -> Reply {
        let request = self.client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token);
        let request = request.header("a2a-version", "1.0");
        Reply::to(if body.is_null() { request } else { request.json(&body) }).await
    }

    async fn get(&self, path: &str) -> Value {
        self.ask(Method::GET, path, Value::Null).await.ok()
    }

    /// `control` is such as `policies/ID`.
    async fn try_set(&self, control: &str, terms: Value) -> Reply {
        self.ask(Method::PUT, &format!("/api/v1/{control}"), terms).await
    }

    async fn set(&self, control: &str, terms: Value) {
        self.try_set(control, terms).await.expect(204);
    }

    async fn remove(&self, control: &str) {
        self.ask(Method::DELETE, &format!("/api/v1/{control}"), Value::Null).await.expect(204);
    }

    /// A reference to it.
    fn secret(&self, text: &str) -> String {
        let path = self.folder.path().join(cardex_a2a::new_id());
        std::fs::write(&path, text).unwrap();
        format!("file:{}", path.display())
    }

    async fn publish(&self, entry: &str, document: Value) {
        let (group, id) = entry.split_once('/').unwrap();
        self.ask(Method::POST, &format!("/api/v1/groups/{group}/entries?id={id}"), document).await.ok();
    }

    async fn register(&self, entry: &str, url: &str) {
        let mut card = card("Echo", "1", &["echo"]);
        (card["capabilities"]["streaming"], card["supportedInterfaces"][0]["url"]) = (true.into(), url.into());
        self.publish(entry, card).await;
    }

    async fn register_tools(&self, entry: &str, url: &str) {
        let mut server = cardex_testkit::skills::server("com.example/files", "1.0.0", &["read", "delete"]);
        server["remotes"][0]["url"] = url.into();
        self.publish(entry, server).await;
    }

    async fn say(&self, entry: &str, text: &str) -> Reply {
        self.send(entry, json!([{"text": text}])).await
    }

    async fn send(&self, entry: &str, parts: Value) -> Reply {
        self.ask(Method::POST, &format!("/gateway/agents/{entry}/message:send"), json!({"message": message(parts)}))
            .await
    }

    async fn mcp(&self, entry: &str, method: &str, params: Value) -> Reply {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.ask(Method::POST, &format!("/gateway/mcp/{entry}"), request).await
    }

    /// The record of the last of this many calls.
    async fn recorded(&self, count: usize) -> Value {
        let calls = async || self.get("/api/v1/calls").await["calls"].take();
        eventually("the calls are recorded", async || calls().await.as_array().unwrap().len() >= count).await;
        calls().await[0].take()
    }
}

fn message(parts: Value) -> Value {
    json!({"messageId": "1", "role": "ROLE_USER", "parts": parts})
}

/// An admin, with `g/a` and `g/b` registered below the mock's `/a` and `/b`.
async fn two_agents() -> (User, Mock) {
    let (admin, agent) = (User::admin().await, Mock::agent().await);
    for id in ["a", "b"] {
        admin.register(&format!("g/{id}"), &format!("{}/{id}", agent.url)).await;
    }
    (admin, agent)
}
