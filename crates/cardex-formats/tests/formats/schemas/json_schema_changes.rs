//! Which changes to a JSON Schema are breaks. The schemas are written as YAML, to spare the quotes.

use cardex_formats::ArtifactType::JsonSchema;
use cardex_formats::{Bump, syntax};

use super::support::{Sample, break_paths, check_breaks, compare};

fn json(members: &str) -> String {
    syntax::yaml(&format!("{{{members}}}")).unwrap().to_string()
}

#[track_caller]
fn check(cases: &[(&str, &str, &[&str])]) {
    check_breaks(JsonSchema, json, cases);
}

#[test]
fn scalars() {
    check(&[
        ("type: integer", "type: [number, string]", &[]),
        ("type: number", "type: integer", &["/type"]),
        ("type: integer, exclusiveMinimum: 0", "minimum: 1", &[]),
        ("type: number, exclusiveMinimum: 0", "minimum: 1", &["/minimum"]),
        ("maximum: 9007199254740993", "maximum: 9007199254740992", &["/maximum"]),
        ("multipleOf: 0.3", "multipleOf: 0.1", &[]),
        ("type: string", "minimum: 3", &[]),
        ("enum: [a, bb]", "type: string, maxLength: 2, pattern: '^[ab]'", &[]),
        ("enum: [a, bb]", "maxLength: 1", &["/maxLength"]),
        ("enum: [1, 2]", "enum: [1.0]", &["/enum"]),
        ("type: boolean", "enum: [true, false]", &[]),
        ("format: date", "format: email", &["/format"]),
    ]);
}

#[test]
fn objects() {
    check(&[
        ("required: [a]", "required: [b]", &["/required"]),
        ("", "properties: {a/b: {type: string}}", &["/properties/a~1b"]),
        ("additionalProperties: false", "properties: {a: {type: string}}", &[]),
        ("properties: {a: {}}, additionalProperties: false", "additionalProperties: false", &["/properties/a"]),
        (
            "properties: {xa: {type: string}}, additionalProperties: false",
            "patternProperties: {^x: {type: 'null'}}",
            &["/properties/xa/type"],
        ),
        ("patternProperties: {^a: {}}, additionalProperties: false", "patternProperties: {^a: {}, ^b: false}", &[]),
        (
            "patternProperties: {^a: {}}, additionalProperties: false",
            "patternProperties: {^a: {}, b: false}",
            &["/patternProperties/b"],
        ),
        ("dependencies: {a: [b]}", "dependentRequired: {a: [b, c]}", &["/dependentRequired/a"]),
        (
            "allOf: [{properties: {a: {}}}], unevaluatedProperties: false",
            "properties: {a: {}}, additionalProperties: false",
            &[],
        ),
    ]);
}

#[test]
fn arrays() {
    check(&[
        ("items: {type: integer}", "items: {type: string}", &["/items/type"]),
        (
            "items: [{type: string}], additionalItems: false",
            "prefixItems: [{type: string}], maxItems: 1, uniqueItems: true",
            &[],
        ),
        ("prefixItems: [{}]", "prefixItems: [{}, {type: string}]", &["/prefixItems/1/type"]),
        ("contains: {const: 1}", "contains: {const: 1}, minContains: 2", &["/contains"]),
    ]);
}

#[test]
fn combinations() {
    check(&[
        ("type: [string, 'null']", "anyOf: [{type: string}, {type: 'null'}]", &[]),
        ("anyOf: [{type: string}, {type: 'null'}]", "anyOf: [{type: 'null'}]", &["/anyOf/0"]),
        ("enum: [a, b]", "oneOf: [{const: a}, {const: b}]", &[]),
        ("type: string", "oneOf: [{type: string}, {maxLength: 3}]", &["/oneOf"]),
        (
            "type: object, required: [k], properties: {k: {const: a}}",
            "oneOf: [{properties: {k: {const: a}}}, {properties: {k: {const: b}}}]",
            &[],
        ),
        ("type: string", "not: {type: 'null'}", &[]),
        ("not: {const: 1}", "not: {enum: [1, 2]}", &["/not"]),
        (
            "if: {required: [a]}, then: {required: [b]}",
            "if: {required: [a]}, then: {required: [c]}",
            &["/then/required"],
        ),
        ("if: {required: [a]}, then: {required: [b]}", "if: {required: [c]}, then: {required: [b]}", &["/if"]),
    ]);
}

#[test]
fn recursive_schemas_are_compared_to_the_end() {
    check(&[
        (
            "anyOf: [{type: integer}, {type: array, items: {$ref: '#'}}]",
            "anyOf: [{type: number}, {type: array, items: {$ref: '#'}}]",
            &[],
        ),
        ("items: {$ref: '#'}, maxItems: 2", "items: {$ref: '#'}, maxItems: 1", &["/maxItems"]),
    ]);
}

#[test]
fn a_change_in_a_referenced_document_counts() {
    let schema = json("items: {$ref: b.json}");
    let (wide, narrow) = (json("type: number"), json("type: integer"));
    let comparison =
        compare(JsonSchema, Sample(&schema, &[("b.json", &wide)]), Sample(&schema, &[("b.json", &narrow)]));
    assert_eq!(break_paths(&comparison), ["/items/type"]);
}

#[test]
fn what_cannot_be_decided_is_a_break_that_says_so() {
    let comparison = compare(JsonSchema, &*json("$ref: a.json"), &*json("$ref: b.json"));
    assert!(comparison.breaks().next().unwrap().message.starts_with("cannot decide"));
}

#[test]
fn each_change_calls_for_its_bump() {
    for (newer, bump) in [
        ("maxLength: 2", Bump::None),
        ("maxLength: 2, title: A", Bump::Patch),
        ("maxLength: 3", Bump::Minor),
        ("maxLength: 1", Bump::Major),
    ] {
        assert_eq!(compare(JsonSchema, &*json("maxLength: 2"), &*json(newer)).bump(), bump, "{newer}");
    }
}
