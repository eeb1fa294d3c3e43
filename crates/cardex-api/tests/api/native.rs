//! Publishing, comparing and deleting through `/api/v1`.

use cardex_testkit::cards::card;
use serde_json::{Value, json};

use crate::harness::{Registry, V3, each};

const ENTRIES: &str = "/api/v1/groups/g/entries";

async fn publish(registry: &Registry, document: &Value) -> String {
    let published = registry.post(ENTRIES, document.clone()).await.ok();
    format!("{} {}", published["outcome"].as_str().unwrap(), published["entry"].as_str().unwrap())
}

#[tokio::test]
async fn id_and_version_come_from_the_content() {
    let registry = Registry::start().await;
    let (first, edited) = (card("Café Agent", "1.0.0", &["a"]), card("Café Agent", "1.0.0", &["a", "b"]));
    assert_eq!(publish(&registry, &first).await, "created g/cafe-agent@1.0.0");
    assert_eq!(publish(&registry, &first).await, "unchanged g/cafe-agent@1.0.0");
    assert_eq!(publish(&registry, &edited).await, "updated g/cafe-agent@1.0.0+2");
    assert_eq!(publish(&registry, &first).await, "updated g/cafe-agent@1.0.0+3", "going back is a change");
    assert_eq!(publish(&registry, &card("翻译", "v2 beta", &["a"])).await, "created g/fan-yi@v2-beta");
}

#[tokio::test]
async fn a_label_is_set_on_an_entry_that_exists() {
    let (registry, document) = (Registry::start().await, card("A", "1", &["a"]));
    let private = "label=apicurio.agent.visibility=private";
    for (query, outcome) in [("label=team=red", "created"), (private, "updated"), (private, "unchanged")] {
        let published = registry.post(&format!("{ENTRIES}?{query}"), document.clone()).await.ok();
        assert_eq!((&published["outcome"], &published["version"]), (&json!(outcome), &json!("1")));
    }
    let labels = json!({"team": "red", "apicurio.agent.visibility": "private"});
    assert_eq!(registry.get(&format!("{V3}/groups/g/artifacts/a")).await.ok()["labels"], labels);
}

#[tokio::test]
async fn publishing_over_a_draft_does_not_pass_for_releasing_it() {
    let (registry, document) = (Registry::start().await, card("A", "1", &["a"]));
    registry.post(&format!("{ENTRIES}?version=1&draft=true"), document.clone()).await.ok();
    registry.post(&format!("{ENTRIES}?version=1"), document).await.refused(409, "enable that to release it");
}

#[tokio::test]
async fn a_clash_of_names_overwrites_nothing() {
    let registry = Registry::start().await;
    registry.publish("g/named", card("Other", "1", &["a"])).await;
    registry.post(ENTRIES, card("Named", "2", &["a"])).await.refused(409, "came from elsewhere");

    publish(&registry, &card("Twin", "1", &["a"])).await;
    let mut stranger = card("Twin", "2", &["b"]);
    stranger["supportedInterfaces"][0]["url"] = "https://stranger.example".into();
    registry.post(ENTRIES, stranger.clone()).await.refused(409, "no address or skill in common");
    assert_eq!(registry.publish("g/twin", stranger).await["outcome"], "updated");
}

#[tokio::test]
async fn deleting_retires_and_publishing_revives() {
    let registry = Registry::start().await;
    let document = card("A", "1", &["a"]);
    publish(&registry, &document).await;
    assert_eq!(registry.delete(&format!("{ENTRIES}/a")).await.ok(), json!({"entry": "g/a", "outcome": "retired"}));

    registry.get("/.well-known/agents/g/a").await.refused(404, "deleted");
    for list in
        ["/.well-known/agents", "/api/v1/search", &format!("{V3}/search/artifacts"), &format!("{V3}/search/versions")]
    {
        assert_eq!(registry.get(list).await.ok()["count"], 0, "{list}");
    }
    assert_eq!(registry.get(&format!("{V3}/groups/g/artifacts/a/versions/1/content")).await.ok(), document);

    assert_eq!(publish(&registry, &document).await, "revived g/a@1");
    assert_eq!(each(&registry.get("/.well-known/agents").await.ok()["agents"], "artifactId"), ["a"]);
}

#[tokio::test]
async fn deleting_erases_where_the_switch_is_on() {
    let registry = Registry::with(json!({"catalog": {"erase_artifacts": true}})).await;
    publish(&registry, &card("A", "1", &["a"])).await;
    assert_eq!(registry.delete(&format!("{ENTRIES}/a")).await.ok(), json!({"entry": "g/a", "outcome": "erased"}));
    registry.get(&format!("{V3}/ids/contentIds/1")).await.expect(404);
}

#[tokio::test]
async fn purging_an_empty_version_erases_nothing() {
    let registry = Registry::start().await;
    for version in ["1", "2", "3"] {
        publish(&registry, &card("A", version, &["a"])).await;
    }
    let purge = async |query: &str| registry.post(&format!("{ENTRIES}/a/purge?{query}"), json!({})).await;
    purge("version=").await.refused(400, "not a valid version");
    assert_eq!(purge("version=1").await.ok()["versions"], 1);
    assert_eq!(purge("").await.ok()["versions"], 2);
}

#[tokio::test]
async fn a_comparison_says_what_breaks_and_which_bump_is_due() {
    let registry = Registry::start().await;
    publish(&registry, &card("A", "1", &["a", "b"])).await;
    for (skills, compatible, bump) in
        [(&["a", "b"][..], true, "none"), (&["a", "b", "c"], true, "minor"), (&["a"], false, "major")]
    {
        let compared = registry.post(&format!("{ENTRIES}/a/compare"), card("A", "1", skills)).await.ok();
        assert_eq!((&compared["compatible"], &compared["bump"]), (&json!(compatible), &json!(bump)), "{compared}");
    }
}

#[tokio::test]
async fn the_openapi_document_describes_every_route_of_the_api() {
    let registry = Registry::start().await;
    let document = registry.get("/api/v1/openapi.json").await.ok();
    for route in registry.app.routes() {
        if let Some(path) = route.path.strip_prefix("/api/v1").filter(|path| *path != "/openapi.json") {
            assert!(document["paths"][path][route.method.as_str().to_lowercase()]["summary"].is_string(), "{route:?}");
        }
    }
}
