//! Ways by which a call could get round a control, or reach what is another caller's.

use std::sync::Mutex;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::mock::{Answer, answer, echo};
use super::*;
use crate::harness::each;

const CARD: &str = "4111111111111111";

fn result(result: Value) -> Answer {
    answer(200, json!({"jsonrpc": "2.0", "id": 1, "result": result}))
}

fn task() -> Value {
    json!({"task": {"id": "t", "status": {"state": "TASK_STATE_WORKING"}}})
}

impl User {
    async fn register_rest(&self, url: &str, tenant: &str) {
        let mut card = card("Echo", "1", &["echo"]);
        card["supportedInterfaces"] =
            json!([{"url": url, "protocolBinding": "HTTP+JSON", "protocolVersion": "1.0", "tenant": tenant}]);
        self.publish("g/a", card).await;
    }

    async fn rpc(&self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.ask(Method::POST, "/gateway/agents/g/a", request).await.ok()
    }

    async fn start_task(&self) -> String {
        self.say("g/a", "hi").await.ok()["task"]["id"].as_str().unwrap().into()
    }
}

#[tokio::test]
async fn an_agent_registered_as_an_mcp_server_is_asked_for_no_task() {
    let (admin, agent) = (User::admin().await, Mock::agent().await);
    admin.register_tools("g/alias", &agent.url).await;
    for (method, params, cause) in [
        ("ListTasks", json!({}), "of A2A"),
        ("message/send", json!({}), "of A2A"),
        ("tasks/get", json!({"taskId": "mine", "ID": "theirs"}), "of A2A"),
        ("tasks/list", json!({}), "takes a session"),
    ] {
        admin.mcp("g/alias", method, params).await.refused(400, cause);
    }
    assert!(agent.heard().is_empty());
    admin.mcp("g/alias", "tasks/get", json!({"taskId": "mine"})).await.ok();
    assert_eq!(agent.heard().len(), 1);
}

#[tokio::test]
async fn a_second_entry_for_one_url_meets_only_the_controls_that_cover_it() {
    let (admin, agent) = two_agents().await;
    admin.register("other/alias", &format!("{}/a", agent.url)).await;
    admin.set("policies/closed", json!({"effect": "deny", "targets": ["g/a"]})).await;
    admin.say("g/a", "hi").await.refused(403, "policy 'closed' denies");
    admin.say("other/alias", "hi").await.ok();
    admin.set("policies/trusted", json!({"effect": "deny", "when": "!(target.group in ['g'])"})).await;
    admin.say("other/alias", "hi").await.refused(403, "policy 'trusted' denies");
    admin.say("g/b", "hi").await.ok();
}

#[tokio::test]
async fn a_request_over_rest_stays_at_its_operations_path() {
    let (admin, agent) = (User::admin().await, Mock::start(|_| answer(200, task())).await);
    for end in ["?key=1", "#part"] {
        admin.register_rest(&format!("{}/tasks{end}", agent.url), "").await;
        admin.rpc("GetExtendedAgentCard", json!({})).await;
        assert_eq!(agent.last().path, "/tasks/extendedAgentCard");
    }
    let task = admin.start_task().await;
    for id in ["../../../other", "..\\other", "%2e%2e/other", "..;/other"] {
        let reply = admin.rpc("DeleteTaskPushNotificationConfig", json!({"taskId": task, "id": id})).await;
        assert!(reply.to_string().contains("cannot be an id"), "{reply}");
    }
    admin.register_rest(&agent.url, "../other").await;
    admin.say("g/a", "hi").await.refused(400, "cannot be an id");
    assert_eq!(agent.heard().len(), 3);
}

#[tokio::test]
async fn no_other_spelling_names_a_task_a_tenant_or_a_webhook() {
    let (admin, agent) = two_agents().await;
    let mut send = json!({"message": message(json!([{"text": "hi"}])), "Tenant": "another"});
    send["configuration"]["pu\u{17f}hNotificationConfig"]["url"] = format!("{}/another", agent.url).into();
    admin.rpc("SendMessage", send.clone()).await;
    assert!(!agent.last().body.contains("another"), "{}", agent.last().body);
    send["message"]["ta\u{17f}\u{212a}Id"] = "theirs".into();
    assert_eq!(admin.rpc("SendMessage", send).await["error"]["message"], "there is no such task");
}

#[tokio::test]
async fn a_webhook_is_shown_to_its_own_caller_alone_and_its_ticket_in_no_error() {
    let (admin, kept) = (User::admin().await, Mutex::new(Value::Null));
    let agent = Mock::start(move |heard| {
        let (request, mut kept) = (heard.json(), kept.lock().unwrap());
        let config = &request["params"];
        if request["method"] == "SendMessage" {
            return result(task());
        } else if config["id"] == "refused" {
            let error = json!({"code": -32602, "message": format!("not {}.", config["url"]), "data": [config]});
            return answer(200, json!({"error": error}));
        } else if config["url"].is_string() {
            *kept = config.clone();
        }
        result(kept.clone())
    });
    let (agent, other) = (agent.await, admin.invite("other").await);
    admin.register("g/a", &agent.url).await;
    let mut config = json!({"taskId": admin.start_task().await, "url": agent.url, "token": "the webhook's own"});
    admin.rpc("CreateTaskPushNotificationConfig", config.clone()).await;
    for (user, token) in [(&admin, &config["token"]), (&other, &Value::Null)] {
        let query = json!({"taskId": user.start_task().await, "id": "1"});
        let shown = user.rpc("GetTaskPushNotificationConfig", query).await["result"].take();
        assert!(shown["url"].is_string() && shown["token"] == *token, "{shown}");
    }

    config["id"] = "refused".into();
    let error = admin.rpc("CreateTaskPushNotificationConfig", config).await["error"].take();
    assert_eq!(error["message"], format!("g/a: not \"{}/gateway/push\".", admin.url));
    assert!(!error.to_string().contains("ticket"), "{error}");
}

#[tokio::test]
async fn a_ticket_runs_out() {
    let (admin, agent) = (User::admin_of(None, json!({"gateway": {"push_seconds": 0}})).await, Mock::agent().await);
    admin.register("g/a", &agent.url).await;
    let configuration = json!({"taskPushNotificationConfig": {"url": agent.url}});
    admin
        .rpc("SendMessage", json!({"message": message(json!([{"text": "hi"}])), "configuration": configuration}))
        .await;
    let url = agent.last().json()["params"]["configuration"]["taskPushNotificationConfig"]["url"].take();
    Reply::to(admin.client.post(url.as_str().unwrap()).json(&task())).await.expect(404);
    assert_eq!(agent.heard().len(), 1);
}

#[tokio::test]
async fn an_agents_own_timeout_is_inspected() {
    let admin = User::admin().await;
    let agent = Mock::start(|_| answer(504, json!({"error": {"code": 504, "message": CARD}}))).await;
    admin.register("g/a", &agent.url).await;
    admin.set("inspections/i", json!({"detect": ["card"], "action": "redact"})).await;
    admin.say("g/a", "hi").await.refused(504, "[redacted:card]");
}

#[tokio::test]
async fn a_file_is_read_however_it_is_wrapped_and_so_is_each_unknown_field() {
    let (admin, agent) = two_agents().await;
    admin.register_tools("g/files", &agent.url).await;
    admin.set("inspections/i", json!({"detect": ["card"], "action": "block", "direction": "requests"})).await;
    let plain = BASE64_STANDARD.encode(CARD);
    let wide = format!("\u{feff}{CARD}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let in_lines = format!("{}\r\n{}\n", &plain[..8], &plain[8..]);
    for raw in [in_lines, plain.replace("MQ==", "MR=="), BASE64_STANDARD.encode(wide)] {
        admin.send("g/a", json!([{"raw": raw}])).await.refused(403, "inspection 'i'");
    }
    let call = json!({"name": "read", "arguments": {"resource": {"blob": plain}}});
    admin.mcp("g/files", "tools/call", call).await.refused(200, "inspection 'i'");

    let send = json!({"message": message(json!([{"text": "hi"}])), "configuration": {"note": CARD}});
    admin.ask(Method::POST, "/gateway/agents/g/a/message:send", send).await.refused(403, "inspection 'i'");
    let path = format!("/gateway/agents/g/a/extendedAgentCard?note={CARD}");
    admin.ask(Method::GET, &path, Value::Null).await.refused(403, "inspection 'i'");
    assert!(agent.heard().is_empty());
}

#[tokio::test]
async fn a_call_that_holds_the_last_place_still_gets_its_notifications_and_answers() {
    let (admin, webhook) = (User::admin().await, Mock::start(|_| answer(200, json!({}))).await);
    let agent = Mock::start(echo).await;
    admin.register("g/slow", &format!("{}/slow", agent.url)).await;
    admin.register_tools("g/files", &webhook.url).await;
    admin.set("quotas/q", json!({"concurrent": 1})).await;
    let configuration = json!({"taskPushNotificationConfig": {"url": webhook.url}});
    let send = json!({"message": message(json!([{"text": "hi"}])), "configuration": configuration});
    let meanwhile = async {
        eventually("the agent has the call", async || !agent.heard().is_empty()).await;
        let url = agent.last().json()["params"]["configuration"]["taskPushNotificationConfig"]["url"].take();
        Reply::to(admin.client.post(url.as_str().unwrap()).json(&task())).await.ok();
        admin.ask(Method::POST, "/gateway/mcp/g/files", json!({"jsonrpc": "2.0", "id": 1, "result": {}})).await;
        admin.ask(Method::DELETE, "/gateway/mcp/g/files", Value::Null).await;
        admin.mcp("g/files", "ping", json!({})).await.expect(429);
        agent.brake.add_permits(1);
    };
    tokio::join!(admin.ask(Method::POST, "/gateway/agents/g/slow/message:send", send), meanwhile).0.ok();
    assert_eq!(webhook.heard().len(), 3);
}

#[tokio::test]
async fn a_list_of_tasks_that_asks_no_agent_is_recorded() {
    let (admin, _agent) = two_agents().await;
    for (query, status) in [("", 200), ("?pageSize=0", 400)] {
        admin.ask(Method::GET, &format!("/gateway/skills/g/echo/tasks{query}"), Value::Null).await.expect(status);
    }
    assert_eq!(each(&admin.get("/api/v1/calls").await["calls"], "outcome"), ["refused", "ok"]);
}
