//! What callers may see and do through this face.

use cardex_testkit::cards::card;
use cardex_testkit::skills::{made_up_token, skill};
use reqwest::Method;
use serde_json::{Value, json};

use super::{P, agent, endpoint, ids, revision};
use crate::harness::{Registry, Reply, V3};

const ADMIN: &str = "an-admin-key-that-is-long-enough";

async fn send(registry: &Registry, key: &str, method: Method, path: &str, body: Value) -> Reply {
    Reply::to(registry.request(method, path).header("x-goog-api-key", key).json(&body)).await
}

#[tokio::test]
async fn what_is_private_or_anothers_does_not_show() {
    let registry = Registry::with(json!({"auth": {"admin_key": ADMIN}})).await;
    let post = async |key, path: &str, body| send(&registry, key, Method::POST, &format!("{P}/{path}"), body).await;
    let get = async |key, path: &str| send(&registry, key, Method::GET, &format!("{P}/{path}"), json!({})).await;
    let operation = post(ADMIN, "services?serviceId=hidden", agent(card("Hidden", "1", &["a"]))).await.ok();
    let leaky = json!({"initialRevision": revision(&skill("pdf", &made_up_token())), "scanningConfig": {"policy": 3}});
    post(ADMIN, "skills?skillId=pdf", leaky).await.ok();
    for id in ["hidden", "pdf"] {
        let labels = json!({"labels": {"apicurio.agent.visibility": "private"}});
        send(&registry, ADMIN, Method::PUT, &format!("{V3}/groups/p/artifacts/{id}"), labels).await.expect(204);
    }
    let made =
        send(&registry, ADMIN, Method::POST, "/api/v1/keys", json!({"name": "dev", "role": "developer"})).await.ok();
    let developer = made["secret"].as_str().unwrap();

    for list in
        ["agents", "services?filter=hidden", "skills", "skills:search?searchString=pdf", "findings", "operations"]
    {
        assert_ne!(get(ADMIN, list).await.ok(), json!({}), "{list}");
        assert_eq!(get(developer, list).await.ok(), json!({}), "{list}");
    }
    let operation = format!("operations/{}", ids(&json!({"of": [operation]}))[0]);
    for one in ["agents/hidden", "skills/private-pdf/revisions/1", "findings/private-pdf-1-0", &operation] {
        get(ADMIN, one).await.ok();
        get(developer, one).await.refused(404, "NOT_FOUND");
    }
    registry.ask("agents/hidden", &[]).await.refused(401, "UNAUTHENTICATED");

    let binding = json!({"target": {"identifier": "urn:mcp:x"}});
    post(developer, "services?serviceId=a", endpoint("https://a.example")).await.refused(403, "PERMISSION_DENIED");
    let grants = json!({"users": {"dev": "developer"}});
    assert!(send(&registry, ADMIN, Method::PUT, "/api/v1/groups/p/grants", grants).await.status < 300);
    post(developer, "services?serviceId=a", endpoint("https://a.example")).await.ok();
    post(developer, "bindings?bindingId=a", binding.clone()).await.refused(403, "administer");
    post(ADMIN, "bindings?bindingId=a", binding).await.ok();
    send(&registry, developer, Method::DELETE, &format!("{P}/bindings/a"), json!({})).await.expect(403);
}
