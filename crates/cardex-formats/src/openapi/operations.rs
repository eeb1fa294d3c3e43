//! The operations of a document, each with the parameters that apply to it.

use std::collections::HashMap;

use serde_json::Value;

use crate::Unreadable;
use crate::api::items;
use crate::json_schema::references::Links;
use crate::manifest::lenient::Lenient;

pub(super) const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// References let many paths share one large item, so the work is not bounded by the size of the document.
const MAX_EXPANSION: usize = 2_000_000;
/// A shared parameter's name is read at each use, so only this much of it counts.
const MAX_NAME_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Budget(usize);

impl Budget {
    pub fn spend(&mut self, parts: usize) -> Result<(), Unreadable> {
        self.0 += parts;
        if self.0 > MAX_EXPANSION {
            return Err(Unreadable::Limit(format!("the operations expand past the limit of {MAX_EXPANSION} parts")));
        }
        Ok(())
    }

    /// Counts one part, or several if the path to it is long.
    pub fn visit(&mut self, path: &str) -> Result<(), Unreadable> {
        self.spend(1 + path.len() / 256)
    }
}

pub(super) struct Operation<'a> {
    pub path: &'a str,
    pub method: &'a str,
    pub value: &'a Value,
    /// Those of the path item and its own, with references followed as far as they lead.
    pub parameters: Vec<&'a Value>,
}

/// A path item in a document that was not supplied stands as one operation, with this method.
pub(super) const UNRESOLVED: &str = "$ref";

/// Takes `paths`, `webhooks` or a callback.
pub(super) fn operations<'a>(
    paths: &'a Value,
    links: &Links<'a>,
    budget: &mut Budget,
) -> Result<Vec<Operation<'a>>, Unreadable> {
    let mut found = Vec::new();
    for (path, item) in path_items(paths) {
        let target = links.follow(item);
        if target.is_none() {
            found.push(Operation { path, method: UNRESOLVED, value: item, parameters: Vec::new() });
        }
        let target = target.filter(|_| item.get("$ref").is_some()).unwrap_or(&Value::Null);
        let shared = items(item.get("parameters").unwrap_or(&target["parameters"]));
        for (method, value) in methods(item).chain(methods(target).filter(|(method, _)| item.get(method).is_none())) {
            let own = items(&value["parameters"]);
            budget.visit(path)?;
            budget.spend(shared.len() + own.len())?;
            found.push(Operation { path, method, value, parameters: merged(shared, own, links) });
        }
    }
    Ok(found)
}

pub(super) fn path_items(paths: &Value) -> impl Iterator<Item = (&str, &Value)> {
    paths.members().filter(|(path, _)| !path.starts_with("x-"))
}

pub(super) fn methods(item: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let fixed = METHODS.into_iter().chain(["query"]).filter_map(|method| Some((method, item.get(method)?)));
    fixed.chain(item["additionalOperations"].members())
}

/// Where a parameter goes and what it is called. One that did not resolve is known by its reference.
pub(super) fn identity(parameter: &Value) -> (&str, &str) {
    let text = |key| parameter[key].as_str().map(|text| &text[..text.floor_char_boundary(MAX_NAME_BYTES)]);
    match text("$ref") {
        Some(reference) => (UNRESOLVED, reference),
        None => (text("in").unwrap_or_default(), text("name").unwrap_or_default()),
    }
}

/// A path with the names of its parameters left out: `/pets/{}`.
pub(super) fn route(path: &str) -> String {
    let mut pieces = path.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |route, piece| route + "{" + &piece[piece.find('}').unwrap_or(0)..])
}

fn merged<'a>(shared: &'a [Value], own: &'a [Value], links: &Links<'a>) -> Vec<&'a Value> {
    let (mut parameters, mut places) = (Vec::new(), HashMap::new());
    for parameter in shared.iter().chain(own).map(|parameter| links.follow(parameter).unwrap_or(parameter)) {
        match *places.entry(identity(parameter)).or_insert(parameters.len()) {
            place if place == parameters.len() => parameters.push(parameter),
            place => parameters[place] = parameter,
        }
    }
    parameters
}
