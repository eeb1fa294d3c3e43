//! Minimal documents, and the checks that the tests feed them to.

use cardex_formats::{Analysis, ArtifactType, Bump, Comparison, Document, Referenced};
use serde_json::{Value, json};

pub const URL: &str = "https://agent.example/a2a";

pub fn card_v1() -> Value {
    json!({
        "name": "Echo", "description": "Repeats text", "version": "1.0.0",
        "supportedInterfaces": [{"url": URL, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
        "capabilities": {"streaming": true, "pushNotifications": false},
        "defaultInputModes": ["text/plain"], "defaultOutputModes": ["text/plain"],
        "skills": [{"id": "echo", "name": "Echo", "description": "Repeats", "tags": ["Text"]}],
    })
}

pub fn card_v03() -> Value {
    edit(card_v1(), json!({"/supportedInterfaces": null, "/url": URL, "/protocolVersion": "0.3.0"}))
}

pub fn card_legacy() -> Value {
    json!({"name": "Echo", "version": "1", "url": URL, "capabilities": {}, "skills": [{"id": "echo", "name": "Echo"}]})
}

pub fn tool() -> Value {
    json!({"name": "find", "description": "Finds", "version": "1", "inputSchema": request(), "outputSchema": reply()})
}

pub fn model() -> Value {
    json!({"modelId": "finder", "provider": "acme", "input": request(), "output": reply()})
}

pub fn prompt() -> Value {
    json!({
        "templateId": "ask", "name": "Ask", "description": "Asks", "version": "1",
        "template": "Find {{query}}{{#if limit}}, briefly{{/if}}",
        "variables": {"query": {"required": true}, "limit": {"type": "integer", "minimum": 1, "enum": [1, 5]}},
        "outputSchema": reply(),
    })
}

pub fn request() -> Value {
    let properties = json!({"query": {"type": "string"}, "limit": {"type": "integer"}});
    json!({"type": "object", "properties": properties, "required": ["query"]})
}

pub fn reply() -> Value {
    json!({"type": "object", "properties": {"score": {"type": "number", "maximum": 1}}})
}

/// Sets the value at each pointer. Null removes a member, and the index `-` appends.
pub fn edit(mut document: Value, edits: Value) -> Value {
    for (pointer, value) in edits.as_object().unwrap().clone() {
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match document.pointer_mut(parent).unwrap() {
            Value::Array(items) if last == "-" => items.push(value),
            Value::Array(items) => items[last.parse::<usize>().unwrap()] = value,
            Value::Object(members) if value.is_null() => drop(members.remove(last).unwrap()),
            object => object[last] = value,
        }
    }
    document
}

pub fn document(text: &str) -> Document<'_> {
    Document::new(text.as_bytes(), "application/json")
}

pub fn referenced<'a>(name: &'a str, text: &'a str) -> [Referenced<'a>; 1] {
    [Referenced { name, bytes: text.as_bytes(), media_type: "application/json" }]
}

#[track_caller]
pub fn analyze(kind: ArtifactType, content: impl ToString) -> Analysis {
    kind.analyze(&document(&content.to_string())).unwrap()
}

#[track_caller]
pub fn compare(kind: ArtifactType, older: impl ToString, newer: impl ToString) -> Comparison {
    kind.compare(&document(&older.to_string()), &document(&newer.to_string())).unwrap().unwrap()
}

/// The index keys as `kind:value`.
pub fn keys(analysis: &Analysis) -> Vec<String> {
    analysis.description.keys.iter().map(|key| format!("{}:{}", key.0.name(), key.1)).collect()
}

#[track_caller]
pub fn check_problems(kind: ArtifactType, content: impl ToString, pointers: &[&str]) {
    let problems = analyze(kind, content).problems;
    assert_eq!(problems.iter().map(|problem| &problem.path).collect::<Vec<_>>(), pointers, "{problems:#?}");
}

/// Checks the bump that a comparison calls for, and the paths of its breaks.
#[track_caller]
pub fn check_verdict(comparison: &Comparison, bump: Bump, breaks: &[&str]) {
    assert_eq!(comparison.breaks().map(|change| &change.path).collect::<Vec<_>>(), breaks, "{comparison:#?}");
    assert_eq!(comparison.bump(), bump, "{comparison:#?}");
}
