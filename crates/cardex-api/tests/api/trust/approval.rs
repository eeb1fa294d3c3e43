//! Groups that require approval.

use cardex_testkit::cards::card;
use cardex_testkit::receiver::Site;
use reqwest::Method;
use serde_json::{Value, json};

use super::GROUP;
use crate::harness::{Registry, Reply, V3, each};
use crate::matrix::{self, WRITERS};

const CAUSE: &str = "requires approval";
const ARTIFACTS: &str = "/apis/registry/v3/groups/com.example/artifacts";

async fn registry() -> Registry {
    let registry = Registry::with(json!({"catalog": {"edit_drafts": true}})).await;
    registry.require(json!({"approval": true})).await;
    registry
}

impl Registry {
    async fn queue(&self) -> Vec<String> {
        each(&self.get("/api/v1/reviews").await.ok()["reviews"], "entry").into_iter().map(Into::into).collect()
    }

    async fn decide(&self, id: &str, query: &str, verdict: &str, reason: &str) -> Reply {
        let path = format!("{GROUP}/entries/{id}/review?{query}");
        let digest = self.get(&path).await.ok()["digest"].take();
        self.post(&path, json!({"verdict": verdict, "digest": digest, "reason": reason})).await
    }

    async fn approve(&self, id: &str) {
        assert_eq!(self.decide(id, "", "approved", "").await.ok()["decision"]["verdict"], "approved");
    }
}

#[tokio::test]
async fn what_any_face_publishes_is_found_by_none_until_it_is_approved() {
    let registry = registry().await;
    for (writer, types) in WRITERS {
        for artifact_type in types {
            let id = format!("{writer:?}{}", artifact_type.replace('_', "")).to_lowercase();
            let reply = matrix::send(&registry, writer, artifact_type, &id).await;
            let is_told = ["DRAFT", "approval"].iter().any(|word| reply.text().contains(word));
            assert!(reply.status < 300 && is_told, "{id}: {}", reply.text());
            assert!(matches!(&registry.queue().await[..], [only] if only.contains(&id)), "{id}");
            // These list artifacts, with or without a version to serve.
            let lists_all = |path: &str| path.contains("/search/artifacts") || path.contains("/global/skills");
            for (path, body, _) in matrix::readers().into_iter().filter(|(path, ..)| !lists_all(path)) {
                let reply = matrix::read(&registry, &id, &path, &body).await;
                assert!(!reply.ok().to_string().contains(&id), "{id} at {path}: {}", reply.text());
            }
            registry.approve(&id).await;
            matrix::check(&registry, &id, Some(artifact_type)).await;
        }
    }
}

#[tokio::test]
async fn no_state_branch_promotion_source_or_import_gets_round_it() {
    let registry = registry().await;
    registry.submit("", &card("agent", "1", &["plan"])).await.ok();
    for state in ["ENABLED", "DEPRECATED", "SUNSET", "DISABLED"] {
        registry.put_state("agent", "1", state).await.refused(409, CAUSE);
    }
    registry.post(&format!("{ARTIFACTS}/agent/branches"), json!({"branchId": "stable", "versions": ["1"]})).await.ok();
    registry.get(&format!("{ARTIFACTS}/agent/versions/branch=stable/content")).await.expect(404);
    registry.get("/.well-known/agents/com.example/agent?version=1").await.refused(404, "it is a draft");
    registry.decide("agent", "", "rejected", "not yet").await.ok();
    registry.put_state("agent", "1", "ENABLED").await.refused(409, CAUSE);
    assert_eq!(registry.serves("agent").await, None);

    registry.publish("lax/moved", card("moved", "1", &[])).await;
    registry.post("/api/v1/groups/lax/entries/moved/promote?to=com.example", json!({})).await.ok();
    let site = Site::start();
    site.serve("/.well-known/agent-card.json", &card("followed", "1", &["plan"]));
    registry.post(&format!("{GROUP}/registrations"), json!({"url": site.url})).await.ok();
    registry.post(&format!("{GROUP}/entries/followed/refresh"), json!({})).await.ok();
    assert_eq!(registry.queue().await, ["com.example/moved@1", "com.example/followed@1"]);
    registry.approve("followed").await;
    site.serve("/.well-known/agent-card.json", &card("followed", "2", &["plan"]));
    registry.post(&format!("{GROUP}/entries/followed/refresh"), json!({})).await.ok();
    assert_eq!(registry.queue().await, ["com.example/moved@1", "com.example/followed@2"]);
    assert_eq!((registry.serves("moved").await, registry.serves("followed").await), (None, Some("1".into())));

    // An approval from another registry counts only where the whole of that is restored.
    let (other, empty) = (self::registry().await, Registry::start().await);
    other.submit("", &card("imported", "1", &[])).await.ok();
    other.approve("imported").await;
    registry.import_from(&other).await.refused(409, CAUSE);
    assert!(empty.import_from(&other).await.status < 300);
    assert_eq!(empty.serves("imported").await.unwrap(), "1");
    assert_eq!(empty.get(&format!("{GROUP}/requirements")).await.ok()["approval"], true);
}

#[tokio::test]
async fn a_revival_brings_back_only_what_was_approved() {
    let registry = Registry::start().await;
    for id in ["same", "other", "service"] {
        registry.submit("", &card(id, "1", &[])).await.ok();
        registry.delete(&format!("{GROUP}/entries/{id}")).await.ok();
    }
    registry.require(json!({"approval": true})).await;
    registry.submit("", &card("same", "1", &[])).await.ok();
    registry.submit("", &card("other", "2", &[])).await.ok();
    let service = crate::google::agent(card("service", "2", &["plan"]));
    registry.post("/v1/projects/com.example/locations/global/services?serviceId=service", service).await.ok();
    assert_eq!(registry.get("/.well-known/agents").await.ok()["count"], 0);
    assert_eq!(registry.queue().await, ["com.example/same@1", "com.example/other@2", "com.example/service@2"]);

    registry.approve("same").await;
    registry.delete(&format!("{GROUP}/entries/same")).await.ok();
    assert_eq!(registry.submit("", &card("same", "1", &[])).await.ok()["outcome"], "revived");
    assert_eq!(registry.serves("same").await.unwrap(), "1");
    registry.decide("other", "version=1", "approved", "").await.ok();
    assert_eq!(registry.serves("other").await.unwrap(), "1");
}

#[tokio::test]
async fn a_reviewer_sees_the_difference_and_a_rejection_stands() {
    let (registry, second) = (registry().await, card("agent", "2", &["book"]));
    registry.submit("", &card("agent", "1", &["plan"])).await.ok();
    registry.approve("agent").await;
    registry.submit("", &second).await.refused(200, "waits as a draft");
    assert_eq!(registry.submit("", &second).await.ok()["outcome"], "unchanged");
    let proposal = registry.get(&format!("{GROUP}/entries/agent/review")).await.ok();
    assert_eq!(proposal["compared"]["compatible"], false);
    assert!(proposal["diff"].as_str().unwrap().contains("\n+  \"version\": \"2\",\n"), "{proposal}");

    registry.decide("agent", "", "rejected", " ").await.refused(400, "takes a reason");
    registry.decide("agent", "", "rejected", "it drops a skill").await.ok();
    registry.submit("", &second).await.refused(200, "was rejected: it drops a skill");
    assert!(registry.queue().await.is_empty());
    assert_eq!(registry.get("/api/v1/reviews?rejected=true").await.ok()["count"], 1);
    registry.decide("agent", "version=1", "approved", "").await.refused(409, "approved already");

    let rule = json!({"ruleType": "COMPATIBILITY", "config": "BACKWARD"});
    registry.post(&format!("{V3}/groups/com.example/rules"), rule).await.expect(204);
    registry.decide("agent", "", "approved", "").await.refused(400, "COMPATIBILITY");
    assert_eq!(registry.serves("agent").await.unwrap(), "1");
}

#[tokio::test]
async fn it_takes_a_second_person_and_the_exact_bytes() {
    let catalog = json!({"edit_drafts": true, "erase_groups": true});
    let registry = Registry::with(json!({"auth": {"admin_key": "admin"}, "catalog": catalog})).await;
    let send = async |key: &str, method: Method, path: &str, body: Value| {
        Reply::to(registry.request(method, path).header("x-api-key", key).json(&body)).await
    };
    let mut keys = Vec::new();
    for name in ["author", "editor", "reviewer", "reader"] {
        let key = send("admin", Method::POST, "/api/v1/keys", json!({"name": name})).await.ok();
        keys.push(key["secret"].as_str().unwrap().to_owned());
    }
    let [author, editor, reviewer, reader] = &keys[..] else { unreachable!() };
    let (requirements, review) = (format!("{GROUP}/requirements"), format!("{GROUP}/entries/agent/review"));
    send("admin", Method::PUT, &requirements, json!({"approval": true})).await.ok();
    let grants = json!({"users": {"author": "developer", "editor": "developer", "reviewer": "developer"}});
    assert!(send("admin", Method::PUT, &format!("{GROUP}/grants"), grants).await.status < 300);
    send(author, Method::PUT, &requirements, json!({})).await.refused(403, "may not administer");
    send(author, Method::DELETE, &format!("{V3}/groups/com.example"), json!({}))
        .await
        .refused(403, "may not administer");

    send(author, Method::POST, &format!("{GROUP}/entries"), card("agent", "1", &["plan"])).await.ok();
    let approval = async || json!({"verdict": "approved", "digest": send(reviewer, Method::GET, &review, json!({})).await.ok()["digest"]});
    let (seen, version) = (approval().await, format!("{ARTIFACTS}/agent/versions/1"));
    let content = json!({"content": card("agent", "1", &["other"]).to_string(), "contentType": "application/json"});
    send(editor, Method::PUT, &format!("{version}/content"), content).await.expect(204);
    send(author, Method::PUT, &version, json!({"description": "This hides no editor"})).await.expect(204);
    send(reviewer, Method::POST, &review, seen).await.refused(409, "other content than was reviewed");
    for writer in [author, editor] {
        send(writer, Method::POST, &review, approval().await).await.refused(403, "someone else has to approve");
    }
    send(reader, Method::POST, &review, approval().await).await.expect(403);
    let approved = send(reviewer, Method::POST, &review, approval().await).await.ok();
    assert_eq!((&approved["state"], &approved["decision"]["by"]), (&json!("ENABLED"), &json!("reviewer")));
    assert_eq!(approved["authors"], json!(["author", "editor"]));
    send("admin", Method::GET, "/api/v1/audit?caller=reviewer", json!({})).await.refused(200, "version.approve");
}

#[tokio::test]
async fn a_merge_brings_no_approval_and_no_source() {
    let (registry, other, site) = (registry().await, registry().await, Site::start());
    site.serve("/.well-known/agent-card.json", &card("agent", "1", &[]));
    other.post(&format!("{GROUP}/registrations"), json!({"url": site.url})).await.ok();
    other.approve("agent").await;
    other.put_state("agent", "1", "DISABLED").await.expect(204);
    assert!(other.put("/api/v1/policies/foreign", json!({"effect": "deny", "when": "true"})).await.status < 300);
    assert!(registry.import_from(&other).await.status < 300);
    assert!(!registry.get("/api/v1/policies").await.ok().to_string().contains("foreign"));
    registry.put_state("agent", "1", "ENABLED").await.refused(409, CAUSE);
    assert_eq!(registry.get("/api/v1/sources").await.ok()["count"], 0);
}

#[tokio::test]
async fn an_older_draft_does_not_replace_what_was_approved_since() {
    let registry = registry().await;
    for version in ["1", "2"] {
        registry.submit("", &card("agent", version, &[])).await.ok();
    }
    registry.approve("agent").await;
    registry.decide("agent", "version=1", "approved", "").await.refused(409, "is older than com.example/agent@2");
    assert_eq!(registry.serves("agent").await.unwrap(), "2");
    registry.put_state("agent", "2", "DISABLED").await.expect(204);
    registry.decide("agent", "version=1", "approved", "").await.ok();
    assert_eq!(registry.serves("agent").await.unwrap(), "1");
}

#[tokio::test]
async fn references_are_shown_and_nothing_is_approved_that_leads_to_what_could_still_change() {
    let registry = registry().await;
    let create = async |group: &str, id: &str, is_draft: bool, target: Option<&str>| {
        let target = target.map(|name| name.split_once('@').map_or((name, None), |(id, version)| (id, Some(version))));
        let references = target.map(|(id, at)| json!({"groupId": "lax", "artifactId": id, "version": at, "name": id}));
        let content =
            json!({"content": "{}", "contentType": "application/json", "references": Vec::from_iter(references)});
        let version = json!({"version": "1", "isDraft": is_draft, "content": content});
        let artifact = json!({"artifactId": id, "artifactType": "JSON", "firstVersion": version});
        registry.post(&format!("{V3}/groups/{group}/artifacts"), artifact).await.ok();
    };
    create("lax", "far", true, None).await;
    create("lax", "near", false, Some("far@1")).await;
    create("com.example", "schema", false, Some("near@1")).await;
    registry.decide("schema", "", "approved", "").await.refused(409, "refers to the draft lax/far@1");
    let state = format!("{V3}/groups/lax/artifacts/far/versions/1/state");
    registry.put(&state, json!({"state": "ENABLED"})).await.expect(204);
    assert_eq!(
        registry.get(&format!("{GROUP}/entries/schema/review")).await.ok()["references"],
        json!(["near = lax/near@1"])
    );
    registry.approve("schema").await;

    for (id, target) in [("floating", "near"), ("dangling", "near@2")] {
        create("com.example", id, false, Some(target)).await;
        registry.decide(id, "", "approved", "").await.refused(409, &format!("lax/{target}, which could change"));
    }
}
