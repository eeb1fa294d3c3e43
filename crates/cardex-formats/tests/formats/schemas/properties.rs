//! What holds for any document, and agreement with other implementations.

use apache_avro::schema_compatibility::{Compatibility, SchemaCompatibility};
use cardex_formats::ArtifactType::{self, Avro, GraphQl, JsonSchema, Protobuf, Thrift};
use cardex_formats::Document;
use pilota_thrift_parser::{FileParser, FileSource};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::support::{analyze, canonical, compare};

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let passes = |value| {
        test(value);
        Ok(())
    };
    TestRunner::new(config).run(&strategy, passes).unwrap();
}

/// Has no `oneOf`, whose alternatives are taken on trust.
fn json_schemas() -> impl Strategy<Value = Value> {
    let leaves = json!([
        {}, {"type": "string"}, {"type": "integer"}, {"type": ["number", "null"]}, {"type": "object"}, {"type": "array"},
        {"enum": [1, "a", null]}, {"const": 1}, {"minimum": 1}, {"exclusiveMaximum": 2}, {"maxLength": 1},
        {"required": ["a"]}, {"minItems": 1}, {"maxProperties": 1}, {"additionalProperties": false},
        {"unevaluatedProperties": false}, {"items": {"$ref": "#"}}, {"dependentRequired": {"a": ["b"]}}
    ]);
    select(leaves.as_array().unwrap().clone()).prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..12_usize).prop_map(|(mut left, right, form)| {
            let (keyword, value) = match form {
                0 => ("properties", json!({"a": right})),
                1 => ("additionalProperties", right),
                2 => ("patternProperties", json!({"^a": right})),
                3 => ("items", right),
                4 => ("prefixItems", json!([right])),
                5 => ("contains", right),
                6 => ("not", right),
                7 => ("allOf", json!([right])),
                8 => ("dependentSchemas", json!({"a": right})),
                9 => return json!({"if": left, "then": right}),
                _ => return json!({"anyOf": [left, right]}),
            };
            left[keyword] = value;
            left
        })
    })
}

fn avro_records() -> impl Strategy<Value = Value> {
    let types = json!([
        "int", "long", "double", "string", "bytes", ["null", "int"], ["null", "long", "string"],
        {"type": "array", "items": "int"}, {"type": "array", "items": "float"}, {"type": "map", "values": "string"}
    ]);
    vec(select(types.as_array().unwrap().clone()), 0..3).prop_map(|types| {
        let fields = types.into_iter().zip(["a", "b"]).map(|(listed, name)| json!({"name": name, "type": listed}));
        json!({"type": "record", "name": "R", "fields": fields.collect::<Vec<_>>()})
    })
}

/// Fills `{}` in the frame with members, in each of which `#` becomes its number.
fn texts(frame: &'static str, members: &'static [&'static str]) -> impl Strategy<Value = String> {
    vec(select(members), 1..6).prop_map(move |members| {
        let numbered =
            members.iter().zip(1..).map(|(member, number): (_, u8)| member.replace('#', &number.to_string()));
        frame.replace("{}", &numbered.collect::<Vec<_>>().join("\n"))
    })
}

fn thrift_texts() -> impl Strategy<Value = String> {
    texts(
        "enum E { X = 1 }\nstruct A {\n{}\n}\nservice S { A get(1: E e) }",
        &["#: required i32 a#,", "#: map<string, list<A>> a#;", "#: optional E a# = E.X", "#: double a# = -1e-3 // é"],
    )
}

fn documents() -> impl Strategy<Value = (ArtifactType, String)> {
    let protobuf = texts(
        "syntax = 'proto3'; package p; message A { {}\n} service S { rpc Get(A) returns (stream .p.A); }",
        &["int32 a# = #;", "map<string, A> a# = #; // é", "reserved #;", "oneof o# { A a# = # [deprecated = true]; }"],
    );
    let graphql = texts(
        "enum E { X } type Query { {} }",
        &[
            "a#: [E!]!",
            "\"\"\"\n  é\n\"\"\" a#: ID @deprecated(reason: \"old\")",
            "a#(e: [E] = [X], f: Float = 1e3): Query",
        ],
    );
    prop_oneof![
        json_schemas().prop_map(|schema| (JsonSchema, format!("{schema:#}"))),
        avro_records().prop_map(|schema| (Avro, format!("{schema:#}"))),
        protobuf.prop_map(|text| (Protobuf, text)),
        graphql.prop_map(|text| (GraphQl, text)),
        thrift_texts().prop_map(|text| (Thrift, text)),
    ]
}

#[test]
fn a_document_equals_itself_and_its_stable_canonical_form() {
    check(250, documents(), |(format, text)| {
        assert_eq!(analyze(format, &*text).unwrap().problems, []);
        let form = canonical(format, &text);
        assert_eq!(canonical(format, &form), form);
        assert_eq!(compare(format, &*text, &*text).changes, []);
        assert_eq!(compare(format, &*text, &*form).changes, []);
    });
}

#[test]
fn a_damaged_document_is_refused_or_still_compatible_with_itself() {
    let bytes = prop_oneof![any::<u8>(), select(&b"{}[]<>()\"'\\/*#.,:;-0a \n"[..])];
    check(1000, (documents(), vec((any::<Index>(), bytes), 1..3)), |((format, text), edits)| {
        let mut damaged = text.clone().into_bytes();
        edits.iter().for_each(|(index, byte)| *index.get_mut(&mut damaged) = *byte);
        let document = Document::new(&damaged, "");
        ArtifactType::detect(&document);
        format.dereference(&document);
        format.compare(&Document::new(text.as_bytes(), ""), &document);
        if format.analyze(&document).is_ok() {
            assert_eq!(format.compare(&document, &document).unwrap().unwrap().breaks().count(), 0);
        }
    });
}

#[test]
fn a_json_schema_without_breaks_accepts_all_that_the_older_did() {
    let scalars =
        [json!(null), json!(0), json!(1), json!(1.5), json!(2), json!("a"), json!("ab"), json!([]), json!({})];
    let around = |inner: &Value| {
        [
            inner.clone(),
            json!([inner]),
            json!([1, inner]),
            json!({"a": inner}),
            json!({"b": inner}),
            json!({"a": inner, "b": 1}),
        ]
    };
    let instances: Vec<_> = scalars.iter().flat_map(around).flat_map(|inner| around(&inner)).collect();
    check(1500, (json_schemas(), json_schemas()), |(older, newer)| {
        if compare(JsonSchema, &*older.to_string(), &*newer.to_string()).breaks().count() == 0 {
            let [old, new] = [&older, &newer].map(|schema| jsonschema::draft202012::new(schema).unwrap());
            assert_eq!(instances.iter().find(|instance| old.is_valid(instance) && !new.is_valid(instance)), None);
        }
    });
}

#[test]
fn avro_verdicts_agree_with_apache_avro() {
    check(500, (avro_records(), avro_records()), |(older, newer)| {
        let texts = [older.to_string(), newer.to_string()];
        let [writer, reader] = texts.each_ref().map(|text| apache_avro::Schema::parse_str(text).unwrap());
        let can_read = matches!(SchemaCompatibility::can_read(&writer, &reader), Ok(Compatibility::Full));
        assert_eq!(compare(Avro, &*texts[0], &*texts[1]).breaks().count() == 0, can_read);
    });
}

#[test]
fn thrift_syntax_agrees_with_pilota() {
    check(100, (thrift_texts(), select(&["", "{", "}", "<", ">", ")", "="][..])), |(text, dropped)| {
        let text = text.replacen(dropped, "", 1);
        assert_eq!(analyze(Thrift, &*text).is_ok(), FileParser::new(FileSource::new(&text)).parse().is_ok());
    });
}
