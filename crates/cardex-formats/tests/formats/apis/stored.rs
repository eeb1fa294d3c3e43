//! The types that are only stored.

use cardex_formats::ArtifactType::*;

use super::{analyze, check_problems, check_syntax_error, document};

#[test]
fn they_are_sorted_objects_without_a_checker() {
    for kind in [IcebergTable, IcebergView, OpenRpc, OdcsContract, KafkaConnect] {
        let text = r#"{ "type": "string", "doc": "a" }"#;
        assert_eq!(analyze(kind, text).canonical.unwrap(), br#"{"doc":"a","type":"string"}"#);
        assert!(kind.compare(&document(text), &document(text)).is_none());
        check_syntax_error(kind, "[]", "must be an object");
    }
}

#[test]
fn a_connect_schema_has_known_types_throughout() {
    let map = r#"{"field": "a", "type": "map", "keys": {"type": "string"}, "values": {"type": "int32"}}"#;
    let with = |field: &str| format!(r#"{{"type": "struct", "fields": [{field}]}}"#);
    check_problems(KafkaConnect, &with(map), &[]);
    check_syntax_error(KafkaConnect, &with(&map.replace("int32", "int")), "/fields/0/values/type: 'int'");
    check_syntax_error(KafkaConnect, &with(r#"{"type": "string"}"#), "/fields/0/field");
    check_syntax_error(KafkaConnect, r#"{"type": "array"}"#, "/items/type");
}
