//! A registry of a test's own, and a terse way to ask it things.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cardex_api::{App, Server, Settings};
use cardex_catalog::Catalog;
use cardex_store::{Location, Store};
use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const V3: &str = "/apis/registry/v3";

pub struct Registry {
    pub url: String,
    pub app: Arc<App>,
    pub store: Arc<Store>,
    client: reqwest::Client,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

impl Registry {
    pub async fn start() -> Self {
        Self::with(json!({})).await
    }

    /// `settings` has the sections of `cardex.toml`.
    pub async fn with(settings: Value) -> Self {
        Self::serving(settings, false).await
    }

    /// It guards its outbound requests as one does that listens beyond loopback, though it does not.
    pub async fn as_if_exposed(settings: Value) -> Self {
        Self::serving(settings, true).await
    }

    async fn serving(mut settings: Value, as_if_exposed: bool) -> Self {
        let catalog_settings = settings.as_object_mut().unwrap().remove("catalog").unwrap_or(json!({}));
        settings["search"]["model"] = settings["search"]["model"].as_str().unwrap_or("off").into();
        settings["server"]["listen"] = "127.0.0.1:0".into();
        let mut settings: Settings = serde_json::from_value(settings).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Location::Folder(folder.path().into())).unwrap();
        let catalog = Catalog::open(store, serde_json::from_value(catalog_settings).unwrap()).await.unwrap();
        let server = Server::bind(&settings.server).await.unwrap();
        let url = format!("http://{}", server.address().unwrap());
        if as_if_exposed {
            (settings.server.listen, settings.server.open) = (([0, 0, 0, 0], 0).into(), true);
        }
        let store = catalog.store().clone();
        let app = Arc::new(App::new(Arc::new(catalog), settings).unwrap());
        tokio::spawn(server.serve(app.clone(), std::future::pending()));
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url, app, store, client, _folder: folder }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn put(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// Makes a JSON document the latest version of `GROUP/ID`.
    pub async fn publish(&self, entry: &str, document: Value) -> Value {
        let (group, id) = entry.split_once('/').unwrap();
        self.post(&format!("/api/v1/groups/{group}/entries?id={id}"), document).await.ok()
    }
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            bytes: response.bytes().await.unwrap().into(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The JSON body, or null if there is none, of a reply that must have this status.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        if self.bytes.is_empty() { Value::Null } else { serde_json::from_slice(&self.bytes).unwrap() }
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        self.expect(200)
    }

    /// Asserts the status, and that the body names the cause.
    #[track_caller]
    pub fn refused(&self, status: u16, cause: &str) {
        assert!(self.status == status && self.text().contains(cause), "{} {}", self.status, self.text());
    }
}

/// One field of each item of a list.
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}

/// Waits until something holds. The limit only ends a test that is failing, and measures nothing.
pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds().await {
        assert!(Instant::now() < deadline, "it never came true that {what}");
        tokio::time::sleep(Duration::from_millis(30)).await;
    }
}
