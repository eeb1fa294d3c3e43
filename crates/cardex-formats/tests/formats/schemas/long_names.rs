//! One long name above many faults or changes is not repeated in full for each.

use cardex_formats::ArtifactType::{GraphQl, JsonSchema, McpServer, OpenApi};
use serde_json::{Map, Value, json};

use super::support::{analyze, compare};

fn long() -> String {
    "k".repeat(20_000)
}

fn names() -> impl Iterator<Item = String> {
    (0..50).map(|number| format!("n{number}"))
}

fn api(item: Value) -> Value {
    json!({"openapi": "3.1.0", "info": {"title": "A", "version": "1"}, "paths": {format!("/{}", long()): item}})
}

#[test]
fn problems_are_short() {
    let server = json!({"remotes": [{"variables": {long(): {"choices": vec![1; 50]}}}]});
    for (format, content) in [(McpServer, server), (OpenApi, api(json!({"parameters": vec![1; 50]})))] {
        let problems = analyze(format, &*content.to_string()).unwrap().problems;
        assert!(problems.iter().any(|each| each.path.contains('…') && each.path.ends_with("/49")), "{format:?}");
        assert!(problems.iter().all(|each| each.path.len().max(each.message.len()) <= 1024), "{format:?}");
    }
}

#[test]
fn changes_are_short() {
    let dependent = json!({"dependentRequired": {long(): names().collect::<Vec<_>>()}});
    let arguments: String = names().map(|name| format!("{name}: Int ")).collect();
    let taking = |kind: &str| {
        let properties: Map<_, _> = names().map(|name| (name, json!({"type": kind}))).collect();
        let content = json!({"application/json": {"schema": {"properties": properties}}});
        api(json!({"post": {"requestBody": {"content": content}}})).to_string()
    };
    for (format, older, newer) in [
        (JsonSchema, "{}".into(), dependent.to_string()),
        (
            GraphQl,
            format!("type Query {{ {}({arguments}): Int }}", long()),
            format!("type Query {{ {}: Int }}", long()),
        ),
        (OpenApi, taking("string"), taking("integer")),
    ] {
        let comparison = compare(format, &*older, &*newer);
        assert!(comparison.breaks().next().is_some(), "{format:?}");
        assert!(comparison.changes.iter().all(|each| each.path.len().max(each.message.len()) <= 1024), "{format:?}");
    }
}

#[test]
fn the_faults_of_a_schema_are_not_listed_where_that_would_take_too_much() {
    let problems =
        |inner: Value| analyze(JsonSchema, &*json!({"properties": {long(): inner}}).to_string()).unwrap().problems;
    assert!(problems(json!({"required": [1]}))[0].path.ends_with("/required/0"));
    let unlisted = problems(json!({"required": vec![1; 4000]}));
    assert!(unlisted.len() == 1 && unlisted[0].message.contains("too large for its faults to be listed"));
    assert_eq!(problems(json!({"$id": "Page<User>", "examples": vec![1; 4000]})), []);

    let deep = |text: String| (0..100).fold(json!({"type": 5, "title": text}), |inner, _| json!({"items": inner}));
    assert!(problems(deep("short".into()))[0].path.ends_with("/items/type"));
    assert!(problems(deep("long".repeat(100_000)))[0].message.contains("too large"));
}

#[test]
fn a_schema_that_is_too_large_for_a_list_of_faults_is_forgiven_the_same() {
    let inner = json!({"exclusiveMinimum": true, "enum": [{"id": "x"}, {"id": "y"}], "default": vec![1; 4000]});
    let schema = json!({"$schema": "http://json-schema.org/draft-04/schema#", "properties": {long(): inner}});
    assert_eq!(analyze(JsonSchema, &*schema.to_string()).unwrap().problems, []);
}
