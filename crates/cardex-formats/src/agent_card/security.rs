//! Security schemes and requirements, read alike from the 1.0, 0.3, 0.1 and Apicurio spellings.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::manifest::lenient::Lenient;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    ApiKey,
    Http,
    OAuth2,
    OpenIdConnect,
    MutualTls,
}

/// Each kind with its 1.0 wrapper key and the values of a flat `type` that mean it.
const SPELLINGS: [(Kind, &str, &[&str]); 5] = [
    (Kind::ApiKey, "apiKeySecurityScheme", &["apiKey"]),
    (Kind::Http, "httpAuthSecurityScheme", &["http", "httpAuth"]),
    (Kind::OAuth2, "oauth2SecurityScheme", &["oauth2"]),
    (Kind::OpenIdConnect, "openIdConnectSecurityScheme", &["openIdConnect"]),
    (Kind::MutualTls, "mtlsSecurityScheme", &["mutualTLS"]),
];

/// One way to be let in: every scheme that it takes, with its scopes.
pub(super) type Requirement<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

impl Kind {
    pub(super) fn name(self) -> &'static str {
        SPELLINGS[self as usize].2[0]
    }
}

/// A scheme's kind, and the object that holds its fields.
pub(super) fn unwrap_scheme(scheme: &Value) -> Option<(Kind, &Value)> {
    let wrapped = SPELLINGS.iter().map(|(kind, key, _)| (*kind, scheme.field(key))).find(|(_, body)| body.is_object());
    wrapped.or_else(|| {
        let written = scheme.field("type").as_str()?;
        let spelling = SPELLINGS.iter().find(|(.., names)| names.iter().any(|name| name.eq_ignore_ascii_case(written)));
        spelling.map(|(kind, ..)| (*kind, scheme))
    })
}

/// Every scheme by name, with its definition. Those of the 0.1 `authentication` block have none.
pub(super) fn schemes(root: &Value) -> impl Iterator<Item = (&str, Option<&Value>)> {
    let defined = root.field("securitySchemes").members().map(|(name, definition)| (name, Some(definition)));
    defined.chain(named_schemes(root).map(|name| (name, None)))
}

pub(super) fn named_schemes(root: &Value) -> impl Iterator<Item = &str> {
    let entries = root.field("authentication").field("schemes").items().iter();
    entries.filter_map(|entry| entry.filled().or(entry.field("scheme").filled()).or(entry.field("type").filled()))
}

/// The alternatives that a card or a skill demands.
pub(super) fn requirements(holder: &Value) -> BTreeSet<Requirement<'_>> {
    let current = holder.field("securityRequirements").items();
    let entries = if current.is_empty() { holder.field("security").items() } else { current };
    entries.iter().map(requirement).collect()
}

fn requirement(entry: &Value) -> Requirement<'_> {
    let schemes = if entry.field("schemes").is_object() { entry.field("schemes") } else { entry };
    let scoped =
        schemes.members().map(|(name, scopes)| (name, scopes.get("list").unwrap_or(scopes).strings().collect()));
    scoped.chain(entry.filled().map(|name| (name, BTreeSet::new()))).collect()
}
