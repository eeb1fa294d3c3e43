//! The registry's own Agent Card.
//!
//! No single shape suits every reader. It is A2A 1.0 with the fields that 0.3 clients need beside it,
//! and Apicurio's SDKs get their own spelling of the HTTP scheme type.

use cardex_catalog::Result;
use cardex_runtime::skills::{Operation, Skill};
use serde_json::{Map, Value, json};

use super::BASE;
use super::skills::{INPUT_MODES, OUTPUT_MODES};
use crate::auth;
use crate::http::{Call, Response, reply};

const OPERATIONS_EXTENSION: &str = "urn:cardex:a2a:operations";

pub(super) async fn for_a2a_clients(call: &Call<'_>) -> Result<Response> {
    Ok(serve(call, if call.app.settings.agent.strict_card { strict(call) } else { merged(call, "http") }))
}

pub(super) async fn for_apicurio_clients(call: &Call<'_>) -> Result<Response> {
    Ok(serve(call, merged(call, "httpAuth")))
}

/// For a caller who is signed in. It adds the JSON Schemas of the data that each operation takes and gives.
pub(super) fn extended(call: &Call) -> Value {
    let schemas = |operation: &Operation| {
        (operation.name().to_owned(), json!({"input": operation.input_schema(), "output": operation.output_schema()}))
    };
    let mut card = strict(call);
    card["capabilities"]["extensions"] = json!([{
        "uri": OPERATIONS_EXTENSION,
        "description": "A data part names one of these as `operation`, beside the fields of its input.",
        "params": Operation::ALL.iter().map(schemas).collect::<Map<_, _>>(),
    }]);
    card
}

fn serve(call: &Call, card: Value) -> Response {
    reply::cacheable(call, "max-age=300", card.to_string().into())
}

fn merged(call: &Call, http_scheme_type: &str) -> Value {
    let (mut card, version) = (strict(call), &call.app.settings.agent.protocol_version);
    cardex_a2a::card::merge_legacy(&mut card);
    card["protocolVersion"] = version.as_str().into();
    card["securitySchemes"] = auth::security_schemes(&call.app.settings, http_scheme_type).into();
    // As Apicurio documents it. It is last, because the official SDKs know no binding of this spelling.
    let documented = json!({"url": root(call), "protocolBinding": "http+json", "protocolVersion": version});
    card["supportedInterfaces"].as_array_mut().expect("it was made a list").push(documented);
    card
}

fn strict(call: &Call) -> Value {
    let agent = &call.app.settings.agent;
    let mut card = json!({
        "name": agent.name,
        "description": agent.description,
        "version": agent.version,
        "supportedInterfaces": cardex_a2a::card::interfaces(&format!("{}{BASE}", root(call).trim_end_matches('/')), None),
        "provider": {"organization": agent.provider_organization, "url": agent.provider_url.clone().unwrap_or_else(|| call.base_url())},
        "capabilities": {"streaming": agent.streaming, "pushNotifications": agent.push_notifications, "extendedAgentCard": true},
        "skills": Skill::ALL.map(skill),
        "defaultInputModes": INPUT_MODES,
        "defaultOutputModes": OUTPUT_MODES,
    });
    let schemes = auth::security_schemes(&call.app.settings, "http");
    (card["securityRequirements"], _) = auth::security_requirements(&schemes);
    card["securitySchemes"] = schemes.into();
    for (field, url) in [("documentationUrl", &agent.documentation_url), ("iconUrl", &agent.icon_url)] {
        if let Some(url) = url {
            card[field] = Value::from(url.as_str());
        }
    }
    cardex_a2a::card::upgrade(&mut card);
    card
}

fn root(call: &Call) -> String {
    call.app.settings.agent.url.clone().unwrap_or_else(|| call.base_url())
}

fn skill(skill: Skill) -> Value {
    let (name, description, tags): (_, _, &[_]) = match skill {
        Skill::SchemaValidation => (
            "Schema Validation",
            "Checks a schema, API description, prompt or Agent Card, and lists each problem",
            &["schema", "validation", "avro", "json-schema", "protobuf", "openapi"],
        ),
        Skill::SchemaSearch => {
            ("Schema Search", "Finds schemas and APIs in the registry", &["schema", "search", "discovery"])
        }
        Skill::ArtifactManagement => (
            "Artifact Management",
            "Publishes, reads and retires versioned artifacts",
            &["artifact", "crud", "versioning"],
        ),
        Skill::CompatibilityCheck => (
            "Compatibility Check",
            "Says whether a new version would break users of an older one",
            &["compatibility", "evolution", "breaking-changes"],
        ),
        Skill::AgentDiscovery => {
            ("Agent Discovery", "Finds registered agents by what they do", &["a2a", "agent", "discovery"])
        }
    };
    json!({"id": skill.id(), "name": name, "description": description, "tags": tags, "examples": skill.examples()})
}
