//! Google's API on the wire. Its real clients are in `conformance/google-clients`.

mod access;
mod bindings;
mod queries;
mod services;
mod skills;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cardex_testkit::skills::archive;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply};

const NAME: &str = "projects/p/locations/global";
const P: &str = "/v1/projects/p/locations/global";

impl Registry {
    /// Returns the service.
    async fn register(&self, id: &str, service: Value) -> Value {
        self.post(&format!("{P}/services?serviceId={id}"), service).await.ok()["response"].take()
    }

    async fn amend(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, &format!("{P}/{path}")).json(&body)).await
    }

    async fn ask(&self, path: &str, query: &[(&str, &str)]) -> Reply {
        Reply::to(self.request(Method::GET, &format!("{P}/{path}")).query(query)).await
    }
}

pub fn agent(card: Value) -> Value {
    json!({"agentSpec": {"type": "A2A_AGENT_CARD", "content": card}})
}

pub fn revision(main: &str) -> Value {
    json!({"archiveUploadSource": {"archiveContent": BASE64_STANDARD.encode(archive(&[("SKILL.md", main)]))}})
}

fn endpoint(url: &str) -> Value {
    json!({"endpointSpec": {"type": "NO_SPEC"}, "interfaces": [{"url": url, "protocolBinding": "HTTP_JSON"}]})
}

/// The last segments of the names in a page.
fn ids(page: &Value) -> Vec<String> {
    let items = page.as_object().unwrap().values().filter_map(Value::as_array).flatten();
    items.map(|item| item["name"].as_str().unwrap().rsplit('/').next().unwrap().to_owned()).collect()
}
