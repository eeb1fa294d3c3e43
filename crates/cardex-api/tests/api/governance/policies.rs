//! Policies, and explaining them.

use super::*;
use crate::harness::V3;

#[tokio::test]
async fn a_deny_wins_and_an_allow_shuts_out_everyone_else() {
    let (admin, agent) = two_agents().await;
    let (billing, intern) = (admin.invite("billing").await, admin.invite("intern").await);
    admin
        .set(
            "policies/only-billing",
            json!({"effect": "allow", "targets": ["g/a"], "when": "caller.name == 'billing'"}),
        )
        .await;
    billing.say("g/a", "hi").await.ok();
    assert_eq!(admin.recorded(1).await["rule"], "only-billing");
    intern.say("g/a", "hi").await.refused(403, "policy 'only-billing' does not allow");
    intern.say("g/b", "hi").await.ok();

    admin
        .set("policies/stop", json!({"effect": "deny", "targets": ["g/*"], "when": "operation == 'SendMessage'"}))
        .await;
    billing.say("g/a", "hi").await.refused(403, "policy 'stop' denies");
    let record = admin.recorded(4).await;
    assert_eq!([&record["outcome"], &record["reason"], &record["rule"]], ["refused", "policy", "stop"]);
    assert_eq!(agent.heard().len(), 2);
    admin.remove("policies/stop").await;
    billing.say("g/a", "hi").await.ok();
}

#[tokio::test]
async fn a_policy_that_fails_denies_and_a_new_label_counts_at_once() {
    let (admin, _agent) = two_agents().await;
    admin.set("policies/anyone", json!({"effect": "allow"})).await;
    admin.set("policies/tier", json!({"effect": "deny", "when": "labels.tier == 'test'"})).await;
    admin.say("g/a", "hi").await.refused(403, "policy 'tier' cannot be evaluated");
    for (tier, status) in [("live", 200), ("test", 403), ("live", 200)] {
        let labels = json!({"labels": {"tier": tier}});
        admin.ask(Method::PUT, &format!("{V3}/groups/g/artifacts/a"), labels).await.expect(204);
        admin.say("g/a", "hi").await.expect(status);
    }
}

#[tokio::test]
async fn a_dry_run_is_recorded_and_decides_nothing() {
    let (admin, _agent) = two_agents().await;
    admin.set("policies/a", json!({"effect": "deny", "when": "'echo' in target.skills", "dryRun": true})).await;
    admin.set("policies/b", json!({"effect": "allow", "when": "false", "dryRun": true})).await;
    admin.say("g/a", "hi").await.ok();
    assert_eq!(admin.recorded(1).await["notes"], json!(["dry-run:a=deny", "dry-run:b=deny"]));
}

#[tokio::test]
async fn a_policy_on_a_tool_refuses_it_and_hides_it() {
    let (admin, server) = (User::admin().await, Mock::agent().await);
    admin.register_tools("g/files", &server.url).await;
    admin.set("policies/keep", json!({"effect": "deny", "when": "tool == 'delete'"})).await;
    assert!(admin.mcp("g/files", "tools/call", json!({"name": "delete"})).await.text().contains("policy 'keep'"));
    assert!(server.heard().is_empty());
    assert!(admin.mcp("g/files", "tools/call", json!({"name": "read"})).await.ok()["result"].is_object());
    assert_eq!(admin.mcp("g/files", "tools/list", json!({})).await.ok()["result"]["tools"], json!([{"name": "read"}]));
}

#[tokio::test]
async fn explain_agrees_with_the_gateway_and_tries_what_is_unsaved() {
    let (admin, _agent) = two_agents().await;
    let intern = admin.invite("intern").await;
    admin.set("policies/admins", json!({"effect": "deny", "when": "caller.role == 'developer'"})).await;
    admin.set("quotas/one", json!({"calls": 1})).await;
    let explain = async |policies| {
        let question = json!({"target": "g/a", "caller": "intern", "policies": policies});
        admin.ask(Method::POST, "/api/v1/explain", question).await
    };
    let saved = explain(json!({})).await.ok();
    assert_eq!((&saved["allowed"], &saved["policy"]), (&json!(false), &json!("admins")));
    intern.say("g/a", "hi").await.refused(403, saved["reason"].as_str().unwrap());

    let tried = explain(json!({"admins": null, "new": {"effect": "allow", "when": "target.id == 'a'"}})).await.ok();
    assert_eq!([&tried["allowed"], &tried["policy"], &tried["quotas"]], [&json!(true), &json!("new"), &json!(["one"])]);
    explain(json!({"new": {"effect": "allow", "when": "1 +"}})).await.refused(400, "line 1");
    assert_eq!(admin.get("/api/v1/policies").await.as_object().unwrap().len(), 1);
}

#[tokio::test]
async fn a_faulty_control_is_refused_with_its_cause() {
    let admin = User::admin().await;
    let credential = |auth| json!({"prefix": "http://127.0.0.1/a", "when": "true", "auth": auth});
    let secret = admin.secret("s");
    for (control, terms, cause) in [
        ("policies/p", json!({"effect": "deny", "when": "true &&\ncaler.name"}), "line 2, column 1"),
        ("policies/p", json!({"effect": "deny", "when": "caller.team == 'x'"}), "no field 'team'"),
        ("policies/p", json!({"effect": "deny", "when": "(".repeat(4000)}), "condition is faulty"),
        ("policies/p", json!({"effect": "deny"}), "every call"),
        ("policies/p", json!({"effect": "deny", "targets": ["payments"]}), "GROUP/ID"),
        ("policies/p%20q", json!({"effect": "allow"}), "an id is"),
        ("quotas/q", json!({"per": "target"}), "needs `calls`"),
        ("quotas/q", json!({"calls": 1, "seconds": 0}), "window"),
        ("inspections/i", json!({"action": "block"}), "needs `detect`"),
        ("inspections/i", json!({"action": "block", "detect": ["names"]}), "iban"),
        ("credentials/c", json!({"prefix": "http://127.0.0.1", "auth": {"kind": "caller-token"}}), "who may use it"),
        ("credentials/c", credential(json!({"kind": "bearer", "secret": "hunter2"})), "env:NAME"),
        ("credentials/c", credential(json!({"kind": "bearer", "secret": "env:CARDEX_TEST_UNSET"})), "not set"),
        ("credentials/c", credential(json!({"kind": "api-key", "secret": secret, "header": "Host"})), "that header"),
        ("credentials/c", credential(json!({"kind": "id-token", "tokenUrl": "http://127.0.0.1"})), "clientId"),
    ] {
        let reply = admin.try_set(control, terms).await;
        reply.refused(400, cause);
        assert!(!reply.text().contains("hunter2"));
    }
    let declaration = json!({"policies": {"mine": {"effect": "allow"}}});
    admin.invite("developer").await.ask(Method::POST, "/api/v1/apply", declaration).await.expect(403);
}
