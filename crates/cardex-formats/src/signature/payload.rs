//! The bytes that a card's signature is made over. The specification and the official SDKs differ on them.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::Shape::{Each, Leaf, Message};
use crate::manifest::lenient::Lenient;
use crate::syntax;

const UNCOVERED_LIMIT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PayloadForm {
    /// The whole card, less the defaults that A2A 1.0 lets a writer leave out.
    Spec,
    /// Only the fields of A2A 1.0, less all that is empty.
    Sdk,
}

/// As much of the 1.0 model as tells which fields there are.
enum Shape {
    Leaf,
    /// The items of a list, or the values of a map.
    Each(&'static Shape),
    /// First the fields that stay even at their default, being required or having presence. Then the others.
    Message(Fields, Fields),
}

type Fields = &'static [(&'static str, Shape)];

const DESCRIPTION: (&str, Shape) = ("description", Leaf);
const TOKEN_URL: (&str, Shape) = ("tokenUrl", Leaf);
const REFRESH_URL: (&str, Shape) = ("refreshUrl", Leaf);
const SCOPES: (&str, Shape) = ("scopes", Leaf);
const REQUIREMENTS: (&str, Shape) =
    ("securityRequirements", Each(&Message(&[], &[("schemes", Each(&Message(&[], &[("list", Leaf)])))])));

const CARD: Shape = Message(
    &[
        ("name", Leaf),
        DESCRIPTION,
        ("version", Leaf),
        ("supportedInterfaces", Each(&INTERFACE)),
        ("provider", Message(&[("url", Leaf), ("organization", Leaf)], &[])),
        ("documentationUrl", Leaf),
        ("iconUrl", Leaf),
        ("capabilities", CAPABILITIES),
        ("defaultInputModes", Leaf),
        ("defaultOutputModes", Leaf),
        ("skills", Each(&SKILL)),
    ],
    &[("securitySchemes", Each(&SCHEME)), REQUIREMENTS],
);
const INTERFACE: Shape =
    Message(&[("url", Leaf), ("protocolBinding", Leaf), ("protocolVersion", Leaf)], &[("tenant", Leaf)]);
const CAPABILITIES: Shape = Message(
    &[("streaming", Leaf), ("pushNotifications", Leaf), ("extendedAgentCard", Leaf)],
    &[("extensions", Each(&Message(&[("params", Leaf)], &[("uri", Leaf), DESCRIPTION, ("required", Leaf)])))],
);
const SKILL: Shape = Message(
    &[("id", Leaf), ("name", Leaf), DESCRIPTION, ("tags", Leaf)],
    &[("examples", Leaf), ("inputModes", Leaf), ("outputModes", Leaf), REQUIREMENTS],
);
const SCHEME: Shape = Message(
    &[
        ("apiKeySecurityScheme", Message(&[("location", Leaf), ("name", Leaf)], &[DESCRIPTION])),
        ("httpAuthSecurityScheme", Message(&[("scheme", Leaf)], &[DESCRIPTION, ("bearerFormat", Leaf)])),
        ("oauth2SecurityScheme", Message(&[("flows", FLOWS)], &[DESCRIPTION, ("oauth2MetadataUrl", Leaf)])),
        ("openIdConnectSecurityScheme", Message(&[("openIdConnectUrl", Leaf)], &[DESCRIPTION])),
        ("mtlsSecurityScheme", Message(&[], &[DESCRIPTION])),
    ],
    &[],
);
const FLOWS: Shape = Message(
    &[
        (
            "authorizationCode",
            Message(&[("authorizationUrl", Leaf), TOKEN_URL, SCOPES], &[REFRESH_URL, ("pkceRequired", Leaf)]),
        ),
        ("clientCredentials", Message(&[TOKEN_URL, SCOPES], &[REFRESH_URL])),
        ("deviceCode", Message(&[("deviceAuthorizationUrl", Leaf), TOKEN_URL, SCOPES], &[REFRESH_URL])),
        ("implicit", Message(&[], &[("authorizationUrl", Leaf), REFRESH_URL, SCOPES])),
        ("password", Message(&[], &[TOKEN_URL, REFRESH_URL, SCOPES])),
    ],
    &[],
);

impl PayloadForm {
    /// `card` has no `signatures`.
    pub(super) fn of(self, card: &Value) -> Value {
        let mut payload = card.clone();
        self.reduce(&mut payload, &CARD);
        if self == Self::Sdk {
            prune(&mut payload);
        }
        payload
    }

    fn reduce(self, value: &mut Value, shape: &Shape) {
        match (shape, value) {
            (Each(shape), Value::Array(items)) => items.iter_mut().for_each(|item| self.reduce(item, shape)),
            (Each(shape), Value::Object(map)) => map.values_mut().for_each(|item| self.reduce(item, shape)),
            (Message(kept, others), Value::Object(members)) => members.retain(|name, value| {
                let find = |fields: Fields| fields.iter().find(|(known, _)| known == name).map(|(_, shape)| shape);
                let Some(shape) = find(kept).or(find(others)) else {
                    return self == Self::Spec || kept.iter().chain(*others).any(|(known, _)| reads_as(name, known));
                };
                self.reduce(value, shape);
                !value.is_null() && (find(kept).is_some() || !(is_empty(value) || *value == false))
            }),
            _ => {}
        }
    }
}

/// Every address at which a client of any dialect may look for the agent.
pub(super) fn addresses(card: &Value) -> HashSet<&str> {
    fn under<'a>(object: &'a Value, fields: &'static [&str]) -> impl Iterator<Item = &'a Value> {
        let named = object.members().filter(move |(name, _)| fields.iter().any(|field| reads_as(name, field)));
        named.flat_map(|(_, value)| value.items())
    }
    let entries = under(card, &["supportedInterfaces", "url", "additionalInterfaces", "interfaces"]);
    entries.flat_map(|entry| under(entry, &["url"]).chain([entry])).filter_map(Lenient::filled).collect()
}

/// Some readers take a field in snake_case, and some in any case.
fn reads_as(name: &str, field: &str) -> bool {
    let letters = name.chars().filter(|letter| *letter != '_');
    letters.flat_map(char::to_uppercase).eq(field.chars().flat_map(char::to_uppercase))
}

/// JSON pointers to what `whole` says and `covered` does not.
pub(super) fn uncovered(whole: &Value, covered: &Value, path: &str, found: &mut Vec<String>) {
    let mut descend = |step: &str, whole, covered| uncovered(whole, covered, &format!("{path}/{step:.80}"), found);
    match (whole, covered) {
        (Value::Object(members), Value::Object(_)) => {
            members.iter().for_each(|(name, value)| descend(&syntax::escape(name), value, &covered[name]));
        }
        (Value::Array(items), Value::Array(kept)) if items.len() == kept.len() => {
            items.iter().zip(kept).enumerate().for_each(|(at, (item, kept))| descend(&at.to_string(), item, kept));
        }
        _ if whole != covered && !is_empty(whole) && found.len() < UNCOVERED_LIMIT => found.push(path.into()),
        _ => {}
    }
}

fn prune(value: &mut Value) {
    let stays = |value: &mut Value| {
        prune(value);
        !is_empty(value)
    };
    match value {
        Value::Array(items) => items.retain_mut(stays),
        Value::Object(members) => members.retain(|_, value| stays(value)),
        _ => {}
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}
