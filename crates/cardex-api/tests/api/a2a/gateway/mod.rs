//! Calls to registered agents and MCP servers, through the pipeline.

mod addresses;
mod audit;
mod mcp;
mod ownership;
mod skills;

use std::convert::Infallible;
use std::sync::Mutex;

use cardex_a2a::{ErrorKind, TaskState};
use cardex_testkit::cards::card;
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use reqwest::Method;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::harness::{Reply, each, eventually};

/// A registry at which `admin` is an admin and any other name a reader, if it has authentication on.
struct Gateway {
    server: Scripted,
    http: reqwest::Client,
    _folder: Option<TempDir>,
}

/// Answers each request with what a function makes of its JSON, and keeps them all.
struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<(HeaderMap, Value)>>>,
}

fn guarded() -> Value {
    json!({"auth": {"proxy": {"enabled": true}}})
}

fn signed_in(name: &str) -> HeaderMap {
    let role = if name == "admin" { "sr-admin" } else { "sr-readonly" };
    let headers = [("x-forwarded-user", name), ("x-forwarded-groups", role)].into_iter().filter(|_| !name.is_empty());
    headers.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
}

/// A streaming agent with the skill `greet`.
fn card_at(url: &str, protocol: Protocol) -> Value {
    let mut card = card("Agent", "1", &["greet"]);
    card["capabilities"] = json!({"streaming": true, "pushNotifications": true, "extendedAgentCard": true});
    card["supportedInterfaces"] = json!([
        {"url": url, "protocolBinding": "urn:example:custom", "protocolVersion": "1.0"},
        {"url": url, "protocolBinding": protocol.binding().name(), "protocolVersion": protocol.version()},
    ]);
    card
}

/// It holds a port and does not listen.
fn closed_port() -> (String, tokio::net::TcpSocket) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    (format!("http://{}", socket.local_addr().unwrap()), socket)
}

fn hello() -> Params {
    Params::Send(cue("echo").into())
}

impl Gateway {
    async fn start(settings: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let gateway = Self::on(&Location::Folder(folder.path().into()), settings).await;
        Self { _folder: Some(folder), ..gateway }
    }

    async fn on(location: &Location, mut settings: Value) -> Self {
        settings["search"]["model"] = "off".into();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { server: Scripted::start(location, settings).await, http, _folder: None }
    }

    fn request(&self, name: &str, method: Method, path: &str) -> reqwest::RequestBuilder {
        self.http.request(method, format!("{}{path}", self.server.url)).headers(signed_in(name))
    }

    async fn get(&self, name: &str, path: &str) -> Reply {
        Reply::to(self.request(name, Method::GET, path)).await
    }

    /// As `g/ID`. The id may have further parameters after it.
    async fn publish(&self, id: &str, document: Value) {
        let request = self.request("admin", Method::POST, &format!("/api/v1/groups/g/entries?id={id}"));
        Reply::to(request.json(&document)).await.ok();
    }

    async fn register(&self, id: &str, url: &str) {
        self.publish(id, card_at(url, Protocol::JsonRpc)).await;
    }

    /// Starts a scripted agent as `g/ID`.
    async fn agent(&self, id: &str) -> (Scripted, TempDir) {
        let agent = Scripted::in_folder(json!({"search": {"model": "off"}})).await;
        self.register(id, &format!("{}/a2a", agent.0.url)).await;
        agent
    }

    /// Sets a policy, quota or inspection rule.
    async fn govern(&self, control: &str, terms: Value) {
        Reply::to(self.request("admin", Method::PUT, &format!("/api/v1/{control}")).json(&terms)).await.expect(204);
    }

    /// `tenant` is the address below `/gateway/`.
    fn client(&self, name: &str, tenant: &str, protocol: Protocol) -> Client {
        let client = Client::new(&self.server.app, format!("{}/gateway/{tenant}", self.server.url), protocol);
        let tenant = if protocol == Protocol::Grpc { tenant.into() } else { String::new() };
        Client { headers: signed_in(name), tenant, ..client }
    }

    /// The recorded calls, oldest first.
    async fn calls(&self, query: &str) -> Value {
        let mut calls = self.get("admin", &format!("/api/v1/calls?{query}")).await.ok()["calls"].take();
        calls.as_array_mut().unwrap().reverse();
        calls
    }
}

impl Mock {
    async fn start(answer: impl Fn(&Value) -> http::Response<String> + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (mock.requests.clone(), Arc::new(answer));
        let service = hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
            let (requests, answer) = (requests.clone(), answer.clone());
            async move {
                let (head, body) = request.into_parts();
                let body: Value = serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap_or_default();
                requests.lock().unwrap().push((head.headers, body.clone()));
                Ok::<_, Infallible>(answer(&body))
            }
        });
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let connection = hyper::server::conn::http1::Builder::new();
                tokio::spawn(connection.serve_connection(TokioIo::new(stream), service.clone()));
            }
        });
        mock
    }

    /// An agent that answers each message with a finished task.
    async fn agent() -> Self {
        let task = json!({"task": {"id": "t", "contextId": "c", "status": {"state": "TASK_STATE_COMPLETED"}}});
        Self::start(move |_| http::Response::new(json!({"jsonrpc": "2.0", "id": 1, "result": task}).to_string())).await
    }

    async fn with_status(status: u16) -> Self {
        Self::start(move |_| http::Response::builder().status(status).body("an inner page".into()).unwrap()).await
    }

    fn requests(&self) -> Vec<(HeaderMap, Value)> {
        self.requests.lock().unwrap().clone()
    }
}
