//! MCP servers and endpoints.

use cardex_formats::ArtifactType::{self, AgentCard, Endpoint, McpServer, McpTool};
use cardex_formats::Bump;
use cardex_formats::mcp_server::{Listing, Server};
use cardex_testkit::cards::card;
use cardex_testkit::skills::server;
use serde_json::{Value, json};

use crate::agents::support::{analyze, check_problems, check_verdict, compare, document, edit, keys, tool};

fn weather() -> Value {
    server("com.example/weather", "1.0.0", &["forecast", "alerts"])
}

fn endpoint() -> Value {
    json!({"name": "Billing", "interfaces": [{"url": "https://billing.example", "protocolBinding": "HTTP_JSON"}]})
}

#[test]
fn each_shape_is_told_from_its_neighbours() {
    let tools = weather()["tools"].clone();
    for (content, expected) in [
        (weather(), Some(McpServer)),
        (edit(weather(), json!({"/tools": null})), Some(McpServer)),
        (tools.clone(), Some(McpServer)),
        (json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}}), Some(McpServer)),
        (edit(endpoint(), json!({"/tools": []})), Some(McpServer)),
        (endpoint(), Some(Endpoint)),
        (tool(), Some(McpTool)),
        (edit(card("a", "1", &[]), json!({"/tools": tools, "/interfaces": [{"url": "x"}]})), Some(AgentCard)),
        (json!({"name": "monorepo", "packages": ["a/*"]}), None),
    ] {
        assert_eq!(ArtifactType::detect(&document(&content.to_string())), expected, "{content}");
    }
}

#[test]
fn a_server_is_described_with_its_tools_and_addresses() {
    let analysis = analyze(McpServer, weather());
    let expected =
        ["registryname:com.example/weather", "tool:forecast", "tool:alerts", "url:https://server.example/mcp"];
    assert_eq!(keys(&analysis), expected);
    assert_eq!(analysis.description.interfaces[0].protocol_binding, "JSONRPC");
    assert_eq!(analysis.description.parts.iter().nth(1).unwrap().description, "Does alerts");
    assert_eq!(analysis.problems, []);
}

#[test]
fn problems_point_into_the_document_as_it_was_published() {
    let flawed =
        json!({"/name": "weather", "/version": "^1", "/description": "x".repeat(101), "/remotes/0/type": "ws"});
    check_problems(McpServer, edit(weather(), flawed), &["/name", "/description", "/version", "/remotes/0/type"]);
    check_problems(McpServer, json!([tool(), tool()]), &["/1/name"]);
    check_problems(McpServer, json!({"result": {"tools": [{"name": "a"}]}}), &["/result/tools/0/inputSchema"]);
    check_problems(
        Endpoint,
        json!({"kind": "robot", "interfaces": [{"url": "here"}]}),
        &["/kind", "/interfaces/0/url"],
    );
}

#[test]
fn removing_a_tool_or_tightening_its_input_breaks() {
    let changed = |edits| compare(McpServer, weather(), edit(weather(), edits));
    check_verdict(&changed(json!({"/tools": [weather()["tools"][1]]})), Bump::Major, &["/tools"]);
    let required = json!({"/tools/1/inputSchema/required": ["query"]});
    check_verdict(&changed(required.clone()), Bump::Major, &["/tools/1/inputSchema/required"]);
    let shorter = changed(json!({"/tools/0/inputSchema/properties/query/maxLength": 5}));
    check_verdict(&shorter, Bump::Major, &["/tools/0/inputSchema/properties/query/maxLength"]);
    assert!(shorter.changes[0].message.starts_with("in the tool 'forecast'"));
    check_verdict(&changed(json!({"/remotes": []})), Bump::Major, &["/remotes"]);

    check_verdict(&compare(McpServer, edit(weather(), required), weather()), Bump::Minor, &[]);
    check_verdict(&changed(json!({"/tools/-": tool()})), Bump::Minor, &[]);
    check_verdict(&changed(json!({"/tools/0/description": "Better"})), Bump::Patch, &[]);
    let reordered = json!({"/tools": [weather()["tools"][1], weather()["tools"][0]], "/version": "1.0.1"});
    check_verdict(&changed(reordered), Bump::None, &[]);
}

#[test]
fn an_endpoint_breaks_when_an_address_goes_or_it_becomes_an_agent() {
    let changed = |edits| compare(Endpoint, endpoint(), edit(endpoint(), edits));
    check_verdict(&changed(json!({"/interfaces/0/url": "https://new.example"})), Bump::Major, &["/interfaces"]);
    check_verdict(&changed(json!({"/kind": "agent"})), Bump::Major, &["/kind"]);
    check_verdict(&changed(json!({"/interfaces/-": {"url": "https://new.example"}})), Bump::Minor, &[]);
}

#[test]
fn a_flawed_server_is_listed_as_a_valid_one() {
    let early = json!({
        "name": "x", "description": "é".repeat(200), "websiteUrl": "<yours>", "icons": [{"src": 1}],
        "packages": [{"registry_name": "npm", "name": "x", "environment_variables": [{"name": "K", "is_secret": true}]}],
        "interfaces": [{"url": "https://a.example", "protocolBinding": "JSONRPC"}],
    });
    let listing = Listing { name: "a/b", version: "1", title: Some("B"), description: None };
    let listed = Server::read(early.to_string().as_bytes()).unwrap().into_server_json(listing);
    check_problems(McpServer, &listed, &[]);
    let variables = json!([{"name": "K", "isSecret": true}]);
    let package = json!({"registryType": "npm", "identifier": "x", "transport": {"type": "stdio"}, "environmentVariables": variables});
    assert_eq!(listed["packages"], json!([package]));
    assert_eq!(listed["remotes"], json!([{"type": "streamable-http", "url": "https://a.example"}]));
    assert_eq!((listed["description"].as_str().unwrap().chars().count(), &listed["title"]), (100, &json!("B")));
}

#[test]
fn an_interface_is_listed_under_its_own_transport() {
    let interfaces = ["SSE", "sse", "grpc", "GRPC", "JSONRPC"]
        .map(|binding| json!({"url": "https://a.example", "protocolBinding": binding}));
    let text = json!({"interfaces": interfaces, "tools": []}).to_string();
    let listing = Listing { name: "a/b", version: "1", title: None, description: None };
    let listed = Server::read(text.as_bytes()).unwrap().into_server_json(listing);
    let expected = ["sse", "sse", "streamable-http"].map(|kind| json!({"type": kind, "url": "https://a.example"}));
    assert_eq!(listed["remotes"], json!(expected));
}

#[test]
fn a_package_is_known_by_all_but_its_release() {
    let with = |identifier: &str| edit(weather(), json!({"/packages": [{"identifier": identifier}]}));
    for (older, newer, bump, changes) in [
        ("reg.example:5000/a:1", "reg.example:5000/b:1", Bump::Major, 2),
        ("reg.example:5000/a:1", "reg.example:5000/a:2", Bump::Patch, 1),
        ("a:1", "a@sha256:00", Bump::Patch, 1),
        ("https://a.example/1/a.mcpb", "https://a.example/2/a.mcpb", Bump::Patch, 1),
    ] {
        let comparison = compare(McpServer, with(older), with(newer));
        assert_eq!((comparison.bump(), comparison.changes.len()), (bump, changes), "{older} to {newer}");
    }
}
