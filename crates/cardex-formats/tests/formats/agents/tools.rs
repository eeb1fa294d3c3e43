//! MCP tools, and the schemas that are published for editors.

use cardex_formats::ArtifactType::{self, McpTool};
use cardex_formats::Bump::{self, Major, Minor, Patch};
use cardex_formats::mcp_tool::ToolOutput;
use cardex_formats::published_schema;
use serde_json::{Value, json};

use super::support::*;

#[track_caller]
fn check(edits: Value, bump: Bump, breaks: &[&str]) {
    check_verdict(&compare(McpTool, tool(), edit(tool(), edits)), bump, breaks);
}

#[test]
fn a_tool_is_detected_and_described_in_json_and_yaml() {
    let yaml = "name: find\nannotations: {title: Find}\ninputSchema:\n  type: object\n  properties: {on: {}}";
    for text in [yaml, &tool().to_string()] {
        assert_eq!(ArtifactType::detect(&document(text)), Some(McpTool));
    }
    let analysis = analyze(McpTool, yaml);
    assert_eq!(keys(&analysis), ["parameter:on"]);
    assert_eq!(analysis.description.title.as_deref(), Some("Find"));
}

#[test]
fn full_lists_every_problem() {
    check_problems(McpTool, edit(tool(), json!({"/annotations": {"title": "T", "readOnlyHint": true}})), &[]);
    check_problems(McpTool, json!({}), &["/name", "/inputSchema"]);
    let edits = json!({
        "/inputSchema/type": "array", "/inputSchema/required": [1], "/annotations": {"openWorldHint": 1, "priority": 1},
    });
    let pointers =
        ["/inputSchema/type", "/inputSchema/required/0", "/annotations/openWorldHint", "/annotations/priority"];
    check_problems(McpTool, edit(tool(), edits), &pointers);
}

#[test]
fn input_may_only_grow() {
    check(json!({"/inputSchema/properties/page": {"type": "integer"}}), Minor, &[]);
    check(json!({"/inputSchema/properties/limit/type": "number"}), Minor, &[]);
    check(json!({"/inputSchema/properties/limit": null}), Major, &["/inputSchema/properties"]);
    check(json!({"/inputSchema/required/-": "limit"}), Major, &["/inputSchema/required"]);
    check(json!({"/inputSchema/required": []}), Major, &["/inputSchema/required"]);
    check(json!({"/inputSchema/type": "array"}), Major, &["/inputSchema/type"]);
    for (keyword, value) in [("type", json!("string")), ("enum", json!([1])), ("maximum", json!(9))] {
        let pointer = format!("/inputSchema/properties/limit/{keyword}");
        check(json!({&pointer: value}), Major, &[&pointer]);
    }
}

#[test]
fn output_may_only_narrow() {
    check(json!({"/outputSchema/properties/rank": {"type": "integer"}}), Minor, &[]);
    check(json!({"/outputSchema/properties/score/maximum": 2}), Major, &["/outputSchema/properties/score/maximum"]);
    check(json!({"/outputSchema/properties/score": null}), Major, &["/outputSchema/properties"]);
    check(json!({"/outputSchema": null}), Major, &["/outputSchema"]);
}

#[test]
fn a_rename_breaks_and_rewording_does_not() {
    check(json!({"/name": "search"}), Major, &["/name"]);
    check(json!({"/description": "Looks"}), Patch, &[]);
    check(json!({"/inputSchema/properties/limit/description": "At most"}), Patch, &[]);
}

#[test]
fn definitions_inside_a_schema_are_followed() {
    let with_definition = |kind: &str| {
        let reference = json!({"$ref": "#/$defs/n"});
        edit(tool(), json!({"/inputSchema/properties/limit": reference, "/inputSchema/$defs": {"n": {"type": kind}}}))
    };
    check_verdict(&compare(McpTool, tool(), with_definition("integer")), Patch, &[]);
    let comparison = compare(McpTool, with_definition("integer"), with_definition("string"));
    check_verdict(&comparison, Major, &["/inputSchema/properties/limit/type"]);
}

#[test]
fn an_output_feeds_an_input_that_has_all_of_it() {
    let cases = [
        (json!({"query": {"type": "string"}}), true),
        (json!({"query": {}, "limit": {"type": ["integer"]}}), true),
        (json!({"query": {"type": "number"}}), false),
        (json!({"query": {}, "other": {}}), false),
        (json!({}), false),
    ];
    for (properties, feeds) in cases {
        let producer = edit(tool(), json!({"/outputSchema/properties": properties})).to_string();
        let output = ToolOutput::of(&document(&producer)).unwrap();
        assert_eq!(output.feeds(&document(&tool().to_string())), feeds, "{properties}");
        assert!(output.property_names().eq(properties.as_object().unwrap().keys()));
    }
}

#[test]
fn published_schemas_tell_good_from_bad() {
    let cases = [
        ("mcp-tool", tool(), json!({"/inputSchema/type": "array"})),
        ("model-schema", model(), json!({"/input": null, "/output": null})),
        ("prompt-template", prompt(), json!({"/variables/limit/type": "date"})),
    ];
    for (name, good, damage) in cases {
        let schema: Value = serde_json::from_str(published_schema(name, "v1").unwrap()).unwrap();
        assert!(jsonschema::is_valid(&schema, &good), "{name}");
        assert!(!jsonschema::is_valid(&schema, &edit(good, damage)), "{name}");
        assert_eq!(published_schema(name, "v2"), None);
    }
}
