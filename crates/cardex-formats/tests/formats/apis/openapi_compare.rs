//! Compatibility of OpenAPI documents.

use cardex_formats::ArtifactType::OpenApi;
use cardex_formats::Bump;
use serde_json::{Value, json};

use super::{check_breaks, openapi};

fn with_operation(operation: &Value) -> String {
    openapi("3.1.0", json!({"paths": {"/pets": {"post": operation}}}))
}

#[track_caller]
fn check(older: &Value, newer: &Value, expected: &[&str]) -> Bump {
    check_breaks(OpenApi, &with_operation(older), &with_operation(newer), expected)
}

/// The step from `first` to `second` is safe, and the way back is a break.
#[track_caller]
fn check_one_way(first: Value, second: Value, reason: &str) {
    check(&first, &second, &[]);
    check(&second, &first, &[reason]);
}

fn query(required: bool, kind: &str) -> Value {
    json!({"parameters": [{"name": "q", "in": "query", "required": required, "schema": {"type": kind}}]})
}

fn content(kind: &str) -> Value {
    json!({"content": {"application/json": {"schema": {"type": kind}}}})
}

fn response(response: Value) -> Value {
    json!({"responses": {"200": response}})
}

#[test]
fn operations_may_be_added_but_not_removed() {
    let (none, one) = (openapi("3.1.0", json!({"paths": {}})), with_operation(&json!({})));
    assert_eq!(check_breaks(OpenApi, &none, &one, &[]), Bump::Minor);
    check_breaks(OpenApi, &one, &none, &["/paths/~1pets/post: the operation was removed"]);
    assert_eq!(check(&json!({}), &json!({"summary": "Adds"}), &[]), Bump::Patch);
}

#[test]
fn path_parameters_are_matched_by_position() {
    let with = |name: &str, kind: &str| {
        let parameter = json!({"name": name, "in": "path", "required": true, "schema": {"type": kind}});
        openapi("3.1.0", json!({"paths": {format!("/pets/{{{name}}}"): {"parameters": [parameter], "get": {}}}}))
    };
    assert_eq!(check_breaks(OpenApi, &with("id", "string"), &with("petId", "string"), &[]), Bump::Patch);
    check_breaks(OpenApi, &with("id", "string"), &with("petId", "integer"), &["/parameters/path/id/schema"]);
}

#[test]
fn requests_may_only_be_loosened() {
    check_one_way(json!({}), query(false, "number"), "/parameters/query/q: the parameter was removed");
    check_one_way(query(true, "number"), query(false, "number"), "it became required");
    check_one_way(query(true, "integer"), query(true, "number"), "/parameters/query/q/schema");
    check(&json!({}), &query(true, "number"), &["a required parameter was added"]);
    let mut joined = query(true, "array");
    joined["parameters"][0]["explode"] = false.into();
    check(&query(true, "array"), &joined, &["serialised"]);

    let body = |body| json!({"requestBody": body});
    check_one_way(json!({}), body(content("number")), "the request body was removed");
    check_one_way(body(content("integer")), body(content("number")), "/requestBody/content/application~1json/schema");
    check_one_way(body(json!({"content": {"image/png": {}}})), body(json!({"content": {"image/*": {}}})), "media type");
    check(&json!({}), &body(json!({"required": true})), &["a required request body was added"]);
}

#[test]
fn responses_may_only_be_tightened() {
    check_one_way(
        response(content("number")),
        response(content("integer")),
        "/responses/200/content/application~1json",
    );
    check_one_way(response(json!({})), response(content("number")), "the media type was removed");
    check_one_way(response(json!({})), json!({"responses": {"200": {}, "201": {}}}), "201: the response was removed");
    check(&json!({"responses": {"200": {}, "404": {}}}), &response(json!({})), &[]);
    check(&response(content("integer")), &json!({"responses": {"2XX": content("integer")}}), &[]);
    let header = |required| response(json!({"headers": {"ETag": {"required": required}}}));
    check_one_way(header(false), header(true), "/headers/etag: it became optional");
}

#[test]
fn an_optional_property_may_be_added_on_either_side() {
    let both = |properties: Value| {
        let content =
            json!({"content": {"application/json": {"schema": {"type": "object", "properties": properties}}}});
        json!({"requestBody": content, "responses": {"200": content}})
    };
    assert_eq!(check(&both(json!({})), &both(json!({"age": {"type": "integer"}})), &[]), Bump::Minor);
}

#[test]
fn webhooks_and_callbacks_flow_the_other_way() {
    let item = |kind| json!({"post": {"requestBody": content(kind)}});
    let hook = |kind| openapi("3.1.0", json!({"webhooks": {"born": item(kind)}}));
    check_breaks(OpenApi, &hook("number"), &hook("integer"), &[]);
    check_breaks(OpenApi, &hook("integer"), &hook("number"), &["/webhooks/born/post/requestBody"]);
    let callback = |kind| json!({"callbacks": {"done": {"{$url}": item(kind)}}});
    check_one_way(callback("number"), callback("integer"), "/callbacks/done/{$url}/post/requestBody");
}

#[test]
fn former_credentials_must_still_do() {
    let security = |requirements| json!({"security": requirements});
    check_one_way(security(json!([{"key": []}])), json!({}), "now needs credentials");
    check_one_way(security(json!([{"oauth": ["a", "b"]}])), security(json!([{"oauth": ["a"]}])), "'oauth'");
    check_one_way(security(json!([{"key": []}])), security(json!([{"key": []}, {"oauth": []}])), "'oauth'");

    let with_key = |name: &str| {
        let schemes = json!({"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": name}}});
        openapi("3.1.0", json!({"security": [{"key": []}], "paths": {"/": {"get": {}}}, "components": schemes}))
    };
    check_breaks(OpenApi, &with_key("X-Key"), &with_key("x-key"), &[]);
    check_breaks(
        OpenApi,
        &with_key("X-Key"),
        &with_key("X-Token"),
        &["/components/securitySchemes/key: the scheme's name"],
    );
}

#[test]
fn a_move_from_version_two_is_no_break() {
    let swagger = |kind: &str| {
        let body = json!({"name": "body", "in": "body", "schema": {"type": "string"}});
        let parameters = json!([{"name": "q", "in": "query", "required": true, "type": kind}, body]);
        let post = json!({"parameters": parameters, "responses": {"200": {"schema": {"type": "string"}}}});
        openapi("2.0", json!({"paths": {"/pets": {"post": post}}}))
    };
    let mut operation = query(true, "number");
    operation["requestBody"] = content("string");
    operation["responses"] = json!({"200": content("string")});
    check_breaks(OpenApi, &swagger("number"), &with_operation(&operation), &[]);
    check_breaks(OpenApi, &swagger("number"), &swagger("integer"), &["/parameters/query/q/schema"]);
}

#[test]
fn what_was_not_supplied_cannot_be_judged_once_it_changes() {
    let body = |name: &str| json!({"requestBody": {"$ref": name}, "parameters": [{"$ref": "q.json"}]});
    assert_eq!(check(&body("a.json"), &body("a.json"), &[]), Bump::None);
    check(&body("a.json"), &body("b.json"), &["/requestBody: cannot decide"]);
}
