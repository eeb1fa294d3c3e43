//! The mechanisms that are on, as an Agent Card lists them.

use serde_json::{Map, Value, json};

use super::settings::{Mechanism, discovery_url};
use crate::Settings;

/// A card's `securitySchemes`, each in the shapes of both A2A 1.0 and 0.3. Any one of them signs a caller in.
/// `http_type` is `http`, or `httpAuth` for Apicurio's SDKs. Proxy headers are left out, since no client sends them.
pub(crate) fn security_schemes(settings: &Settings, http_type: &str) -> Map<String, Value> {
    let auth = &settings.auth;
    let key = |place: &str, name: &str| {
        let wrapped = json!({"location": place, "name": name});
        json!({"apiKeySecurityScheme": wrapped, "type": "apiKey", "name": name, "in": place, "location": place})
    };
    let http =
        |scheme: &str| json!({"httpAuthSecurityScheme": {"scheme": scheme}, "type": http_type, "scheme": scheme});
    let provider = |url| {
        let url = discovery_url(url);
        json!({"openIdConnectSecurityScheme": {"openIdConnectUrl": url}, "type": "openIdConnect", "openIdConnectUrl": url})
    };
    let mut bearer = http("Bearer");
    if auth.uses(Mechanism::Oidc) {
        bearer["bearerFormat"] = "JWT".into();
        bearer["httpAuthSecurityScheme"]["bearerFormat"] = "JWT".into();
    }
    let schemes = [
        (
            "apiKey",
            (auth.uses(Mechanism::ApiKey) || settings.agent.advertise_api_key).then(|| key("header", "X-API-Key")),
        ),
        ("bearer", (auth.uses(Mechanism::Oidc) || auth.uses(Mechanism::Kubernetes)).then_some(bearer)),
        ("oidc", auth.oidc.url.as_ref().filter(|_| auth.oidc.enabled).map(provider)),
        ("basic", auth.uses(Mechanism::Basic).then(|| http("Basic"))),
        ("session", auth.uses(Mechanism::Form).then(|| key("cookie", &auth.session.cookie))),
    ];
    schemes.into_iter().filter_map(|(name, scheme)| Some((name.to_owned(), scheme?))).collect()
}

/// A card's `securityRequirements` (A2A 1.0) and `security` (0.3) for these schemes.
pub(crate) fn security_requirements(schemes: &Map<String, Value>) -> (Value, Value) {
    let each = |requirement: fn(&String) -> Value| schemes.keys().map(requirement).collect();
    (each(|name| json!({"schemes": {name: {"list": []}}})), each(|name| json!({name: []})))
}
