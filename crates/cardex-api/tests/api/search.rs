//! Ranked search by words, and the search of content. What needs a model is tested with real processes.

use cardex_testkit::cards::card;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, V3, each};

fn agent(name: &str, description: &str, skills: &[&str]) -> Value {
    let mut agent = card(name, "1", skills);
    agent["description"] = description.into();
    agent
}

async fn filled() -> Registry {
    let registry = Registry::start().await;
    let mut money = agent("Currency Agent", "Converts money", &["history", "exchange-rates"]);
    money["supportedInterfaces"][0]["url"] = "https://fx.bank.example/a2a".into();
    money["capabilities"]["streaming"] = true.into();
    registry.publish("finance/fx", money).await;
    let rival = agent("Currency Agent Tester", "A currency agent for every currency agent", &["fx", "bank"]);
    registry.publish("labs/tester", rival).await;
    registry.publish("labs/weather", agent("MétéoBot", "Forecasts the weather. 查询天气预报", &["forecast"])).await;
    let tools = json!([
        {"name": "listFiles", "description": "Shows a folder", "inputSchema": {"type": "object"}},
        {"name": "pdf_to_text", "description": "Converts a document", "inputSchema": {"type": "object"}},
    ]);
    registry.publish("labs/files", json!({"name": "example.test/files", "version": "1", "tools": tools})).await;
    registry
}

async fn search(registry: &Registry, text: &str, filters: &str) -> Value {
    Reply::to(registry.request(Method::GET, &format!("/api/v1/search?{filters}")).query(&[("q", text)])).await.ok()
}

#[tokio::test]
async fn a_request_finds_the_entry_and_the_part_that_serves_it() {
    let registry = filled().await;
    for (text, entry, matched) in [
        ("What is today's exchange rate for the yen?", "finance/fx", json!("exchange-rates")),
        ("please convert my PDFs", "labs/files", json!("pdf_to_text")),
        ("list", "labs/files", json!("listFiles")),
        ("money", "finance/fx", Value::Null),
        ("meteobot", "labs/weather", Value::Null),
        ("天气", "labs/weather", Value::Null),
        ("forec", "labs/weather", json!("forecast")),
        ("wether", "labs/weather", Value::Null),
        ("exhcange", "finance/fx", json!("exchange-rates")),
    ] {
        let first = &search(&registry, text, "").await["hits"][0];
        assert_eq!((first["entry"].as_str(), &first["matched"]), (Some(entry), &matched), "{text}");
    }
    for text in ["zebra", "\"(*:\\", &"x ".repeat(5000)] {
        assert_eq!(search(&registry, text, "").await["count"], 0);
    }
}

#[tokio::test]
async fn an_exact_name_id_or_host_comes_first() {
    let registry = filled().await;
    assert_eq!(search(&registry, "agent currency", "").await["hits"][0]["entry"], "labs/tester");
    for text in ["currency agent", "FX", "finance/fx", "fx.bank.example"] {
        let hits = &search(&registry, text, "").await["hits"];
        assert_eq!((&hits[0]["entry"], &hits[0]["score"]), (&json!("finance/fx"), &json!(1.0)), "{text}");
        assert!(hits[1]["score"].as_f64().is_some_and(|score| score < 1.0), "{text}");
    }
}

#[tokio::test]
async fn filters_narrow_and_facets_count_beyond_the_page() {
    let registry = filled().await;
    for (filters, entry) in [
        ("group=labs", "labs/files"),
        ("type=MCP_SERVER", "labs/files"),
        ("tool=listFiles", "labs/files"),
        ("capability=streaming", "finance/fx"),
    ] {
        assert_eq!(each(&search(&registry, "convert", filters).await["hits"], "entry"), [entry], "{filters}");
    }
    let found = search(&registry, "convert", "limit=1&facet=group&facet=tag").await;
    let facets = json!({
        "group": [{"value": "finance", "count": 1}, {"value": "labs", "count": 1}],
        "tag": [{"value": "demo", "count": 1}],
    });
    assert_eq!((&found["count"], &found["facets"], &found["semantic"]), (&json!(2), &facets, &json!(false)));
    assert_eq!(each(&search(&registry, " ", "offset=1&limit=2").await["hits"], "artifactId"), ["weather", "tester"]);
    registry.get("/api/v1/search?facet=colour").await.refused(400, "there are type, group");

    let mut later = cardex_testkit::cards::card("Convert", "1", &["s"]);
    later["skills"][0]["tags"] = json!(["demo", "new"]);
    registry.publish("labs/later", later).await;
    registry.delete("/api/v1/groups/finance/entries/fx").await.ok();
    let facets = json!({
        "group": [{"value": "labs", "count": 2}],
        "tag": [{"value": "demo", "count": 1}, {"value": "new", "count": 1}],
    });
    assert_eq!(search(&registry, "convert", "facet=group&facet=tag").await["facets"], facets);
}

#[tokio::test]
async fn a_search_sees_the_write_before_it() {
    let registry = Registry::start().await;
    for (new, old) in [("tulips", "roses"), ("roses", "tulips")] {
        registry.publish("g/shop", agent("Shop", new, &[])).await;
        assert_eq!(search(&registry, new, "").await["count"], 1);
        assert_eq!(search(&registry, old, "").await["count"], 0);
    }
    registry.delete("/api/v1/groups/g/entries/shop").await.ok();
    assert_eq!(search(&registry, "roses", "").await["count"], 0);
}

#[tokio::test]
async fn content_search_finds_the_versions_that_hold_every_word() {
    let registry = Registry::start().await;
    let versions = async |query: &str| {
        let found = registry.get(&format!("{V3}/search/versions?{query}")).await.ok();
        each(&found["versions"], "version").join(" ")
    };
    for (version, organization) in [("1", "Northern Lights"), ("2", "Southern Lights")] {
        let mut document = card("A", version, &["a"]);
        document["provider"] = json!({"organization": organization, "url": "https://provider.example"});
        registry.publish("g/a", document).await;
        assert_eq!(versions(&format!("content={organization}")).await, version);
    }
    assert_eq!(versions("content=LIGHTS").await, "1 2");
    assert_eq!(versions("content=lights&version=1").await, "1");
    assert_eq!(versions("content=northern southern").await, "");
}
