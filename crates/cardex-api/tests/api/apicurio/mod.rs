//! Apicurio's API.

mod agents;
mod artifacts;
mod branches;
mod documents;
mod generated_cards;
mod hidden;
mod references;
mod rules;
mod search;
mod transfer;
mod versions;

use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3};

/// The artifact that most tests work on.
const A: &str = "/apis/registry/v3/groups/g/artifacts/a";

fn content(document: &Value) -> Value {
    json!({"content": document.to_string(), "contentType": "application/json"})
}

fn merged(mut body: Value, more: Value) -> Value {
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    body
}

impl Registry {
    /// Creates `GROUP/ID` with a first version. `query` and `more` add to the request.
    async fn create(&self, entry: &str, query: &str, document: &Value, more: Value) -> Reply {
        let (group, id) = entry.split_once('/').unwrap();
        let body = json!({"artifactId": id, "firstVersion": {"content": content(document)}});
        self.post(&format!("{V3}/groups/{group}/artifacts?{query}"), merged(body, more)).await
    }

    /// Adds a version to [`A`].
    async fn add_version(&self, document: &Value, more: Value) -> Reply {
        self.post(&format!("{A}/versions"), merged(json!({"content": content(document)}), more)).await
    }

    async fn set_state(&self, version: &str, state: &str) -> Reply {
        self.put(&format!("{A}/versions/{version}/state"), json!({"state": state})).await
    }
}

impl Reply {
    /// Asserts the status and the name of Apicurio's exception, and returns the body.
    #[track_caller]
    fn exception(&self, status: u16, name: &str) -> Value {
        let body = self.expect(status);
        assert_eq!((&body["name"], &body["status"]), (&json!(format!("{name}Exception")), &json!(status)), "{body}");
        body
    }
}
