//! The rules of AsyncAPI that span several fields or objects.

use std::collections::HashSet;

use serde_json::Value;

use super::directions;
use crate::api::schema::JSON_SCHEMA;
use crate::api::{Walk, common, items, placeholders};
use crate::manifest::lenient::Lenient;

pub(super) fn check_document<'a>(walk: &mut Walk<'a>, root: &'a Value) {
    common::check_tags(walk, root);
    if walk.edition >= 30 {
        return;
    }
    let mut ids = HashSet::new();
    for (name, channel) in root["channels"].members() {
        for (direction, operation) in directions(channel) {
            if let Some(id) = operation["operationId"].as_str().filter(|id| !ids.insert(*id)) {
                walk.report(
                    &["channels", name, direction, "operationId"],
                    format_args!("the operation id '{id}' is used twice"),
                );
            }
        }
    }
}

pub(super) fn check_security<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    // From 3.0 on, the list holds the schemes themselves.
    if walk.edition < 30 {
        common::check_requirements(walk, holder, &walk.root["components"]["securitySchemes"]);
    }
}

pub(super) fn check_channel<'a>(walk: &mut Walk<'a>, channel: &'a Value) {
    for (index, server) in items(&channel["servers"]).iter().enumerate() {
        if let Some(name) = server.as_str().filter(|name| walk.root["servers"].get(name).is_none()) {
            walk.report(&["servers", &index.to_string()], format_args!("the server '{name}' is not declared"));
        }
    }
    match &channel["address"] {
        Value::Null => {}
        Value::String(address) => {
            for name in placeholders(address).filter(|name| channel["parameters"].get(name).is_none()) {
                walk.report(&["address"], format_args!("the parameter '{name}' is not declared"));
            }
        }
        _ => walk.report(&["address"], "must be a string or null"),
    }
}

pub(super) fn check_operation<'a>(walk: &mut Walk<'a>, operation: &'a Value) {
    check_security(walk, operation);
    if walk.edition >= 30 && operation["channel"].is_object() && operation["channel"].get("$ref").is_none() {
        walk.report(&["channel"], "must be a reference to a channel");
    }
}

pub(super) fn check_location<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    let is_expression = |text: &str| text.starts_with("$message.header") || text.starts_with("$message.payload");
    if holder["location"].as_str().is_some_and(|location| !is_expression(location)) {
        walk.report(&["location"], "must start with '$message.header' or '$message.payload'");
    }
}

/// Before 3.0 the message, or one of its traits, says which language the payload is in.
pub(super) fn check_message<'a>(walk: &mut Walk<'a>, message: &'a Value) {
    let Some(payload) = message.get("payload").filter(|_| walk.edition < 30) else { return };
    let traits = items(&message["traits"]).iter().map(|each| walk.links.follow(each));
    if traits.chain([Some(message)]).all(|source| source.is_some_and(is_json_schema)) {
        walk.check_at("payload", payload, JSON_SCHEMA);
    }
}

pub(super) fn check_multi_format<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    if let Some(schema) = holder.get("schema").filter(|_| is_json_schema(holder)) {
        walk.check_at("schema", schema, JSON_SCHEMA);
    }
}

fn is_json_schema(holder: &Value) -> bool {
    let families = ["application/vnd.aai.asyncapi", "application/schema+"];
    holder["schemaFormat"].as_str().is_none_or(|format| families.iter().any(|family| format.starts_with(family)))
}
