//! AsyncAPI.

use cardex_formats::ArtifactType::AsyncApi;
use cardex_formats::{Document, KeyKind};
use serde_json::{Value, json};

use super::{analyze, api, check_problems, document, keys, referenced};

fn version_two(message: Value) -> String {
    api("asyncapi", "2.0.0", json!({"channels": {"pets": {"publish": {"operationId": "born", "message": message}}}}))
}

fn version_three(payload: Value) -> String {
    let channel = json!({"address": "pets.born", "messages": {"Pet": {"payload": payload}}});
    let operation = json!({"action": "send", "channel": {"$ref": "#/channels/pets"}});
    api("asyncapi", "3.1.0", json!({"channels": {"pets": channel}, "operations": {"born": operation}}))
}

#[test]
fn both_generations_are_described() {
    for (text, channels) in [
        (version_two(json!({"oneOf": [{"name": "Pet"}]})), &["pets"][..]),
        (version_three(json!({"type": "string"})), &["pets", "pets.born"]),
    ] {
        let analysis = analyze(AsyncApi, &text);
        assert_eq!(analysis.problems, []);
        assert_eq!(keys(&analysis, KeyKind::Channel), channels);
        assert_eq!([KeyKind::Operation, KeyKind::Message].map(|kind| keys(&analysis, kind)), [["born"], ["Pet"]]);
    }
}

#[test]
fn a_payload_is_judged_only_if_it_is_json_schema() {
    let (avro, record) = ("application/vnd.apache.avro;version=1.9.0", json!({"type": "record"}));
    check_problems(AsyncApi, &version_two(json!({"schemaFormat": avro, "payload": record})), &[]);
    check_problems(AsyncApi, &version_two(json!({"traits": [{"schemaFormat": avro}], "payload": record})), &[]);
    check_problems(AsyncApi, &version_three(json!({"schemaFormat": avro, "schema": record})), &[]);
    check_problems(AsyncApi, &version_two(json!({"payload": record})), &["/message/payload/type: must be one of"]);
    check_problems(AsyncApi, &version_three(record), &["/Pet/payload/type: must be one of"]);
}

#[test]
fn flaws_have_pointers() {
    let server = json!({"url": "a", "protocol": "mqtt", "security": [{"key": []}]});
    for (version, members, expected) in [
        ("2.6.0", json!({}), "/channels: 'channels' is required"),
        ("2.6.0", json!({"channels": {}, "operations": {}}), "'operations' is not a field"),
        ("2.6.0", json!({"channels": {}, "servers": {"a": server}}), "/servers/a/security/0/key"),
        ("2.6.0", json!({"channels": {"a": {"servers": ["b"]}}}), "the server 'b' is not declared"),
        ("3.0.0", json!({"servers": {"a": {"protocol": "mqtt"}}}), "/servers/a/host"),
        ("3.0.0", json!({"channels": {"a": {"address": "{id}"}}}), "the parameter 'id' is not declared"),
        ("3.0.0", json!({"operations": {"a": {"action": "send", "channel": {"$ref": "#/b"}}}}), "does not resolve"),
    ] {
        check_problems(AsyncApi, &api("asyncapi", version, members), &[expected]);
    }
}

#[test]
fn references_are_listed_inlined_and_rewritten() {
    let text = version_three(json!({"$ref": "pet.json"}));
    assert_eq!(analyze(AsyncApi, &text).reference_names, ["pet.json"]);
    let whole = Document { references: &[referenced("pet.json", r#"{"type": "string"}"#)], ..document(&text) };
    let parsed = |bytes: &[u8]| serde_json::from_slice::<Value>(bytes).unwrap();
    let inlined = AsyncApi.dereference(&whole).unwrap().unwrap();
    assert_eq!(parsed(&inlined), parsed(version_three(json!({"type": "string"})).as_bytes()));
    let rewritten = AsyncApi.rewrite(&whole, &[("pet.json", "/pet")]).unwrap().unwrap();
    assert_eq!(parsed(&rewritten), parsed(version_three(json!({"$ref": "/pet"})).as_bytes()));
}
