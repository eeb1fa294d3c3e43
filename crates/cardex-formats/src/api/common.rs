//! Objects that OpenAPI and AsyncAPI define alike.

use std::collections::HashSet;

use serde_json::Value;

use super::grammar::Shape::{List, Object, Text};
use super::grammar::{Field, Kind, Shape, kind, may, must};
use super::{Walk, items};
use crate::manifest::lenient::Lenient;

pub(crate) const TEXTS: Shape = List(&Text);

pub(crate) static INFO: [Field; 6] = [
    must("title", Text),
    must("version", Text),
    may("description", Text),
    may("termsOfService", Text),
    may("contact", Object(&CONTACT)),
    may("license", Object(&LICENSE)),
];

static CONTACT: Kind = kind("a contact", &[&[may("name", Text), may("url", Text), may("email", Text)]]);

static LICENSE: Kind = kind("a license", &[&[must("name", Text), may("url", Text), may("identifier", Text).since(31)]])
    .with(|walk, license| walk.exclude(license, "identifier", "url"));

pub(crate) static EXTERNAL_DOCS: Kind =
    kind("external documentation", &[&[must("url", Text), may("description", Text)]]);

pub(crate) static FLOW_URLS: [Field; 3] =
    [may("authorizationUrl", Text), may("tokenUrl", Text), may("refreshUrl", Text)];

pub(crate) fn is_flow(name: &str) -> bool {
    matches!(name, "implicit" | "password" | "clientCredentials" | "authorizationCode")
}

/// The addresses that each OAuth flow needs.
pub(crate) fn check_flows<'a>(walk: &mut Walk<'a>, flows: &'a Value) {
    let needs = [
        ("implicit", "authorizationUrl"),
        ("authorizationCode", "authorizationUrl"),
        ("authorizationCode", "tokenUrl"),
        ("password", "tokenUrl"),
        ("clientCredentials", "tokenUrl"),
        ("deviceAuthorization", "deviceAuthorizationUrl"),
        ("deviceAuthorization", "tokenUrl"),
    ];
    for (flow, url) in needs {
        if flows[flow].is_object() && flows[flow].get(url).is_none() {
            walk.report(&[flow, url], format_args!("'{url}' is required"));
        }
    }
}

pub(crate) fn check_tags<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    let mut seen = HashSet::new();
    for (index, tag) in items(&holder["tags"]).iter().enumerate() {
        if let Some(name) = tag["name"].as_str().filter(|name| !seen.insert(*name)) {
            walk.report(&["tags", &index.to_string()], format_args!("the tag '{name}' is declared twice"));
        }
    }
}

pub(crate) fn check_security_scheme<'a>(walk: &mut Walk<'a>, scheme: &'a Value) {
    let needed: &[&str] = match scheme["type"].as_str() {
        // AsyncAPI has a second kind of key, which is not sent over HTTP and so has no name.
        Some("apiKey") if walk.root.get("asyncapi").is_some() => &["in"],
        Some("apiKey" | "httpApiKey") => &["name", "in"],
        Some("http") => &["scheme"],
        Some("oauth2") => &["flows"],
        Some("openIdConnect") => &["openIdConnectUrl"],
        _ => &[],
    };
    walk.require(scheme, needed);
}

/// Checks that the `security` list of an object names only declared schemes.
pub(crate) fn check_requirements(walk: &mut Walk, holder: &Value, schemes: &Value) {
    for (index, requirement) in items(&holder["security"]).iter().enumerate() {
        // OpenAPI 3.2 can also name a scheme by its URI.
        let is_uri = |name: &str| name.contains(['/', '#']);
        for (name, _) in requirement.members().filter(|(name, _)| schemes.get(name).is_none() && !is_uri(name)) {
            walk.report(
                &["security", &index.to_string(), name],
                format_args!("the security scheme '{name}' is not declared"),
            );
        }
    }
}
