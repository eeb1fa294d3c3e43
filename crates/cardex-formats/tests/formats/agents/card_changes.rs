//! Compatibility of cards, and the bump that each change calls for.

use cardex_formats::ArtifactType::AgentCard;
use cardex_formats::Bump::{self, Major, Minor, Patch};
use serde_json::{Value, json};

use super::support::*;

/// Both sides are edits of the 1.0 card.
#[track_caller]
fn check(older: Value, newer: Value, bump: Bump, breaks: &[&str]) {
    check_verdict(&compare(AgentCard, edit(card_v1(), older), edit(card_v1(), newer)), bump, breaks);
}

#[test]
fn what_is_harmless_to_add_breaks_when_removed() {
    let interface = json!({"url": URL, "protocolBinding": "GRPC", "protocolVersion": "1.0"});
    let second_version = json!({"url": URL, "protocolBinding": "JSONRPC", "protocolVersion": "0.3"});
    let cases = [
        (json!({"/skills/-": {"id": "more"}}), "/skills"),
        (json!({"/capabilities/pushNotifications": true}), "/capabilities"),
        (json!({"/capabilities/extensions": [{"uri": "urn:x"}]}), "/capabilities/extensions"),
        (json!({"/supportedInterfaces/-": interface}), "/supportedInterfaces"),
        (json!({"/supportedInterfaces/-": second_version}), "/supportedInterfaces"),
        (json!({"/securitySchemes": {"sso": {}}}), "/securitySchemes"),
        (json!({"/authentication": {"schemes": ["Bearer"]}}), "/securitySchemes"),
        (json!({"/defaultInputModes/-": "image/png"}), "/modes"),
        (json!({"/defaultOutputModes/-": "image/png"}), "/modes"),
        (json!({"/skills/0/inputModes": ["text/plain", "image/png"]}), "/skills"),
    ];
    for (addition, path) in cases {
        check(json!({}), addition.clone(), Minor, &[]);
        check(addition.clone(), addition.clone(), Bump::None, &[]);
        check(addition, json!({}), Major, &[path]);
    }
}

#[test]
fn wording_is_a_patch_and_a_version_alone_is_nothing() {
    for edits in [
        json!({"/name": "Other"}),
        json!({"/description": "New"}),
        json!({"/skills/0/tags/-": "more"}),
        json!({"/supportedInterfaces/0/protocolBinding": "jsonrpc"}),
        json!({"/supportedInterfaces/0/protocolVersion": "1.0.1"}),
        json!({"/capabilities/pushNotifications": null}),
    ] {
        check(json!({}), edits, Patch, &[]);
    }
    check(json!({}), json!({"/version": "2.0.0"}), Bump::None, &[]);
}

#[test]
fn a_changed_interface_breaks() {
    for member in ["url", "protocolBinding", "protocolVersion", "tenant"] {
        check(json!({}), json!({format!("/supportedInterfaces/0/{member}"): "2.0"}), Major, &["/supportedInterfaces"]);
    }
}

#[test]
fn new_demands_break() {
    let required = json!({"/capabilities/extensions": [{"uri": "urn:x", "required": true}]});
    check(json!({}), required, Major, &["/capabilities/extensions"]);
    check(json!({}), json!({"/skills/0/outputModes": ["image/png"]}), Major, &["/skills"]);
    check(json!({}), json!({"/skills/0/security": [{"sso": []}]}), Major, &["/skills"]);
    let of_card = json!({"/security": [{"sso": []}]});
    check(of_card, json!({"/security": [{"sso": []}], "/skills/0/security": [{"sso": []}]}), Patch, &[]);
}

#[test]
fn requirements_may_only_loosen() {
    let stricter_to_looser = [
        json!([{"key": [], "sso": ["read", "write"]}]),
        json!([{"schemes": {"sso": {"list": ["read", "write"]}}}]),
        json!([{"sso": ["read"]}]),
        json!([{"sso": ["read"]}, {"key": []}]),
        json!([]),
    ];
    for pair in stricter_to_looser.map(|list| json!({"/securityRequirements": list})).windows(2) {
        check(pair[0].clone(), pair[1].clone(), Minor, &[]);
        check(pair[1].clone(), pair[0].clone(), Major, &["/securityRequirements"]);
    }
    let many: Vec<_> = (0..65).map(|number| json!({number.to_string(): []})).collect();
    check(json!({"/security": many}), json!({"/security": many}), Bump::None, &[]);
    check(json!({"/security": many}), json!({"/security": many[1..]}), Major, &["/securityRequirements"]);
}

#[test]
fn scheme_definitions_are_compared_by_meaning() {
    let scheme = |definition: Value| json!({"/securitySchemes": {"s": definition}});
    let key = scheme(json!({"type": "apiKey", "in": "header", "name": "X-Key"}));
    check(key.clone(), scheme(json!({"apiKeySecurityScheme": {"location": "header", "name": "x-key"}})), Patch, &[]);
    check(key.clone(), scheme(json!({"type": "apiKey", "in": "header", "name": "K"})), Major, &["/securitySchemes"]);
    check(key, scheme(json!({"type": "httpAuth", "scheme": "Bearer"})), Major, &["/securitySchemes"]);
    let oauth = |flow: Value| scheme(json!({"type": "oauth2", "flows": {"authorizationCode": flow}}));
    check(oauth(json!({})), oauth(json!({"scopes": {"read": ""}})), Minor, &[]);
    check(oauth(json!({"scopes": {"read": ""}})), oauth(json!({})), Major, &["/securitySchemes"]);
    check(oauth(json!({})), oauth(json!({"pkceRequired": true})), Major, &["/securitySchemes"]);
}

#[test]
fn moving_to_a_newer_dialect_need_not_break() {
    let older = json!({
        "/supportsAuthenticatedExtendedCard": true, "/capabilities/stateTransitionHistory": true,
        "/authentication": {"schemes": ["Bearer"]},
    });
    let newer = json!({
        "/supportedInterfaces/-": {"url": URL, "protocolBinding": "jsonrpc", "protocolVersion": "0.3"},
        "/capabilities/extendedAgentCard": true,
        "/securitySchemes": {"token": {"httpAuthSecurityScheme": {"scheme": "bearer"}}},
        "/securityRequirements": [{"schemes": {"token": {}}}],
    });
    check_verdict(&compare(AgentCard, edit(card_v03(), older), edit(card_v1(), newer)), Minor, &[]);
    check_verdict(&compare(AgentCard, card_v03(), card_v1()), Major, &["/supportedInterfaces"]);
}

#[test]
fn changes_name_what_changed() {
    let comparison = compare(AgentCard, card_v1(), edit(card_v1(), json!({"/skills/0/id": "say", "/name": "Say"})));
    let messages: Vec<_> = comparison.changes.iter().map(|change| &change.message).collect();
    assert_eq!(messages, ["skill 'echo' was removed", "skill 'say' was added", "'name' changed"]);
}

#[test]
fn an_unreadable_side_is_a_break() {
    check_verdict(&compare(AgentCard, card_v1(), "{"), Major, &["/document"]);
}
