//! Reading JSON Schema, and following its references.

use cardex_formats::ArtifactType::JsonSchema;
use serde_json::{Value, json};

use super::support::{Sample, analyze, check_verdicts, dereference, keys};

#[test]
fn a_schema_is_checked_against_its_draft() {
    check_verdicts(
        JsonSchema,
        &[
            ("true", "valid"),
            ("{", "syntax: not valid JSON"),
            ("[]", "problem: the schema is not of type"),
            (r#"{"type": "text"}"#, "problem: /type:"),
            (r#"{"items": {"minLength": -1}}"#, "problem: /items/minLength:"),
            (r#"{"pattern": "("}"#, "problem: /pattern:"),
            (r#"{"exclusiveMinimum": true}"#, "problem: /exclusiveMinimum:"),
            (
                r#"{"$schema": "https://json-schema.org/draft-04/schema", "minimum": 1, "exclusiveMinimum": true}"#,
                "valid",
            ),
            (r#"{"$schema": "https://json-schema.org/draft/2020-12/schema", "items": []}"#, "problem: /items:"),
            (r##"{"$ref": "#/definitions/Page<A>", "definitions": {"Page<A>": {}}}"##, "valid"),
            (r##"{"not": {"$ref": "#/nowhere"}}"##, "problem: /not/$ref: the reference '#/nowhere' does not resolve"),
        ],
    );
}

#[test]
fn the_description_lists_nested_properties() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#", "title": "Order", "description": "What was bought",
        "properties": {"properties": {"type": "object"}, "buyer": {"properties": {"email": {}}}}, "$defs": {"Money": {}}
    });
    let analysis = analyze(JsonSchema, &*schema.to_string()).unwrap();
    assert_eq!(keys(&analysis), "property:properties property:buyer property:email definition:Money");
    let description = analysis.description;
    assert_eq!(description.name.as_deref(), Some("Order"));
    assert_eq!(description.text.as_deref(), Some("What was bought"));
    assert_eq!(description.dialect.as_deref(), Some("draft-07"));
}

#[test]
fn references_are_named_whether_or_not_they_are_supplied() {
    let schema = json!({
        "$id": "https://example.com/order.json",
        "default": {"$ref": "data.json"},
        "properties": {
            "default": {"$ref": "money.json#/$defs/amount"},
            "again": {"$ref": "money.json#/$defs/amount"},
            "parent": {"$ref": "order.json"}
        }
    })
    .to_string();
    let money = r#"{"$defs": {"amount": {}}}"#;
    for (references, problems) in
        [(&[][..], 2), (&[("money.json", money)], 0), (&[("https://example.com/money.json", money)], 0)]
    {
        let analysis = analyze(JsonSchema, Sample(&schema, references)).unwrap();
        assert_eq!(analysis.reference_names, ["money.json#/$defs/amount"]);
        assert_eq!(analysis.problems.len(), problems);
    }
}

#[track_caller]
fn check_inlined(schema: Value, referenced: Value, expected: Value) {
    let inlined = dereference(JsonSchema, Sample(&schema.to_string(), &[("b.json", &referenced.to_string())])).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&inlined).unwrap(), expected);
}

#[test]
fn dereferencing_copies_targets_and_keeps_their_meaning() {
    check_inlined(
        json!({"items": {"$ref": "b.json", "title": "Mine"}, "not": {"$ref": "#/items"}}),
        json!({"$id": "b.json", "title": "Theirs", "items": {"$ref": "#/x"}, "x": {"type": "null"}}),
        json!({"items": {"title": "Mine", "items": {"type": "null"}, "x": {"type": "null"}}, "not": {"$ref": "#/items"}}),
    );
    check_inlined(
        json!({"$ref": "b.json", "minimum": 1}),
        json!({"minimum": 5}),
        json!({"minimum": 1, "allOf": [{"minimum": 5}]}),
    );
}

#[test]
fn a_recursive_target_points_at_its_own_copy() {
    check_inlined(
        json!({"properties": {"a b": {"$ref": "b.json"}}}),
        json!({"items": {"$ref": "#"}}),
        json!({"properties": {"a b": {"items": {"$ref": "#/properties/a%20b"}}}}),
    );
}

#[test]
fn rewriting_keeps_fragments_and_leaves_data_alone() {
    let schema = json!({"items": {"$ref": "b.json#/x"}, "const": {"$ref": "b.json"}}).to_string();
    let rewritten =
        Sample(&schema, &[]).with(|document| JsonSchema.rewrite(document, &[("b.json", "http://registry/b")]));
    assert_eq!(
        serde_json::from_slice::<Value>(&rewritten.unwrap().unwrap()).unwrap(),
        json!({"items": {"$ref": "http://registry/b#/x"}, "const": {"$ref": "b.json"}})
    );
}
