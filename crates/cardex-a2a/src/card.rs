//! Moves an Agent Card between the shapes of 1.0 and 0.3, and lists the interfaces that [`crate::serve`] has.

use serde_json::{Value, json};

use crate::legacy::{Edit, wrap};
use crate::{Object, Protocol};

/// A security scheme's wrapper in 1.0, and its type in 0.3.
const SCHEMES: [(&str, &str); 5] = [
    ("apiKeySecurityScheme", "apiKey"),
    ("httpAuthSecurityScheme", "http"),
    ("oauth2SecurityScheme", "oauth2"),
    ("openIdConnectSecurityScheme", "openIdConnect"),
    ("mtlsSecurityScheme", "mutualTLS"),
];

/// The `supportedInterfaces` of an agent at `url`. gRPC has no paths, so there `tenant` tells agents apart.
pub fn interfaces(url: &str, tenant: Option<&str>) -> Vec<Value> {
    let interface = |protocol: Protocol| {
        let mut interface =
            json!({"url": url, "protocolBinding": protocol.binding().name(), "protocolVersion": protocol.version()});
        if protocol == Protocol::Grpc {
            let uri: http::Uri = url.parse().ok()?;
            let usual_port = if uri.scheme_str() == Some("https") { 443 } else { 80 };
            interface["url"] = format!("{}:{}", uri.host()?, uri.port_u16().unwrap_or(usual_port)).into();
            tenant.into_iter().for_each(|tenant| interface.set("tenant", tenant));
        }
        Some(interface)
    };
    Protocol::ALL.into_iter().filter_map(interface).collect()
}

/// Adds to a card of 1.0 the fields that clients of 0.3 need, so that both can read it.
pub fn merge_legacy(card: &mut Value) {
    let listed = card["supportedInterfaces"].as_array().into_iter().flatten();
    let is_legacy = |interface: &&Value| interface["protocolVersion"].as_str().is_some_and(|it| it.starts_with("0."));
    let as_legacy = |interface: &Value| json!({"url": interface["url"], "transport": interface["protocolBinding"]});
    let legacy: Vec<_> = listed.clone().filter(is_legacy).map(as_legacy).collect();
    if let Some(mut first) = legacy.first().cloned().or_else(|| listed.map(as_legacy).next()) {
        card.adopt(&mut first, &[("url", "url"), ("transport", "preferredTransport")]);
        card.set("additionalInterfaces", legacy);
    }
    card.set("protocolVersion", "0.3.0");
    card.set("supportsAuthenticatedExtendedCard", card["capabilities"]["extendedAgentCard"] == true);
    add_legacy_security(card);
    card.each("skills", add_legacy_security);
    for scheme in schemes(card) {
        let Some((wrapper, name)) = SCHEMES.iter().find(|(wrapper, _)| scheme[wrapper].is_object()) else { continue };
        for (field, value) in scheme[wrapper].as_object().cloned().unwrap_or_default() {
            if field == "location" {
                scheme.set("in", value.clone());
            }
            scheme.set(&field, value);
        }
        scheme.set("type", *name);
    }
}

/// Turns a card of 0.3, or a merged one, into one of 1.0.
pub fn upgrade(card: &mut Value) {
    let version = card.remove("protocolVersion").unwrap_or_else(|| "0.3".into());
    let first =
        json!({"url": card.remove("url"), "transport": card.remove("preferredTransport").unwrap_or("JSONRPC".into())});
    let others = card.remove("additionalInterfaces").unwrap_or_default();
    if card.get("supportedInterfaces").is_none() {
        let others = others.as_array().into_iter().flatten().filter(|other| **other != first);
        let listed = [&first].into_iter().chain(others).filter(|interface| interface["url"].is_string());
        let listed =
            listed.map(|it| json!({"url": it["url"], "protocolBinding": it["transport"], "protocolVersion": version}));
        card.set("supportedInterfaces", listed.collect::<Value>());
    }
    let extended = card.remove("supportsAuthenticatedExtendedCard");
    card.at("capabilities", |capabilities| {
        capabilities.remove("stateTransitionHistory");
        extended.into_iter().for_each(|extended| capabilities.set("extendedAgentCard", extended));
    });
    upgrade_security(card);
    card.each("skills", upgrade_security);
    schemes(card).for_each(upgrade_scheme);
}

fn upgrade_scheme(scheme: &mut Value) {
    if let Some((wrapper, _)) = SCHEMES.iter().find(|(wrapper, _)| scheme.get(wrapper).is_some()) {
        return scheme.keep(&[wrapper]);
    }
    let given = scheme["type"].as_str().unwrap_or_default().replace("httpAuth", "http");
    let Some((wrapper, _)) = SCHEMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(&given)) else { return };
    scheme.remove("type");
    scheme.rename("in", "location");
    // 1.0 has room for one flow.
    if let Some(flows) = scheme.get_mut("flows").and_then(Value::as_object_mut) {
        *flows = std::mem::take(flows).into_iter().filter(|(_, flow)| flow.is_object()).take(1).collect();
    }
    *scheme = wrap(wrapper, scheme.take());
}

fn schemes(card: &mut Value) -> impl Iterator<Item = &mut Value> {
    card.get_mut("securitySchemes").and_then(Value::as_object_mut).into_iter().flat_map(Object::values_mut)
}

fn add_legacy_security(holder: &mut Value) {
    let Some(requirements) = holder["securityRequirements"].as_array() else { return };
    let scopes = |scopes: &Value| scopes.get("list").cloned().unwrap_or_else(|| json!([]));
    let security: Value = requirements.iter().map(|requirement| mapped(&requirement["schemes"], scopes)).collect();
    holder.set("security", security);
}

fn upgrade_security(holder: &mut Value) {
    let Some(Value::Array(security)) = holder.remove("security") else { return };
    let upgraded = security.iter().map(|schemes| wrap("schemes", mapped(schemes, |scopes| json!({"list": scopes}))));
    holder.set("securityRequirements", upgraded.collect::<Value>());
}

fn mapped(object: &Value, map: impl Fn(&Value) -> Value) -> Value {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.clone(), map(value))).collect()
}
