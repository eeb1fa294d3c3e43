//! `cardex mcp`.

use serde_json::{Value, json};

use crate::harness::Desk;

/// The replies to a stateless request, a notification, a blank line, a broken line and a ping, in order of id.
fn replies(desk: &Desk, arguments: &[&str]) -> Vec<Value> {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "prompts/get", "params": {"name": "é\n", "_meta": meta}});
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let ping = json!({"jsonrpc": "2.0", "id": 2, "method": "ping"});
    let out = desk.pipe(format!("{call}\r\n{notification}\n\n{{\n{ping}").as_bytes(), arguments).ok();
    let mut replies: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_i64());
    assert_eq!((replies.len(), &replies[0]["error"]["code"]), (3, &json!(-32700)), "{out}");
    replies
}

#[test]
fn relays_each_request_with_the_headers_that_it_needs() {
    let replies = replies(&Desk::with_server(), &["mcp"]);
    assert_eq!((&replies[1]["error"]["code"], &replies[2]["result"]), (&json!(-32602), &json!({})));
}

#[test]
fn answers_with_errors_while_the_server_is_away_or_is_no_cardex() {
    let desk = Desk::with_server();
    let elsewhere = format!("{}/elsewhere", desk.server.as_ref().unwrap().url);
    for (replies, cause) in [
        (replies(&Desk::new(), &["mcp"]), "start it with `cardex serve`"),
        (replies(&desk, &["mcp", "--server", &elsewhere]), "did not answer as a Cardex does (404"),
    ] {
        for error in replies[1..].iter().map(|reply| &reply["error"]) {
            assert!(error["code"] == -32603 && error["message"].as_str().unwrap().contains(cause), "{error}");
        }
    }
}
