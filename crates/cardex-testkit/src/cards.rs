//! Agent Cards for tests, which name only what they care about.

use serde_json::{Value, json};

/// A valid A2A 1.0 card.
pub fn card(name: &str, version: &str, skills: &[&str]) -> Value {
    let skill = |id: &&str| json!({"id": id, "name": id, "description": format!("Does {id}"), "tags": ["demo"]});
    json!({
        "name": name,
        "description": format!("The agent called {name}"),
        "version": version,
        "supportedInterfaces": [
            {"url": "https://agent.example/a2a", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}
        ],
        "capabilities": {"streaming": false},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": skills.iter().map(skill).collect::<Vec<_>>(),
    })
}
