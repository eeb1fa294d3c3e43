//! Deep, long and cyclic input, on a stack of the size that a worker thread has.

use cardex_formats::ArtifactType::{self, Avro, GraphQl, JsonSchema, Protobuf, Thrift};
use cardex_formats::Unreadable;
use serde_json::{Map, Value, json};

use super::support::{Sample, analyze, check_verdicts, compare, dereference};

fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

/// `pattern` is `before|opening|core|closing|after`.
fn nested(pattern: &str, depth: usize) -> String {
    pattern.split('|').zip([1, depth, 1, depth, 1]).map(|(part, times)| part.repeat(times)).collect()
}

#[track_caller]
fn assert_limit<T>(result: Result<T, Unreadable>) {
    assert!(matches!(result.err(), Some(Unreadable::Limit(message)) if message.contains("limit")));
}

fn numbered(count: usize, entry: impl Fn(usize, usize) -> (String, String)) -> Vec<(String, String)> {
    (0..count).map(|index| entry(index, index + 1)).collect()
}

fn borrowed(references: &[(String, String)]) -> Vec<(&str, &str)> {
    references.iter().map(|(name, text)| (&**name, &**text)).collect()
}

/// A schema that starts at the first of these definitions; each is given a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value, end: Value) -> String {
    let reference = |index| json!({"$ref": format!("#/$defs/{index}")});
    let mut definitions: Map<_, _> = (0..length).map(|index| (index.to_string(), link(reference(index + 1)))).collect();
    definitions.insert(length.to_string(), end);
    json!({"$ref": "#/$defs/0", "$defs": definitions}).to_string()
}

const OPTION: &str = "import 'google/protobuf/descriptor.proto'; message M { optional M m = 1; optional int32 a = 2; }
    extend google.protobuf.FileOptions { optional M m = 5000; } option (m)";

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    on_small_stack(|| {
        let cases: &[(ArtifactType, &str, usize)] = &[
            (JsonSchema, r#"|{"items":|{}|}|"#, 127),
            (
                JsonSchema,
                r#"{"$schema":"https://json-schema.org/draft/2020-12/schema","not":|{"not":|{"type":1}|}|}"#,
                126,
            ),
            (
                JsonSchema,
                r#"{"$schema":"https://json-schema.org/draft/2019-09/schema","not":|{"items":|{"type":1}|}|}"#,
                126,
            ),
            (Avro, r#"|{"type":"array","items":|"int"|}|"#, 128),
            (Protobuf, "|message A {||}|", 31),
            (Protobuf, &format!("{OPTION} = |{{m:|{{}}|}}|;"), 63),
            (Protobuf, &format!("{OPTION}|.m|.a = 1;||"), 63),
            (GraphQl, "type A { a: |[|Int|]| }", 127),
            (GraphQl, "input I { i: I } type A { a(i: I = |{i:|null|}|): Int }", 127),
            (GraphQl, "scalar S type A { a(s: S = |[|1|]|): Int }", 127),
            (GraphQl, "|{a||}|", 127),
            (Thrift, "typedef |list<|i32|>| A", 128),
            (Thrift, "const i32 A = |{1:|1|}|", 128),
        ];
        for &(format, pattern, deepest) in cases {
            let (deep, too_deep) = (nested(pattern, deepest), nested(pattern, 20_000));
            assert_eq!(analyze(format, &*deep).err(), None, "{pattern}");
            assert_eq!(compare(format, &*deep, &*deep).changes, []);
            compare(format, &*deep, &*nested(pattern, deepest - 1));
            Sample(&deep, &[]).with(|document| format.dereference(document).map(Result::unwrap));
            Sample(&too_deep, &[]).with(ArtifactType::detect);
            check_verdicts(format, &[(&too_deep, "limit: limit of")]);
        }
    });
}

#[test]
fn a_deeply_nested_pattern_does_not_reach_the_stack() {
    on_small_stack(|| {
        let pattern = nested("|(|a|)|", 20_000);
        let schema = json!({"patternProperties": {pattern: false}}).to_string();
        assert!(analyze(JsonSchema, &*schema).is_ok());
        let comparison = compare(JsonSchema, r#"{"properties": {"a": {}}}"#, &*schema);
        assert!(comparison.breaks().any(|change| change.message.starts_with("cannot decide")));
    });
}

#[test]
fn cycles_and_endless_chains_are_refused() {
    on_small_stack(|| {
        assert_limit(analyze(JsonSchema, r##"{"$ref": "#"}"##));
        assert_limit(analyze(JsonSchema, &*chain(200, |next| next, json!({}))));
        assert_limit(analyze(Thrift, "typedef A B typedef B A"));
        assert_limit(analyze(Protobuf, Sample("import 'a';", &[("a", "import 'b';"), ("b", "import 'a';")])));
        let imports = numbered(200, |this, next| (this.to_string(), format!("import '{next}';")));
        assert_limit(analyze(Protobuf, Sample("import '0';", &borrowed(&imports))));
        let schemas =
            numbered(200, |this, next| (this.to_string(), json!({"items": {"$ref": next.to_string()}}).to_string()));
        assert_limit(dereference(JsonSchema, Sample(r#"{"$ref": "0"}"#, &borrowed(&schemas))));
        let records = numbered(200, |this, next| {
            let fields = json!([{"name": "a", "type": format!("R{next}")}]);
            (format!("R{this}"), json!({"type": "record", "name": format!("R{this}"), "fields": fields}).to_string())
        });
        assert_limit(dereference(Avro, Sample(r#""R0""#, &borrowed(&records))));
    });
}

#[test]
fn a_break_at_the_end_of_a_long_doubling_chain_is_found_once() {
    on_small_stack(|| {
        let ending_in = |name| chain(1000, |next| json!({"properties": {"a": next, "b": next}}), json!({"type": name}));
        let comparison = compare(JsonSchema, &*ending_in("number"), &*ending_in("integer"));
        let messages: Vec<_> = comparison.breaks().map(|change| &change.message).collect();
        assert_eq!(messages, ["type changed from number to integer"]);
    });
}

#[test]
fn dereferencing_a_doubling_chain_stays_small() {
    let doubling = chain(40, |next| json!({"items": next, "not": next}), json!({"title": "x".repeat(100_000)}));
    let inlined = dereference(JsonSchema, Sample(r#"{"$ref": "b#/$defs/0"}"#, &[("b", &doubling)])).unwrap();
    assert!(inlined.len() < 10 << 20);
    assert_eq!(analyze(JsonSchema, std::str::from_utf8(&inlined).unwrap()).unwrap().problems, []);
}

#[test]
fn a_default_that_takes_exponential_guessing_is_refused() {
    let inner = json!({"type": "record", "name": "B", "fields": [{"name": "a", "type": ["A", "B"]}]});
    let default = (0..60).fold(json!(1), |value, _| json!({"a": value}));
    let schema =
        json!({"type": "record", "name": "A", "fields": [{"name": "a", "type": ["A", inner], "default": default}]});
    assert_limit(analyze(Avro, &*schema.to_string()));
}

#[test]
fn a_wide_graphql_definition_cannot_be_multiplied() {
    let repeated = |item: fn(usize) -> String| (0..500).map(item).collect::<String>();
    let fields = repeated(|index| format!("f{index}: ID! "));
    let types = repeated(|index| format!("type T{index} implements I {{ a: ID }}"));
    assert_limit(analyze(GraphQl, &*format!("interface I {{ {fields} }} {types}")));
    let scalars = repeated(|index| format!("scalar S{index} @d "));
    assert_limit(analyze(GraphQl, &*format!("directive @d({fields}) on SCALAR {scalars}")));
    let inputs = repeated(|index| format!("input I{index} {{ a: Wide! }}"));
    assert_limit(analyze(GraphQl, &*format!("input Wide {{ {fields} }} {inputs}")));
}

#[test]
fn references_back_to_the_root_are_inlined_whatever_their_target() {
    let root = json!({"$id": "root.json", "items": {"$ref": "b.json"}, "$defs": {"t": true, "f": false, "o": {}}});
    let back = ["t", "f", "o"].map(|name| json!({"$ref": format!("root.json#/$defs/{name}")}));
    let other = json!({"anyOf": back}).to_string();
    let inlined = dereference(JsonSchema, Sample(&root.to_string(), &[("b.json", &other)])).unwrap();
    let inlined: Value = serde_json::from_slice(&inlined).unwrap();
    assert_eq!(inlined["items"]["anyOf"], json!([true, false, {"$ref": "#/$defs/o"}]));
}
