//! AI Catalog manifests and ARD.

use cardex_testkit::cards::card;
use cardex_testkit::skills::{server, skill};
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3, each};

const ARD: &str = "/.well-known/ard";

/// Two agents, an MCP server and a skill, of which all but one agent are about the weather.
async fn filled(settings: Value) -> Registry {
    let registry = Registry::with(json!({"ard": settings})).await;
    let mut agent = card("Weather agent", "1.0.0", &["forecast"]);
    agent["skills"][0]["examples"] = json!(["Will it rain?", "Is it warm?"]);
    registry.post("/api/v1/groups/a%20b/entries?label=Team=Sky", agent).await.ok();
    registry.publish("a/bank", card("Bank", "2.0.0", &["pay"])).await;
    registry.publish("a/server", server("com.example/weather", "1.0.0", &["forecast", "alerts"])).await;
    Reply::to(registry.request(Method::POST, "/api/v1/groups/a/entries").body(skill("weather", "Look up."))).await.ok();
    registry
}

async fn list(registry: &Registry, query: &[(&str, &str)]) -> Reply {
    Reply::to(registry.request(Method::GET, &format!("{ARD}/agents")).query(query)).await
}

#[tokio::test]
async fn every_entry_of_the_manifest_can_be_fetched() {
    let registry = filled(json!({})).await;
    let manifest = registry.get("/.well-known/ai-catalog.json").await.ok();
    assert_eq!(registry.get(&format!("{V3}/well-known/ard.json")).await.ok(), manifest);
    let entries = &manifest["entries"];
    let names = ["system:registry", "a:bank", "a--20b:weather-agent", "a:server", "a:weather"];
    assert_eq!(each(entries, "identifier"), names.map(|name| format!("urn:air:cardex.localhost:{name}")));
    assert_eq!(entries[2]["representativeQueries"], json!(["Will it rain?", "Is it warm?"]));
    assert_eq!(
        (&entries[2]["tags"], &entries[3]["capabilities"]),
        (&json!(["Team=Sky"]), &json!(["forecast", "alerts"]))
    );
    for entry in &entries.as_array().unwrap()[1..] {
        assert_eq!(registry.get(entry["url"].as_str().unwrap().strip_prefix(&registry.url).unwrap()).await.status, 200);
        assert_eq!(&registry.get(&format!("{ARD}/agents/{}", entry["identifier"].as_str().unwrap())).await.ok(), entry);
    }
    assert_eq!(registry.get(&format!("{ARD}/agents/urn:air:x:y:z")).await.expect(404)["errorCode"], "NOT_FOUND");
}

#[tokio::test]
async fn a_large_manifest_links_to_its_further_parts_and_switches_turn_routes_off() {
    let registry = filled(json!({"enabled": false, "manifest_entries": 3, "publisher_domain": "acme.example"})).await;
    let first = registry.get("/.well-known/ard.json").await.ok()["entries"].take();
    assert_eq!(each(&first, "type")[2..], ["application/mcp-server-card+json", "application/ai-catalog+json"]);
    let second = registry.get(each(&first, "url")[3].strip_prefix(&registry.url).unwrap()).await.ok();
    assert_eq!(each(&second["entries"], "identifier"), ["urn:air:acme.example:a:weather"]);
    list(&registry, &[]).await.expect(404);
    Registry::with(json!({"ard": {"manifests": false}})).await.get("/.well-known/ard.json").await.expect(404);
}

#[tokio::test]
async fn search_filters_and_pages() {
    let registry = filled(json!({})).await;
    let search = async |body| registry.post(&format!("{ARD}/search"), body).await;
    for (filter, expected) in [
        (json!({"type": "application/ai-skill"}), &["weather"][..]),
        (json!({"type": ["mcp", "a2a"], "capabilities": ["alerts", "pay"]}), &["com.example/weather"]),
        (json!({"tags": "Team", "publisher": "cardex.localhost"}), &["Weather agent"]),
        (json!({"tags": "Team=sky"}), &[]),
        (json!({"publisher": "other.example"}), &[]),
        (json!({"type": "application/ai-registry+json"}), &[]),
    ] {
        let found = search(json!({"query": {"text": "weather", "filter": filter}})).await.ok();
        assert_eq!(each(&found["results"], "displayName"), expected, "{filter}");
    }
    let first = search(json!({"query": {"text": "weather"}, "pageSize": 2})).await.ok();
    let second =
        search(json!({"query": {"text": "weather"}, "pageSize": 2, "pageToken": first["pageToken"]})).await.ok();
    assert_eq!((each(&second["results"], "source"), second.get("pageToken")), (vec![&*registry.url], None));
    assert!(first["results"][1]["score"].as_u64().unwrap() >= second["results"][0]["score"].as_u64().unwrap());

    assert_eq!(search(json!({"query": {}})).await.expect(400)["errorCode"], "INVALID_ARGUMENT");
    search(json!({"query": {"text": "a", "filter": {"colour": "red"}}}))
        .await
        .refused(400, "'colour' cannot be filtered");
    search(json!({"query": {"text": "a", "filter": {"type": "cake"}}})).await.refused(400, "no known media type");
    search(json!({"query": {"text": "a"}, "pageToken": "!"})).await.refused(400, "pageToken");
}

#[tokio::test]
async fn explore_counts_what_search_finds() {
    let registry = filled(json!({})).await;
    let explore = async |query: Value, facet: Value| {
        registry.post(&format!("{ARD}/explore"), json!({"query": query, "resultType": {"facets": [facet]}})).await
    };
    let types = explore(Value::Null, json!({"field": "type", "limit": 1})).await.ok();
    let largest = json!({"value": "application/a2a-agent-card+json", "count": 2});
    assert_eq!(types["facets"]["type"], json!({"buckets": [largest], "otherCount": 2}));
    let common = explore(json!({"text": "weather"}), json!({"field": "capabilities", "minCount": 2})).await.ok();
    assert_eq!(
        common["facets"]["capabilities"],
        json!({"buckets": [{"value": "forecast", "count": 2}], "otherCount": 0})
    );
    let by_words = explore(json!({"text": "bank"}), json!({"field": "type"})).await.ok();
    assert_eq!(by_words["facets"]["type"]["buckets"], json!([{"value": largest["value"], "count": 1}]));
    registry.publish("a/flow", json!({"name": "Bank run", "steps": [{"id": "a", "agent": "a/bank"}]})).await;
    let with_workflow = explore(json!({"text": "bank"}), json!({"field": "type"})).await.ok();
    assert_eq!(with_workflow["facets"]["type"]["buckets"], json!([largest]));
    explore(Value::Null, json!({"field": "colour"})).await.refused(400, "colour");
}

#[tokio::test]
async fn the_list_filters_orders_and_pages_for_both_kinds_of_client() {
    let registry = filled(json!({})).await;
    let first = list(&registry, &[("pageSize", "3")]).await.ok();
    assert_eq!(
        (&first["items"], &first["pageToken"], &first["total"]),
        (&first["entries"], &first["nextPageToken"], &json!(4))
    );
    for (query, expected) in [
        (("pageToken", first["pageToken"].as_str().unwrap()), &["weather"][..]),
        (
            ("filter", "type = 'application/a2a-agent-card+json' AND createdAfter > '2026-01-01'"),
            &["Bank", "Weather agent"],
        ),
        (("filter", "tags=Team=Sky and capabilities=pay,forecast"), &["Weather agent"]),
        (("filter", "displayName=\"BANK\" AND version=2.0.0"), &["Bank"]),
        (("filter", "version='2.0.0,'"), &["Bank"]),
        (("filter", "updatedAfter > 2999-01-01"), &[]),
        (("orderBy", "displayName desc"), &["Weather agent", "weather", "com.example/weather", "Bank"]),
        (("orderBy", "created_at"), &["Weather agent", "Bank", "com.example/weather", "weather"]),
    ] {
        assert_eq!(each(&list(&registry, &[query]).await.ok()["items"], "displayName"), expected, "{query:?}");
    }
    list(&registry, &[("filter", "type ~ x")]).await.refused(400, "'=' at position 6");
    list(&registry, &[("filter", "tags='é' OR tags=b")]).await.refused(400, "position 10");
}

#[tokio::test]
async fn a_single_tool_is_listed_while_there_is_a_route_to_fetch_it_from() {
    for (is_served, count) in [(true, 1), (false, 0)] {
        let registry = Registry::with(json!({"apicurio": {"mcp_tools": is_served}})).await;
        registry.publish("a/find", server("", "", &["find"])["tools"][0].take()).await;
        let items = list(&registry, &[("filter", "type=mcp")]).await.ok()["items"].take();
        assert_eq!(each(&items, "url").len(), count);
        for url in each(&items, "url") {
            assert_eq!(registry.get(url.strip_prefix(&registry.url).unwrap()).await.ok()["name"], "find");
        }
    }
}
