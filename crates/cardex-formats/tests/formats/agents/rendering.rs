//! Rendering prompt templates.

use cardex_formats::Unreadable;
use cardex_formats::prompt_template::{Rendered, render};
use serde_json::{Value, json};

use super::support::*;

fn run(template: &str, declared: Value, values: Value) -> Result<Rendered, Unreadable> {
    let prompt = json!({"templateId": "t", "template": template, "variables": declared});
    render(&document(&prompt.to_string()), values.as_object().unwrap())
}

#[track_caller]
fn check(template: &str, values: Value, expected: &str) {
    assert_eq!(run(template, json!({}), values).unwrap().text, expected);
}

#[track_caller]
fn check_errors(definition: Value, value: Value, expected: &[&str]) {
    let errors = run("{{x}}", json!({"x": definition}), json!({"x": value})).unwrap().errors;
    let predicates = errors.iter().map(|error| error.message.trim_start_matches("the variable 'x' "));
    assert_eq!(predicates.collect::<Vec<_>>(), expected);
}

#[test]
fn values_are_copied_in_once_and_unescaped() {
    check("{{a}} {{ b }} {{{c}}}", json!({"a": "<é>", "b": [1, {"k": true}], "c": 0.5}), r#"<é> [1,{"k":true}] {0.5}"#);
    check("{{a}} {{b}}", json!({"a": "{{b}}{{#if b}}", "b": "{{/if}}$1"}), "{{b}}{{#if b}} {{/if}}$1");
}

#[test]
fn what_is_not_understood_stays_as_written() {
    for template in
        ["{{ gone }} {{n}}", "{{a.b}} {{this}} {{else}} {{", "{{#each a}}{{/each}}", "{{#if a}}x{{/unless}}"]
    {
        check(template, json!({"a": 1, "n": null, "this": 1, "else": 1}), template);
    }
}

#[test]
fn blocks_pair_up_by_nesting() {
    let template =
        "{{#if a}}A{{/if}}|{{#if b}}{{#unless a}}1{{else}}2{{/unless}}{{else}}{{#if a}}3{{else}}4{{/if}}{{/if}}";
    for (a, b, expected) in [(false, true, "|1"), (true, true, "A|2"), (true, false, "A|3"), (false, false, "|4")] {
        check(template, json!({"a": a, "b": b}), expected);
    }
}

#[test]
fn only_null_false_and_the_empty_string_are_false() {
    for (values, expected) in [(json!([null, false, ""]), "no"), (json!([0, [], {}, "false"]), "yes")] {
        for value in values.as_array().unwrap() {
            check("{{#if x}}yes{{else}}no{{/if}}", json!({"x": value}), expected);
        }
    }
}

#[test]
fn a_default_fills_an_absent_value_but_does_not_satisfy_required() {
    let declared = json!({"a": {"default": "A", "required": true}, "b": {"default": "B"}});
    let rendered = run("{{a}} {{b}}", declared, json!({"b": null})).unwrap();
    assert_eq!(rendered.text, "A {{b}}");
    assert_eq!(rendered.errors.iter().map(|error| &error.variable_name).collect::<Vec<_>>(), ["a"]);
}

#[test]
fn values_are_checked() {
    check_errors(json!({"required": true}), Value::Null, &["is required, but has no value"]);
    check_errors(json!({"type": "number", "enum": ["1"], "minimum": 1, "maximum": 1}), json!(1), &[]);
    check_errors(json!({"type": "integer"}), json!(1.5), &["must be of type integer, but is of type number"]);
    check_errors(json!({"enum": ["a", "b"]}), json!("c"), &["must be one of 'a', 'b'"]);
    check_errors(json!({"type": "number", "minimum": 1}), json!(0), &["must be at least 1, but is 0"]);
    check_errors(json!({"type": "number", "maximum": 1}), json!(2), &["must be at most 1, but is 2"]);
    let error = json!(run("{{x}}", json!({"x": {}}), json!({"x": []})).unwrap().errors[0]);
    assert_eq!([&error["variableName"], &error["expectedType"], &error["actualType"]], ["x", "string", "array"]);
}

#[test]
fn rendering_is_bounded() {
    let nested = |depth| "{{#if x}}".repeat(depth) + "in" + &"{{/if}}".repeat(depth);
    check(&nested(128), json!({"x": true}), "in");
    let too_deep = run(&nested(129), json!({}), json!({}));
    assert!(matches!(too_deep, Err(Unreadable::Limit(message)) if message.contains("128")));
    let too_long = run(&"{{x}}".repeat(1000), json!({}), json!({"x": "x".repeat(100_000)}));
    assert!(matches!(too_long, Err(Unreadable::Limit(message)) if message.contains("16 MiB")));
    assert!(matches!(run(" ", json!({}), json!({})), Err(Unreadable::Syntax(_))));
}
