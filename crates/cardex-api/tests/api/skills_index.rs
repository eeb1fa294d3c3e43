//! The skills index, and the scan that every face applies.

use cardex_catalog::Digest;
use cardex_formats::skill::Skill;
use cardex_testkit::skills::{archive, made_up_token, skill};
use reqwest::Method;
use serde_json::json;

use crate::harness::{Registry, Reply, V3, each};

const INDEX: &str = "/.well-known/agent-skills/index.json";

async fn publish(registry: &Registry, group: &str, query: &str, body: impl Into<reqwest::Body>) -> Reply {
    Reply::to(registry.request(Method::POST, &format!("/api/v1/groups/{group}/entries?{query}")).body(body)).await
}

#[tokio::test]
async fn each_index_leads_to_archives_that_match_their_digests() {
    let registry = Registry::start().await;
    publish(&registry, "a", "", archive(&[("pdf/SKILL.md", &skill("pdf", "First."))])).await.ok();
    publish(&registry, "apis", "", skill("pdf", "Second.")).await.ok();
    publish(&registry, "apis", "", skill("Word Files", "Third.")).await.ok();
    publish(&registry, "apis", "draft=true", skill("draft", "")).await.ok();

    for (group, instructions) in [("", "First.\n"), ("/apis", "Second.\n")] {
        let skills = registry.get(&format!("{group}{INDEX}")).await.ok()["skills"].take();
        assert_eq!(each(&skills, "name"), ["pdf", "word-files"]);
        let download = registry.get(each(&skills, "url")[0].strip_prefix(&registry.url).unwrap()).await;
        assert_eq!(download.header("content-type"), "application/zip");
        assert_eq!(skills[0]["digest"], format!("sha256:{}", Digest::of(&[&download.bytes])));
        let read = Skill::read(&download.bytes).unwrap();
        assert!(read.repacked().is_none() && read.instructions == instructions);
    }
    assert_eq!(registry.get(&format!("/none{INDEX}")).await.ok()["skills"], json!([]));
    registry.get("/.well-known/agent-skills/apis/draft/1/skill.zip").await.refused(404, "draft");
    registry.delete("/api/v1/groups/a/entries/pdf").await.ok();
    registry.get("/.well-known/agent-skills/a/pdf/1/skill.zip").await.refused(404, "deleted");
}

#[tokio::test]
async fn a_finding_refuses_a_skill_until_a_rule_lifts_that() {
    let registry = Registry::with(json!({"catalog": {"default_rules": {"validity": "NONE"}}})).await;
    let leaky = skill("pdf", &made_up_token());
    let problems = publish(&registry, "a", "", leaky.clone()).await.expect(400)["problems"].take();
    assert_eq!((&problems[0]["path"], &problems[0]["position"]["line"]), (&json!("SKILL.md"), &json!(5)));
    let content = json!({"content": leaky, "contentType": "text/markdown"});
    let created = json!({"artifactId": "pdf", "artifactType": "AGENT_SKILL", "firstVersion": {"content": content}});
    registry.post(&format!("{V3}/groups/a/artifacts"), created).await.refused(400, "a GitHub token");
    publish(&registry, "a", "draft=true", leaky.clone()).await.ok();
    let state = format!("{V3}/groups/a/artifacts/pdf/versions/1/state");
    registry.put(&state, json!({"state": "ENABLED"})).await.refused(400, "a GitHub token");
    publish(&registry, "a", "id=b&draft=true", archive(&[("../SKILL.md", &leaky)]))
        .await
        .refused(400, "could lead out");

    registry.post(&format!("{V3}/groups/a/rules"), json!({"ruleType": "SCANNING", "config": "WARN"})).await.expect(204);
    assert_eq!(each(&publish(&registry, "a", "", leaky.clone()).await.ok()["warnings"], "path"), ["SKILL.md"]);
    publish(&registry, "b", "", leaky).await.refused(400, "SCANNING");

    registry.delete(&format!("{V3}/groups/a/rules")).await.expect(204);
    registry.get("/.well-known/agent-skills/a/pdf/2/skill.zip").await.refused(400, "a GitHub token");
}

#[tokio::test]
async fn an_older_skill_takes_no_name_by_being_renamed() {
    let registry = Registry::start().await;
    for (group, name) in [("older", "notes"), ("holder", "pdf"), ("older", "pdf")] {
        publish(&registry, group, "id=skill", skill(name, group)).await.ok();
    }
    let skills = registry.get(INDEX).await.ok()["skills"].take();
    assert!(matches!(each(&skills, "url")[..], [url] if url.contains("/holder/")), "{skills}");
}

#[tokio::test]
async fn the_default_visibility_decides_what_a_foreign_page_sees() {
    for (visibility, count) in [("public", 1), ("entitled", 0)] {
        let registry = Registry::with(json!({"catalog": {"default_visibility": visibility}})).await;
        publish(&registry, "a", "", skill("pdf", "")).await.ok();
        let from_page = |path| Reply::to(registry.request(Method::GET, path).header("origin", "https://page.example"));
        assert_eq!(each(&from_page(INDEX).await.ok()["skills"], "name").len(), count);
        assert_eq!(from_page("/.well-known/agent-skills/a/pdf/1/skill.zip").await.status == 200, count == 1);
    }
}
