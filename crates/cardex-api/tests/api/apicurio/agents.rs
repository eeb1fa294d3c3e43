//! Agent discovery.

use cardex_testkit::cards::card;
use reqwest::Method;

use super::*;
use crate::harness::each;

const BASES: [&str; 2] = ["/.well-known", "/apis/registry/v3/well-known"];

#[tokio::test]
async fn every_filter_narrows_and_the_count_is_exact() {
    let registry = Registry::start().await;
    let mut translator = card("Übersetzer", "1", &["translation", "summary"]);
    translator["capabilities"]["streaming"] = true.into();
    let old = json!({"name": "Old Vision", "url": "https://old.example", "skills": [{"id": "translation"}], "defaultInputModes": ["image/png"]});
    registry.publish("g/translator", translator).await;
    registry.publish("g/vision", old).await;
    registry.publish("g/100_percent", card("Weather", "1", &["forecast"])).await;
    let cases = [
        ("", 3, "100_percent vision translator"),
        ("limit=0&offset=1", 3, "vision"),
        ("offset=7", 3, ""),
        ("skill=translation", 2, "vision translator"),
        ("skill=translation&skill=summary", 1, "translator"),
        ("skill=Translation", 0, ""),
        ("capability=streaming", 1, "translator"),
        ("capability=streaming:false&skill=translation", 1, "vision"),
        ("inputMode=image", 1, "vision"),
        ("inputMode=text/plain&outputMode=text", 2, "100_percent translator"),
        ("name=%20%C3%BCBERSETZ%20", 1, "translator"),
        ("name=old*", 1, "vision"),
        ("name=ld*", 0, ""),
        ("name=*lator", 1, "translator"),
        ("name=v_sion", 0, ""),
        ("name=v*n", 0, ""),
    ];
    for (base, (query, count, expected)) in BASES.iter().flat_map(|base| cases.map(|case| (base, case))) {
        let found = registry.get(&format!("{base}/agents?{query}")).await.ok();
        assert_eq!(
            (&found["count"], each(&found["agents"], "artifactId").join(" ")),
            (&json!(count), expected.into()),
            "{query}"
        );
    }
}

#[tokio::test]
async fn an_agent_is_listed_as_its_latest_servable_version() {
    let registry = Registry::start().await;
    registry.create("g/a", "", &card("Own name", "1", &["old"]), json!({"description": "From metadata"})).await.ok();
    registry.add_version(&card("Own name", "2", &["new"]), json!({})).await.ok();
    let agents = async || registry.get("/.well-known/agents").await.ok()["agents"].clone();
    let agent = &agents().await[0];
    assert_eq!(
        json!([agent["name"], agent["description"], agent["skills"]]),
        json!(["Own name", "From metadata", ["new"]])
    );

    registry.set_state("2", "DISABLED").await.expect(204);
    assert_eq!(agents().await[0]["skills"], json!(["old"]));
    assert_eq!(registry.get("/.well-known/agents?skill=new").await.ok()["count"], 0);
    registry.set_state("1", "DISABLED").await.expect(204);
    assert_eq!(agents().await, json!([]));
}

#[tokio::test]
async fn a_description_stays_text_in_a_page() {
    let registry = Registry::start().await;
    let texts = ["plain é", r#"a "quote"}"#, "a \\", "a\nb"];
    for (number, text) in texts.iter().enumerate() {
        registry.publish(&format!("g/{number}"), merged(card("A", "1", &["a"]), json!({"description": text}))).await;
    }
    assert!(each(&registry.get("/.well-known/agents").await.ok()["agents"], "description").into_iter().rev().eq(texts));
}

#[tokio::test]
async fn a_card_is_read_by_id_pinned_or_latest_and_revalidated() {
    let registry = Registry::start().await;
    registry.publish("g/a", card("A", "1.0.0", &["a"])).await;
    registry.publish("g/schema", json!({"type": "record", "name": "R", "fields": []})).await;
    let tag = registry.get("/.well-known/agents/g/a").await.header("etag").to_owned();
    let revalidate = async |path| {
        Reply::to(registry.request(Method::GET, path).header("if-none-match", format!("\"x\", W/{tag}"))).await
    };
    assert_eq!(revalidate("/.well-known/agents/g/a").await.expect(304), Value::Null);

    registry.publish("g/a", card("A", "2.0.0", &["a"])).await;
    assert_eq!(revalidate("/.well-known/agents/g/a").await.ok()["version"], "2.0.0");
    revalidate("/.well-known/agents/g/a?version=1.0.0").await.expect(304);
    for path in ["g/a?version=3", "g/absent", "g/schema"] {
        registry.get(&format!("/.well-known/agents/{path}")).await.exception(404, "NotFound");
    }
}

#[tokio::test]
async fn discovery_can_be_switched_off() {
    let registry = Registry::with(json!({"agent": {"enabled": false}})).await;
    for (base, path) in
        BASES.iter().flat_map(|base| ["agents", "agent.json", "agent-card.json"].map(|path| (base, path)))
    {
        registry.get(&format!("{base}/{path}")).await.expect(404);
    }
}
