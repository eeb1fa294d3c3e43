//! Whose rights a run has, and who sees it.

use super::*;

const ADMIN: &str = "the-admin-key";

async fn ask(desk: &Desk, key: &str, method: Method, path: &str, body: Value) -> Reply {
    Reply::to(desk.request(method, path).header("x-api-key", key).json(&body)).await
}

async fn get(desk: &Desk, key: &str, path: &str) -> Reply {
    ask(desk, key, Method::GET, path, Value::Null).await
}

async fn post(desk: &Desk, key: &str, path: &str, body: Value) -> Reply {
    ask(desk, key, Method::POST, path, body).await
}

/// It has `g/w`, which calls `g/a` and then `g/b`. Also gives the keys of two readers.
async fn guarded() -> (Desk, [Value; 2]) {
    let registry = Registry::with(json!({"auth": {"admin_key": ADMIN}})).await;
    let desk = Desk { registry, workers: Workers::start(Sent::echo) };
    let file = json!({"name": "w", "steps": [{"id": "a", "agent": "g/a"}, {"id": "b", "agent": "g/b", "after": "a"}]});
    for document in [desk.workers.card("a", "s", false), desk.workers.card("b", "s", true), file] {
        post(&desk, ADMIN, "/api/v1/groups/g/entries", document).await.ok();
    }
    let invite = async |name| post(&desk, ADMIN, "/api/v1/keys", json!({"name": name, "role": "reader"})).await.ok();
    let keys = [invite("clerk").await, invite("auditor").await];
    (desk, keys)
}

#[tokio::test]
async fn a_caller_sees_only_its_own_runs_and_an_admin_all() {
    let (desk, keys) = guarded().await;
    let [clerk, auditor] = keys.each_ref().map(|key| key["secret"].as_str().unwrap());
    let start = json!({"workflow": "g/w", "text": "hi", "wait": true});
    desk.post("/api/v1/runs", start.clone()).await.expect(401);
    let path = path_of(&post(&desk, clerk, "/api/v1/runs", start.clone()).await.ok());
    post(&desk, auditor, "/api/v1/runs", start).await.ok();
    for (key, callers) in [(clerk, &["clerk"][..]), (auditor, &["auditor"]), (ADMIN, &["auditor", "clerk"])] {
        assert_eq!(each(&get(&desk, key, "/api/v1/runs").await.ok()["runs"], "caller"), callers);
    }
    let first = get(&desk, ADMIN, "/api/v1/runs?limit=1").await.ok();
    let second =
        get(&desk, ADMIN, &format!("/api/v1/runs?limit=1&after={}", first["next"].as_str().unwrap())).await.ok();
    assert_eq!((each(&second["runs"], "caller"), &second["next"]), (vec!["clerk"], &Value::Null));
    for (method, rest) in
        [(Method::GET, ""), (Method::GET, "/events"), (Method::POST, "/cancel"), (Method::POST, "/answer")]
    {
        ask(&desk, auditor, method, &format!("{path}{rest}"), json!({"text": "x"}))
            .await
            .refused(404, "there is no run");
    }
    assert_eq!(output(&get(&desk, ADMIN, &path).await.ok()), "b(hi)");
    post(&desk, ADMIN, &format!("{path}/answer"), json!({"text": "x"})).await.refused(403, "only the caller");
}

#[tokio::test]
async fn each_step_has_the_rights_that_the_caller_has_then() {
    let (desk, [clerk, auditor]) = guarded().await;
    desk.workers.hold("a");
    let start = json!({"workflow": "g/w", "text": "hi"});
    let path = path_of(&post(&desk, clerk["secret"].as_str().unwrap(), "/api/v1/runs", start).await.ok());
    let watching =
        desk.request(Method::GET, &format!("{path}/events")).header("x-api-key", ADMIN).send().await.unwrap();
    desk.until(|workers| !workers.sent("a").is_empty()).await;
    let revoked =
        ask(&desk, ADMIN, Method::DELETE, &format!("/api/v1/keys/{}", clerk["id"].as_str().unwrap()), Value::Null)
            .await;
    assert!(revoked.status < 300, "{}", revoked.text());
    desk.workers.release("a");
    let watched = watching.text().await.unwrap();
    assert!(watched.contains("revoked") && desk.workers.sent("b").is_empty(), "{watched}");
    assert_failed(&get(&desk, ADMIN, &path).await.ok(), "revoked");

    let hidden = "/api/v1/groups/g/entries?label=apicurio.agent.visibility=private";
    post(&desk, ADMIN, hidden, desk.workers.card("secret", "s", true)).await.ok();
    let run = async |step: Value| {
        let source = json!({"name": "N", "steps": [step]}).to_string();
        post(
            &desk,
            auditor["secret"].as_str().unwrap(),
            "/api/v1/runs",
            json!({"source": source, "text": "hi", "wait": true}),
        )
        .await
    };
    let gathered = run(json!({"id": "a", "find": {"group": "g", "skill": "s"}, "gather": "all"})).await.ok();
    assert_eq!(each(output(&gathered), "output"), ["a(hi)", "b(hi)"]);
    let (secret, absent) =
        (run(json!({"id": "a", "agent": "g/secret"})).await, run(json!({"id": "a", "agent": "g/absent"})).await);
    assert_eq!(secret.text().replace("secret", "absent"), absent.text());
}

#[tokio::test]
async fn find_passes_over_an_agent_that_a_policy_denies() {
    let desk = Desk::new(&["a:s", "denied:s"], Sent::echo).await;
    let when = "skill == 's' && operation == 'SendStreamingMessage'";
    desk.put("/api/v1/policies/p", json!({"effect": "deny", "targets": ["g/denied"], "when": when})).await.expect(204);
    let run = desk.run(json!([{"id": "a", "find": {"group": "g", "skill": "s"}, "gather": "all"}])).await;
    assert_eq!(each(output(&run), "output"), ["a(hi)"]);
}

#[tokio::test]
async fn the_tasks_of_a_run_are_canceled_though_its_callers_key_is_revoked() {
    let (desk, [clerk, _]) = guarded().await;
    desk.workers.hold("b");
    let start = json!({"workflow": "g/w", "text": "hi"});
    let path = path_of(&post(&desk, clerk["secret"].as_str().unwrap(), "/api/v1/runs", start).await.ok());
    let key = format!("/api/v1/keys/{}", clerk["id"].as_str().unwrap());
    eventually("the task is named", async || has_task(&get(&desk, ADMIN, &path).await.ok(), 1)).await;
    ask(&desk, ADMIN, Method::DELETE, &key, Value::Null).await.ok();
    post(&desk, ADMIN, &format!("{path}/cancel"), json!({})).await.ok();
    desk.until(|workers| workers.canceled() == ["b"]).await;
}
