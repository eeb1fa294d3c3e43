//! The registry's own card and skills, and what is on the wire.

use cardex_a2a::{ErrorKind, TaskState};
use cardex_testkit::cards::card;
use reqwest::Method;
use serde_json::json;

use super::*;
use crate::harness::{Reply, each};

#[tokio::test]
async fn the_card_is_merged_unless_it_is_strict() {
    let registry = Registry::with(json!({"agent": {"advertise_api_key": true}})).await;
    let merged = registry.get("/.well-known/agent.json").await.ok();
    let bindings = ["JSONRPC", "HTTP+JSON", "GRPC", "JSONRPC", "HTTP+JSON", "http+json"];
    assert_eq!(each(&merged["supportedInterfaces"], "protocolBinding"), bindings);
    assert_eq!(merged["url"], format!("{}/a2a", registry.url));
    assert_eq!(merged["security"], json!([{"apiKey": []}]));
    assert_eq!(merged["supportedInterfaces"][5]["url"], registry.url);
    assert_eq!(
        registry.get("/tasks").await.ok(),
        json!({"tasks": [], "nextPageToken": "", "pageSize": 50, "totalSize": 0})
    );

    let registry = Registry::with(json!({"agent": {"advertise_api_key": true, "strict_card": true}})).await;
    let strict = registry.get("/.well-known/agent-card.json").await.ok();
    assert!(["url", "protocolVersion", "security"].iter().all(|field| strict.get(field).is_none()), "{strict}");
    assert_eq!(
        strict["securitySchemes"]["apiKey"],
        json!({"apiKeySecurityScheme": {"location": "header", "name": "X-API-Key"}})
    );
    assert_eq!(registry.publish("g/strict", strict).await["warnings"], json!([]));
    for protocol in Protocol::ALL {
        let outcome = client(&registry, protocol).call(Params::GetExtendedCard(Default::default())).await.unwrap();
        let Outcome::Card(extended) = outcome else { panic!("no card") };
        assert!(extended["capabilities"]["extensions"][0]["params"]["search"]["input"].is_object(), "{extended}");
    }
}

#[tokio::test]
async fn a_read_is_a_lone_message_and_a_write_asks_for_what_it_lacks() {
    let registry = Registry::start().await;
    let client = client(&registry, Protocol::Grpc);
    let asked = client.send(said([Part::data(json!({"operation": "publish", "group": "g"}))])).await;
    assert_eq!(asked.status.state, TaskState::InputRequired);
    assert_eq!(asked.status.message.as_ref().unwrap().parts[1].data, Some(json!({"missing": ["content"]})));
    let file = Part::file("card.json", card("Polyglot", "1", &["translate"]).to_string().as_bytes());
    let done = client.send(reply_to(&asked, said([file]))).await;
    assert_eq!(done.artifacts[0].parts[1].data.as_ref().unwrap()["entry"], "g/polyglot@1");

    let mut send = SendRequest::from(said([Part::data(json!({"skills": ["translate"], "limit": 5}))]));
    send.configuration.accepted_output_modes = vec!["text/plain".into()];
    let Ok(Outcome::Sent(Event::Message(found))) = client.call(Params::Send(send)).await else { panic!("no message") };
    assert!(matches!(&found.parts[..], [Part { text: Some(text), .. }] if text.contains("g/polyglot")), "{found:?}");
    assert_eq!(registry.get("/a2a/tasks").await.ok()["totalSize"], 1);

    let refused = client.send(said([Part::text("get g/absent")])).await;
    assert_eq!(refused.status.state, TaskState::Rejected);
    let picture = said([Part { media_type: "image/png".into(), ..Part::file("a.png", b"a") }]);
    assert_eq!(client.refusal(Params::Send(picture.into())).await.kind, ErrorKind::ContentTypeNotSupported);
}

#[tokio::test]
async fn deep_nesting_in_a_data_part_is_not_multiplied_by_indentation() {
    let (registry, mut content) = (Registry::start().await, card("A", "1", &[]));
    content["deep"] = (0..60).fold(json!(vec![0; 2000]), |inner, _| json!([inner]));
    let data = json!({"operation": "publish", "entry": "g/a", "content": content});
    client(&registry, Protocol::JsonRpc).send(said([Part::data(data)])).await;
    let stored = registry.get("/apis/registry/v3/groups/g/artifacts/a/versions/1/content").await;
    assert!(stored.ok() == content && stored.bytes.len() < 10_000, "{} bytes", stored.bytes.len());
}

#[tokio::test]
async fn errors_have_the_codes_of_the_specification() {
    let registry = Registry::start().await;
    let post = |path: &str, version: &str, body: String| {
        let request = registry.request(Method::POST, path).header("content-type", "application/json");
        Reply::to(request.header("a2a-version", version).body(body))
    };
    let rpc = |method: &str, params: Value| {
        json!({"jsonrpc": "2.0", "id": "i", "method": method, "params": params}).to_string()
    };
    for (version, body, code) in [
        ("1.0", "{".into(), -32700),
        ("1.0", "[]".into(), -32600),
        ("1.0", json!({"id": 1, "method": "GetTask"}).to_string(), -32600),
        ("1.0", rpc("tasks/get", json!({"id": "x"})), -32601),
        ("1.0", rpc("GetTask", json!({"id": 5})), -32602),
        ("1.0.1", rpc("GetTask", json!({"id": "x"})), -32001),
        ("", rpc("tasks/get", json!({"id": "x"})), -32001),
        ("2.0", rpc("GetTask", json!({"id": "x"})), -32009),
    ] {
        assert_eq!(post("/a2a", version, body.clone()).await.ok()["error"]["code"], code, "{body}");
    }
    let info = json!({"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "TASK_NOT_FOUND", "domain": "a2a-protocol.org"});
    let expected = json!({"code": 404, "status": "NOT_FOUND", "message": "there is no task 'x'", "details": [info]});
    assert_eq!(post("/a2a/tasks/x:cancel", "1.0", String::new()).await.expect(404)["error"], expected);
}

#[tokio::test]
async fn the_servers_own_refusals_come_in_each_bindings_form() {
    let registry = Registry::start().await;
    for protocol in Protocol::ALL {
        let mut client = client(&registry, protocol);
        client.headers.insert("origin", "https://elsewhere.example".parse().unwrap());
        let refusal = client.refusal(Params::Send(cue("any").into())).await;
        assert!(refusal.kind == ErrorKind::Forbidden && refusal.message.contains("Origin"), "{protocol}: {refusal:?}");
    }
}
