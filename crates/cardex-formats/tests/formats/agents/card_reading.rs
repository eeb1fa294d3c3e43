//! What is read from cards of each dialect.

use cardex_formats::ArtifactType::{self, AgentCard};
use cardex_formats::{KeyKind, Link, Unreadable};
use serde_json::{Value, json};

use super::support::*;

#[track_caller]
fn check(card: Value, dialect: &str, interfaces: &[(&str, &str, &str)]) {
    let description = analyze(AgentCard, card).description;
    assert_eq!(description.dialect.as_deref(), Some(dialect));
    let found = description.interfaces.iter().map(|at| (&*at.url, &*at.protocol_binding, &*at.protocol_version));
    assert_eq!(found.collect::<Vec<_>>(), interfaces);
}

#[track_caller]
fn check_values(card: Value, kind: KeyKind, expected: &[&str]) {
    assert_eq!(analyze(AgentCard, card).description.values(kind).collect::<Vec<_>>(), expected);
}

#[test]
fn every_dialect_yields_interfaces() {
    check(card_v1(), "1.0", &[(URL, "JSONRPC", "1.0")]);
    check(card_v03(), "0.3", &[(URL, "JSONRPC", "0.3.0")]);
    check(card_legacy(), "legacy", &[(URL, "JSONRPC", "0.3")]);
    check(edit(card_v03(), json!({"/protocolVersion": "0.2.9"})), "legacy", &[(URL, "JSONRPC", "0.2.9")]);
    check(edit(card_v03(), json!({"/protocolVersion": "1.0", "/url": ""})), "0.3", &[]);
    check(edit(card_v1(), json!({"/url": "https://old.example"})), "1.0", &[(URL, "JSONRPC", "1.0")]);
    check(json!({"supported_interfaces": [{"url": URL, "protocol_binding": "grpc"}]}), "1.0", &[(URL, "grpc", "1.0")]);
    let additional = json!([{"url": URL, "transport": "jsonrpc"}, {"url": "agent.example:443", "transport": "GRPC"}]);
    check(
        edit(card_v03(), json!({"/additionalInterfaces": additional})),
        "0.3",
        &[(URL, "JSONRPC", "0.3.0"), ("agent.example:443", "GRPC", "0.3.0")],
    );
}

#[test]
fn a_card_is_described_with_every_kind_of_key() {
    let skill = json!({"id": "Shout", "tags": ["Text", "loud"], "inputModes": ["image/png"]});
    let analysis = analyze(AgentCard, edit(card_v1(), json!({"/skills/-": skill, "/securitySchemes": {"sso": {}}})));
    assert_eq!(
        keys(&analysis).join(" "),
        "skill:echo skill:Shout capability:streaming inputmode:text/plain outputmode:text/plain \
         protocolbinding:JSONRPC protocolversion:1.0 url:https://agent.example/a2a securityscheme:sso tag:Text tag:loud"
    );
    let description = analysis.description;
    let named = [description.name.as_deref(), description.text.as_deref(), description.version.as_deref()];
    assert_eq!(named, [Some("Echo"), Some("Repeats text"), Some("1.0.0")]);
}

#[test]
fn other_spellings_and_shapes_are_understood() {
    let capabilities = json!({"push_notifications": true, "own_flag": true, "streaming": "yes"});
    check_values(json!({"capabilities": capabilities}), KeyKind::Capability, &["pushNotifications", "own_flag"]);
    check_values(json!({"capabilities": ["search", {}]}), KeyKind::Capability, &["search"]);
    check_values(json!({"supportsAuthenticatedExtendedCard": true}), KeyKind::Capability, &["extendedAgentCard"]);
    check_values(json!({"default_input_modes": "text"}), KeyKind::InputMode, &["text"]);
    check_values(json!({"skills": ["bare", {"id": 1}, {"id": "a"}, {"id": "a"}]}), KeyKind::Skill, &["a"]);
    let old = json!({"authentication": {"schemes": ["Bearer", {"type": "apiKey"}]}});
    check_values(old, KeyKind::SecurityScheme, &["Bearer", "apiKey"]);
}

#[test]
fn links_are_found_once_each() {
    let urns = ["urn:apicurio:g.h/out", "urn:apicurio:g/p@1.2", "urn:apicurio:g.h/out", "urn:apicurio:x", "see urn"];
    let link = |group: &str, artifact: &str, version: Option<&str>| Link {
        group: group.into(),
        artifact: artifact.into(),
        version: version.map(Into::into),
    };
    let links = analyze(AgentCard, json!({"skills": [{"schemas": urns}]})).description.links;
    assert_eq!(links, [link("g.h", "out", None), link("g", "p", Some("1.2"))]);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = analyze(AgentCard, card_v1());
    let saved = analyze(AgentCard, format!("\u{feff}{:#}\n", card_v1()).replace('\n', "\r\n"));
    assert_eq!((saved.description, saved.canonical), (clean.description, clean.canonical));
}

#[test]
fn what_is_no_json_object_or_is_too_large_is_unreadable() {
    for text in ["[]", "\"card\"", "name: Echo", "{", ""] {
        assert!(matches!(AgentCard.analyze(&document(text)), Err(Unreadable::Syntax(_))), "{text}");
    }
    let largest = " ".repeat((1 << 20) - 2) + "{}";
    assert!(AgentCard.analyze(&document(&largest)).is_ok());
    let refusal = AgentCard.analyze(&document(&(largest + " ")));
    assert!(matches!(refusal, Err(Unreadable::Limit(message)) if message.contains("1 MiB")));
}

#[test]
fn cards_are_detected() {
    let detect = |content: Value| ArtifactType::detect(&document(&content.to_string()));
    for card in [card_v1(), card_v03(), card_legacy(), json!({"name": "a", "description": "b", "version": "1"})] {
        assert_eq!(detect(card), Some(AgentCard));
    }
    assert_eq!(detect(json!({"name": "a", "version": "1"})), None);
}
