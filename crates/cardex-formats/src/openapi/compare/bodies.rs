//! Compares request bodies, responses and their media types.

use std::collections::HashMap;

use serde_json::Value;

use super::{Flow, Judge, Pair, Side, is_required, paired};
use crate::Unreadable;
use crate::api::items;
use crate::manifest::lenient::Lenient;
use crate::openapi::operations::Operation;
use crate::openapi::rules::is_status;
use crate::shorten::shorten;
use crate::syntax::escape;

/// Media types, each with the object that holds its schema.
type Content<'a> = Vec<(String, &'a Value)>;

impl<'a> Judge<'a> {
    pub(super) fn request_body(
        &mut self,
        old: &Operation<'a>,
        new: &Operation<'a>,
        flow: Flow,
        path: &str,
    ) -> Result<(), Unreadable> {
        let body = |operation: &Operation<'a>| {
            let in_parameters = || operation.parameters.iter().copied().find(|parameter| parameter["in"] == "body");
            operation.value.get("requestBody").or_else(in_parameters)
        };
        let path = format!("{path}/requestBody");
        match (body(old), body(new)) {
            (None, None) if old.parameters.iter().any(|parameter| parameter["in"] == "formData") => {
                let forms = |side: Side<'a>, operation| declared(side, operation, "consumes", &Value::Null);
                self.content(forms(self.old, old.value), forms(self.new, new.value), flow, &path)?;
            }
            (None, None) => {}
            (Some(_), None) => self.out.broke(path, "the request body was removed"),
            (None, Some(is)) if flow == Flow::Sent && self.new.links.follow(is).is_none_or(is_required) => {
                self.out.broke(path, "a required request body was added");
            }
            (None, Some(_)) => self.out.added(path, "a request body was added"),
            (Some(was), Some(is)) => {
                let Some((was, is)) = self.follow(was, is, &path) else { return Ok(()) };
                self.requirement(was, is, flow, &path);
                let before = content_of(self.old, old.value, "consumes", was);
                self.content(before, content_of(self.new, new.value, "consumes", is), flow, &path)?;
            }
        }
        Ok(())
    }

    pub(super) fn responses(
        &mut self,
        old: &'a Value,
        new: &'a Value,
        flow: Flow,
        path: &str,
    ) -> Result<(), Unreadable> {
        let statuses = |operation: &'a Value| operation["responses"].members().filter(|(status, _)| is_status(status));
        for (status, pair) in paired(statuses(old), statuses(new)) {
            let path = format!("{path}/responses/{status}");
            self.budget.visit(&path)?;
            // A status that has no entry on one side falls under that side's range, if it has one.
            let range = |operation: &'a Value| operation["responses"].get(format!("{}XX", &status[..1]));
            let (was, is) = match pair {
                Pair::Kept(was, is) => (Some(was), Some(is)),
                Pair::Removed(was) => (Some(was), range(new)),
                Pair::Added(is) => (range(old), Some(is)),
            };
            match (was, is) {
                (Some(was), Some(is)) => {
                    let Some((was, is)) = self.follow(was, is, &path) else { continue };
                    self.headers(was, is, flow, &path)?;
                    let before = content_of(self.old, old, "produces", was);
                    self.content(before, content_of(self.new, new, "produces", is), flow, &path)?;
                    self.wording(was, is, &["description"], &path);
                }
                (Some(_), None) if status.starts_with(['2', '3']) || statuses(old).nth(1).is_none() => {
                    self.out.broke(path, "the response was removed");
                }
                (Some(_), None) => self.out.edited(path, "the error response was removed"),
                (None, _) => self.out.added(path, "the response was added"),
            }
        }
        Ok(())
    }

    fn content(&mut self, old: Content<'a>, new: Content<'a>, flow: Flow, path: &str) -> Result<(), Unreadable> {
        let offered: HashMap<_, _> = new.iter().cloned().collect();
        for (media_type, pair) in paired(old.into_iter(), new.into_iter()) {
            let path = format!("{path}/content/{}", escape(&shorten(&media_type)));
            self.budget.visit(&path)?;
            let (was, is) = match pair {
                Pair::Kept(was, is) => (was, Some(is)),
                Pair::Removed(was) => (was, covering(&offered, &media_type)),
                Pair::Added(_) => {
                    self.out.added(path, "the media type was added");
                    continue;
                }
            };
            let Some(is) = is else {
                self.out.broke(path, "the media type was removed");
                continue;
            };
            let Some((was, is)) = self.follow(was, is, &path) else { continue };
            for name in ["schema", "itemSchema"] {
                self.schema(was.get(name), is.get(name), flow, &format!("{path}/{name}"));
            }
            if ["encoding", "prefixEncoding", "itemEncoding"].iter().any(|name| was.get(name) != is.get(name)) {
                self.out.broke(path, "cannot decide: the encoding of the parts changed");
            }
        }
        Ok(())
    }
}

/// The content of a request body or response. In 2.0 the operation lists the media types for its one schema.
fn content_of<'a>(side: Side<'a>, operation: &'a Value, list: &str, holder: &'a Value) -> Content<'a> {
    if holder.get("schema").is_none() {
        return holder["content"].members().map(|(media_type, entry)| (normalised(media_type), entry)).collect();
    }
    let listed = declared(side, operation, list, holder);
    if listed.is_empty() { vec![("application/json".into(), holder)] } else { listed }
}

fn declared<'a>(side: Side<'a>, operation: &'a Value, list: &str, holder: &'a Value) -> Content<'a> {
    let media_types = items(side.inherited(operation, list)).iter().filter_map(Value::as_str);
    media_types.map(|media_type| (normalised(media_type), holder)).collect()
}

fn normalised(media_type: &str) -> String {
    media_type.to_lowercase().replace(' ', "").replace(";charset=utf-8", "")
}

/// The entry of the narrowest range that takes in a media type.
fn covering<'a>(offered: &HashMap<String, &'a Value>, media_type: &str) -> Option<&'a Value> {
    let bare = media_type.split(';').next()?;
    let family = format!("{}/*", bare.split('/').next()?);
    [bare, &family, "*/*"].into_iter().find_map(|range| offered.get(range).copied())
}
