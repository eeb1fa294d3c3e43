//! Reading, validating and comparing prompt templates.

use cardex_formats::ArtifactType::{self, PromptTemplate};
use cardex_formats::Bump::{self, Major, Minor, Patch};
use cardex_formats::Document;
use serde_json::{Value, json};

use super::support::*;

#[track_caller]
fn check(edits: Value, bump: Bump, breaks: &[&str]) {
    check_verdict(&compare(PromptTemplate, prompt(), edit(prompt(), edits)), bump, breaks);
}

#[test]
fn a_prompt_is_detected_and_described() {
    assert_eq!(ArtifactType::detect(&document(&prompt().to_string())), Some(PromptTemplate));
    let described = keys(&analyze(PromptTemplate, prompt()));
    assert_eq!(described, ["templateid:ask", "variable:query", "variable:limit", "outputproperty:score"]);
    let yaml = "templateId: t\nversion: 1.0\ntemplate: |\n  Hi\nmetadata:\n  outputSchema: urn:apicurio:g/out\n";
    assert_eq!(ArtifactType::detect(&document(yaml)), Some(PromptTemplate));
    let clean = analyze(PromptTemplate, yaml);
    assert_eq!(clean.description.version.as_deref(), Some("1.0"));
    assert_eq!(clean.description.links[0].artifact, "out");
    assert_eq!(analyze(PromptTemplate, format!("\u{feff}{}", yaml.replace('\n', "\r\n"))).canonical, clean.canonical);
}

#[test]
fn a_yaml_label_allows_flow_style_with_quoted_keys() {
    let flow = Document::new(br#"{"templateId": t, "template": hi}"#, "application/x-yaml");
    assert_eq!(PromptTemplate.analyze(&flow).unwrap().problems, []);
}

#[test]
fn full_lists_every_problem() {
    check_problems(PromptTemplate, prompt(), &[]);
    check_problems(PromptTemplate, json!({"template": ""}), &["/templateId", "/template"]);
    let edits = json!({"/template": "{{a}} {{ a }} {{else}}", "/variables/limit": {"type": "date", "minimum": "1"}});
    check_problems(
        PromptTemplate,
        edit(prompt(), edits),
        &["/variables/limit/type", "/variables/limit/minimum", "/template"],
    );
}

#[test]
fn asking_more_of_callers_breaks() {
    for edits in [
        json!({"/variables/limit": null}),
        json!({"/variables/query/type": "number"}),
        json!({"/variables/limit/required": true}),
        json!({"/variables/limit/enum": [1]}),
        json!({"/variables/query/enum": ["a"]}),
        json!({"/variables/limit/minimum": 2}),
        json!({"/variables/limit/maximum": 9}),
        json!({"/variables/tone": {"required": true}}),
    ] {
        check(edits, Major, &["/variables"]);
    }
    check(json!({"/outputSchema": null}), Major, &["/outputSchema"]);
    check(json!({"/outputSchema/properties/score": null}), Major, &["/outputSchema/properties"]);
}

#[test]
fn asking_less_does_not() {
    for edits in [
        json!({"/variables/limit": null, "/template": "{{query}}"}),
        json!({"/variables/query/required": false}),
        json!({"/variables/limit/enum/-": 9}),
        json!({"/variables/limit/minimum": null}),
        json!({"/variables/tone": {}}),
    ] {
        check(edits, Minor, &[]);
    }
    check(json!({"/template": "Look for {{query}}", "/variables/query/type": "string"}), Patch, &[]);
}

#[test]
fn the_parts_of_a_variable_are_compared() {
    let list_of = |kind| edit(prompt(), json!({"/variables/query": {"type": "array", "items": {"type": kind}}}));
    check_verdict(
        &compare(PromptTemplate, list_of("string"), list_of("number")),
        Major,
        &["/variables/query/items/type"],
    );
}

#[test]
fn a_referenced_variable_is_resolved() {
    let edits = json!({"/variables/value": {"$ref": "tone.json"}, "/metadata": {"$ref": "not-a-reference"}});
    let text = edit(prompt(), edits).to_string();
    let references = [r#"{"type": "string", "enum": ["dry", "warm"]}"#, r#"{"type": "string", "enum": ["dry"]}"#]
        .map(|schema| referenced("tone.json", schema));
    let [older, newer] = references.each_ref().map(|references| Document { references, ..document(&text) });
    assert_eq!(PromptTemplate.analyze(&older).unwrap().reference_names, ["tone.json"]);
    check_verdict(&PromptTemplate.compare(&older, &newer).unwrap().unwrap(), Major, &["/variables"]);
    let shorter = referenced("tone.json", r#"{"type": "string", "enum": ["dry"], "maxLength": 2}"#);
    let comparison = PromptTemplate.compare(&newer, &Document { references: &shorter, ..newer }).unwrap().unwrap();
    assert_eq!(comparison.bump(), Major);
    let inlined: Value = serde_json::from_slice(&PromptTemplate.dereference(&newer).unwrap().unwrap()).unwrap();
    assert_eq!(inlined["variables"]["value"]["enum"], json!(["dry"]));
}
