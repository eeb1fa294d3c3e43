//! Any stored server as a valid `server.json` or server card, since one flawed item makes a client drop a whole page.

use serde_json::{Map, Value, json};

use super::Server;
use super::validate::{DETAILS, TEXT_LIMIT};
use crate::manifest::lenient::Lenient;
use crate::manifest::shape::{Path, Report, Shape};
use crate::{Interface, endpoint};

const SERVER_SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const CARD_SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/v1/server-card.schema.json";

/// Keys of early drafts, and what they are now. Others only changed their case.
const RENAMED: [(&str, &str); 3] =
    [("registry_name", "registryType"), ("transport_type", "type"), ("required", "isRequired")];

/// Members that are no part of a `server.json`, and are not the publisher's own additions to it either.
const NOT_LISTED: [&str; 3] = ["tools", "interfaces", "version_detail"];

/// What the catalog knows a server by. A tool list, for one, says none of this itself.
#[derive(Clone, Copy, Debug)]
pub struct Listing<'a> {
    pub name: &'a str,
    pub version: &'a str,
    /// Used where the document has none.
    pub title: Option<&'a str>,
    /// Used where the document has none.
    pub description: Option<&'a str>,
}

impl Server {
    /// Long texts are shortened, keys of early drafts are respelled, and what is still invalid is left out.
    pub fn into_server_json(self, listing: Listing) -> Value {
        let root = &self.root;
        let description = root["description"].filled().or(listing.description).filter(|text| !text.is_empty());
        let tools: Vec<_> = self.tools().map(|(name, _)| name).take(TEXT_LIMIT).collect();
        let fallback = if tools.is_empty() { listing.name.into() } else { format!("Tools: {}", tools.join(", ")) };
        let mut server = json!({
            "$schema": SERVER_SCHEMA,
            "name": listing.name,
            "description": shortened(description.unwrap_or(&fallback)),
            "version": listing.version,
        });
        let mut root = self.root;
        root["title"] = root["title"].filled().or(listing.title).map(shortened).into();
        let remotes: Vec<_> = endpoint::interfaces(&root).iter().filter_map(remote).collect();
        if root["remotes"].is_null() && !remotes.is_empty() {
            root["remotes"] = remotes.into();
        }
        for (name, shape) in &DETAILS {
            let mut value = root[name].take();
            if let Value::Array(items) = &mut value {
                *items = items.drain(..).map(respelled).collect();
                items.iter_mut().filter(|_| *name == "packages").for_each(complete_package);
            }
            if let Some(value) = valid_part(value, shape) {
                server[name] = value;
            }
        }
        for (name, value) in root.members().filter(|(name, value)| !value.is_null() && !NOT_LISTED.contains(name)) {
            server.as_object_mut().map(|members| members.entry(name).or_insert_with(|| value.clone()));
        }
        server
    }

    /// The document that a catalog entry points to: a `server.json` without packages.
    pub fn into_server_card(self, listing: Listing) -> Value {
        let mut card = self.into_server_json(listing);
        card["$schema"] = CARD_SCHEMA.into();
        card.as_object_mut().map(|members| members.shift_remove("packages"));
        card
    }
}

/// `None` for gRPC, which a `server.json` has no word for.
fn remote(interface: &Interface) -> Option<Value> {
    let is = |binding| interface.protocol_binding.eq_ignore_ascii_case(binding);
    (!is("GRPC")).then(|| json!({"type": if is("SSE") { "sse" } else { "streamable-http" }, "url": interface.url}))
}

fn shortened(text: &str) -> String {
    match text.chars().nth(TEXT_LIMIT) {
        None => text.into(),
        Some(_) => format!("{}…", format!("{text:.*}", TEXT_LIMIT - 1).trim_end()),
    }
}

/// The value if it fits, or those items of a list that do.
fn valid_part(value: Value, shape: &Shape) -> Option<Value> {
    if let Shape::List(each) = shape {
        let Value::Array(items) = value else { return None };
        return Some(items.into_iter().filter_map(|item| valid_part(item, each)).collect());
    }
    let mut report = Report::default();
    report.check(&value, shape, &Path::Root);
    report.finish().is_empty().then_some(value)
}

/// In camelCase and without nulls. The names of variables are the publisher's own, and stay.
fn respelled(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(respelled).collect(),
        Value::Object(members) => {
            let member = |(key, value): (String, Value)| match key.as_str() {
                "variables" | "_meta" => (key, value),
                _ => (present_spelling(key), respelled(value)),
            };
            members.into_iter().filter(|(_, value)| !value.is_null()).map(member).collect::<Map<_, _>>().into()
        }
        other => other,
    }
}

fn present_spelling(key: String) -> String {
    if let Some((_, present)) = RENAMED.iter().find(|(early, _)| *early == key) {
        return (*present).into();
    }
    let Some((first, rest)) = key.split_once('_') else { return key };
    let capitalised = rest.split('_').flat_map(|word| {
        word.chars().enumerate().map(|(index, letter)| if index == 0 { letter.to_ascii_uppercase() } else { letter })
    });
    first.chars().chain(capitalised).collect()
}

/// Early drafts called the identifier `name`, and knew no transport but standard input.
fn complete_package(package: &mut Value) {
    let Value::Object(members) = package else { return };
    if !members.contains_key("identifier")
        && let Some(name) = members.shift_remove("name")
    {
        members.insert("identifier".into(), name);
    }
    members.entry("transport").or_insert_with(|| json!({"type": "stdio"}));
}
