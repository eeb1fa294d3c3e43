//! MCP servers, registered by URL.

use std::io::Write;

use cardex_testkit::receiver::Site;

use super::*;

/// A server with a handshake and a session, which answers in events and lists one tool to a page.
fn serve_tools(site: &Site, tools: &'static [&'static str]) {
    site.handle("/mcp", move |request| {
        let message = serde_json::from_slice::<Value>(&request.body).unwrap_or_default();
        let has = |name: &str, value: &str| request.headers.get(name).is_some_and(|sent| sent == value);
        let is_agreed = has("mcp-session-id", "s1") && has("mcp-protocol-version", "2025-06-18");
        let result = match message["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "Tool Shed", "version": "1.0.0"},
                "instructions": "Lends tools.",
            }),
            _ if !is_agreed => return request.answer("400 Bad Request"),
            Some("tools/list") => {
                let place = message["params"]["cursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
                let next = (place + 1 < tools.len()).then(|| (place + 1).to_string());
                json!({"tools": [{"name": tools[place], "inputSchema": {"type": "object"}}], "nextCursor": next})
            }
            _ => return request.answer("202 Accepted"),
        };
        let notice = json!({"jsonrpc": "2.0", "method": "notifications/message"});
        let reply = json!({"jsonrpc": "2.0", "id": message["id"], "result": result});
        let events =
            format!(": hello\r\n\r\ndata:\r\n\r\ndata: {notice}\r\n\r\nevent: message\r\ndata: {reply}\r\n\r\n");
        request.reply("200 OK\r\nContent-Type: text/event-stream\r\nMcp-Session-Id: s1", &events);
    });
}

async fn stored(registry: &Registry, id: &str) -> Value {
    registry.get(&format!("{V3}/groups/team/artifacts/{id}/versions/branch=latest/content")).await.ok()
}

#[tokio::test]
async fn a_server_with_a_handshake_is_listed_page_by_page_and_followed() {
    let (registry, site) = (registry().await, Site::start());
    serve_tools(&site, &["saw", "drill"]);
    let done = registry.register_url(&site.url).await.ok();
    assert!(done["entry"] == "team/tool-shed@1.0.0" && done["warnings"] == json!([]), "{done}");
    let document = stored(&registry, "tool-shed").await;
    assert_eq!(each(&document["tools"], "name"), ["drill", "saw"]);
    assert_eq!(document["description"], "Lends tools.");
    assert_eq!(document["interfaces"][0]["url"], format!("{}/mcp", site.url));

    serve_tools(&site, &["drill", "saw"]);
    assert_eq!(registry.refresh_entry("tool-shed").await["version"], "1.0.0");
    serve_tools(&site, &["drill", "saw", "plane"]);
    assert_eq!(registry.refresh_entry("tool-shed").await["version"], "1.0.0+2");
}

#[tokio::test]
async fn a_stateless_server_is_preferred_to_the_card_of_its_origin() {
    let (registry, other) = (registry().await, Registry::start().await);
    let done = registry.register_url(&format!("{}/mcp", other.url)).await.ok();
    assert_eq!(done["artifactType"], "MCP_SERVER");
    let listed = other.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).await.ok();
    let mut expected = each(&listed["result"]["tools"], "name");
    expected.sort();
    assert_eq!(each(&stored(&registry, done["artifactId"].as_str().unwrap()).await["tools"], "name"), expected);
}

#[tokio::test]
async fn tools_or_events_that_never_end_are_cut_off() {
    let (registry, site) = (Registry::with(json!({"sources": {"timeout_seconds": 90}})).await, Site::start());
    site.handle("/pages", |request| {
        let id = serde_json::from_slice::<Value>(&request.body).unwrap_or_default()["id"].take();
        let result = json!({"supportedVersions": ["2026-07-28"], "tools": [], "nextCursor": id.to_string()});
        request.reply("200 OK", &json!({"jsonrpc": "2.0", "id": id, "result": result}).to_string());
    });
    site.handle("/events", |mut request| {
        let notice = format!("data: {}\n\n", json!({"method": "notifications/message", "params": "x".repeat(9000)}));
        drop(write!(request.stream, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"));
        while request.stream.write_all(notice.as_bytes()).is_ok() {}
    });
    for (path, cause) in [("/pages", "did not end within 100 pages"), ("/events", "over the limit of 4194304 bytes")] {
        let refusal = registry.register_url(&format!("{}{path}", site.url)).await.expect(400);
        let attempt = &refusal["problems"][2];
        assert!(
            attempt["path"] == format!("MCP {}{path}", site.url) && attempt.to_string().contains(cause),
            "{attempt}"
        );
    }
}
