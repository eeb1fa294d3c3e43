//! The address of an MCP server, and the tool `call_agent`. The official clients are in `conformance/mcp-clients`.

use cardex_testkit::skills::server;

use super::*;

const ADDRESS: &str = "/gateway/mcp/g/s";

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})
}

fn tool_call(name: &str, arguments: Value) -> Value {
    request("tools/call", json!({"name": name, "arguments": arguments}))
}

/// A server with a session, which answers a tool's call with its arguments, as events.
async fn with_server() -> (Gateway, Mock) {
    let mock = Mock::start(|message| {
        let reply = |result| json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string();
        let response = http::Response::builder();
        match message["method"].as_str().unwrap_or_default() {
            "initialize" => response.header("mcp-session-id", "own").body(reply(json!({}))),
            "tools/list" => {
                response.body(reply(json!({"tools": [{"name": "read"}, {"name": "erase"}], "cacheScope": "public"})))
            }
            "tools/call" => {
                let events = format!(
                    "id: 1\ndata:\n\n: a remark\n\nid: 2\ndata: {}\n\n",
                    reply(message["params"]["arguments"].clone())
                );
                response.header("content-type", "text/event-stream").body(events)
            }
            _ => response.status(404).body("an inner page".into()),
        }
        .unwrap()
    });
    let (gateway, mock) = (Gateway::start(guarded()).await, mock.await);
    let mut document = server("com.example/s", "1.0.0", &["read", "erase"]);
    document["remotes"][0]["url"] = mock.url.as_str().into();
    gateway.publish("s", document).await;
    (gateway, mock)
}

async fn post(gateway: &Gateway, name: &str, headers: &[(&str, &str)], message: Value) -> Reply {
    let request = gateway.request(name, Method::POST, ADDRESS).json(&message);
    Reply::to(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))).await
}

#[tokio::test]
async fn a_session_is_its_callers_own() {
    let (gateway, mock) = with_server().await;
    let opened = post(&gateway, "caller", &[], request("initialize", json!({}))).await;
    let session = [("mcp-session-id", opened.header("mcp-session-id"))];
    for (name, headers) in [("other", session), ("caller", [("mcp-session-id", "own")])] {
        post(&gateway, name, &headers, request("tools/list", json!({}))).await.refused(404, "no such session");
    }
    post(&gateway, "", &session, request("tools/list", json!({}))).await.expect(401);
    let events = post(&gateway, "caller", &session, tool_call("read", json!({}))).await.text();
    assert_eq!(events, "id: 1\ndata: \n\n:\n\nid: 2\ndata: {\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{}}\n\n");
    assert!(matches!(&mock.requests()[..], [_, (headers, _)] if headers["mcp-session-id"] == "own"));
    let ended = Reply::to(gateway.request("caller", Method::DELETE, ADDRESS).header(session[0].0, session[0].1)).await;
    assert_eq!(ended.expect(404), Value::Null);
}

#[tokio::test]
async fn each_tool_is_governed_and_one_that_is_denied_is_not_listed() {
    let (gateway, mock) = with_server().await;
    gateway.govern("policies/no-erasing", json!({"effect": "deny", "when": "tool == 'erase'"})).await;
    gateway.govern("inspections/mail", json!({"detect": ["email"], "action": "redact"})).await;
    gateway.govern("quotas/few", json!({"calls": 1, "seconds": 2_000_000, "when": "tool == 'read'"})).await;
    let listed = post(&gateway, "caller", &[], request("tools/list", json!({}))).await.ok();
    assert_eq!(listed["result"], json!({"tools": [{"name": "read"}], "cacheScope": "private"}));
    let denied = post(&gateway, "caller", &[], tool_call("erase", json!({}))).await.ok();
    assert!(denied["id"] == 7 && denied["error"]["message"].as_str().unwrap().contains("no-erasing"), "{denied}");

    let mirrored = [
        ("mcp-name", "erase"),
        ("mcp-method", "tools/call"),
        ("mcp-param-to", "desk@shop.internal"),
        ("mcp-param-n", "1"),
    ];
    post(&gateway, "caller", &mirrored, tool_call("read", json!({"to": "desk@shop.internal", "n": 1}))).await;
    let (headers, sent) = mock.requests().pop().unwrap();
    assert_eq!(mirrored.map(|(name, _)| headers.contains_key(name)), [false, true, false, true]);
    assert!(sent["params"]["name"] == "read" && !sent.to_string().contains("desk@"), "{sent}");
    let over = post(&gateway, "caller", &[], tool_call("read", json!({}))).await;
    assert!(over.status == 429 && !over.header("retry-after").is_empty());

    let refused = gateway.calls("outcome=refused").await;
    assert_eq!((each(&refused, "tool"), each(&refused, "rule")), (vec!["erase", "read"], vec!["no-erasing", "few"]));
}

#[tokio::test]
async fn a_message_that_could_be_read_in_two_ways_is_refused() {
    let (gateway, mock) = with_server().await;
    for (message, cause) in [
        (json!([tool_call("read", json!({}))]), "no batch"),
        (request("tools/call", json!({"name": "read", "Name": "erase"})), "one `name`"),
        (request("tools/call", json!({})), "one `name`"),
        (json!({"jsonrpc": "2.0", "id": 1, "method": "ping", "Method": "tools/call"}), "no fields but"),
        (json!({"jsonrpc": "2.0", "id": 1}), "a method"),
    ] {
        post(&gateway, "caller", &[], message).await.refused(400, cause);
    }
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn a_server_that_is_down_no_server_or_not_remote_is_named() {
    let (gateway, (down, _port), page) = (Gateway::start(json!({})).await, closed_port(), Mock::with_status(200).await);
    for (version, kind, url, cause) in [
        ("1.0.0", "streamable-http", &down, "cannot connect"),
        ("2.0.0", "streamable-http", &page.url, "no JSON-RPC"),
        ("3.0.0", "sse", &page.url, "no Streamable HTTP remote"),
    ] {
        let mut document = server("com.example/s", version, &[]);
        document["remotes"] = json!([{"type": kind, "url": url}]);
        gateway.publish("s", document).await;
        let reply = post(&gateway, "", &[], request("ping", json!({}))).await.ok();
        let message = reply["error"]["message"].as_str().unwrap();
        assert!(message.starts_with("g/s: ") && message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn call_agent_holds_a_conversation() {
    let gateway = Gateway::start(guarded()).await;
    let call = async |name, arguments| {
        Reply::to(gateway.request(name, Method::POST, "/mcp").json(&tool_call("call_agent", arguments))).await.ok()["result"].take()
    };
    let agent = Mock::start(|message| {
        let said = &message["params"]["message"];
        let status = match said["taskId"].as_str() {
            None => json!({"state": "TASK_STATE_INPUT_REQUIRED", "message": {"parts": [{"text": "Whom?"}]}}),
            Some(_) => json!({"state": "TASK_STATE_COMPLETED", "message": {"parts": said["parts"]}}),
        };
        http::Response::new(json!({"result": {"task": {"id": "t", "status": status}}}).to_string())
    });
    gateway.register("a", &agent.await.url).await;
    for (entry, by_skill) in [("g/a@1", false), ("g/greet", true)] {
        let asked = call("caller", json!({"entry": entry, "bySkill": by_skill, "text": "greet"})).await;
        assert!(
            asked["content"][0]["text"].as_str().unwrap().starts_with("Whom?\nThe task is input-required"),
            "{asked}"
        );
        let again = json!({"entry": entry, "bySkill": by_skill, "data": {"n": 1}, "taskId": asked["structuredContent"]["taskId"]});
        assert_eq!(call("caller", again.clone()).await["structuredContent"]["parts"], json!([{"data": {"n": 1}}]));
        assert_eq!(call("other", again).await["isError"], true);
    }
    assert_eq!(call("", json!({"entry": "g/a", "text": "greet"})).await["isError"], true);
}
