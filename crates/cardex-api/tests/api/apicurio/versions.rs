//! Versions, their states, and drafts.

use cardex_testkit::cards::card;

use super::*;
use crate::harness::each;

#[tokio::test]
async fn a_version_without_a_name_takes_its_order() {
    let registry = Registry::start().await;
    let document = card("A", "1", &["a"]);
    registry.add_version(&document, json!({})).await.exception(404, "ArtifactNotFound");
    registry
        .post(&format!("{V3}/groups/g/artifacts"), json!({"artifactId": "a", "artifactType": "AGENT_CARD"}))
        .await
        .ok();
    for version in [json!("1.0.0"), json!(null), json!("4"), json!("")] {
        registry.add_version(&document, json!({"version": version})).await.ok();
    }
    registry.add_version(&document, json!({"version": "2"})).await.exception(409, "VersionAlreadyExists");
    assert_eq!(
        each(&registry.get(&format!("{A}/versions")).await.ok()["versions"], "version"),
        ["1.0.0", "2", "4", "5"]
    );
    registry.get(&format!("{A}/versions/latest")).await.exception(404, "VersionNotFound");
    registry.get(&format!("{A}/versions/tag=latest")).await.expect(400);
}

#[tokio::test]
async fn states_decide_what_is_served() {
    let registry = Registry::start().await;
    registry.create("g/a", "", &card("A", "one", &["a"]), json!({})).await.ok();
    registry.add_version(&card("A", "two", &["a"]), json!({})).await.ok();
    for (state, latest, by_name, flagged) in [
        ("DEPRECATED", "two", 200, "true"),
        ("SUNSET", "one", 200, ""),
        ("DISABLED", "one", 404, ""),
        ("ENABLED", "two", 200, ""),
    ] {
        registry.set_state("2", state).await.expect(204);
        assert_eq!(
            registry.get(&format!("{A}/versions/branch=latest/content")).await.ok()["version"],
            latest,
            "{state}"
        );
        assert_eq!(registry.get(&format!("{A}/versions/branch=latest/state")).await.ok()["state"], state);
        assert_eq!(registry.get(&format!("{A}/versions/2")).await.ok()["state"], state);
        for path in [
            format!("{A}/versions/2/content"),
            format!("{V3}/ids/globalIds/2"),
            "/.well-known/agents/g/a?version=2".into(),
        ] {
            let reply = registry.get(&path).await;
            assert_eq!((reply.status, reply.header("x-registry-deprecated")), (by_name, flagged), "{state} {path}");
        }
    }
    registry.set_state("2", "DRAFT").await.expect(400);
}

#[tokio::test]
async fn a_draft_stays_out_of_sight_and_meets_the_rules_when_it_is_released() {
    let registry =
        Registry::with(json!({"catalog": {"edit_drafts": true, "default_rules": {"compatibility": "BACKWARD"}}})).await;
    let released = card("A", "1", &["a", "b"]);
    registry.create("g/a", "", &released, json!({})).await.ok();
    let draft = registry.add_version(&card("A", "2", &["a"]), json!({"isDraft": true})).await.ok();
    assert_eq!(draft["state"], "DRAFT");
    assert_eq!(registry.get(&format!("{A}/versions/branch=latest")).await.ok()["version"], "1");
    assert_eq!(registry.get(&format!("{A}/versions/branch=drafts/content")).await.ok()["version"], "2");
    registry.get(&format!("{V3}/ids/globalIds/2")).await.expect(404);
    registry.get(&format!("{V3}/ids/contentIds/{}", draft["contentId"])).await.expect(404);

    registry.set_state("2", "ENABLED").await.exception(400, "RuleViolation");
    registry.put(&format!("{A}/versions/1/content"), content(&released)).await.exception(409, "Conflict");
    registry.put(&format!("{A}/versions/2/content"), content(&released)).await.expect(204);
    registry.set_state("2", "ENABLED").await.expect(204);
    let latest = registry.get(&format!("{A}/versions/branch=latest")).await.ok();
    assert_eq!((&latest["version"], &latest["contentId"]), (&json!("2"), &json!(1)));
    registry.get(&format!("{A}/versions/branch=drafts")).await.expect(404);
}

#[tokio::test]
async fn drafts_follow_their_switches() {
    let registry =
        Registry::with(json!({"catalog": {"production_drafts": true, "default_rules": {"validity": "FULL"}}})).await;
    registry.create("g/a", "", &card("A", "1", &["a"]), json!({})).await.ok();
    registry.add_version(&json!({"name": "A"}), json!({"isDraft": true})).await.exception(400, "RuleViolation");
    registry.add_version(&card("A", "2", &["a"]), json!({"isDraft": true})).await.ok();
    registry.get(&format!("{V3}/ids/globalIds/2")).await.ok();
    registry.put(&format!("{A}/versions/2/content"), content(&json!({}))).await.exception(405, "NotAllowed");
}
