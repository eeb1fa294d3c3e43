//! Assembles the Agent Card that a document embeds as `info.x-agent-card`.

use serde_json::{Map, Value, json};

use crate::api::{items, object_mentioning};
use crate::{ArtifactType, Document, Problem, Unreadable, syntax};

const EXTENSION: &str = "x-agent-card";
const POINTER: &str = "/info/x-agent-card";
const INTERFACES: &str = "supportedInterfaces";
/// Members of the card, and those of `info` that stand in for them.
const DERIVED: [(&str, &str); 3] = [("name", "title"), ("description", "description"), ("version", "version")];
const MAX_URL_BYTES: usize = 8192;

/// The card as JSON, or its problems with pointers into the OpenAPI document. `None` without the extension.
pub fn embedded_agent_card(openapi: &Document) -> Option<Result<Vec<u8>, Vec<Problem>>> {
    let root = object_mentioning(openapi, &[EXTENSION])?;
    Some(match root["info"].get(EXTENSION)? {
        Value::Object(extension) => assemble(extension, &root),
        _ => Err(vec![Problem::new(POINTER, "must be an object")]),
    })
}

fn assemble(extension: &Map<String, Value>, root: &Value) -> Result<Vec<u8>, Vec<Problem>> {
    let mut card = Map::new();
    for (member, source) in DERIVED {
        card.extend(root["info"].get(source).map(|value| (member.to_owned(), value.clone())));
    }
    card.extend(extension.clone());
    let mut problems = Vec::new();
    // `supportedInterfaces` is what has a card judged as 1.0, so a null must not pass for an older card.
    let listed = match extension.get(INTERFACES) {
        None => interfaces(&root["servers"], &mut problems),
        Some(Value::Null) => json!([]),
        Some(explicit) => explicit.clone(),
    };
    card.insert(INTERFACES.into(), listed);
    let bytes = syntax::indented(&Value::Object(card)).into_bytes();
    let found = match ArtifactType::AgentCard.analyze(&Document::new(&bytes, "application/json")) {
        Ok(analysis) => analysis.problems,
        Err(Unreadable::Syntax(problem)) => vec![problem],
        Err(Unreadable::Limit(message)) => vec![Problem::new("", message)],
    };
    let servers_are_at_fault = !problems.is_empty();
    let found = found.into_iter().map(|problem| Problem::new(source_of(&problem.path, extension), problem.message));
    problems.extend(found.filter(|problem| !(servers_are_at_fault && problem.path.starts_with("/servers"))));
    if problems.is_empty() { Ok(bytes) } else { Err(problems) }
}

fn interfaces(servers: &Value, problems: &mut Vec<Problem>) -> Value {
    if items(servers).is_empty() {
        problems.push(Problem::new("/servers", format!("the card needs a server, or '{INTERFACES}' in {EXTENSION}")));
    }
    let mut interfaces = Vec::new();
    for (index, server) in items(servers).iter().enumerate() {
        match absolute_url(server) {
            Ok(url) => interfaces.push(json!({"url": url, "protocolBinding": "http+json", "protocolVersion": "1.0"})),
            Err(message) => problems.push(Problem::new(format!("/servers/{index}/url"), message)),
        }
    }
    interfaces.into()
}

fn absolute_url(server: &Value) -> Result<String, String> {
    let mut rest = server["url"].as_str().ok_or("a server needs a string 'url'")?;
    let mut url = String::new();
    while let Some((before, after)) = rest.split_once('{') {
        let (name, after) = after.split_once('}').ok_or("a '{' in the URL is not closed")?;
        let default = server["variables"][name]["default"].as_str();
        url.extend([before, default.ok_or_else(|| format!("the variable '{name}' needs a string default"))?]);
        if url.len() > MAX_URL_BYTES {
            return Err(format!("the URL expands past the limit of {MAX_URL_BYTES} bytes"));
        }
        rest = after;
    }
    url.push_str(rest);
    if !url.contains("://") {
        return Err(format!("'{url}' is relative, so {EXTENSION} needs '{INTERFACES}' with an absolute URL"));
    }
    Ok(url)
}

/// Where a place in the card came from.
fn source_of(path: &str, extension: &Map<String, Value>) -> String {
    let member = path.split('/').nth(1).unwrap_or_default();
    match DERIVED.iter().find(|(derived, _)| *derived == member) {
        _ if extension.contains_key(member) => format!("{POINTER}{path}"),
        Some((_, source)) => format!("/info/{source}"),
        None if member == INTERFACES => path.replacen(INTERFACES, "servers", 1),
        None => format!("{POINTER}{path}"),
    }
}
