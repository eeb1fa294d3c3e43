//! Validity, description and references of OpenAPI documents.

use cardex_formats::ArtifactType::OpenApi;
use cardex_formats::{Document, KeyKind};
use serde_json::{Value, json};

use super::{analyze, check_problems, check_syntax_error, document, keys, openapi, referenced};

fn with_operation(version: &str, mut operation: Value) -> String {
    if operation.get("responses").is_none() {
        operation["responses"] = json!({"200": {"description": ""}});
    }
    openapi(version, json!({"paths": {"/pets": {"get": operation}}}))
}

fn with_schema(version: &str, schema: Value) -> String {
    openapi(version, json!({"paths": {}, "components": {"schemas": {"A": schema}}}))
}

#[test]
fn syntax_takes_an_object_of_a_known_version() {
    check_syntax_error(OpenApi, "[]", "an object with 'openapi'");
    check_syntax_error(OpenApi, r#"{"openapi": "3.10.0"}"#, "/openapi: '3.10.0' is not a version");
}

#[test]
fn valid_documents_pass() {
    let inner = json!({"$ref": "#/components/schemas/A/properties/a", "maxLength": 3});
    for text in [
        with_operation("2.0", json!({"parameters": [{"name": "a", "in": "formData", "type": "file"}]})),
        with_schema("3.0.3", json!({"pattern": "^(?!a)", "nullable": true, "example": {"$ref": "#/none"}})),
        with_schema("3.0.3", json!({"properties": {"a": {}, "$ref": inner}})),
        with_schema("3.1.0", json!({"type": ["object", "null"], "own": 1, "properties": {"a": true, "b": inner}})),
        openapi("3.1.0", json!({"webhooks": {"born": {"post": {}}}})),
        openapi("3.2.0", json!({"paths": {"/": {"query": {}, "additionalOperations": {"COPY": {}}}}})),
    ] {
        check_problems(OpenApi, &text, &[]);
    }
}

#[test]
fn flaws_of_operations_have_pointers() {
    let id = json!({"name": "id", "in": "query", "schema": {}});
    for (operation, expected) in [
        (json!({"sumary": ""}), "/paths/~1pets/get/sumary: 'sumary' is not a field of an operation"),
        (json!({"tags": "a"}), "/get/tags: must be a list"),
        (json!({"responses": {}}), "at least one response"),
        (json!({"responses": {"ok": {}}}), "/responses/ok: 'ok' is not a status"),
        (json!({"responses": {"200": {}}}), "/200/description: 'description' is required"),
        (json!({"requestBody": {"$ref": "#/none"}}), "/requestBody/$ref: the reference '#/none' does not resolve"),
        (json!({"security": [{"key": []}]}), "/security/0/key: the security scheme 'key' is not declared"),
        (json!({"parameters": [id, id]}), "/parameters/1: the parameter 'id' is listed twice"),
        (json!({"parameters": [{"name": "id", "in": "query"}]}), "'schema' is required"),
        (json!({"parameters": [{"name": "id", "in": "path", "required": true, "schema": {}}]}), "not in the path"),
    ] {
        check_problems(OpenApi, &with_operation("3.0.3", operation), &[expected]);
    }
}

#[test]
fn flaws_of_documents_have_pointers() {
    let named = json!({"get": {"operationId": "a"}});
    for (text, expected) in [
        (openapi("3.0.0", json!({})), "/paths: 'paths' is required"),
        (openapi("3.1.0", json!({})), "needs 'paths', 'components' or 'webhooks'"),
        (openapi("3.1.0", json!({"paths": {"/a": named, "/b": named}})), "/paths/~1b/get/operationId"),
        (openapi("3.1.0", json!({"paths": {"/{a}": {"get": {}}}})), "'a' is not declared"),
        (openapi("3.1.0", json!({"paths": {"/{a}": {}, "/{b}": {}}})), "only in the names"),
        (openapi("3.1.0", json!({"paths": {"/": {"query": {}}}})), "'query' is not a method"),
        (openapi("3.1.0", json!({"paths": {"/": {"$ref": "#/x-item"}}, "x-item": {"get": 1}})), "/x-item/get: must be"),
        (with_schema("3.0.0", json!({"type": ["string"]})), "/A/type: must be a string"),
        (with_schema("3.1.0", json!({"items": {"type": "text"}})), "/A/items/type: must be one of"),
        (with_operation("2.0", json!({"parameters": [{"name": "a", "in": "body"}]})), "'schema' is required"),
    ] {
        check_problems(OpenApi, &text, &[expected]);
    }
}

#[test]
fn json_and_yaml_are_described_alike() {
    let yaml = "openapi: 3.1.0\ninfo: {version: 1, title: Pets}\ncomponents: {schemas: {Pet: {}}}\npaths:\n  /pets:\n    get:\n      operationId: list\n      tags: [shop]\n      responses: {200: {description: no}}\n";
    let get = json!({"operationId": "list", "tags": ["shop"], "responses": {"200": {"description": "no"}}});
    let json = openapi("3.1.0", json!({"paths": {"/pets": {"get": get}}, "components": {"schemas": {"Pet": {}}}}));
    let (from_yaml, from_json) = (analyze(OpenApi, yaml), analyze(OpenApi, &json));
    assert_eq!((&from_yaml.canonical, &from_yaml.description), (&from_json.canonical, &from_json.description));
    let described = &from_yaml.description;
    assert_eq!(
        [&described.name, &described.version, &described.dialect].map(Option::as_deref),
        ["Pets", "1", "3.1"].map(Some)
    );
    let found = [KeyKind::Path, KeyKind::Operation, KeyKind::Tag, KeyKind::Schema].map(|kind| keys(&from_yaml, kind));
    assert_eq!(found, [["/pets"], ["list"], ["shop"], ["Pet"]]);
}

#[test]
fn external_references_are_listed_inlined_and_rewritten() {
    let text = with_schema("3.0.0", json!({"$ref": "pet.yaml#/Pet"}));
    let alone = analyze(OpenApi, &text);
    assert_eq!((alone.problems, alone.reference_names), (vec![], vec!["pet.yaml#/Pet".to_owned()]));

    let schema_in =
        |bytes: Vec<u8>| serde_json::from_slice::<Value>(&bytes).unwrap()["components"]["schemas"]["A"].take();
    let whole = Document { references: &[referenced("pet.yaml#/Pet", "Pet: {type: string}")], ..document(&text) };
    assert_eq!(schema_in(OpenApi.dereference(&whole).unwrap().unwrap()), json!({"type": "string"}));
    let rewritten = OpenApi.rewrite(&whole, &[("pet.yaml#/Pet", "/pet")]).unwrap().unwrap();
    assert_eq!(schema_in(rewritten), json!({"$ref": "/pet#/Pet"}));

    let lacking = Document { references: &[referenced("pet.yaml", "Cat: {}")], ..document(&text) };
    assert_eq!(OpenApi.analyze(&lacking).unwrap().problems[0].path, "/components/schemas/A/$ref");
}
