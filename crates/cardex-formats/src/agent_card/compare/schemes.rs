//! Security schemes that came, went, or ask for something else.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use crate::Comparison;
use crate::agent_card::card::Card;
use crate::agent_card::security::{Kind, named_schemes, schemes, unwrap_scheme};
use crate::manifest::edits::listing;
use crate::manifest::lenient::Lenient;

const PATH: &str = "/securitySchemes";
const FLOWS: [&str; 5] = ["authorizationCode", "clientCredentials", "deviceCode", "implicit", "password"];
const FLOW_URLS: [&str; 4] = ["authorizationUrl", "deviceAuthorizationUrl", "tokenUrl", "refreshUrl"];

/// What a client relies on in a scheme, by the name of the field.
type Facts = BTreeMap<String, String>;

pub(super) fn compare(older: &Card, newer: &Card, into: &mut Comparison) {
    let (before, after) = (by_name(older), by_name(newer));
    let successors = successors(older, newer);
    let mut kept = HashSet::new();
    for (name, was) in &before {
        let successor = if was.is_none() { successors.get(name).unwrap_or(name) } else { name };
        kept.insert(successor);
        match (was, after.get(successor)) {
            (_, None) => into.broke(PATH, format!("security scheme '{name:.100}' was removed")),
            (Some(was), Some(Some(is))) => {
                compare_definitions(&format!("security scheme '{name:.100}'"), was, is, into)
            }
            _ => {}
        }
    }
    for name in after.keys().filter(|name| !kept.contains(name)) {
        into.added(PATH, format!("security scheme '{name:.100}' was added"));
    }
}

/// A 0.1 card names only mechanisms, such as `Bearer`. This finds the scheme of the newer card that carries each on.
pub(super) fn successors<'a>(older: &Card<'a>, newer: &Card<'a>) -> HashMap<&'a str, &'a str> {
    let mut by_mechanism = HashMap::new();
    for (name, definition) in schemes(newer.root) {
        by_mechanism.insert(name.to_ascii_lowercase(), name);
        if let Some((kind, body)) = definition.and_then(unwrap_scheme) {
            let mechanism = body.field("scheme").filled().unwrap_or(kind.name());
            by_mechanism.entry(mechanism.to_ascii_lowercase()).or_insert(name);
        }
    }
    let unchanged = by_name(newer);
    let successor = |name: &'a str| match unchanged.contains_key(name) {
        true => Some(name),
        false => by_mechanism.get(&name.to_ascii_lowercase()).copied(),
    };
    named_schemes(older.root).filter_map(|name| Some((name, successor(name)?))).collect()
}

fn by_name<'a>(card: &Card<'a>) -> BTreeMap<&'a str, Option<&'a Value>> {
    let mut definitions = BTreeMap::new();
    for (name, definition) in schemes(card.root) {
        definitions.entry(name).or_insert(definition);
    }
    definitions
}

fn compare_definitions(subject: &str, older: &Value, newer: &Value, into: &mut Comparison) {
    let (before, after) = (facts(older), facts(newer));
    let known = into.changes.len();
    for (field, was) in &before {
        match after.get(field) {
            Some(is) if is == was => {}
            Some(is) => into.broke(PATH, format!("{subject} changed its {field} from '{was:.200}' to '{is:.200}'")),
            // A new type says it all, without each field that went with the old one.
            None if before.get("type") != after.get("type") && field != "type" => {}
            None => into.broke(PATH, format!("{subject} no longer has its {field:.200}")),
        }
    }
    for flow in FLOWS.into_iter().filter(|flow| before.contains_key(&format!("{flow} flow"))) {
        if needs_pkce(newer, flow) && !needs_pkce(older, flow) {
            into.broke(PATH, format!("{subject} now requires PKCE in its {flow} flow"));
        }
    }
    if into.changes.len() == known
        && let Some(gained) = listing(after.keys().filter(|field| !before.contains_key(*field)))
    {
        into.added(PATH, format!("{subject} gained {gained}"));
    }
}

fn needs_pkce(scheme: &Value, flow: &str) -> bool {
    unwrap_scheme(scheme).is_some_and(|(_, body)| body.field("flows").field(flow).field("pkceRequired") == true)
}

fn facts(scheme: &Value) -> Facts {
    let mut facts = Facts::new();
    let mut note = |field: &str, value: Option<String>| facts.extend(value.map(|value| (field.to_owned(), value)));
    let exact = |value: &Value| value.filled().map(str::to_owned);
    let caseless = |value: &Value| value.filled().map(str::to_ascii_lowercase);
    let Some((kind, body)) = unwrap_scheme(scheme) else {
        note("type", exact(scheme.field("type")));
        return facts;
    };
    note("type", Some(kind.name().to_owned()));
    match kind {
        Kind::ApiKey => {
            let location = caseless(body.field("location")).or(caseless(body.field("in")));
            let in_header = location.as_deref() == Some("header");
            note("name", if in_header { caseless(body.field("name")) } else { exact(body.field("name")) });
            note("location", location);
        }
        Kind::Http => note("scheme", caseless(body.field("scheme"))),
        Kind::OpenIdConnect => note("openIdConnectUrl", exact(body.field("openIdConnectUrl"))),
        Kind::OAuth2 => {
            note("oauth2MetadataUrl", exact(body.field("oauth2MetadataUrl")));
            for name in FLOWS {
                let flow = body.field("flows").field(name);
                note(&format!("{name} flow"), flow.is_object().then(String::new));
                for url in FLOW_URLS {
                    note(&format!("{name} {url}"), exact(flow.field(url)));
                }
                for (scope, _) in flow.field("scopes").members() {
                    note(&format!("{name} scope {scope}"), Some(String::new()));
                }
            }
        }
        Kind::MutualTls => {}
    }
    facts
}
