//! Reading, comparing and dereferencing Avro.

use cardex_formats::ArtifactType::Avro;
use cardex_formats::syntax;
use serde_json::{Value, json};

use super::support::{Sample, analyze, break_paths, check_breaks, check_verdicts, compare, dereference, keys};

/// A record `R` with these fields, which are written as YAML.
fn record(fields: &str) -> String {
    json(&format!("{{type: record, name: R, fields: [{fields}]}}"))
}

fn json(yaml: &str) -> String {
    syntax::yaml(yaml).unwrap().to_string()
}

#[test]
fn only_an_undefined_name_passes_the_syntax_level() {
    check_verdicts(
        Avro,
        &[
            (&record("{name: next, type: ['null', R], default: null}"), "valid"),
            (&record("{name: a, type: Other}"), "problem: /fields/0/type: the type 'Other' is not defined"),
            (
                &record("{name: a, type: F}, {name: b, type: {type: fixed, name: F, size: 1}}"),
                "problem: before it is defined",
            ),
            (&record("{name: a}"), "syntax: /fields/0: the content is not valid Avro: 'type' is missing at line 1"),
            (&record("{name: 1a, type: int}"), "syntax: '1a' is not a name"),
            (&record("{name: a, type: int}, {name: a, type: int}"), "syntax: declared twice"),
            (&record("{name: a, type: [int, int]}"), "syntax: holds 'int' twice"),
            (&record("{name: a, type: [[int]]}"), "syntax: cannot hold a union"),
            (&record("{name: a, type: int, default: x}"), "syntax: /fields/0/default:"),
            (&record("{name: a, type: {type: enum, name: R, symbols: [A]}}"), "syntax: 'R' is defined twice"),
            (&json("{type: enum, name: E, symbols: [A], default: B}"), "syntax: one of its symbols"),
        ],
    );
}

#[test]
fn the_description_names_the_record_and_what_it_needs() {
    let schema =
        json("{type: record, name: Order, namespace: shop, doc: Bought, fields: [{name: total, type: Money}]}");
    for references in [&[][..], &[("shop.Money", r#"{"type": "fixed", "name": "shop.Money", "size": 8}"#)]] {
        let analysis = analyze(Avro, Sample(&schema, references)).unwrap();
        assert_eq!(keys(&analysis), "name:Order namespace:shop field:total");
        assert_eq!(analysis.description.name.as_deref(), Some("shop.Order"));
        assert_eq!(analysis.description.text.as_deref(), Some("Bought"));
        assert_eq!(analysis.reference_names, ["shop.Money"]);
        assert_eq!(analysis.problems.is_empty(), !references.is_empty());
    }
}

#[test]
fn fields_follow_schema_resolution() {
    check_breaks(
        Avro,
        record,
        &[
            ("{name: a, type: int}", "", &[]),
            ("", "{name: a, type: int, default: 0}", &[]),
            ("", "{name: a, type: int}", &["/R/a"]),
            ("{name: a, type: int}", "{name: b, aliases: [a], type: ['null', double]}", &[]),
            ("{name: a, type: ['null', int]}", "{name: a, type: int}", &["/R/a"]),
            (
                "{name: a, type: {type: map, values: long}}",
                "{name: a, type: {type: map, values: int}}",
                &["/R/a/values"],
            ),
            ("{name: a, type: ['null', R]}", "{name: a, type: ['null', R, int]}", &[]),
        ],
    );
}

#[test]
fn named_and_logical_types_follow_schema_resolution() {
    check_breaks(
        Avro,
        json,
        &[
            ("{type: enum, name: E, symbols: [A, B]}", "{type: enum, name: E, symbols: [A]}", &["/E"]),
            ("{type: enum, name: E, symbols: [A, B]}", "{type: enum, name: E, symbols: [A], default: A}", &[]),
            ("{type: fixed, name: F, size: 1}", "{type: fixed, name: F, size: 2}", &["/F"]),
            ("{type: fixed, name: F, size: 1}", "{type: fixed, name: G, size: 1}", &[""]),
            ("{type: fixed, name: F, size: 1}", "{type: fixed, name: G, aliases: [F], size: 1}", &[]),
            ("{type: fixed, name: a.F, size: 1}", "{type: fixed, name: b.F, size: 1}", &[]),
            (
                "{type: bytes, logicalType: decimal, precision: 4}",
                "{type: bytes, logicalType: decimal, precision: 4, scale: 2}",
                &[""],
            ),
        ],
    );
}

#[test]
fn a_change_in_a_referenced_type_counts() {
    let schema = record("{name: a, type: E}");
    let [two, one] = ["A, B", "A"].map(|symbols| json(&format!("{{type: enum, name: E, symbols: [{symbols}]}}")));
    assert_eq!(break_paths(&compare(Avro, Sample(&schema, &[("E", &two)]), Sample(&schema, &[("E", &one)]))), ["/E"]);
}

#[test]
fn dereferencing_defines_each_type_once_in_its_own_namespace() {
    let schema = json("{type: record, name: shop.Order, fields: [{name: a, type: R}, {name: b, type: R}]}");
    let inlined = dereference(Avro, Sample(&schema, &[("R", &record("{name: next, type: ['null', R]}"))])).unwrap();
    let inner =
        json!({"type": "record", "name": "R", "namespace": "", "fields": [{"name": "next", "type": ["null", "R"]}]});
    assert_eq!(
        serde_json::from_slice::<Value>(&inlined).unwrap()["fields"],
        json!([{"name": "a", "type": inner}, {"name": "b", "type": "R"}])
    );
}
