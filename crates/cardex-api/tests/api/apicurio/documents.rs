//! Comments, rendering, tools, and operations on content that is not stored.

use reqwest::Method;
use serde_json::{Value, json};

use super::{A, content};
use crate::harness::{Registry, Reply, V3, each};

#[tokio::test]
async fn comments_come_newest_first_and_leave_their_version_alone() {
    let registry = Registry::start().await;
    let version = registry.create("g/a", "", &json!({"properties": {}}), json!({})).await.ok()["version"].take();
    let comments = &format!("{A}/versions/1/comments");
    let first = registry.post(comments, json!({"value": "one"})).await.ok();
    registry.post(comments, json!({"value": "two"})).await.ok();
    let first = &format!("{comments}/{}", first["commentId"].as_str().unwrap());
    registry.put(first, json!({"value": "uno"})).await.expect(204);
    assert_eq!(each(&registry.get(comments).await.ok(), "value"), ["two", "uno"]);
    registry.delete(first).await.expect(204);
    registry.delete(first).await.exception(404, "CommentNotFound");
    registry.post(comments, json!({"value": "é".repeat(1025)})).await.refused(400, "1024 characters");
    assert_eq!(registry.get(&format!("{A}/versions/1")).await.ok(), version);
}

#[tokio::test]
async fn a_prompt_is_rendered_with_its_faults() {
    let registry = Registry::start().await;
    let variables = json!({"who": {"required": true}, "times": {"type": "integer"}});
    let prompt =
        json!({"templateId": "hi", "template": "Hi {{who}}{{#if times}} x{{times}}{{/if}}", "variables": variables});
    registry.publish("g/a", prompt).await;
    let render = &format!("{A}/versions/branch=latest/render");
    let reply = registry.post(render, json!({"variables": {"who": "<b>{{times}}", "times": "2"}})).await.ok();
    assert_eq!((&reply["rendered"], &reply["version"]), (&json!("Hi <b>{{times}} x2"), &json!("1")));
    assert_eq!(each(&reply["validationErrors"], "expectedType"), ["integer"]);
    registry.post(render, json!({})).await.refused(400, "variables");
    registry.set_state("1", "DISABLED").await.expect(204);
    registry.post(render, json!({"variables": {}})).await.expect(404);
    registry.publish("g/b", json!({"properties": {}})).await;
    registry
        .post(&format!("{V3}/groups/g/artifacts/b/versions/1/render"), json!({"variables": {}}))
        .await
        .refused(400, "is JSON");
}

fn tool(name: &str, takes: Value, gives: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": takes}, "outputSchema": {"properties": gives}})
}

#[tokio::test]
async fn tools_are_found_by_name_parameter_and_what_they_can_be_fed() {
    let registry = Registry::start().await;
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    registry.publish("g/locate", tool("locate", json!({"city": text}), json!({"city": text}))).await;
    registry.publish("g/weather", tool("get_weather", json!({"city": text, "days": number}), json!({}))).await;
    registry.publish("g/census", tool("census", json!({"city": number}), json!({}))).await;
    for base in ["/.well-known/mcp-tools", "/apis/registry/v3/well-known/mcp-tools"] {
        let found = async |rest: &str| {
            each(&registry.get(&format!("{base}{rest}")).await.ok()["tools"], "artifactId").join(" ")
        };
        assert_eq!(found("").await, "census weather locate");
        assert_eq!(found("?parameter=city&parameter=days").await, "weather");
        assert_eq!(found("?name=get_*").await, "weather");
        assert_eq!(found("/g/locate/compatible").await, "weather");
        assert_eq!(found("/g/weather/compatible").await, "");
        assert_eq!(registry.get(&format!("{base}/g/census")).await.ok()["name"], "census");
        registry.get(&format!("{base}/g/absent/compatible")).await.exception(404, "NotFound");
        registry.get(&format!("{base}?limit=many")).await.expect(400);
    }
    let by_structure = registry.get(&format!("{V3}/search/versions?structure=mcp_tool:parameter:days")).await.ok();
    assert_eq!(each(&by_structure["versions"], "artifactId"), ["weather"]);
}

#[tokio::test]
async fn schemas_are_served_while_agents_or_tools_are() {
    for (agents, tools, status) in [(true, false, 200), (false, true, 200), (false, false, 404)] {
        let registry = Registry::with(json!({"agent": {"enabled": agents}, "apicurio": {"mcp_tools": tools}})).await;
        let schema = registry.get("/.well-known/schemas/mcp-tool/v1").await;
        assert_eq!(
            (schema.status, schema.header("content-type") == "application/schema+json"),
            (status, status == 200)
        );
        assert_eq!(registry.get("/.well-known/mcp-tools").await.status == 200, tools);
        registry.get("/.well-known/schemas/mcp-tool/v2").await.expect(404);
    }
}

#[tokio::test]
async fn content_is_read_without_being_stored() {
    let registry = Registry::start().await;
    let schema = json!({"properties": {"a": {"$ref": "a.json#/x"}, "b": {"$ref": "#/properties/a"}}});
    let found = registry.post(&format!("{V3}/content/references"), content(&schema)).await.ok();
    assert_eq!(each(&found, "name"), ["a.json#/x"]);

    let canonical = async |query: &str, body: &'static str| {
        let request = registry.request(Method::POST, &format!("{V3}/content/canonicalize?{query}"));
        Reply::to(request.header("content-type", "application/x-yaml").body(body)).await
    };
    let reply = canonical("artifactType=PROMPT_TEMPLATE", "version: 1.0\ntemplateId: no\n").await;
    assert_eq!(
        (&*reply.text(), reply.header("content-type")),
        (r#"{"templateId":"no","version":"1.0"}"#, "application/json")
    );
    canonical("artifactType=AVRO", "{").await.exception(400, "InvalidContent");
    canonical("", "{}").await.refused(400, "artifactType");
}
