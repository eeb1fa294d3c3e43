//! Agent Cards that are generated from `x-agent-card`.

use serde_json::{Value, json};

use super::{A, content, merged};
use crate::harness::{Registry, V3, each};

const CARD: &str = "/apis/registry/v3/groups/g/artifacts/a-agent-card";
const VISIBILITY: &str = "apicurio.agent.visibility";

pub(super) fn api(version: &str, skills: &[&str]) -> Value {
    let skills: Value =
        skills.iter().map(|id| json!({"id": id, "name": id, "description": id, "tags": ["t"]})).collect();
    let card =
        json!({"capabilities": {}, "skills": skills, "defaultInputModes": ["text"], "defaultOutputModes": ["text"]});
    let info = json!({"title": "Weather API", "description": "Forecasts", "version": version, "x-agent-card": card});
    json!({"openapi": "3.0.0", "info": info, "servers": [{"url": "https://weather.example"}], "paths": {}})
}

fn label(name: &str) -> String {
    format!("apicurio.a2a.openapi-agent-card.{name}")
}

/// A registry with [`A`] at its first version.
async fn started(settings: Value) -> Registry {
    let registry = Registry::with(json!({"catalog": merged(json!({"generate_cards": true}), settings)})).await;
    registry.create("g/a", "", &api("1.0.0", &["get"]), json!({})).await.ok();
    registry
}

impl Registry {
    async fn card_versions(&self) -> String {
        each(&self.get(&format!("{CARD}/versions")).await.ok()["versions"], "version").join(" ")
    }

    /// Publishes the source again, and asserts that its card stays as it is, for a reason that the reply gives.
    async fn expect_no_sync(&self, reason: &str) {
        let before = self.card_versions().await;
        self.create("g/a", "ifExists=UPDATE", &api("9.0.0", &["other"]), json!({})).await.refused(200, reason);
        assert_eq!(self.card_versions().await, before);
    }
}

#[tokio::test]
async fn the_card_is_generated_labelled_and_kept_in_step() {
    let registry = started(json!({})).await;
    let found = registry.get("/.well-known/agents?skill=get").await.ok();
    assert_eq!(each(&found["agents"], "url"), ["https://weather.example"]);
    let labels = json!({label("generated"): "true", label("source-group-id"): "g", label("source-artifact-id"): "a"});
    assert_eq!(registry.get(CARD).await.ok()["labels"], labels);
    let canonical = registry.get(&format!("{CARD}/versions/1.0.0/content?canonical=true")).await.bytes;
    let labels =
        json!({label("generated-hash"): cardex_catalog::Digest::of(&[&canonical]), label("source-global-id"): "1"});
    assert_eq!(registry.get(&format!("{CARD}/versions/1.0.0")).await.ok()["labels"], labels);

    // The same card again adds no version, and repairs the link.
    registry.put(A, json!({"labels": {}})).await.expect(204);
    registry.create("g/a", "ifExists=FIND_OR_CREATE_VERSION", &api("1.0.0", &["get"]), json!({})).await.ok();
    assert_eq!(registry.get(A).await.ok()["labels"], json!({label("artifact-id"): "a-agent-card"}));
    registry.publish("g/a", api("1.1.0", &["get", "more"])).await;
    assert_eq!(registry.card_versions().await, "1.0.0 1.1.0");
}

#[tokio::test]
async fn an_invalid_card_refuses_its_source_unless_generating_is_off() {
    let registry = started(json!({})).await;
    let refusal = registry.add_version(&api("2", &[]), json!({})).await.exception(400, "RuleViolation");
    assert_eq!(each(&refusal["causes"], "context"), ["/info/x-agent-card/skills"]);
    assert_eq!(registry.get(&format!("{A}/versions")).await.ok()["count"], 1);

    let off = started(json!({"generate_cards": false})).await;
    off.add_version(&api("2", &[]), json!({})).await.refused(200, "catalog.generate_cards");
    off.get(CARD).await.expect(404);
    let once = started(json!({"sync_cards": false})).await;
    once.add_version(&api("2", &["new"]), json!({})).await.ok();
    assert_eq!(once.card_versions().await, "1.0.0");
}

#[tokio::test]
async fn drafts_and_dry_runs_generate_nothing_until_they_are_published() {
    let registry = started(json!({"edit_drafts": true})).await;
    registry.create("g/a", "ifExists=UPDATE&dryRun=true", &api("2", &["new"]), json!({})).await.ok();
    registry.add_version(&api("2", &[]), json!({"isDraft": true})).await.ok();
    registry.set_state("2", "ENABLED").await.exception(400, "RuleViolation");
    registry.put(&format!("{A}/versions/2/content"), content(&api("3", &["edited"]))).await.expect(204);
    registry.put(&format!("{A}/versions/2/state?dryRun=true"), json!({"state": "ENABLED"})).await.expect(204);
    assert_eq!(registry.card_versions().await, "1.0.0");
    registry.set_state("2", "ENABLED").await.expect(204);
    assert_eq!(registry.card_versions().await, "1.0.0 3");
}

#[tokio::test]
async fn nobodys_work_is_overwritten() {
    let by_hand = json!({"name": "Mine", "skills": []});
    let edited = started(json!({})).await;
    edited.publish("g/a-agent-card", by_hand.clone()).await;
    edited.expect_no_sync("edited by hand").await;

    let stripped = started(json!({})).await;
    stripped.put(&format!("{CARD}/versions/1.0.0"), json!({"labels": {}})).await.expect(204);
    stripped.expect_no_sync("edited by hand").await;

    let retired = started(json!({})).await;
    retired.delete("/api/v1/groups/g/entries/a-agent-card").await.ok();
    retired.expect_no_sync("was deleted").await;

    let ruled = started(json!({})).await;
    ruled.post(&format!("{CARD}/rules"), json!({"ruleType": "COMPATIBILITY", "config": "BACKWARD"})).await.expect(204);
    ruled.expect_no_sync("COMPATIBILITY").await;

    let erased = started(json!({"erase_artifacts": true})).await;
    erased.delete(A).await.expect(204);
    erased.expect_no_sync("no version from this document").await;
    erased.delete(CARD).await.expect(204);
    erased.publish("g/a-agent-card", by_hand).await;
    erased.expect_no_sync("was not generated").await;
}

#[tokio::test]
async fn racing_publications_leave_the_card_of_the_last() {
    let registry = started(json!({})).await;
    let documents: Vec<_> = (2..10).map(|number| api(&number.to_string(), &["get"])).collect();
    futures_util::future::join_all(documents.iter().map(|document| registry.add_version(document, json!({})))).await;
    let latest = async |artifact| registry.get(&format!("{artifact}/versions/branch=latest/content")).await.ok();
    assert_eq!(latest(CARD).await["version"], latest(A).await["info"]["version"]);
}

#[tokio::test]
async fn the_card_is_never_more_visible_than_its_source() {
    let registry = started(json!({"default_visibility": "public"})).await;
    assert_eq!(registry.get(CARD).await.ok()["labels"][VISIBILITY], "entitled");
    registry.put(A, json!({"labels": {VISIBILITY: "private"}})).await.expect(204);
    assert_eq!(registry.get(CARD).await.ok()["labels"][VISIBILITY], "private");
    registry.create("g/b", "", &api("1", &["get"]), json!({"labels": {VISIBILITY: "private"}})).await.ok();
    assert_eq!(
        registry.get(&format!("{V3}/groups/g/artifacts/b-agent-card")).await.ok()["labels"][VISIBILITY],
        "private"
    );
}
