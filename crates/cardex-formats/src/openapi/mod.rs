//! OpenAPI 2.0 to 3.2.

mod agent_card;
mod compare;
mod grammar;
mod operations;
mod rules;
mod schema;
mod swagger;

use std::collections::HashSet;

use serde_json::Value;

pub use self::agent_card::embedded_agent_card;
use crate::api::grammar::Shape;
use crate::api::{Language, Walk, items};
use crate::format::Format;
use crate::json_schema::references::Links;
use crate::manifest::lenient::Lenient;
use crate::{Analysis, Comparison, Document, Key, KeyKind, Unreadable};

static LANGUAGE: Language =
    Language { name: "OpenAPI", markers: &["openapi", "swagger"], editions: &[20, 30, 31, 32], check, keys };

pub(crate) struct OpenApi;

impl Format for OpenApi {
    fn detects(&self, document: &Document) -> bool {
        LANGUAGE.detects(document)
    }

    fn analyze(&self, document: &Document) -> Result<Analysis, Unreadable> {
        LANGUAGE.analyze(document)
    }

    fn compare(&self, older: &Document, newer: &Document) -> Option<Result<Comparison, Unreadable>> {
        Some(compare::compare(older, newer))
    }

    fn dereference(&self, document: &Document) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(LANGUAGE.dereference(document))
    }

    fn rewrite(&self, document: &Document, addresses: &[(&str, &str)]) -> Option<Result<Vec<u8>, Unreadable>> {
        Some(LANGUAGE.rewrite(document, addresses))
    }
}

fn check<'a>(walk: &mut Walk<'a>, root: &'a Value) -> Result<(), Unreadable> {
    let document = if walk.edition < 30 { &swagger::DOCUMENT } else { &grammar::DOCUMENT };
    walk.check(root, Shape::Object(document));
    rules::check_operations(walk)
}

fn keys<'a>(root: &'a Value, links: &Links<'a>) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut add = |kind, value: Option<&str>| keys.extend(value.map(|value| Key(kind, value.into())));
    for tag in items(&root["tags"]) {
        add(KeyKind::Tag, tag["name"].as_str());
    }
    let mut seen = HashSet::new();
    for (path, item) in operations::path_items(&root["paths"]) {
        add(KeyKind::Path, Some(path));
        let Some(item) = links.follow(item).filter(|item| seen.insert(std::ptr::from_ref(*item))) else { continue };
        for (_, operation) in operations::methods(item) {
            add(KeyKind::Operation, operation["operationId"].as_str());
            items(&operation["tags"]).iter().for_each(|tag| add(KeyKind::Tag, tag.as_str()));
        }
    }
    for (name, _) in root["components"]["schemas"].members().chain(root["definitions"].members()) {
        add(KeyKind::Schema, Some(name));
    }
    for (name, _) in security_schemes(root).members() {
        add(KeyKind::SecurityScheme, Some(name));
    }
    keys
}

fn security_schemes(root: &Value) -> &Value {
    root.get("securityDefinitions").unwrap_or(&root["components"]["securitySchemes"])
}
