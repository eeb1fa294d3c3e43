//! Skills, their revisions and findings.

use cardex_catalog::Digest;
use cardex_testkit::skills::{made_up_token, skill};
use reqwest::Method;
use serde_json::{Value, json};

use super::{NAME, P, ids, revision};
use crate::harness::{Registry, Reply, each};

const PDF: &str = "skills/private-pdf";

async fn create(registry: &Registry, body: Value) -> Reply {
    registry.post(&format!("{P}/skills?skillId=pdf"), body).await
}

async fn add(registry: &Registry, id: &str, instructions: &str) -> Reply {
    let path = format!("{P}/{PDF}/revisions?skillRevisionId={id}");
    registry.post(&path, revision(&skill("pdf", instructions))).await
}

/// What the skills index offers.
async fn indexed(registry: &Registry) -> Value {
    registry.get("/.well-known/agent-skills/index.json").await.ok()["skills"][0]["digest"].clone()
}

#[tokio::test]
async fn every_face_follows_the_state_and_the_default_revision() {
    let registry = Registry::start().await;
    let set_state = async |state| registry.amend(PDF, json!({"targetState": format!("TARGET_STATE_{state}")})).await;
    create(&registry, json!({"targetState": "TARGET_STATE_ACTIVE"})).await.refused(400, "without an initialRevision");
    assert_eq!(create(&registry, json!({"type": "SIMPLE"})).await.ok()["response"]["state"], "STATE_DRAFT");
    set_state("ACTIVE").await.refused(400, "FAILED_PRECONDITION");
    let first = add(&registry, "first", "One.").await.ok()["response"].take();
    let second = add(&registry, "", "Two.").await.ok()["response"].take();
    assert_eq!(second["name"], format!("{NAME}/{PDF}/revisions/2"));
    add(&registry, "first", "Again.").await.expect(409);

    for state in ["DRAFT", "ACTIVE", "DISABLED", "DEPRECATED", "DECOMMISSIONED", "ACTIVE"] {
        let shown = set_state(state).await.ok()["response"].take();
        assert_eq!((&shown["state"], &shown["defaultRevision"]), (&json!(format!("STATE_{state}")), &second["name"]));
        assert_eq!(ids(&registry.ask("skills", &[("filter", &format!("state={state}"))]).await.ok()), ["private-pdf"]);
        let is_served = matches!(state, "ACTIVE" | "DEPRECATED");
        assert_eq!(registry.ask(PDF, &[("alt", "media")]).await.status, if is_served { 200 } else { 400 });
        assert_eq!(registry.get("/.well-known/agent-skills/p/pdf/first/skill.zip").await.status == 200, is_served);
        assert_eq!(indexed(&registry).await.is_string(), is_served);
    }

    registry.amend(PDF, json!({"defaultRevision": first["name"]})).await.ok();
    let archive = registry.ask(PDF, &[("alt", "media")]).await;
    let digest = Digest::of(&[&archive.bytes]).to_string();
    assert_eq!((&first["sha256Hash"], &first["sizeBytes"]), (&json!(digest), &json!(archive.bytes.len().to_string())));
    assert_eq!(indexed(&registry).await, format!("sha256:{digest}"));
    registry.delete(&format!("{P}/{PDF}/revisions/first")).await.refused(400, "is the default revision");
    registry.delete(&format!("{P}/{PDF}/revisions/2")).await.ok();
    set_state("DISABLED").await.ok();
    set_state("ACTIVE").await.ok();
    assert_eq!(ids(&registry.ask(&format!("{PDF}/revisions"), &[]).await.ok()), ["first"]);

    registry.delete(&format!("{P}/{PDF}")).await.refused(400, "force=true");
    registry.delete(&format!("{P}/{PDF}?force=true")).await.ok();
    assert_eq!(registry.ask("skills", &[]).await.ok(), json!({}));
    assert!(create(&registry, json!({})).await.ok()["response"].get("defaultRevision").is_none());
    assert!(indexed(&registry).await.is_null());
}

#[tokio::test]
async fn findings_block_unless_the_policy_says_otherwise() {
    let registry = Registry::start().await;
    let leaky = revision(&skill("pdf", &format!("{0}\n{0}", made_up_token())));
    create(&registry, json!({"initialRevision": leaky})).await.refused(400, "SKILL.md, line 5");
    registry.ask(PDF, &[]).await.expect(404);
    create(&registry, json!({"initialRevision": {"gcsSource": {"uri": "gs://a/b"}}}))
        .await
        .refused(400, "Cloud Storage");

    let policy = |name| json!({"policy": name});
    let created =
        create(&registry, json!({"initialRevision": leaky, "scanningConfig": policy("ENABLED_NONBLOCKING")})).await;
    assert!(created.ok()["metadata"]["statusMessage"].as_str().unwrap().contains("line 6"));
    let names = registry.ask(&format!("{PDF}/revisions/1"), &[]).await.ok()["scanResult"]["findings"].take();
    let first = registry.ask("findings", &[("pageSize", "1"), ("filter", "findingClass=SECRET")]).await.ok();
    let next = [("pageToken", first["nextPageToken"].as_str().unwrap()), ("filter", "findingClass=SECRET")];
    let second = registry.ask("findings", &next).await.ok();
    assert_eq!(json!([each(&first["findings"], "name"), each(&second["findings"], "name")].concat()), names);
    let finding = registry.get(&format!("/v1/{}", names[1].as_str().unwrap())).await.ok();
    assert_eq!(finding["files"], json!([{"path": "SKILL.md", "lineNumber": "6"}]));
    registry.ask(PDF, &[("alt", "media")]).await.refused(200, "PK");

    registry.amend(PDF, json!({"scanningConfig": policy("ENABLED_BLOCKING")})).await.ok();
    registry.ask(PDF, &[("alt", "media")]).await.refused(400, "FAILED_PRECONDITION");
    add(&registry, "clean", "Nothing.").await.ok();
    registry.amend(PDF, json!({"defaultRevision": "1"})).await.refused(400, "the scan blocks");
    registry.amend(PDF, json!({"scanningConfig": policy("DISABLED")})).await.ok();
    assert_eq!(registry.ask("findings", &[]).await.ok(), json!({}));
}

#[tokio::test]
async fn skills_are_found_by_front_matter_under_names_that_adk_takes() {
    let registry = Registry::start().await;
    let main = format!(
        "---\nname: pdf\ndescription: Fills forms. {}\nlicense: Apache-2.0\nmetadata:\n  n: 1\n---\n",
        "a ".repeat(600)
    );
    Reply::to(registry.request(Method::POST, "/api/v1/groups/p/entries?id=My PDF").body(main)).await.ok();
    let found = registry.ask("skills:search", &[("search_string", "frontmatter.license:apache")]).await.ok();
    assert_eq!(ids(&found), ["private.4d7920504446"]);
    let shown = registry.ask("skills/private.4d7920504446", &[]).await.ok();
    assert_eq!((&shown, &shown["frontmatter"]["metadata"]), (&found["skills"][0], &json!({"n": "1"})));
    assert_eq!(shown["description"].as_str().unwrap().len(), 1024);
    assert_eq!(
        registry.get(&format!("/v1/{}", shown["publisher"].as_str().unwrap())).await.ok()["publisherTier"],
        "PRIVATE"
    );
    registry.ask("skills:search", &[("searchString", "a ("), ("searchType", "KEYWORD")]).await.refused(400, "position");
}
