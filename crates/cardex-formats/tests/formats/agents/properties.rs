//! What holds for any card, tool, model or prompt, however damaged.

use cardex_formats::ArtifactType::{self, AgentCard, McpTool, ModelSchema, PromptTemplate};
use cardex_formats::prompt_template::render;
use cardex_formats::syntax::{MAX_DEPTH, json_or_yaml, locate, yaml};
use cardex_formats::{Bump, Problem, Unreadable};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Map, Value, json};

use super::support::*;

const WORDS: &str = "id name url type string object integer properties required items enum minimum default security \
    schemes securitySchemes authentication flows apiKey oauth2 extensions uri inputModes protocolVersion 0.3 é/~ {{query}}";

fn samples() -> Vec<(ArtifactType, Value)> {
    let cards = [card_v1(), card_v03(), card_legacy()].map(|card| (AgentCard, card));
    cards.into_iter().chain([(McpTool, tool()), (ModelSchema, model()), (PromptTemplate, prompt())]).collect()
}

fn word() -> impl Strategy<Value = &'static str> {
    select(WORDS.split_whitespace().collect::<Vec<_>>())
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![word().prop_map(Value::from), select(vec![json!(null), json!(true), json!(2), json!(0.5)])];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((word(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

/// Follows `way` into the tree, and there adds a member or replaces the value.
fn damage(value: &mut Value, way: &[Index], name: &str, junk: Value) {
    match (value, way) {
        (Value::Object(members), [step, rest @ ..]) if !members.is_empty() => {
            let index = step.index(members.len());
            damage(members.values_mut().nth(index).unwrap(), rest, name, junk);
        }
        (Value::Array(items), [step, rest @ ..]) if !items.is_empty() => damage(step.get_mut(items), rest, name, junk),
        (Value::Object(members), _) => drop(members.insert(name.into(), junk)),
        (value, _) => *value = junk,
    }
}

/// A type, a sound document of it, and a damaged copy.
fn damaged() -> impl Strategy<Value = (ArtifactType, Value, Value)> {
    let blows = prop::collection::vec((prop::collection::vec(any::<Index>(), 0..4), word(), any_value()), 1..6);
    (select(samples()), blows).prop_map(|((kind, sound), blows)| {
        let mut copy = sound.clone();
        blows.into_iter().for_each(|(way, name, junk)| damage(&mut copy, &way, name, junk));
        (kind, sound, copy)
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_document_is_compatible_with_itself((kind, _, content) in damaged()) {
        prop_assert_eq!(compare(kind, &content, format!("{content:#}")).changes, []);
    }

    #[test]
    fn every_difference_is_listed((kind, sound, content) in damaged()) {
        prop_assert_eq!(compare(kind, &sound, &content).changes.is_empty(), sound == content);
        prop_assert_eq!(compare(kind, &content, &sound).changes.is_empty(), sound == content);
    }

    #[test]
    fn the_canonical_form_is_stable((kind, _, content) in damaged()) {
        let canonical = analyze(kind, format!("{content:#}")).canonical.unwrap();
        prop_assert_eq!(analyze(kind, str::from_utf8(&canonical).unwrap()).canonical.unwrap(), canonical);
    }

    #[test]
    fn every_problem_is_located((kind, _, content) in damaged()) {
        let text = format!("{content:#}");
        let mut problems = analyze(kind, &text).problems;
        locate(text.as_bytes(), &mut problems);
        prop_assert!(problems.iter().all(|problem| problem.position.is_some()));
    }

    #[test]
    fn json_is_also_read_as_yaml(value in any_value()) {
        // In YAML, a version stays text.
        prop_assume!(!value.to_string().contains("Version"));
        prop_assert_eq!(yaml(&format!("{value:#}")), Ok(value));
    }

    #[test]
    fn any_text_is_read_or_refused_with_a_position(text in r#"([\[\]{}:,?"'\\|>#!é1a\n -]|: |- |&a |\*a|<<: |---\n){0,16}"#) {
        locate(text.as_bytes(), &mut [Problem::new("/a/0", "")]);
        let refusal = json_or_yaml(&text).err();
        let lacks_position = matches!(refusal, Some(Unreadable::Syntax(Problem { position: None, .. })));
        prop_assert!(!lacks_position);
    }

    #[test]
    fn rendering_without_values_only_removes_text(template in r"x(\{\{|\}\}|\{\{#if a\}\}|\{\{else\}\}|\{\{/if\}\}|a|é| ){0,12}") {
        let rendered = render(&document(&json!({"template": template}).to_string()), &Map::new()).unwrap();
        let mut rest = template.chars();
        prop_assert!(rendered.text.chars().all(|kept| rest.any(|letter| letter == kept)));
    }
}

#[test]
fn the_deepest_documents_fit_a_small_stack() {
    let nested = |depth, leaf| (1..depth).fold(json!({"type": leaf}), |inner, _| json!({"items": inner}));
    let work = move || {
        for (kind, sound) in samples() {
            let member = if kind == ModelSchema { "/output" } else { "/outputSchema" };
            let text = |depth, leaf| edit(sound.clone(), json!({member: nested(depth, leaf)})).to_string();
            let (deepest, other) = (text(MAX_DEPTH - 1, "string"), text(MAX_DEPTH - 1, "number"));
            assert_eq!(analyze(kind, &deepest).problems, []);
            assert_eq!(yaml(&deepest), json_or_yaml(&deepest));
            assert_ne!(compare(kind, &deepest, other).bump(), Bump::None);
            assert!(kind.dereference(&document(&deepest)).is_none_or(|inlined| inlined.is_ok()));
            assert!(matches!(kind.analyze(&document(&text(MAX_DEPTH, "string"))), Err(Unreadable::Limit(_))));
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}
