//! Services, their views, and operations.

use cardex_testkit::cards::card;
use cardex_testkit::skills::server;
use futures_util::future::join_all;
use serde_json::json;

use super::{NAME, P, agent, endpoint, ids};
use crate::harness::{Registry, V3, each};

const REQUEST: &str = "requestId=5b1f0c1e-8a4e-4c57-9d0b-3f2a6f1d7c11";

#[tokio::test]
async fn each_spec_yields_its_view() {
    let registry = Registry::start().await;
    let own = card("Planner", "1.2.0", &["plan"]);
    let service = registry.register("planner", agent(own.clone())).await;
    assert_eq!(service["@type"], "type.googleapis.com/google.cloud.agentregistry.v1.Service");
    let view = registry.get(&format!("/v1alpha/{}", service["registryResource"].as_str().unwrap())).await.ok();
    assert_eq!(view["agentId"], "urn:agent:projects-p:projects:p:locations:global:agentregistry:services:planner");
    assert_eq!((&view["displayName"], &view["version"]), (&own["name"], &own["version"]));
    assert_eq!((&view["card"]["content"], &view["skills"]), (&own, &own["skills"]));
    assert_eq!(view["protocols"][0]["type"], "A2A_AGENT");

    let interfaces = json!([{"url": "https://a.example", "protocol_binding": 1}]);
    registry.register("bare", json!({"agent_spec": {"type": 1}, "interfaces": interfaces})).await;
    let tools = json!({"tools": [{"name": "drop", "annotations": {"readOnlyHint": true}, "_meta": {"a_b": 1}}]});
    registry.register("tools", json!({"mcpServerSpec": {"type": 2, "content": tools}, "interfaces": interfaces})).await;
    registry.register("model", endpoint("https://model.example")).await;
    assert_eq!(registry.ask("agents/bare", &[]).await.ok()["protocols"][0]["type"], "CUSTOM");
    let hints = json!({"readOnlyHint": true, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true});
    let shown = registry.ask("mcpServers/tools", &[]).await.ok()["tools"].take();
    assert_eq!(shown, json!([{"name": "drop", "annotations": hints, "_meta": {"a_b": 1}}]));
    for (collection, members) in [
        ("agents", &["planner", "bare"][..]),
        ("mcpServers", &["tools"]),
        ("endpoints", &["model"]),
        ("services", &["planner", "bare", "tools", "model"]),
    ] {
        let page = registry.ask(collection, &[]).await;
        assert!(ids(&page.ok()) == members && !page.text().contains("null"), "{}", page.text());
    }
    registry.ask("endpoints/bare", &[]).await.refused(404, "NOT_FOUND");
}

#[tokio::test]
async fn a_flawed_service_is_refused_with_its_cause() {
    let registry = Registry::start().await;
    let mut both = agent(card("A", "1", &["a"]));
    both["interfaces"] = json!([{"url": "https://a.example"}]);
    for (id, service, cause) in [
        ("", endpoint("https://a.example"), "serviceId"),
        ("Upper", endpoint("https://a.example"), "serviceId"),
        ("a", json!({}), "exactly one of"),
        ("a", json!({"agentSpec": {}}), "agentSpec.type is required"),
        ("a", json!({"endpointSpec": {"type": 2}}), "must be one of NO_SPEC"),
        ("a", json!({"agentSpec": {"type": 1, "content": {"a": 1}}}), "content must be empty"),
        ("a", json!({"mcpServerSpec": {"type": 2, "content": {"tools": [{}]}}}), "needs a name"),
        ("a", json!({"colour": 1}), "unknown field `colour`"),
        ("a", endpoint("not a URL"), "/interfaces/0/url"),
        ("a", both, "interfaces must be empty"),
        ("a", agent(card("A", "1", &[])), "fieldViolations"),
    ] {
        registry.post(&format!("{P}/services?serviceId={id}"), service).await.refused(400, cause);
    }
    // A 0.3 card may have no skills, which a 1.0 card may not.
    let mut older = card("A", "1", &[]);
    older.as_object_mut().unwrap().remove("supportedInterfaces");
    (older["protocolVersion"], older["url"]) = ("0.3.0".into(), "https://a.example".into());
    registry.register("a", agent(older.clone())).await;
    let error = registry.post(&format!("{P}/services?serviceId=a"), agent(older)).await.expect(409)["error"].take();
    assert_eq!((&error["code"], &error["status"]), (&json!(409), &json!("ALREADY_EXISTS")));
    registry.get(&format!("{P}/nothing")).await.refused(404, "NOT_FOUND");
    registry.get(&format!("{P}/skills/private-a:getIamPolicy")).await.refused(501, "UNIMPLEMENTED");
}

#[tokio::test]
async fn a_mask_says_what_is_written() {
    let registry = Registry::start().await;
    let (mut own, long) = (card("A", "1", &["a"]), "é".repeat(2048));
    own["x"] = json!({"retries": 3});
    registry.register("a", agent(own.clone())).await;
    let versions = async || registry.get(&format!("{V3}/groups/p/artifacts/a/versions")).await.ok()["count"].take();

    own["x"]["retries"] = json!(3.0);
    registry.amend("services/a", json!({"description": long, "agentSpec": {"content": own}})).await.ok();
    assert_eq!(versions().await, 1);
    registry.put(&format!("{V3}/groups/p/artifacts/a"), json!({"labels": {"env": "prod"}})).await.expect(204);
    let body = json!({"displayName": "Named", "description": "ignored", "agentSpec": {"content": {"version": "2"}}});
    let service = registry.amend("services/a?updateMask=display_name,agentSpec.content.version", body).await.ok();
    assert_eq!(
        (&service["response"]["displayName"], &service["response"]["description"]),
        (&json!("Named"), &json!(long))
    );
    assert_eq!((versions().await, registry.ask("agents/a", &[]).await.ok()["version"].take()), (json!(2), json!("2")));

    registry.amend("services/a?updateMask=displayName", json!({})).await.ok();
    assert_eq!(registry.ask("agents/a", &[]).await.ok()["displayName"], "A");
    registry.amend("services/a?updateMask=colour", json!({})).await.refused(400, "updateMask names 'colour'");
    registry.amend("services/a", json!({"agentSpec": {"type": "NO_SPEC"}})).await.refused(400, "never change");
    registry.amend("services/a", json!({"description": long + "!"})).await.refused(400, "limit of 2048");
    let masked = |paths| format!("services/a?updateMask={}", vec!["displayName"; paths].join(","));
    registry.amend(&masked(64), json!({})).await.ok();
    registry.amend(&masked(65), json!({})).await.refused(400, "more paths than the limit of 64");
    registry.amend("services/b", json!({})).await.expect(404);
}

#[tokio::test]
async fn updates_keep_what_a_service_does_not_show_and_each_other() {
    let registry = Registry::start().await;
    let mut own = server("com.example/weather", "1.0.0", &["now"]);
    own["websiteUrl"] = "https://weather.example".into();
    registry.publish("p/weather", own.clone()).await;
    let interfaces =
        json!([{"url": own["remotes"][0]["url"]}, {"url": "https://b.example", "protocolBinding": "JSONRPC"}]);
    let tools = json!([{"name": "later", "inputSchema": {"type": "object"}}]);
    let bodies = [json!({"interfaces": interfaces}), json!({"mcpServerSpec": {"content": {"tools": tools}}})];
    join_all(bodies.map(|body| registry.amend("services/weather", body)))
        .await
        .iter()
        .for_each(|reply| drop(reply.ok()));
    (own["tools"], own["interfaces"]) = (tools, json!([interfaces[1]]));
    assert_eq!(
        registry.get(&format!("{V3}/groups/p/artifacts/weather/versions/branch=latest/content")).await.ok(),
        own
    );
}

#[tokio::test]
async fn a_request_id_acts_once_and_its_operation_can_be_read() {
    let registry = Registry::start().await;
    let path = format!("{P}/services?serviceId=a&{REQUEST}");
    registry.post(&path, endpoint("not a URL")).await.expect(400);
    let replies = join_all((0..8).map(|_| registry.post(&path, endpoint("https://a.example")))).await;
    let name = replies[0].ok()["name"].as_str().unwrap().to_owned();
    assert!(replies.iter().all(|reply| reply.ok()["name"] == name));
    assert_eq!(registry.get(&format!("/v1/{name}")).await.ok()["response"]["name"], format!("{NAME}/services/a"));
    registry.delete(&format!("{P}/services/a?{REQUEST}")).await.refused(400, "was used to create");
    registry.delete(&format!("{P}/services/a?requestId=1")).await.refused(400, "UUID");

    let deleted = registry.delete(&format!("{P}/services/a")).await.ok();
    assert_eq!(deleted["response"], json!({"@type": "type.googleapis.com/google.protobuf.Empty"}));
    assert_eq!(registry.post(&path, endpoint("https://a.example")).await.ok()["done"], true);
    registry.ask("services/a", &[]).await.expect(404);
    registry.delete(&format!("{P}/services/a")).await.expect(404);
    let listed = registry.ask("operations", &[("filter", "done=true metadata.verb=create")]).await.ok();
    assert_eq!(each(&listed["operations"], "name"), [&name]);
    assert_eq!(registry.post(&format!("/v1/{name}:cancel"), json!({})).await.ok(), json!({}));
    registry.delete(&format!("/v1/{name}")).await.ok();
    registry.get(&format!("/v1/{name}")).await.expect(404);
    assert_eq!(
        registry.register("a", endpoint("https://b.example")).await["interfaces"][0]["url"],
        "https://b.example"
    );
}

#[tokio::test]
async fn any_group_and_id_has_a_name_that_leads_back() {
    let registry = Registry::start().await;
    for entry in ["p~us-east1/same", "p/same", "a%2Fb~global/My Agent:v2~x", "-/-"] {
        registry.publish(entry, card("A", "1", &["a"])).await;
    }
    let all = registry.get("/v1/projects/-/locations/global/services").await.ok();
    let names = each(&all["services"], "name");
    assert_eq!(names[0], "projects/p/locations/us-east1/services/same");
    assert_eq!(names[2], "projects/a~2Fb~7Eglobal/locations/global/services/My~20Agent~3Av2~7Ex");
    assert_eq!(ids(&registry.get("/v1/projects/p/locations/-/agents").await.ok()), ["same", "same"]);
    assert_eq!(ids(&registry.get("/v1/projects/p/locations").await.ok()), ["global", "us-east1"]);
    registry.get("/v1/projects/-/locations/global/agents/same").await.refused(400, "full name");
    registry.get("/v1/projects/-/locations/global/agents/~2D").await.ok();
    registry.delete("/v1/projects/-/locations/global/services/same").await.refused(400, "one project");
    for name in names {
        assert_eq!(registry.get(&format!("/v1/{name}")).await.ok()["name"], name);
        registry.delete(&format!("/v1/{name}")).await.ok();
    }
    assert_eq!(registry.get("/v1/projects/-/locations/-/agents").await.ok(), json!({}));
}
