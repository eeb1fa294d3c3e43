//! The MCP Registry API.

use cardex_testkit::skills::server;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3};

const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";
const WEATHER: &str = "/v0.1/servers/com.example%2Fweather";

async fn publish(registry: &Registry, name: &str, version: &str) -> Reply {
    registry.post("/v0/publish", server(name, version, &["find"])).await
}

/// Each item as `name@version`.
async fn listed(registry: &Registry, path: &str) -> Vec<String> {
    let page = registry.get(path).await.ok();
    let name = |item: &Value| format!("{}@{}", item["server"]["name"], item["server"]["version"]).replace('"', "");
    page["servers"].as_array().unwrap().iter().map(name).collect()
}

async fn set_status(registry: &Registry, path: &str, status: &str) -> Value {
    let body = json!({"status": status, "statusMessage": "why"});
    Reply::to(registry.request(Method::PATCH, &format!("{path}/status")).json(&body)).await.ok()
}

#[tokio::test]
async fn the_highest_version_is_the_latest_and_none_is_published_twice() {
    let registry = Registry::start().await;
    for (version, is_latest) in [("2.0.0+b", true), ("1.5.0", false), ("spring 2027", true)] {
        let item = publish(&registry, "com.example/weather", version).await.ok();
        assert_eq!(
            (&item["server"]["version"], &item["_meta"][OFFICIAL]["isLatest"]),
            (&json!(version), &json!(is_latest))
        );
        publish(&registry, "com.example/weather", version).await.refused(409, "already");
    }
    let newest_first = ["spring 2027", "1.5.0", "2.0.0+b"].map(|version| format!("com.example/weather@{version}"));
    assert_eq!(listed(&registry, &format!("{WEATHER}/versions")).await, newest_first);
    let item = registry.get(&format!("{WEATHER}/versions/2.0.0%2Bb")).await.ok();
    assert_eq!(item["_meta"]["cardex/entry"], "com.example/weather@2.0.0+b");

    for range in ["^1.2", "1.x", ">=1", "latest"] {
        publish(&registry, "com.example/weather", range).await.refused(400, "not a range");
    }
    publish(&registry, "weather", "1").await.refused(400, "reverse-DNS");
    registry.post("/v0/publish", json!({"tools": []})).await.refused(400, "'name' is required");
    assert!(registry.get(&format!("{WEATHER}/versions/9")).await.expect(404)["error"].is_string());
    registry.put(&format!("{WEATHER}/versions/1.5.0"), json!({})).await.refused(501, "never changes");
}

#[tokio::test]
async fn a_cursor_walks_every_version_once_whatever_is_deleted_meanwhile() {
    let registry = Registry::start().await;
    let mut all = Vec::new();
    for (name, version) in
        (0..20).flat_map(|number| ["1.0.0", "2.0.0"].map(|version| (format!("a.b/s{number}"), version)))
    {
        publish(&registry, &name, version).await.ok();
        all.push(format!("{name}@{version}"));
    }
    let (mut seen, mut path) = (Vec::new(), "/v0/servers?limit=7".to_owned());
    loop {
        seen.extend(listed(&registry, &path).await);
        let Value::String(cursor) = registry.get(&path).await.ok()["metadata"]["nextCursor"].take() else { break };
        registry.delete("/api/v1/groups/a.b/entries/s0").await.ok();
        path = format!("/v0/servers?limit=7&cursor={cursor}");
    }
    assert_eq!(seen, all);
    assert_eq!(listed(&registry, "/v0/servers?search=B/S19&version=latest").await, ["a.b/s19@2.0.0"]);
    assert_eq!(listed(&registry, "/v0/servers?version=1.0.0&limit=1").await, ["a.b/s1@1.0.0"]);
    registry.get("/v0/servers?cursor=x").await.refused(400, "cursor");
}

#[tokio::test]
async fn a_mirror_learns_of_what_was_deprecated_and_deleted() {
    let registry = Registry::start().await;
    publish(&registry, "com.example/other", "1.0.0").await.ok();
    publish(&registry, "com.example/weather", "1.0.0").await.ok();
    publish(&registry, "com.example/weather", "2.0.0").await.ok();
    tokio::time::sleep(std::time::Duration::from_millis(3)).await;
    let deleted =
        set_status(&registry, &format!("{WEATHER}/versions/latest"), "deleted").await["_meta"][OFFICIAL].take();
    assert_eq!((&deleted["status"], &deleted["statusMessage"]), (&json!("deleted"), &json!("why")));
    assert_eq!(registry.get(&format!("{WEATHER}/versions/latest")).await.ok()["server"]["version"], "1.0.0");
    let since = format!("/v0.1/servers?updated_since={}", deleted["updatedAt"].as_str().unwrap());
    assert_eq!(listed(&registry, &since).await, ["com.example/weather@2.0.0"]);

    registry.delete(&format!("{WEATHER}/versions/1.0.0")).await.ok();
    assert_eq!(registry.get(&format!("{V3}/groups/com.example/artifacts/weather")).await.ok()["retired"], true);
    assert_eq!(listed(&registry, "/v0.1/servers").await, ["com.example/other@1.0.0"]);
    assert_eq!(listed(&registry, &since).await.len(), 2);
    assert_eq!(set_status(&registry, WEATHER, "deprecated").await["updatedCount"], 2);
    assert_eq!(
        registry.get(&format!("{WEATHER}/versions/latest")).await.ok()["_meta"][OFFICIAL]["status"],
        "deprecated"
    );
}

#[tokio::test]
async fn deleting_a_version_that_was_read_before_answers_with_its_new_status() {
    let (registry, older) = (Registry::start().await, format!("{WEATHER}/versions/1.0.0"));
    publish(&registry, "com.example/weather", "1.0.0").await.ok();
    publish(&registry, "com.example/weather", "2.0.0").await.ok();
    assert_eq!(registry.get(&older).await.ok()["_meta"][OFFICIAL]["status"], "active");
    assert_eq!(registry.delete(&older).await.ok()["_meta"][OFFICIAL]["status"], "deleted");
}

#[tokio::test]
async fn a_name_stays_with_its_first_claimant_and_other_servers_get_one() {
    let registry = Registry::start().await;
    registry.publish("my_team/old", server("com.example/old", "1.0.0", &["find"])).await;
    publish(&registry, "com.example/weather", "1.0.0").await.ok();
    registry.publish("my_team/old", server("com.example/weather", "9.0.0", &["find"])).await;
    registry.publish("team/list", server("", "", &["find"])["tools"].take()).await;
    publish(&registry, "com.example/weather", "1.0.1").await.ok();
    registry.publish("team/third", server("com.example/weather", "3.0.0", &["find"])).await;
    let latest =
        ["cardex.my--5Fteam/old@9.0.0", "com.example/weather@1.0.1", "cardex.team/list@1", "cardex.team/third@3.0.0"];
    assert_eq!(listed(&registry, "/v0.1/servers?version=latest").await, latest);
    for name in latest.map(|item| item.split_once('@').unwrap().0.replace('/', "%2F")) {
        registry.get(&format!("/v0.1/servers/{name}/versions/latest")).await.ok();
        assert_eq!(listed(&registry, &format!("/v0.1/servers?version=latest&search={name}")).await.len(), 1);
    }
    publish(&registry, "cardex.other/new", "1").await.refused(400, "namespaces");
}

#[tokio::test]
async fn a_foreign_page_reads_only_what_is_public_and_writes_nothing() {
    let registry = Registry::start().await;
    publish(&registry, "com.example/weather", "1.0.0").await.ok();
    let public = "/api/v1/groups/a/entries?label=apicurio.agent.visibility=public";
    registry.post(public, server("com.example/open", "1.0.0", &["find"])).await.ok();
    let from_page = |method, path: &str| {
        Reply::to(registry.request(method, path).header("origin", "https://page.example").bearer_auth("anything"))
    };

    for path in ["/v0.1/servers?include_deleted=true", "/.well-known/ard.json"] {
        let reply = from_page(Method::GET, path).await;
        assert!(reply.text().contains("com.example/open") && !reply.text().contains("weather"), "{}", reply.text());
    }
    from_page(Method::GET, &format!("{WEATHER}/versions/latest")).await.expect(404);
    for (method, status) in [(Method::GET, 200), (Method::OPTIONS, 204)] {
        let reply = from_page(method, "/v0.1/servers/com.example%2Fopen/versions/latest").await;
        reply.expect(status);
        let allowed =
            ["origin", "methods", "headers"].map(|what| reply.header(&format!("access-control-allow-{what}")));
        assert_eq!(allowed, ["*", "GET, OPTIONS", "Authorization, Content-Type"]);
    }
    assert!(
        registry
            .get("/v0.1/servers")
            .await
            .headers
            .get_all("vary")
            .iter()
            .any(|vary| vary.as_bytes().starts_with(b"Origin"))
    );
    from_page(Method::POST, "/v0/publish").await.refused(403, "Origin");
    from_page(Method::DELETE, &format!("{WEATHER}/versions/1.0.0")).await.refused(403, "Origin");
    Reply::to(registry.request(Method::GET, "/v0.1/servers").header("host", "page.example")).await.refused(403, "Host");
}

#[tokio::test]
async fn with_authentication_a_key_publishes_and_shows_more_even_to_a_foreign_page() {
    const KEY: &str = "an-admin-key-that-is-long-enough";
    let registry = Registry::with(json!({"auth": {"admin_key": KEY}})).await;
    let document = server("com.example/weather", "1.0.0", &["find"]);
    assert!(registry.post("/v0/publish", document.clone()).await.expect(401)["error"].is_string());
    registry.post("/v0/auth/none", json!({})).await.expect(401);
    Reply::to(registry.request(Method::POST, "/v0/publish").bearer_auth(KEY).json(&document)).await.ok();

    assert_eq!(registry.get("/v0.1/servers?search=weather").await.ok()["metadata"]["count"], 0);
    assert_eq!(registry.get("/.well-known/ard/agents").await.ok()["total"], 0);
    let from_page = registry.request(Method::GET, "/v0.1/servers").header("origin", "https://page.example");
    assert_eq!(Reply::to(from_page.bearer_auth(KEY)).await.ok()["metadata"]["count"], 1);
}
