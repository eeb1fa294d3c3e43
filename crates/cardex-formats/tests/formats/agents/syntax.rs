//! JSON, YAML, their limits, and positions in both.

use cardex_formats::syntax::{MAX_DEPTH, canonical_json, json, json_or_yaml, json_too_deep, locate};
use cardex_formats::{Position, Problem, Unreadable};
use serde_json::{Value, json};

#[track_caller]
fn check(text: &str, expected: Value) {
    assert_eq!(json_or_yaml(text), Ok(expected));
}

#[track_caller]
fn check_error(text: &str, cause: &str, line: usize, column: usize) {
    let Err(Unreadable::Syntax(problem)) = json_or_yaml(text) else { panic!("no syntax error") };
    assert!(problem.message.contains(cause), "{problem:?}");
    assert_eq!(problem.position, Some(Position { line, column }), "{problem:?}");
}

#[track_caller]
fn check_limit(text: &str, limit: &str) {
    let Err(Unreadable::Limit(message)) = json_or_yaml(text) else { panic!("no limit was reached") };
    assert!(message.contains(limit), "{message}");
}

#[track_caller]
fn check_positions(text: &str, expected: &[(&str, usize, usize)]) {
    let mut problems: Vec<_> = expected.iter().map(|(path, ..)| Problem::new(*path, "")).collect();
    locate(text.as_bytes(), &mut problems);
    let expected: Vec<_> =
        expected.iter().map(|&(path, line, column)| Problem::new(path, "").at(line, column)).collect();
    assert_eq!(problems, expected);
}

#[test]
fn yaml_scalars_keep_their_meaning() {
    check("[no, on, off, yes, true, ~, '1', !!str 2]", json!(["no", "on", "off", "yes", true, null, "1", "2"]));
    check("[a, 1, -2, 0.50, 1e3, 0x1f, 007, .inf, 1.2.3]", json!(["a", 1, -2, 0.5, 1e3, 31, "007", ".inf", "1.2.3"]));
    check("200: a\ntrue: b\n1.10: c\nempty:", json!({"200": "a", "true": "b", "1.10": "c", "empty": null}));
    check("a: 1\n---\n", json!({"a": 1}));
    check("# nothing", Value::Null);
}

#[test]
fn yaml_versions_stay_as_written() {
    let tree = json_or_yaml("version: 1.10\nswagger: 2.0\ninfo: {version: 3}\nx: [{version: 1.0}, {version: 4}]");
    let expected = r#"{"info":{"version":"3"},"swagger":"2.0","version":"1.10","x":[{"version":"1.0"},{"version":4}]}"#;
    assert_eq!(canonical_json(tree.unwrap()), expected.as_bytes());
}

#[test]
fn yaml_aliases_and_merges_are_expanded() {
    check("a: &x [1]\nb: *x", json!({"a": [1], "b": [1]}));
    check("a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}", json!({"a": {"p": 1, "q": 2}, "b": {"p": 1, "q": 3}}));
}

#[test]
fn flow_yaml_is_read_but_broken_json_is_not_mistaken_for_it() {
    check("{name: tool, tags: [a, 'b']}", json!({"name": "tool", "tags": ["a", "b"]}));
    check_error(r#"{"a": 1,}"#, "not valid JSON: trailing comma", 1, 9);
}

#[test]
fn errors_have_a_line_and_a_column_in_characters() {
    check_error("{\r\n \"éé\": x}", "expected value", 2, 8);
    check_error("a: 1\nb: c: d", "not valid YAML", 2, 5);
    check_error("a: 1\na: 2", "'a' is repeated", 2, 1);
    check_error("a: 1\n---\nb: 2", "only one document", 3, 1);
    check_error("a: &x [*x]", "contains it", 1, 8);
    check_error("? [a]\n: 1", "used as a key", 1, 3);
}

#[test]
fn nesting_is_accepted_up_to_the_limit() {
    let shapes: [fn(usize) -> String; 4] = [
        |depth| "[".repeat(depth) + &"]".repeat(depth),
        |depth| r#"{"a":"#.repeat(depth) + "1" + &"}".repeat(depth),
        |depth| "{a: ".repeat(depth) + "1" + &"}".repeat(depth),
        |depth| "- ".repeat(depth) + "1",
    ];
    for nested in shapes {
        assert!(json_or_yaml(&nested(MAX_DEPTH)).is_ok());
        check_limit(&nested(MAX_DEPTH + 1), "128");
        check_limit(&nested(100_000), "128");
    }
    check_limit(&format!("a: &x {0}{1}\nb: {0}*x{1}", "[".repeat(100), "]".repeat(100)), "128");
}

#[test]
fn the_depth_scan_skips_strings() {
    assert!(!json_too_deep("[".repeat(MAX_DEPTH).as_bytes()));
    assert!(json_too_deep("[".repeat(MAX_DEPTH + 1).as_bytes()));
    assert!(!json_too_deep("[]".repeat(500).as_bytes()));
    assert!(!json_too_deep(format!(r#"["\"{}"#, "[".repeat(500)).as_bytes()));
    assert!(json_too_deep(format!(r#"["\\",{}"#, "[".repeat(500)).as_bytes()));
}

#[test]
fn a_key_that_is_private_to_the_parser_is_only_a_key() {
    let tree = json(r#"{"$serde_json::private::RawValue": "[1]"}"#);
    assert_eq!(tree, Ok(json!({"$serde_json::private::RawValue": "[1]"})));
}

#[test]
fn alias_expansion_is_bounded() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{},", n - 1).repeat(9));
    check_limit(&format!("k0: &k0 lol\n{}", (1..12).map(level).collect::<String>()), "aliases");
    check_limit(&format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(1000)), "aliases");
}

#[test]
fn pointers_are_found_in_json() {
    let text = "\u{feff}{\r\n  \"é\": 1, \"a\\/b\": [true, {\"c\": \"]\"}],\r\n  \"d\": {}\r\n}";
    check_positions(text, &[("", 1, 1), ("/a~1b", 2, 11), ("/a~1b/1/c", 2, 27), ("/d/gone/0", 3, 3), ("/c", 1, 1)]);
}

#[test]
fn pointers_are_found_in_yaml() {
    let text = "# note\nskills:\n  - id: a\n  - id: b\n    200: {x: 1}\n";
    check_positions(text, &[("/skills", 2, 1), ("/skills/1/name", 4, 5), ("/skills/1/200/x", 5, 11), ("/x", 2, 1)]);
}
