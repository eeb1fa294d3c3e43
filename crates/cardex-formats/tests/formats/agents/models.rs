//! Model schemas.

use cardex_formats::ArtifactType::{self, ModelSchema};
use cardex_formats::Bump::{self, Major, Minor, Patch};
use cardex_formats::{Document, Unreadable};
use serde_json::{Value, json};

use super::support::*;

const EXTRACTED: &str = "models:finder-input-schema:1";

#[track_caller]
fn check(edits: Value, bump: Bump, breaks: &[&str]) {
    check_verdict(&compare(ModelSchema, model(), edit(model(), edits)), bump, breaks);
}

/// What Apicurio stores once it has moved the input schema to an artifact of its own.
fn stub() -> String {
    edit(model(), json!({"/input": {"$ref": EXTRACTED}})).to_string()
}

#[test]
fn json_and_yaml_read_alike() {
    let yaml = "version: 1.10\nmodelId: m\nprovider: acme\noutput:\n  properties: {no: {}}";
    let json = json!({"modelId": "m", "provider": "acme", "version": "1.10", "output": {"properties": {"no": {}}}});
    assert_eq!(ArtifactType::detect(&document(yaml)), Some(ModelSchema));
    let (from_yaml, from_json) = (analyze(ModelSchema, yaml), analyze(ModelSchema, json));
    assert_eq!(keys(&from_yaml), ["modelid:m", "provider:acme", "outputproperty:no"]);
    assert_eq!((from_yaml.description, from_yaml.canonical), (from_json.description, from_json.canonical));
}

#[test]
fn full_lists_every_problem() {
    check_problems(ModelSchema, model(), &[]);
    check_problems(ModelSchema, json!({"modelId": " "}), &["/modelId", ""]);
    check_problems(ModelSchema, json!({"modelId": "m", "input": [], "metadata": 1}), &["/input", "/metadata"]);
}

#[test]
fn changes_are_judged_by_direction() {
    check(json!({"/provider": "other"}), Patch, &[]);
    check(json!({"/input/required": []}), Minor, &[]);
    check(json!({"/output/properties/rank": {}}), Minor, &[]);
    check(json!({"/input": null}), Major, &["/input"]);
    check(json!({"/input/required/-": "limit"}), Major, &["/input/required"]);
    check(json!({"/input/properties/limit/type": "string"}), Major, &["/input/properties"]);
    check(json!({"/output/properties/score": null}), Major, &["/output/properties"]);
    check(json!({"/output/properties/score/maximum": 5}), Major, &["/output/properties/score/maximum"]);
    let without_input = edit(model(), json!({"/input": null}));
    check_verdict(&compare(ModelSchema, without_input, model()), Major, &["/input/required"]);
}

#[test]
fn definitions_of_the_document_are_followed() {
    let with_definition = |kind: &str| {
        let reference = json!({"$ref": "#/definitions/n"});
        edit(model(), json!({"/input/properties/limit": reference, "/definitions": {"n": {"type": kind}}}))
    };
    let comparison = compare(ModelSchema, with_definition("integer"), with_definition("string"));
    check_verdict(&comparison, Major, &["/input/properties/limit/type"]);
}

#[test]
fn an_extracted_schema_is_resolved() {
    let (stub, inline) = (stub(), model().to_string());
    let (whole, smaller) = (request().to_string(), edit(request(), json!({"/properties/limit": null})).to_string());
    let references = [referenced(EXTRACTED, &whole), referenced(EXTRACTED, &smaller)];
    let [older, newer] = references.each_ref().map(|references| Document { references, ..document(&stub) });
    let analysis = ModelSchema.analyze(&older).unwrap();
    assert_eq!(analysis.reference_names, [EXTRACTED]);
    assert_eq!(keys(&analysis), keys(&analyze(ModelSchema, model())));
    check_verdict(&ModelSchema.compare(&older, &document(&inline)).unwrap().unwrap(), Patch, &[]);
    check_verdict(&ModelSchema.compare(&older, &newer).unwrap().unwrap(), Major, &["/input/properties"]);
    let inlined: Value = serde_json::from_slice(&ModelSchema.dereference(&older).unwrap().unwrap()).unwrap();
    assert_eq!(inlined, model());
}

#[test]
fn a_schema_that_cannot_be_found_is_not_called_compatible() {
    assert_eq!(compare(ModelSchema, model(), stub()).bump(), Major);
}

#[test]
fn references_are_rewritten_and_nothing_else_is() {
    let addresses = [(EXTRACTED, "https://registry.example/input")];
    let rewrite = |text: &str| ModelSchema.rewrite(&document(text), &addresses).unwrap().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&rewrite(&stub())).unwrap()["input"]["$ref"], addresses[0].1);
    assert_eq!(rewrite("modelId: m # kept"), b"modelId: m # kept");
}

#[test]
fn a_cycle_of_references_is_refused() {
    let cycle = json!({"modelId": "m", "input": {"$ref": "#/output"}, "output": {"$ref": "#/input"}}).to_string();
    assert!(matches!(ModelSchema.analyze(&document(&cycle)), Err(Unreadable::Limit(_))));
}
