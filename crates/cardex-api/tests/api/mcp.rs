//! The MCP server's wire: generations, errors, tools and prompts. The official clients are in `conformance/mcp-clients`.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::harness::{Registry, Reply, each};

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 7, "method": method, "params": params})
}

fn stateless(method: &str, mut params: Value, version: &str) -> Value {
    params["_meta"] =
        json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}});
    request(method, params)
}

fn post(registry: &Registry, message: &Value, headers: &[(&str, &str)]) -> RequestBuilder {
    let request = registry.request(Method::POST, "/mcp").json(message);
    headers.iter().fold(request, |request, (name, value)| request.header(*name, *value))
}

async fn ask(registry: &Registry, method: &str, params: Value) -> Value {
    registry.post("/mcp", request(method, params)).await.ok()
}

fn template(id: &str) -> Value {
    let variables =
        json!({"n": {"type": "integer", "required": true, "description": "How many"}, "of": {"default": "tea"}});
    json!({"templateId": id, "name": "Order", "template": "{{n}} of {{of}}", "variables": variables})
}

#[tokio::test]
async fn a_handshake_agrees_on_a_revision() {
    let registry = Registry::start().await;
    for (asked, agreed) in [("2025-03-26", "2025-03-26"), ("2026-07-28", "2025-11-25"), ("1999", "2025-11-25")] {
        let reply = ask(&registry, "initialize", json!({"protocolVersion": asked})).await;
        assert_eq!((&reply["id"], &reply["result"]["protocolVersion"]), (&json!(7), &json!(agreed)));
    }
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    assert!(registry.post("/mcp", notification.clone()).await.expect(202).is_null());
    assert_eq!(ask(&registry, "resources/list", json!({})).await["error"]["code"], -32601);
    let batch = json!([request("ping", json!({})), notification]);
    assert_eq!(registry.post("/mcp", batch.clone()).await.ok(), json!([{"jsonrpc": "2.0", "id": 7, "result": {}}]));
    Reply::to(post(&registry, &batch, &[("mcp-protocol-version", "2025-06-18")])).await.refused(400, "-32600");
}

#[tokio::test]
async fn a_stateless_request_must_match_its_headers() {
    let registry = Registry::start().await;
    let call = |version| stateless("tools/call", json!({"name": "search"}), version);
    let (version, method) = (("mcp-protocol-version", "2026-07-28"), ("mcp-method", "tools/call"));
    let name = ("mcp-name", "search");
    for name in [name, ("mcp-name", "=?base64?c2VhcmNo?=")] {
        let reply = Reply::to(post(&registry, &call(version.1), &[version, method, name])).await.ok();
        assert_eq!(reply["result"]["resultType"], "complete");
    }
    let cases: [(Value, &[_], u16, i32); 7] = [
        (call(version.1), &[method, name], 400, -32020),
        (call(version.1), &[version, method, ("mcp-name", "get")], 400, -32020),
        (call(version.1), &[version, method, name, ("mcp-name", "get")], 400, -32020),
        (call("2031-01-01"), &[("mcp-protocol-version", "2031-01-01"), method, name], 400, -32022),
        (request("tools/list", json!({})), &[("mcp-protocol-version", "1")], 400, -32022),
        (request("tools/list", json!({})), &[version], 400, -32602),
        (stateless("ping", json!({}), version.1), &[version, ("mcp-method", "ping")], 404, -32601),
    ];
    for (message, headers, status, code) in cases {
        let reply = Reply::to(post(&registry, &message, headers)).await.expect(status);
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(7), &json!(code)), "{headers:?}");
    }
}

#[tokio::test]
async fn what_is_no_request_is_refused() {
    let registry = Registry::start().await;
    Reply::to(registry.request(Method::POST, "/mcp").body("{")).await.refused(400, "-32700");
    let null_id = json!({"jsonrpc": "2.0", "id": null, "method": "ping"});
    for message in [json!(3), json!([]), json!({"id": 1, "method": "ping"}), null_id, request("ping", json!([]))] {
        registry.post("/mcp", message).await.refused(400, "-32600");
    }
    assert_eq!((registry.get("/mcp").await.status, registry.delete("/mcp").await.status), (405, 405));
    let foreign = post(&registry, &request("ping", json!({})), &[("origin", "https://other.example")]);
    Reply::to(foreign).await.refused(403, "Origin");
}

#[tokio::test]
async fn a_refusal_is_a_result_but_an_unknown_tool_is_an_error() {
    let registry = Registry::start().await;
    for (name, arguments, cause) in [
        ("get", json!({"entry": "a/b"}), "there is no artifact a/b"),
        ("get", json!({"entry": null}), "Call again with `entry`"),
        ("search", json!({"q": "a"}), "unknown field `q`, expected one of `query`"),
        ("get", json!({"entry": "a/b", "operation": "delete"}), "unknown field `operation`"),
    ] {
        let result = &ask(&registry, "tools/call", json!({"name": name, "arguments": arguments})).await["result"];
        assert!(result["isError"] == true && each(&result["content"], "text")[0].contains(cause), "{result}");
    }
    for params in [json!({"name": "delete"}), json!({}), json!({"name": "get", "arguments": 1})] {
        assert_eq!(ask(&registry, "tools/call", params).await["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn prompts_come_in_pages_without_what_is_deleted_or_unreadable() {
    let registry = Registry::start().await;
    let names: Vec<_> = (0..102).map(|number| format!("p/{number}")).collect();
    for name in &names {
        registry.publish(name, template(name)).await;
    }
    registry.delete("/api/v1/groups/p/entries/0").await.ok();
    registry.post("/api/v1/groups/p/entries?id=broken&type=PROMPT_TEMPLATE", json!([])).await.ok();
    let first = &ask(&registry, "prompts/list", json!({})).await["result"];
    let second = &ask(&registry, "prompts/list", json!({"cursor": first["nextCursor"]})).await["result"];
    assert_eq!([each(&first["prompts"], "name"), each(&second["prompts"], "name")].concat(), names[1..]);
    assert!(second.get("nextCursor").is_none());
    let count = json!({"name": "n", "description": "How many (integer, as in JSON)", "required": true});
    let arguments = json!([count, {"name": "of", "required": false}]);
    assert_eq!(first["prompts"][0], json!({"name": "p/1", "title": "Order", "arguments": arguments}));
    assert_eq!(ask(&registry, "prompts/list", json!({"cursor": "x"})).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_prompt_takes_its_arguments_as_text() {
    let registry = Registry::start().await;
    registry.publish("p/order", template("order")).await;
    let get =
        async |name, arguments| ask(&registry, "prompts/get", json!({"name": name, "arguments": arguments})).await;
    assert_eq!(
        get("p/order", json!({"n": "3", "of": ""})).await["result"]["messages"][0]["content"]["text"],
        "3 of tea"
    );
    for (name, arguments, cause) in [
        ("p/order", json!({}), "needs a value for: n"),
        ("p/order", json!({"n": "few"}), "must be of type integer"),
        ("p/absent", json!({}), "there is no artifact"),
    ] {
        let error = &get(name, arguments).await["error"];
        assert!(error["code"] == -32602 && error["message"].as_str().unwrap().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn without_a_key_only_what_is_public_shows() {
    let key = "an-admin-key-that-is-long-enough";
    let registry = Registry::with(json!({"auth": {"admin_key": key}})).await;
    let publish = |visibility: &str| {
        let labels = json!({"apicurio.agent.visibility": visibility});
        json!({"name": "publish", "arguments": {"content": template(visibility), "labels": labels}})
    };
    for visibility in ["public", "private"] {
        let message = request("tools/call", publish(visibility));
        assert_eq!(Reply::to(post(&registry, &message, &[]).bearer_auth(key)).await.ok()["result"]["isError"], false);
    }
    let prompts = ask(&registry, "prompts/list", json!({})).await;
    assert_eq!(each(&prompts["result"]["prompts"], "name"), ["default/public"]);
    let get = async |name| ask(&registry, "prompts/get", json!({"name": name, "arguments": {"n": "1"}})).await;
    assert!(get("default/public").await["result"].is_object());
    assert_eq!(get("default/private").await, get("default/absent").await);
    let refused = ask(&registry, "tools/call", publish("entitled")).await;
    assert_eq!(each(&refused["result"]["content"], "text"), ["this takes a sign-in"]);
    registry.get("/.well-known/oauth-protected-resource/mcp").await.expect(404);
}
