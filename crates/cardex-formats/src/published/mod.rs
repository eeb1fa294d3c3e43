//! The JSON Schemas that editors use to complete and check tools, models, prompts and workflows. FULL does not read them.

/// The schema served at `/.well-known/schemas/{name}/{version}`.
pub fn published_schema(name: &str, version: &str) -> Option<&'static str> {
    match (name, version) {
        ("prompt-template", "v1") => Some(include_str!("prompt-template-v1.json")),
        ("model-schema", "v1") => Some(include_str!("model-schema-v1.json")),
        ("mcp-tool", "v1") => Some(include_str!("mcp-tool-v1.json")),
        ("workflow", "v1") => Some(crate::workflow::schema()),
        _ => None,
    }
}
