//! The FULL level for cards of each dialect.

use cardex_formats::ArtifactType::AgentCard;
use serde_json::{Value, json};

use super::support::*;

#[track_caller]
fn check(card: Value, edits: Value, pointers: &[&str]) {
    check_problems(AgentCard, edit(card, edits), pointers);
}

#[test]
fn a_card_is_judged_by_its_own_dialect() {
    for card in [card_v1(), card_v03(), card_legacy()] {
        check(card, json!({"/x-unknown": 1}), &[]);
    }
    check(card_v1(), json!({"/skills/0/tags": []}), &["/skills/0/tags"]);
    check(card_v03(), json!({"/skills/0/tags": []}), &[]);
    check(card_v03(), json!({"/skills/0/tags": null, "/url": null}), &["/url", "/skills/0/tags"]);
    check(card_v1(), json!({"/provider": {"organization": "Acme"}}), &["/provider/url"]);
    check(card_legacy(), json!({"/provider": {"organization": "Acme"}}), &[]);
    check(card_v1(), json!({"/supportedInterfaces": [], "/skills": []}), &["/supportedInterfaces", "/skills"]);
}

#[test]
fn every_problem_is_listed_with_what_to_do() {
    let edits = json!({
        "/name": " ", "/capabilities/streaming": "yes", "/supportedInterfaces/0/protocolVersion": null,
        "/skills/-": "bare", "/defaultInputModes": null, "/default_input_modes": [], "/securitySchemes": {"a/b": 1},
    });
    let problems = analyze(AgentCard, edit(card_v1(), edits)).problems;
    assert_eq!(
        problems.iter().map(|problem| format!("{} {}", problem.path, problem.message)).collect::<Vec<_>>(),
        [
            "/name 'name' must not be blank",
            "/capabilities/streaming 'capabilities.streaming' must be true or false, but is a string",
            "/supportedInterfaces/0/protocolVersion 'supportedInterfaces[0].protocolVersion' is required: add it as a string",
            "/skills/1 'skills[1]' must be an object, but is a string",
            "/defaultInputModes 'defaultInputModes' is required: rename 'default_input_modes' to it",
            "/securitySchemes/a~1b 'securitySchemes.a/b' must be an object, but is a number",
        ]
    );
}

#[test]
fn an_address_suits_its_binding() {
    let cases = [
        ("JSONRPC", "HTTP://[::1]:8080/a", true),
        ("JSONRPC", "agent.example:443", false),
        ("JSONRPC", "ftp://agent.example", false),
        ("JSONRPC", "https://agent.example:65536", false),
        ("JSONRPC", "https://{host}/a2a", false),
        ("JSONRPC", "https:///a2a", false),
        ("grpc", "agent.example:443", true),
        ("GRPC", "https://agent.example", true),
        ("GRPC", "agent.example", false),
    ];
    for (binding, url, valid) in cases {
        let edits = json!({"/supportedInterfaces/0/url": url, "/supportedInterfaces/0/protocolBinding": binding});
        check(card_v1(), edits, if valid { &[] } else { &["/supportedInterfaces/0/url"] });
        check(card_v03(), json!({"/url": url, "/preferredTransport": binding}), if valid { &[] } else { &["/url"] });
    }
}

#[test]
fn older_cards_need_whole_security_schemes() {
    let schemes = json!({
        "fine": {"type": "apiKey", "name": "X-Key", "in": "header"}, "bare": {"type": "http"}, "odd": {"type": "none"},
        "wrapped": {"oauth2SecurityScheme": {}},
    });
    let pointers = [
        "/securitySchemes/bare/scheme",
        "/securitySchemes/odd/type",
        "/securitySchemes/wrapped/oauth2SecurityScheme/flows",
    ];
    check(card_v03(), json!({"/securitySchemes": schemes}), &pointers);
    check(card_v03(), json!({"/security": {"fine": []}}), &["/security"]);
}

#[test]
fn a_report_is_bounded() {
    let problems = analyze(AgentCard, edit(card_v1(), json!({"/skills": vec![json!({}); 1000]}))).problems;
    assert_eq!(problems.len(), 1001);
    assert!(problems[1000].message.starts_with("3000 more problems"));
}
