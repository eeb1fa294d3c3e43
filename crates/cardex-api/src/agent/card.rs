//! The registry's own Agent Card.
//!
//! No single shape suits every reader. It is A2A 1.0 with the fields that 0.3 clients need beside it,
//! and Apicurio's SDKs get their own spelling of the HTTP scheme type.

use cardex_catalog::Result;
use serde_json::{Value, json};

use crate::auth;
use crate::http::{Call, Response, reply};

const SKILLS: [(&str, &str, &str, &[&str]); 5] = [
    (
        "schema-validation",
        "Schema Validation",
        "Checks a schema, API description, prompt or Agent Card, and lists each problem",
        &["schema", "validation", "avro", "json-schema", "protobuf", "openapi"],
    ),
    ("schema-search", "Schema Search", "Finds schemas and APIs in the registry", &["schema", "search", "discovery"]),
    (
        "artifact-management",
        "Artifact Management",
        "Publishes, reads and retires versioned artifacts",
        &["artifact", "crud", "versioning"],
    ),
    (
        "compatibility-check",
        "Compatibility Check",
        "Says whether a new version would break users of an older one",
        &["compatibility", "evolution", "breaking-changes"],
    ),
    ("agent-discovery", "Agent Discovery", "Finds registered agents by what they do", &["a2a", "agent", "discovery"]),
];

pub(super) async fn for_a2a_clients(call: &Call<'_>) -> Result<Response> {
    Ok(serve(call, "http"))
}

pub(super) async fn for_apicurio_clients(call: &Call<'_>) -> Result<Response> {
    Ok(serve(call, "httpAuth"))
}

fn serve(call: &Call, http_scheme_type: &str) -> Response {
    let agent = &call.app.settings.agent;
    let url = agent.url.clone().unwrap_or_else(|| call.base_url());
    let schemes = auth::security_schemes(&call.app.settings, http_scheme_type);
    let (requirements, security) = auth::security_requirements(&schemes);
    let mut card = json!({
        "name": agent.name,
        "description": agent.description,
        "version": agent.version,
        "protocolVersion": agent.protocol_version,
        "url": url,
        "supportedInterfaces": [{"url": url, "protocolBinding": "http+json", "protocolVersion": agent.protocol_version}],
        "provider": {"organization": agent.provider_organization, "url": agent.provider_url.clone().unwrap_or_else(|| call.base_url())},
        "capabilities": {"streaming": agent.streaming, "pushNotifications": agent.push_notifications, "extendedAgentCard": false},
        "skills": SKILLS.map(|(id, name, description, tags)| json!({"id": id, "name": name, "description": description, "tags": tags})),
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "securitySchemes": schemes,
        "securityRequirements": requirements,
        "security": security,
    });
    for (field, url) in [("documentationUrl", &agent.documentation_url), ("iconUrl", &agent.icon_url)] {
        if let Some(url) = url {
            card[field] = Value::from(url.as_str());
        }
    }
    reply::cacheable(call, "max-age=300", card.to_string().into())
}
