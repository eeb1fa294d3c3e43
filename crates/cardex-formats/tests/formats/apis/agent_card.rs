//! The Agent Card embedded in an OpenAPI document.

use cardex_formats::embedded_agent_card;
use serde_json::{Value, json};

use super::{document, openapi};

/// The card of a valid document after an edit, or the paths of its problems.
fn card(edit: impl FnOnce(&mut Value)) -> Result<Value, Vec<String>> {
    let skill = json!({"id": "find", "name": "Find", "description": "Finds a pet", "tags": ["pets"]});
    let extension =
        json!({"capabilities": {}, "skills": [skill], "defaultInputModes": ["text"], "defaultOutputModes": ["text"]});
    let mut root = json!({
        "openapi": "3.0.0",
        "info": {"title": "Pets", "description": "Sells pets", "version": "1", "x-agent-card": extension},
        "servers": [{"url": "https://{host}/v1", "variables": {"host": {"default": "pets.example"}}}],
    });
    edit(&mut root);
    match embedded_agent_card(&document(&root.to_string())).unwrap() {
        Ok(bytes) => Ok(serde_json::from_slice(&bytes).unwrap()),
        Err(problems) => Err(problems.into_iter().map(|problem| problem.path).collect()),
    }
}

#[test]
fn there_is_none_without_the_extension_under_info() {
    assert!(embedded_agent_card(&document(&openapi("3.0.0", json!({})))).is_none());
    assert!(embedded_agent_card(&document(&openapi("3.0.0", json!({"x-agent-card": {}})))).is_none());
}

#[test]
fn what_the_extension_omits_is_derived() {
    let derived = card(|root| root["info"]["x-agent-card"]["name"] = "Shop".into()).unwrap();
    assert_eq!([&derived["name"], &derived["description"], &derived["version"]], ["Shop", "Sells pets", "1"]);
    let interface = json!({"url": "https://pets.example/v1", "protocolBinding": "http+json", "protocolVersion": "1.0"});
    assert_eq!(derived["supportedInterfaces"], json!([interface]));
}

#[test]
fn explicit_interfaces_make_servers_irrelevant() {
    let interfaces = json!([{"url": "https://a.example", "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]);
    let explicit = card(|root| {
        root["servers"][0]["url"] = "/v1".into();
        root["info"]["x-agent-card"]["supportedInterfaces"] = interfaces.clone();
    });
    assert_eq!(explicit.unwrap()["supportedInterfaces"], interfaces);
}

#[test]
fn problems_point_into_the_openapi_document() {
    for (pointer, value, expected) in [
        ("/servers/0/url", json!("/v1"), "/servers/0/url"),
        ("/servers/0/url", json!("ftp://a.example"), "/servers/0/url"),
        ("/servers/0/variables/host/default", json!(1), "/servers/0/url"),
        ("/servers", json!([]), "/servers"),
        ("/info/title", json!(""), "/info/title"),
        ("/info/x-agent-card", json!("yes"), "/info/x-agent-card"),
        ("/info/x-agent-card/skills/0/tags", json!([]), "/info/x-agent-card/skills/0/tags"),
    ] {
        assert_eq!(card(|root| *root.pointer_mut(pointer).unwrap() = value).unwrap_err(), [expected], "{pointer}");
    }
}

#[test]
fn explicit_malformed_values_are_not_replaced() {
    for member in ["name", "supportedInterfaces"] {
        let paths = card(|root| {
            root["info"]["x-agent-card"][member] = Value::Null;
            root["info"]["x-agent-card"]["url"] = "https://a.example".into();
        });
        assert_eq!(paths.unwrap_err(), [format!("/info/x-agent-card/{member}")]);
    }
}

#[test]
fn deep_nesting_is_not_multiplied_by_indentation() {
    let deep = (0..60).fold(json!(vec![1; 1000]), |inner, _| json!([inner]));
    let skill = json!({"id": "a", "name": "A", "description": "A", "tags": ["a"]});
    let extension = json!({
        "capabilities": {}, "skills": [skill], "defaultInputModes": ["text"], "defaultOutputModes": ["text"], "x": deep,
    });
    let info = json!({"title": "A", "description": "A", "version": "1", "x-agent-card": extension});
    let text = json!({"openapi": "3.0.0", "info": info, "servers": [{"url": "https://a.example"}]}).to_string();
    let card = embedded_agent_card(&document(&text)).unwrap().unwrap();
    let whole = cardex_formats::ArtifactType::OpenApi.dereference(&document(&text)).unwrap().unwrap();
    assert!(card.len().max(whole.len()) < 2 * text.len());
}
