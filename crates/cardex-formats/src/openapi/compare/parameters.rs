//! Compares parameters and headers.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::{Flow, Judge, Pair, Side, UNDECIDED, is_required, paired};
use crate::Unreadable;
use crate::api::placeholders;
use crate::manifest::lenient::Lenient;
use crate::openapi::operations::{Operation, UNRESOLVED, identity};
use crate::shorten::shorten;
use crate::syntax::escape;

impl<'a> Judge<'a> {
    pub(super) fn parameters(
        &mut self,
        old: &Operation<'a>,
        new: &Operation<'a>,
        flow: Flow,
        path: &str,
    ) -> Result<(), Unreadable> {
        for ((place, _), pair) in paired(on_the_wire(old), on_the_wire(new)) {
            let (Pair::Removed(named) | Pair::Kept(named, _) | Pair::Added(named)) = pair;
            let path = format!("{path}/parameters/{place}/{}", escape(&shorten(identity(named).1)));
            self.budget.visit(&path)?;
            match pair {
                Pair::Kept(was, is) => self.parameter(was, is, place, flow, &path),
                _ if place == UNRESOLVED => self.out.broke(path, UNDECIDED),
                // The path itself says that it is there.
                _ if place == "path" => self.out.edited(path, "the declaration of the parameter changed"),
                Pair::Removed(_) => self.out.broke(path, "the parameter was removed"),
                Pair::Added(is) if flow == Flow::Sent && is_required(is) => {
                    self.out.broke(path, "a required parameter was added");
                }
                Pair::Added(_) => self.out.added(path, "the parameter was added"),
            }
        }
        Ok(())
    }

    pub(super) fn headers(&mut self, old: &'a Value, new: &'a Value, flow: Flow, path: &str) -> Result<(), Unreadable> {
        let headers =
            |holder: &'a Value| holder["headers"].members().map(|(name, header)| (name.to_lowercase(), header));
        for (name, pair) in paired(headers(old), headers(new)) {
            let path = format!("{path}/headers/{}", escape(&shorten(&name)));
            self.budget.visit(&path)?;
            match pair {
                Pair::Kept(was, is) => self.parameter(was, is, "header", flow, &path),
                Pair::Removed(_) => self.out.broke(path, "the header was removed"),
                Pair::Added(is) if flow == Flow::Sent && self.new.links.follow(is).is_none_or(is_required) => {
                    self.out.broke(path, "a required header was added");
                }
                Pair::Added(_) => self.out.added(path, "the header was added"),
            }
        }
        Ok(())
    }

    fn parameter(&mut self, old: &'a Value, new: &'a Value, place: &str, flow: Flow, path: &str) {
        let Some((old, new)) = self.follow(old, new, path) else { return };
        self.requirement(old, new, flow, path);
        let (was, is) = (serialization(self.old, old, place), serialization(self.new, new, place));
        if was.0 != is.0 || was.1.zip(is.1).is_some_and(|(was, is)| was != is) {
            self.out.broke(path, "the way in which the value is serialised changed");
        }
        if flow == Flow::Sent && old["allowEmptyValue"] == true && new["allowEmptyValue"] != true {
            self.out.broke(path, "an empty value is no longer allowed");
        }
        self.schema(schema_of(old), schema_of(new), flow, &format!("{path}/schema"));
        // In 2.0 the parameter is its own schema, so its wording was compared just now.
        if old.get("type").is_none() {
            self.wording(old, new, &["description", "deprecated"], path);
        }
    }
}

/// Keys parameters as a server tells them apart: those of the path by position, and headers without case.
fn on_the_wire<'a>(operation: &Operation<'a>) -> impl Iterator<Item = ((&'a str, Cow<'a, str>), &'a Value)> {
    let positions: HashMap<_, _> = placeholders(operation.path).zip(0..).collect();
    operation.parameters.iter().filter_map(move |&parameter| {
        let (place, name) = identity(parameter);
        let key = match (place, positions.get(name)) {
            ("body", _) => return None,
            ("path", Some(position)) => format!("{{{position}}}").into(),
            ("header", _) => name.to_lowercase().into(),
            ("querystring", _) => "".into(),
            _ => name.into(),
        };
        Some(((place, key), parameter))
    })
}

fn schema_of(parameter: &Value) -> Option<&Value> {
    let in_content = || parameter["content"].members().next()?.1.get("schema");
    parameter.get("schema").or_else(in_content).or(parameter.get("type").map(|_| parameter))
}

/// The style or media type, and `explode` where that can matter. A `collectionFormat` of 2.0 is put in these terms.
fn serialization<'a>(side: Side<'a>, parameter: &'a Value, place: &str) -> (&'a str, Option<bool>) {
    if let Some((media_type, _)) = parameter["content"].members().next() {
        return (media_type, None);
    }
    let usual = if matches!(place, "path" | "header") { "simple" } else { "form" };
    let (style, explode) = match (parameter.get("type"), parameter["collectionFormat"].as_str()) {
        (Some(_), None | Some("csv")) => (usual, false),
        (Some(_), Some("multi")) => ("form", true),
        (Some(_), Some("ssv")) => ("spaceDelimited", false),
        (Some(_), Some("pipes")) => ("pipeDelimited", false),
        (Some(_), Some(other)) => (other, false),
        (None, _) => {
            let style = parameter["style"].as_str().unwrap_or(usual);
            (style, parameter["explode"].as_bool().unwrap_or(matches!(style, "form" | "cookie")))
        }
    };
    let kind = schema_of(parameter).and_then(|schema| side.links.follow(schema)?["type"].as_str());
    (style, matches!(kind, None | Some("array" | "object")).then_some(explode))
}
