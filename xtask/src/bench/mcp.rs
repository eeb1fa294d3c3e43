//! The registry's MCP tools, called without a session.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::cards::Card;
use super::catalog::USUAL;
use super::load::Request;
use super::nginx::comparison_heading;
use super::registry::Registry;

const VERSION: &str = "2026-07-28";
const CALLS: usize = 500;

pub fn run(bench: &Bench) -> Result<()> {
    let registry = Registry::start(bench, USUAL, &[])?;
    let cards: Vec<_> = (0..USUAL).step_by(USUAL / CALLS).map(Card::numbered).collect();
    let time = |row, tool, arguments: fn(&Card) -> Value, is_right: fn(&Card, &Value) -> bool| {
        let requests: Vec<_> = cards.iter().map(|card| call(tool, arguments(card))).collect();
        let check = |index: usize, body: &[u8]| {
            let reply: Value = serde_json::from_slice(body)?;
            ensure!(is_right(&cards[index], &reply["result"]["structuredContent"]), "{reply}");
            Ok(())
        };
        bench.beside_nginx(row, &registry.target, &requests, check).map(drop)
    };
    comparison_heading();
    time(
        "MCP `get`",
        "get",
        |card| json!({"entry": format!("{}/{}", card.group, card.id)}),
        |card, entry| entry["content"].as_str() == Some(&card.json.to_string()),
    )?;
    time(
        "MCP `search` by skill, up to 10 hits",
        "search",
        |card| json!({"skills": [card.skills[0]]}),
        |card, found| {
            let has_skill =
                |hit: &Value| hit["skills"].as_array().is_some_and(|all| all.contains(&json!(card.skills[0])));
            found["hits"].as_array().is_some_and(|hits| !hits.is_empty() && hits.iter().all(has_skill))
        },
    )?;
    time(
        "MCP `validate` of a card",
        "validate",
        |card| json!({"content": card.json.to_string()}),
        |_, verdict| verdict["valid"] == true,
    )
}

fn call(tool: &str, arguments: Value) -> Request {
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}});
    let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
    Request::post("/mcp", &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
        .header("MCP-Protocol-Version", VERSION)
        .header("Mcp-Method", "tools/call")
        .header("Mcp-Name", tool)
}
