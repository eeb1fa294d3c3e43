//! Telling the schema languages from each other and from other documents.

use cardex_formats::ArtifactType::{self, AgentCard, Avro, GraphQl, JsonSchema, Protobuf, Thrift};
use cardex_formats::Document;

#[track_caller]
fn check(media_type: &str, cases: &[(&str, Option<ArtifactType>)]) {
    for (text, expected) in cases {
        assert_eq!(ArtifactType::detect(&Document::new(text.as_bytes(), media_type)), *expected, "{text}");
    }
}

#[test]
fn json_documents_are_told_apart_by_content() {
    check(
        "application/json",
        &[
            (r#"{"$schema": "https://json-schema.org/draft/2020-12/schema"}"#, Some(JsonSchema)),
            (r#"{"properties": {"name": {"type": "string"}}}"#, Some(JsonSchema)),
            (r#"{"type": "record", "name": "A", "fields": [{"name": "b", "type": "other.B"}]}"#, Some(Avro)),
            (r#"{"type": "record", "name": "A", "fields": [], "properties": {}}"#, Some(Avro)),
            (r#"["null", "int"]"#, Some(Avro)),
            (r#"["red", "green"]"#, None),
            (r#"{"type": "object"}"#, None),
            (r#"{"name": "a", "skills": [], "type": "agent"}"#, Some(AgentCard)),
            (r#"{"name": "a", "skills": [], "properties": {"tier": {}}}"#, Some(AgentCard)),
        ],
    );
}

#[test]
fn text_that_is_clearly_one_language_needs_no_media_type() {
    check(
        "text/plain",
        &[
            ("// a\nsyntax = \"proto3\"; message A {}", Some(Protobuf)),
            ("# a\ntype Query { a: Int }", Some(GraphQl)),
            ("union A { 1: i32 a }", Some(Thrift)),
            ("enum A { B, C }", Some(Thrift)),
            ("type: object", None),
            ("message in a bottle", None),
        ],
    );
}

#[test]
fn the_media_type_settles_text_that_fits_two_languages() {
    check("application/x-protobuf", &[("enum A { B = 0; }", Some(Protobuf))]);
    check("application/graphql", &[("enum A { B, C }", Some(GraphQl))]);
}
