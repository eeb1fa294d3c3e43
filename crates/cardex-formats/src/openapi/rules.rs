//! The rules of OpenAPI that span several fields or objects.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::operations::{Budget, Operation, UNRESOLVED, identity, operations, path_items, route};
use crate::Unreadable;
use crate::api::{Walk, common, items, placeholders};
use crate::manifest::lenient::Lenient;

pub(super) const A_PATH: &str = "a path, which starts with '/'";
pub(super) const A_STATUS: &str = "a status code, a range such as 2XX, or 'default'";

pub(super) fn is_path(key: &str) -> bool {
    key.starts_with('/')
}

pub(super) fn is_status(key: &str) -> bool {
    matches!(key.as_bytes(), b"default" | [b'1'..=b'5', b'X', b'X'] | [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'])
}

pub(super) fn check_document<'a>(walk: &mut Walk<'a>, root: &'a Value) {
    if walk.edition >= 31 && ["paths", "components", "webhooks"].iter().all(|name| root.get(name).is_none()) {
        walk.report(&[], "a document needs 'paths', 'components' or 'webhooks'");
    }
    let mut routes = HashMap::new();
    for (path, _) in path_items(&root["paths"]) {
        if let Some(other) = routes.insert(route(path), path) {
            walk.report(&["paths", path], format_args!("differs from '{other}' only in the names of its parameters"));
        }
    }
    common::check_tags(walk, root);
    check_security(walk, root);
}

pub(super) fn check_security<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    common::check_requirements(walk, holder, super::security_schemes(walk.root));
}

pub(super) fn check_operation<'a>(walk: &mut Walk<'a>, operation: &'a Value) {
    check_parameter_list(walk, operation);
    check_security(walk, operation);
}

pub(super) fn check_parameter_list<'a>(walk: &mut Walk<'a>, holder: &'a Value) {
    let mut seen = HashSet::new();
    for (index, parameter) in items(&holder["parameters"]).iter().enumerate() {
        let (place, name) = identity(walk.links.follow(parameter).unwrap_or(parameter));
        if !seen.insert((place, name)) {
            walk.report(&["parameters", &index.to_string()], format_args!("the parameter '{name}' is listed twice"));
        }
    }
}

pub(super) fn check_responses<'a>(walk: &mut Walk<'a>, responses: &'a Value) {
    if responses.members().all(|(key, _)| key.starts_with("x-")) {
        walk.report(&[], "must hold at least one response");
    }
}

pub(super) fn check_path_parameter<'a>(walk: &mut Walk<'a>, parameter: &'a Value) {
    if parameter["in"] == "path" && parameter["required"] != true {
        walk.report(&["required"], "a path parameter must be required");
    }
}

pub(super) fn check_parameter<'a>(walk: &mut Walk<'a>, parameter: &'a Value) {
    let styles: &[&str] = match parameter["in"].as_str() {
        Some("path") => &["simple", "label", "matrix"],
        Some("header") => &["simple"],
        Some("cookie") if walk.edition >= 32 => &["form", "cookie"],
        Some("cookie") => &["form"],
        _ => &["form", "spaceDelimited", "pipeDelimited", "deepObject"],
    };
    if parameter["style"].as_str().is_some_and(|style| !styles.contains(&style)) {
        walk.report(&["style"], format_args!("must be one of: {}", styles.join(", ")));
    }
    check_path_parameter(walk, parameter);
    check_header(walk, parameter);
}

pub(super) fn check_header<'a>(walk: &mut Walk<'a>, header: &'a Value) {
    match header.get("content") {
        None => walk.require(header, &["schema"]),
        Some(content) if content.members().count() != 1 => {
            walk.report(&["content"], "must hold exactly one media type")
        }
        Some(_) => walk.exclude(header, "schema", "content"),
    }
    walk.exclude(header, "example", "examples");
}

pub(super) fn check_server_variable<'a>(walk: &mut Walk<'a>, variable: &'a Value) {
    if walk.edition >= 31 && variable["enum"].as_array().is_some_and(|values| !values.contains(&variable["default"])) {
        walk.report(&["default"], "must be one of the values of 'enum'");
    }
}

pub(super) fn check_operations(walk: &mut Walk) -> Result<(), Unreadable> {
    let (mut budget, mut ids) = (Budget::default(), HashMap::new());
    for section in ["paths", "webhooks"] {
        for operation in operations(&walk.root[section], walk.links, &mut budget)? {
            // Paths that refer to one item share its operations, and so their ids.
            if let Some(id) = operation.value["operationId"].as_str()
                && !std::ptr::eq(*ids.entry(id).or_insert(operation.value), operation.value)
            {
                let place = [section, operation.path, operation.method, "operationId"];
                walk.report(&place, format_args!("the operation id '{id}' is used twice"));
            }
            if section == "paths" && operation.method != UNRESOLVED {
                check_parameters(walk, &operation);
            }
        }
    }
    Ok(())
}

fn check_parameters(walk: &mut Walk, operation: &Operation) {
    let at = ["paths", operation.path, operation.method];
    let in_place =
        |wanted| operation.parameters.iter().map(|each| identity(each)).filter(move |(place, _)| *place == wanted);
    let in_template: HashSet<_> = placeholders(operation.path).collect();
    for (_, name) in in_place("path").filter(|(_, name)| !in_template.contains(name)) {
        walk.report(&at, format_args!("the path parameter '{name}' is not in the path"));
    }
    if in_place(UNRESOLVED).next().is_none() {
        let declared: HashSet<_> = in_place("path").map(|(_, name)| name).collect();
        for name in placeholders(operation.path).filter(|name| !declared.contains(name)) {
            walk.report(&at, format_args!("the path parameter '{name}' is not declared"));
        }
    }
    if in_place("body").count() + in_place("formData").take(1).count() > 1 {
        walk.report(&at, "an operation may have one body parameter, or else form parameters");
    }
}
