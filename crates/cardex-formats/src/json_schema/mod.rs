//! JSON Schema, from draft 4 to 2020-12.

mod compare;
mod keywords;
pub(crate) mod references;
mod validity;

use serde_json::Value;

pub(crate) use self::compare::{Comparer, compare_values};
use self::references::{Links, Parsed};
use self::validity::Draft;
use crate::agent_card::AgentCard;
use crate::format::Format;
use crate::manifest;
use crate::manifest::index::Keys;
use crate::manifest::lenient::Lenient;
use crate::{Analysis, Comparison, Description, Document, KeyKind, Unreadable, syntax};

pub(crate) struct JsonSchema;

impl Format for JsonSchema {
    fn detects(&self, document: &Document) -> bool {
        let is_schema = |root: &Value| {
            let holds_schemas =
                |named: &serde_json::Map<_, _>| named.values().all(|member| member.is_object() || member.is_boolean());
            root["$schema"].as_str().is_some_and(|uri| uri.contains("json-schema.org"))
                || root["properties"].as_object().is_some_and(holds_schemas) && root["type"] != "record"
        };
        // Cards are tried later and allow unknown members; a schema that has a card's members also has a type.
        let is_card = || AgentCard.detects(document) && read(document).is_ok_and(|root| root.get("type").is_none());
        manifest::detects(document, &["json-schema.org", "\"properties\""], syntax::json, is_schema) && !is_card()
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        let root = read(document)?;
        let referenced = Parsed::new(document.references);
        let links = Links::new(&root, &referenced);
        links.check_chains()?;
        let draft = Draft::of(&root);
        let mut problems = draft.check(&root);
        problems.extend(links.unresolved());
        let (description, reference_names) = (describe(&root, draft), links.external_names());
        Ok(Analysis { description, problems, reference_names, canonical: Some(syntax::canonical_json(root)) })
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(read(older).and_then(|old| {
            let mut comparison = Comparison::default();
            compare_values(&old, &read(newer)?, (older.references, newer.references), "", &mut comparison);
            Ok(comparison)
        }))
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        let inlined = read(document).and_then(|root| references::inline(&root, document.references));
        Some(inlined.map(|root| root.to_string().into_bytes()))
    }

    fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(read(document).map(|mut root| {
            references::rewrite(&mut root, addresses);
            root.to_string().into_bytes()
        }))
    }
}

/// YAML counts where it is labelled so, since the parts of an OpenAPI document are stored as schemas.
fn read(document: &Document) -> Result<Value, Unreadable> {
    let parse = if document.media_type.contains("yaml") { syntax::json_or_yaml } else { syntax::json };
    parse(&syntax::text(document.bytes)?)
}

fn describe(root: &Value, draft: Draft) -> Description {
    let names = |value| Value::members(value).map(|(name, _)| name);
    let mut properties = Vec::new();
    references::each_object(root, |schema| properties.extend(names(&schema["properties"])));
    let keys = Keys::new()
        .with(KeyKind::Property, properties)
        .with(KeyKind::Definition, names(&root["definitions"]).chain(names(&root["$defs"])));
    Description {
        dialect: draft.is_declared.then(|| draft.name.into()),
        name: root["title"].as_str().map(Into::into),
        text: root["description"].as_str().map(Into::into),
        keys: keys.finish(),
        ..Description::default()
    }
}
