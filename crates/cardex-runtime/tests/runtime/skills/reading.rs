//! What plain text and bare data are taken to mean.

use cardex_runtime::skills::Operation;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const JSON: &str = r#"{"type": "object"}"#;
const YAML: &str = "openapi: 3.0.0\ninfo:\n  title: Pets\n";
const PROTO: &str = "syntax = \"proto3\";\nmessage A {}";

#[track_caller]
fn means(input: Input, operation: &str, arguments: Value) {
    let request = json!(Request::read(input).unwrap());
    assert_eq!((&request["operation"], &request["arguments"]), (&json!(operation), &arguments));
}

#[test]
fn sentences_are_searches() {
    for words in [
        "translate a contract",
        "delete old records from a database",
        "publish subscribe messaging",
        "publish to social media",
        "get weather forecasts",
        "compare prices for CI/CD tools",
        "message queue",
        "schema for orders",
        "[beta] agents",
        "latency <100ms",
        "prompts with {{name}}",
        "an API for /pets/{id}",
        "wanted: a translator",
    ] {
        means(text(words), "search", json!({"query": words}));
    }
    means(text("Find a translator"), "search", json!({"query": "a translator"}));
    means(text("search for invoices"), "search", json!({"query": "invoices"}));
    means(to(Skill::SchemaSearch, text("delete a/b")), "search", json!({"query": "delete a/b"}));
    means(
        to(Skill::AgentDiscovery, text("render")),
        "search",
        json!({"query": "render", "artifactType": "AGENT_CARD"}),
    );
}

#[test]
fn a_pasted_document_is_validated() {
    for content in
        [JSON, YAML, PROTO, "{\"broken\": ", "{ oops", "<xs:schema/>", "type Query { a: Int }", "# note\na: 1"]
    {
        for lead in ["", "validate ", "Validate this:\n", "Is this any good?\n"] {
            means(text(&format!("{lead}{content}")), "validate", json!({"content": content}));
        }
        let fenced = format!("Have a look\n```yaml\n{content}\n```\nThanks");
        means(text(&fenced), "validate", json!({"content": format!("{content}\n")}));
    }
    means(text(&format!("validate schema {JSON}")), "validate", json!({"content": JSON}));
    means(text(&format!("publish this if it is valid {JSON}")), "validate", json!({"content": JSON}));
    means(text(&format!("Publish this? {JSON}")), "validate", json!({"content": JSON}));
    let opens_with_a_verb = "publish:\n  operationId: send\n";
    means(text(opens_with_a_verb), "validate", json!({"content": opens_with_a_verb}));
    let card = cardex_testkit::cards::card("A", "1", &["a"]);
    means(data(card.clone()), "validate", json!({"content": card}));
}

#[test]
fn verbs_and_names_select_an_operation() {
    means(text("a/b@1.0"), "get", json!({"entry": "a/b@1.0"}));
    means(text("Please show me `a/b`."), "get", json!({"entry": "a/b"}));
    means(text("versions of a/b"), "versions", json!({"entry": "a/b"}));
    means(text("compare a/b@1 with a/b@2"), "compare", json!({"entry": "a/b@1", "newerEntry": "a/b@2"}));
    for lead in ["compare with a/b ", "check this against a/b:\n", "Would this break a/b? "] {
        means(text(&format!("{lead}{JSON}")), "compare", json!({"entry": "a/b", "content": JSON}));
    }
    means(
        text("compare\n```\nold\n```\n```\nnew\n```"),
        "compare",
        json!({"olderContent": "old\n", "content": "new\n"}),
    );
    means(text(&format!("publish to shop {JSON}")), "publish", json!({"group": "shop", "content": JSON}));
    means(text(&format!("Publish this as a/b@2:\n{YAML}")), "publish", json!({"entry": "a/b@2", "content": YAML}));
    means(text(&format!("publish:\n{YAML}")), "publish", json!({"content": YAML}));
}

#[test]
fn each_skill_understands_its_examples() {
    use Operation::*;
    let expected: [&[Operation]; 5] = [&[Validate], &[Search, Search], &[Get, Versions], &[Compare], &[Search]];
    for (skill, expected) in Skill::ALL.into_iter().zip(expected) {
        let read = |example: &&str| Request::read(to(skill, text(example))).unwrap().operation().unwrap();
        assert_eq!(skill.examples().iter().map(read).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn what_cannot_be_meant_is_refused() {
    for (input, cause) in [
        (text("delete a/b and a/c"), "too many entries"),
        (to(Skill::SchemaValidation, text(&format!("publish {JSON}"))), "changes nothing"),
        (data(json!({"operation": "drop"})), "'drop' is not an operation; use search"),
        (data(json!({"skill": "cooking"})), "'cooking' is not a skill"),
    ] {
        let error = Request::read(input).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default() })]

    #[test]
    fn only_text_that_opens_with_the_verb_may_write(
        pieces in prop::collection::vec(select(vec![
            "publish", "delete", "get", "not", "to", "a/b", "é", "[", "```", ":", JSON, YAML, PROTO, " ", " ", " ", "\n",
        ]), 0..8),
        skill in prop::option::of(select(Skill::ALL.to_vec())),
    ) {
        let words = pieces.concat();
        if Request::read(Input { skill, ..text(&words) }).is_ok_and(|request| !request.only_reads()) {
            let opening = words.trim_start_matches([' ', '\n', ':', '`']);
            prop_assert!(opening.starts_with("publish") || opening.starts_with("delete"));
            prop_assert!(matches!(skill, None | Some(Skill::ArtifactManagement)));
        }
    }
}
