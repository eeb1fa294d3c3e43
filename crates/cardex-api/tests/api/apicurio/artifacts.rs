//! Groups and artifacts.

use cardex_testkit::cards::card;

use super::*;
use crate::harness::each;

#[tokio::test]
async fn if_exists_decides_what_creating_again_does() {
    let registry = Registry::start().await;
    let document = card("A", "1.0.0", &["a"]);
    let created = registry.create("g/a", "", &document, json!({"name": "First"})).await.ok();
    assert_eq!(
        (&created["artifact"]["artifactType"], &created["version"]["globalId"]),
        (&json!("AGENT_CARD"), &json!(1))
    );
    registry.create("g/a", "", &document, json!({})).await.exception(409, "ArtifactAlreadyExists");

    let pretty =
        json!({"firstVersion": {"content": {"content": format!("{document:#}"), "contentType": "application/json"}}});
    let cases = [
        ("ifExists=FIND_OR_CREATE_VERSION", json!({}), "1", 1),
        ("ifExists=FIND_OR_CREATE_VERSION&canonical=true", pretty.clone(), "1", 1),
        ("ifExists=CREATE_VERSION", json!({"name": "Ignored"}), "2", 1),
        ("ifExists=UPDATE", json!({}), "3", 1),
        ("ifExists=FIND_OR_CREATE_VERSION", json!({}), "3", 1),
        ("ifExists=FIND_OR_CREATE_VERSION", pretty, "4", 2),
    ];
    for (query, more, version, content_id) in cases {
        let reply = registry.create("g/a", query, &document, more).await.ok();
        let found = json!([reply["version"]["version"], reply["version"]["contentId"], reply["artifact"]["name"]]);
        assert_eq!(found, json!([version, content_id, "First"]), "{query}");
    }
    let empty = json!({"firstVersion": null, "artifactType": "AGENT_CARD"});
    registry.create("g/a", "ifExists=CREATE_VERSION", &document, empty).await.exception(409, "ArtifactAlreadyExists");
}

#[tokio::test]
async fn a_dry_run_answers_as_usual_and_writes_nothing() {
    let registry = Registry::start().await;
    for query in ["dryRun=true", "dryRun=true", ""] {
        assert_eq!(registry.get(&format!("{V3}/groups")).await.ok()["count"], 0);
        registry.get(&format!("{V3}/ids/contentIds/1")).await.exception(404, "ContentNotFound");
        assert_eq!(
            registry.create("g/a", query, &card("A", "1", &["a"]), json!({})).await.ok()["version"]["globalId"],
            1
        );
    }
    registry.put(&format!("{A}/versions/1/state?dryRun=true"), json!({"state": "DISABLED"})).await.expect(204);
    assert_eq!(registry.get(&format!("{A}/versions/1/state")).await.ok()["state"], "ENABLED");
}

#[tokio::test]
async fn bad_requests_name_their_cause_and_store_nothing() {
    let registry = Registry::start().await;
    let first = |content: Value| json!({"artifactType": "AGENT_CARD", "firstVersion": {"content": content}});
    let cases = [
        (json!({"artifactId": "100%"}), "InvalidArtifactId"),
        (json!({"artifactId": "x".repeat(513)}), "InvalidArtifactId"),
        (json!({"artifactId": "é"}), "InvalidArtifactId"),
        (json!({"artifactType": "POEM"}), "InvalidArtifactType"),
        (json!({"firstVersion": null}), "InvalidArtifactType"),
        (json!({"firstVersion": {"content": content(&json!({"no": "type"}))}}), "InvalidArtifactType"),
        (json!({"firstVersion": {"version": "1 0", "content": content(&json!({}))}}), "Validation"),
        (first(json!({"content": "{}"})), "MissingRequiredParameter"),
        (first(json!({"content": "", "contentType": "application/json"})), "BadRequest"),
        (first(json!({"content": "{}", "contentType": "a\r\nb: c"})), "InvalidContent"),
        (first(json!({"content": "?", "contentType": "application/json", "encoding": "base64"})), "BadRequest"),
        (first(content(&json!(["not", "an", "object"]))), "InvalidContent"),
    ];
    for (more, name) in cases {
        registry.create("g/a", "", &card("A", "1", &["a"]), more).await.exception(400, name);
    }
    registry.create("g%25/a", "", &card("A", "1", &["a"]), json!({})).await.exception(400, "InvalidGroupId");
    assert_eq!(registry.get(&format!("{V3}/groups")).await.ok()["count"], 0);
}

#[tokio::test]
async fn ids_are_decoded_after_routing_and_content_is_kept_byte_for_byte() {
    let registry = Registry::start().await;
    let body = json!({"content": "77u/eyJuYW1lIjoiQSJ9DQo=", "contentType": "text/x-odd", "encoding": "base64"});
    let more = json!({"artifactId": "a b/c", "artifactType": "AGENT_CARD", "firstVersion": {"content": body}});
    assert_eq!(registry.create("g%2F1/x", "", &json!({}), more).await.ok()["artifact"]["groupId"], "g/1");

    let hash = cardex_catalog::Digest::of(&["\u{feff}{\"name\":\"A\"}\r\n".as_bytes()]);
    let paths = [
        "/groups/g%2F1/artifacts/a%20b%2Fc/versions/branch%3Dlatest/content".to_owned(),
        "/ids/globalIds/1".to_owned(),
        "/ids/contentIds/1/".to_owned(),
        format!("/ids/contentHashes/{hash}"),
    ];
    for path in paths {
        let reply = registry.get(&format!("{V3}{path}")).await;
        assert_eq!(reply.text(), "\u{feff}{\"name\":\"A\"}\r\n", "{path}");
        assert_eq!([reply.header("content-type"), reply.header("content-disposition")], ["text/x-odd", "attachment"]);
    }
    let typed = registry.get(&format!("{V3}/ids/globalIds/1?returnArtifactType=true")).await;
    assert_eq!(typed.header("x-registry-artifacttype"), "AGENT_CARD");
}

#[tokio::test]
async fn the_default_group_has_no_record() {
    let registry = Registry::start().await;
    let created = registry.create("DEFAULT/", "", &card("A", "1", &["a"]), json!({})).await.ok();
    assert_eq!(
        (created["artifact"].get("groupId"), created["artifact"]["artifactId"].as_str().unwrap().len()),
        (None, 36)
    );
    assert_eq!(registry.get(&format!("{V3}/groups/default/artifacts")).await.ok()["count"], 1);
    assert_eq!(registry.get(&format!("{V3}/groups")).await.ok()["count"], 0);
    registry.get(&format!("{V3}/groups/default")).await.exception(404, "GroupNotFound");
    registry.post(&format!("{V3}/groups"), json!({"groupId": "Default"})).await.expect(400);
    let rule = json!({"ruleType": "VALIDITY", "config": "FULL"});
    registry.post(&format!("{V3}/groups/default/rules"), rule).await.expect(409);
}

#[tokio::test]
async fn groups_must_be_made_first_where_the_switch_says_so() {
    let registry = Registry::with(json!({"catalog": {"create_groups": false}})).await;
    let document = card("A", "1", &["a"]);
    registry.create("g/a", "", &document, json!({})).await.exception(404, "GroupNotFound");
    registry.post(&format!("{V3}/groups"), json!({"groupId": "g"})).await.ok();
    registry.post(&format!("{V3}/groups"), json!({"groupId": "g"})).await.exception(409, "GroupAlreadyExists");
    registry.create("g/a", "", &document, json!({})).await.ok();
}

#[tokio::test]
async fn an_update_changes_only_the_fields_that_it_has() {
    let registry = Registry::start().await;
    let labels = json!({"Team": "Red", "apicurio.agent.visibility": "private"});
    registry.create("g/a", "", &card("A", "1", &["a"]), json!({"name": "Kept", "labels": labels})).await.ok();
    let update = json!({"description": "é".repeat(2000), "labels": {"New": "Label", "agent_card:skill:fake": ""}});
    registry.put(A, update).await.expect(204);
    let artifact = registry.get(A).await.ok();
    assert_eq!((&artifact["name"], &artifact["description"]), (&json!("Kept"), &json!("é".repeat(1024))));
    assert_eq!(artifact["labels"], json!({"New": "Label", "apicurio.agent.visibility": "private"}));
    assert_eq!(registry.get(&format!("{A}/versions/1")).await.ok().get("name"), None);
    registry.put(A, json!({"owner": " "})).await.expect(400);
}

#[tokio::test]
async fn erasing_takes_a_switch() {
    let deletions = ["/groups/g/artifacts/a/versions/1", "/groups/g/artifacts/a", "/groups/g/artifacts", "/groups/g"];
    let on = json!({"catalog": {"erase_groups": true, "erase_artifacts": true, "erase_versions": true}});
    let (strict, erasing) = (Registry::start().await, Registry::with(on).await);
    for registry in [&strict, &erasing] {
        for entry in ["g/a", "g/b", "other/a"] {
            registry.create(entry, "", &card("A", "1", &["a"]), json!({})).await.ok();
        }
    }
    for path in deletions {
        strict.delete(&format!("{V3}{path}")).await.exception(405, "NotAllowed");
        erasing.delete(&format!("{V3}{path}")).await.expect(204);
    }
    assert_eq!(each(&erasing.get(&format!("{V3}/search/versions")).await.ok()["versions"], "groupId"), ["other"]);
    assert_eq!(erasing.get(&format!("{V3}/ids/contentIds/1")).await.ok()["name"], "A", "shared content stays");
}

#[tokio::test]
async fn limits_and_read_only_mode_refuse_with_409() {
    let registry =
        Registry::with(json!({"catalog": {"limits": {"artifacts": 1, "versions_per_artifact": 1, "labels": 0}}})).await;
    let document = card("A", "1", &["a"]);
    registry.create("g/a", "", &document, json!({})).await.ok();
    registry.create("g/b", "", &document, json!({})).await.exception(409, "LimitExceeded");
    registry.add_version(&document, json!({})).await.refused(409, "catalog.limits.versions_per_artifact");
    registry.put(A, json!({"labels": {"a": "b"}})).await.exception(409, "LimitExceeded");

    let frozen = Registry::with(json!({"catalog": {"read_only": true}})).await;
    frozen.create("g/a", "", &document, json!({})).await.exception(409, "ReadOnlyStorage");
}
