//! Workflows on their own: their checks, their order, their templates and their changes.

use cardex_formats::workflow::{Workflow, render, schema};
use cardex_formats::{ArtifactType, Document};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::support::edit;

fn sample() -> Value {
    json!({"name": "Desk", "timeout": "10m", "output": {"all": "{{b}}"}, "steps": [
        {"id": "a", "agent": "g/a@1", "fallback": ["g/other"], "retries": 1, "onError": "continue"},
        {"id": "b", "find": {"group": "g", "skill": ["s"], "version": "^1"}, "gather": 2, "when": "errors.a == null"},
    ]})
}

fn read(file: &Value) -> Result<Workflow, String> {
    let problems = Workflow::read(&Document::new(file.to_string().as_bytes(), "application/json"));
    problems.map_err(|problems| format!("{} {}", problems[0].path, problems[0].message))
}

#[test]
fn each_fault_is_named_with_its_place() {
    for (edits, cause) in [
        (json!({"/steps": []}), "/steps a workflow has 1 to 100"),
        (json!({"/steps/1/id": "a"}), "/steps/1/id an earlier step"),
        (json!({"/steps/0/id": "my-step"}), "/steps/0/id an id is"),
        (json!({"/steps/0/id": "original"}), "reserved"),
        (json!({"/steps/0/agent": null}), "exactly one of"),
        (json!({"/steps/0/agent": "a"}), "/steps/0/agent expected GROUP/ID"),
        (json!({"/steps/0/gather": "all"}), "needs 'find'"),
        (json!({"/steps/0/timeout": 30}), "such as 30s"),
        (json!({"/timeout": "25h"}), "to 24h"),
        (json!({"/steps/0/retries": 11}), "10 retries"),
        (json!({"/steps/0/after": "b"}), "a → b → a"),
        (json!({"/steps/0/after": "c"}), "no step 'c'"),
        (json!({"/steps/1/find/group": null}), "missing field 'group'"),
        (json!({"/steps/1/find/version": "new"}), "range of versions"),
        (json!({"/steps/1/concurrency": 0}), "from 1 to 500"),
        (json!({"/steps/1/when": "a =="}), "/steps/1/when"),
        (json!({"/steps/1/when": "errors.c == null"}), "unknown variable 'c'"),
        (json!({"/steps/1/message": "{{a b}}"}), "'{{a b}}' is no placeholder"),
        (json!({"/steps/1/message": "{{#if a}}x"}), "whole 'if'"),
        (json!({"/output": {"x": ["{{b.field}}"]}}), "/output/x/0 'b' is a list"),
    ] {
        let refusal = read(&edit(sample(), edits.clone())).err().unwrap_or_default();
        assert!(refusal.contains(cause), "{edits}: {refusal}");
    }
}

#[test]
fn it_is_told_from_other_files_with_steps() {
    let detect = |text: &str| ArtifactType::detect(&Document::new(text.as_bytes(), "application/x-yaml"));
    assert_eq!(detect(&sample().to_string()), Some(ArtifactType::Workflow));
    assert_eq!(detect("name: N\nsteps:\n  - id: a\n    agent: g/a\n  message: ["), Some(ArtifactType::Workflow));
    assert_eq!(detect("name: Build\nsteps:\n  - run: make"), None);
}

#[test]
fn the_schema_for_editors_agrees_with_the_reader() {
    let validator = jsonschema::validator_for(&serde_json::from_str(schema()).unwrap()).unwrap();
    assert!(validator.is_valid(&sample()) && read(&sample()).is_ok());
    for edits in [json!({"/steps/0/mesage": "x"}), json!({"/steps/1/gather": "most"}), json!({"/timeout": "soon"})] {
        assert!(!validator.is_valid(&edit(sample(), edits)));
    }
}

#[test]
fn only_what_callers_see_can_break() {
    let breaks = |edits| {
        let texts = [sample(), edit(sample(), edits)].map(|file| file.to_string());
        let [older, newer] = texts.each_ref().map(|text| Document::new(text.as_bytes(), "application/json"));
        ArtifactType::Workflow.compare(&older, &newer).unwrap().unwrap().breaks().count()
    };
    let edits = [json!({"/steps/0/agent": "g/c"}), json!({"/skills": [{"id": "new"}]}), json!({"/output": "{{b}}"})];
    assert_eq!(edits.map(breaks), [0, 1, 1]);
}

#[test]
fn a_template_cannot_multiply_a_value_past_the_limit() {
    let template = Value::from(vec!["{{a}}"; 1000]);
    assert!(render(&template, &json!({"a": "x".repeat(1 << 20)})).unwrap_err().contains("limit of 8 MiB"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(10), ..Config::default() })]

    #[test]
    fn a_file_is_refused_exactly_if_a_step_waits_for_itself(edges in prop::collection::vec((0..6usize, 0..6usize), 0..8)) {
        let mut reaches = [[false; 6]; 6];
        edges.iter().for_each(|(from, to)| reaches[*from][*to] = true);
        for (via, from, to) in (0..216).map(|n| (n / 36, n / 6 % 6, n % 6)) {
            reaches[from][to] |= reaches[from][via] && reaches[via][to];
        }
        let step = |place| {
            let mentions = edges.iter().filter(|edge| edge.0 == place).map(|edge| format!("{{{{s{}}}}}", edge.1));
            json!({"id": format!("s{place}"), "agent": "g/a", "message": String::from_iter(mentions)})
        };
        let outcome = read(&json!({"name": "N", "steps": Value::from_iter((0..6).map(step))}));
        prop_assert_eq!(outcome.is_err(), (0..6).any(|place| reaches[place][place]));
    }

    #[test]
    fn what_an_agent_said_is_copied_as_it_is(said in r"(\{\{|\}\}|original|#if |/if|a|\.|é){0,12}") {
        let filled = render(&"<{{a}}>".into(), &json!({"a": said, "original": "secret"}));
        prop_assert_eq!(filled, Ok(format!("<{said}>").into()));
    }

    #[test]
    fn any_damage_is_read_or_refused(
        pointer in select(vec!["/name", "/output", "/steps/0/id", "/steps/0/message", "/steps/1/find", "/steps/1/gather", "/steps/1/after"]),
        text in r"(\{\{|\}\}|errors|#if |else|/if|a|b|0|\.|é){0,8}",
        shape in 0..3usize,
    ) {
        let value = [json!(text), json!([text]), json!({&text: text})][shape].clone();
        if let Ok(workflow) = read(&edit(sample(), json!({pointer: value}))) {
            prop_assert_eq!(workflow.plans.len(), 2);
            drop(render(&value, &json!({"a": {"b": [1]}, "b": "text"})));
        }
    }
}

#[test]
fn the_patterns_of_a_condition_share_a_limit() {
    let with = |count| {
        let when = vec![r"original.matches(r'\w{100}')"; count].join(" || ");
        read(&edit(sample(), json!({"/steps/1/when": when}))).err()
    };
    assert_eq!(with(1), None);
    assert!(with(20).unwrap().contains("too large together"));
}
