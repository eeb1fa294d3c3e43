//! AsyncAPI 2.0 to 3.1.

mod grammar;
mod rules;

use std::collections::HashSet;

use serde_json::Value;

use crate::api::grammar::Shape;
use crate::api::{Language, Walk, items};
use crate::format::Format;
use crate::json_schema::references::Links;
use crate::manifest::lenient::Lenient;
use crate::{Analysis, Document, Key, KeyKind, Unreadable};

static LANGUAGE: Language =
    Language { name: "AsyncAPI", markers: &["asyncapi"], editions: &[20, 21, 22, 23, 24, 25, 26, 30, 31], check, keys };

pub(crate) struct AsyncApi;

impl Format for AsyncApi {
    fn detects(&self, document: &Document) -> bool {
        LANGUAGE.detects(document)
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        LANGUAGE.analyze(document)
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(LANGUAGE.dereference(document))
    }

    fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(LANGUAGE.rewrite(document, addresses))
    }
}

fn check<'a>(walk: &mut Walk<'a>, root: &'a Value) -> Result<(), Unreadable> {
    walk.check(root, Shape::Object(&grammar::DOCUMENT));
    Ok(())
}

/// The operations of a 2.x channel.
fn directions(channel: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    ["publish", "subscribe"].into_iter().filter_map(|direction| Some((direction, channel.get(direction)?)))
}

fn keys<'a>(root: &'a Value, links: &Links<'a>) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut add = |kind, value: Option<&str>| keys.extend(value.map(|value| Key(kind, value.into())));
    let follow = |value| links.follow(value).unwrap_or(value);
    for tag in items(&root["tags"]).iter().chain(items(&root["info"]["tags"])) {
        add(KeyKind::Tag, follow(tag)["name"].as_str());
    }
    let mut seen = HashSet::new();
    for (name, channel) in root["channels"].members() {
        add(KeyKind::Channel, Some(name));
        let channel = follow(channel);
        if !seen.insert(std::ptr::from_ref(channel)) {
            continue;
        }
        add(KeyKind::Channel, channel["address"].as_str());
        channel["messages"].members().for_each(|(name, _)| add(KeyKind::Message, Some(name)));
        for (_, operation) in directions(channel) {
            add(KeyKind::Operation, operation["operationId"].as_str());
            for message in items(&operation["message"]["oneOf"]).iter().chain([&operation["message"]]) {
                add(KeyKind::Message, message["name"].as_str().or(message["messageId"].as_str()));
            }
        }
    }
    let components = &root["components"];
    for (kind, named) in [
        (KeyKind::Operation, &root["operations"]),
        (KeyKind::Message, &components["messages"]),
        (KeyKind::Schema, &components["schemas"]),
        (KeyKind::SecurityScheme, &components["securitySchemes"]),
    ] {
        named.members().for_each(|(name, _)| add(kind, Some(name)));
    }
    keys
}
