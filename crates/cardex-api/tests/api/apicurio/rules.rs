//! Rules, at three levels.

use cardex_testkit::cards::card;

use super::*;
use crate::harness::each;

async fn set(registry: &Registry, place: &str, rule: &str, config: &str) {
    registry.post(&format!("{V3}{place}/rules"), json!({"ruleType": rule, "config": config})).await.expect(204);
}

#[tokio::test]
async fn rules_are_kept_alike_at_every_level() {
    let registry = Registry::start().await;
    registry.create("g/a", "", &card("A", "1", &["a"]), json!({})).await.ok();
    for place in ["/admin", "/groups/g", "/groups/g/artifacts/a"] {
        let (rules, rule) = (format!("{V3}{place}/rules"), format!("{V3}{place}/rules/VALIDITY"));
        registry.put(&rule, json!({"config": "FULL"})).await.exception(404, "RuleNotFound");
        registry.post(&rules, json!({"ruleType": "VALIDITY", "config": "STRICT"})).await.refused(400, "SYNTAX_ONLY");
        set(&registry, place, "VALIDITY", "FULL").await;
        set(&registry, place, "INTEGRITY", "REFS_EXIST,NO_DUPLICATES").await;
        registry
            .post(&rules, json!({"ruleType": "VALIDITY", "config": "NONE"}))
            .await
            .exception(409, "RuleAlreadyExists");
        assert_eq!(
            registry.put(&rule, json!({"config": "NONE"})).await.ok(),
            json!({"ruleType": "VALIDITY", "config": "NONE"})
        );
        assert_eq!(registry.get(&rule).await.ok()["config"], "NONE");
        registry.delete(&rule).await.expect(204);
        assert_eq!(registry.get(&rules).await.ok(), json!(["INTEGRITY"]));
        registry.delete(&rules).await.expect(204);
        assert_eq!(registry.get(&rules).await.ok(), json!([]));
    }
}

#[tokio::test]
async fn the_nearest_rule_wins_and_a_default_cannot_be_deleted() {
    let registry = Registry::with(json!({"catalog": {"default_rules": {"validity": "FULL"}}})).await;
    let publish = async || {
        registry.create("g/a", "ifExists=CREATE_VERSION", &json!({"name": "A", "skills": []}), json!({})).await.status
    };
    let global = format!("{V3}/admin/rules/VALIDITY");
    registry.delete(&global).await.exception(409, "DefaultRuleDeletion");
    assert_eq!(publish().await, 400);
    registry.put(&global, json!({"config": "NONE"})).await.ok();
    assert_eq!(publish().await, 200);
    set(&registry, "/groups/g", "VALIDITY", "FULL").await;
    assert_eq!(publish().await, 400);
    set(&registry, "/groups/g/artifacts/a", "VALIDITY", "SYNTAX_ONLY").await;
    assert_eq!(publish().await, 200);
}

#[tokio::test]
async fn each_validity_level_refuses_what_it_should() {
    let mut flawed = card("A", "1", &["a"]);
    flawed["capabilities"]["streaming"] = "yes".into();
    flawed["skills"][0]["id"] = 7.into();
    for (level, for_flawed, for_no_object) in
        [(None, 200, 400), (Some("NONE"), 200, 200), (Some("SYNTAX_ONLY"), 200, 400), (Some("FULL"), 400, 400)]
    {
        let registry = Registry::start().await;
        if let Some(level) = level {
            set(&registry, "/admin", "VALIDITY", level).await;
        }
        let typed = json!({"artifactType": "AGENT_CARD"});
        assert_eq!(registry.create("g/b", "", &json!("text"), typed.clone()).await.status, for_no_object, "{level:?}");
        let reply = registry.create("g/a", "", &flawed, typed).await.expect(for_flawed);
        if level != Some("NONE") {
            let listed = &reply[if for_flawed == 200 { "warnings" } else { "causes" }];
            assert_eq!(each(listed, "context"), ["/capabilities/streaming", "/skills/0/id"], "{level:?}");
        }
    }
}

#[tokio::test]
async fn compatibility_modes_compare_in_their_direction_and_depth() {
    // The history is [a, b], then [a].
    let cases = [
        ("BACKWARD", &["a", "c"][..], true),
        ("BACKWARD", &["c"], false),
        ("BACKWARD_TRANSITIVE", &["a", "c"], false),
        ("BACKWARD_TRANSITIVE", &["a", "b"], true),
        ("FORWARD", &["a", "b"], false),
        ("FULL", &["a"], true),
        ("FULL", &["a", "c"], false),
        ("FULL_TRANSITIVE", &["a"], false),
    ];
    let registry = Registry::start().await;
    registry.create("g/a", "", &card("A", "1", &["a", "b"]), json!({})).await.ok();
    registry.add_version(&card("A", "2", &["a"]), json!({})).await.ok();
    registry.add_version(&card("A", "3", &["disabled"]), json!({})).await.ok();
    registry.set_state("3", "DISABLED").await.expect(204);
    registry.add_version(&card("A", "4", &["draft"]), json!({"isDraft": true})).await.ok();
    set(&registry, "/groups/g", "COMPATIBILITY", "NONE").await;
    for (mode, skills, passes) in cases {
        registry.put(&format!("{V3}/groups/g/rules/COMPATIBILITY"), json!({"config": mode})).await.ok();
        let reply = registry
            .post(&format!("{A}/versions?dryRun=true"), json!({"content": content(&card("A", "5", skills))}))
            .await;
        assert_eq!(reply.status, if passes { 200 } else { 400 }, "{mode} {skills:?}: {}", reply.text());
    }
}

#[tokio::test]
async fn writers_that_race_slip_no_break_past_the_rule() {
    let settings =
        json!({"catalog": {"default_rules": {"compatibility": "BACKWARD"}}, "apicurio": {"legacy_error_codes": true}});
    let registry = Registry::with(settings).await;
    registry.create("g/a", "", &card("A", "1", &["a"]), json!({})).await.ok();
    let cards: Vec<_> = (0..16).map(|number| card("A", "2", &["a", &format!("own-{number}")])).collect();
    let replies = futures_util::future::join_all(cards.iter().map(|card| registry.add_version(card, json!({})))).await;
    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert_eq!(won.len(), 1);
    lost.iter().for_each(|reply| assert_eq!(reply.exception(409, "RuleViolation")["causes"][0]["context"], "/skills"));
}
