//! Templates over a run's context: the language of prompts, in which a name may go on to a field, as `analysis.priority`.

use std::cell::Cell;

use serde_json::Value;

use super::CONTEXT_LIMIT;
use crate::prompt_template::template::{Action, Names, parse_with};
use crate::prompt_template::{as_text, fill};
use crate::syntax::{MAX_DEPTH, escape};

/// What a run knows so far, as an object.
pub type Context = Value;

static NOTHING: Value = Value::String(String::new());

/// Calls `each` with the pointer and the text of every string in a template.
pub(super) fn strings<'a>(template: &'a Value, pointer: &str, each: &mut impl FnMut(&str, &'a str)) {
    match template {
        Value::String(text) => each(pointer, text),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(place, item)| strings(item, &format!("{pointer}/{place}"), each));
        }
        Value::Object(members) => {
            members.iter().for_each(|(name, member)| strings(member, &format!("{pointer}/{}", escape(name)), each));
        }
        _ => {}
    }
}

/// The dotted names that a text reads.
pub(super) fn names(text: &str) -> Result<Vec<&str>, String> {
    let pieces = parse_with(text, Names::Dotted).map_err(|error| error.to_string())?;
    for piece in pieces.iter().filter(|piece| matches!(piece.action, Action::Copy)) {
        let looks_like_a_tag =
            |rest: &&str| rest.trim_start().starts_with(|first: char| first.is_alphanumeric() || "#/".contains(first));
        if let Some(rest) = piece.source.split("{{").skip(1).find(looks_like_a_tag) {
            let tag = rest.split_inclusive("}}").next().unwrap_or_default();
            return Err(format!("'{{{{{tag:.40}' is no placeholder, nor part of a whole 'if' or 'unless' block"));
        }
    }
    Ok(pieces.iter().filter_map(|piece| piece.variable()).collect())
}

/// Fills each string of a template. One that is a lone placeholder becomes the value itself.
pub fn render(template: &Value, context: &Context) -> Result<Value, String> {
    let filled = render_within(template, context, &mut 0)?;
    // No parser stands between one workflow and another, so each step could nest the last one's output further.
    match depth(&filled) {
        ..=MAX_DEPTH => Ok(filled),
        _ => Err(format!("the filled template is nested deeper than the limit of {MAX_DEPTH} levels")),
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(members) => 1 + members.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn render_within(template: &Value, context: &Context, bytes: &mut usize) -> Result<Value, String> {
    let mut inner = |template| render_within(template, context, bytes);
    let filled = match template {
        Value::String(text) => match lone_name(text) {
            Some(name) => look_up(name, context)?.clone(),
            None => render_text(text, context)?.into(),
        },
        Value::Array(items) => return items.iter().map(inner).collect(),
        Value::Object(members) => {
            return members.iter().map(|(name, member)| Ok((name.as_str(), inner(member)?))).collect();
        }
        other => other.clone(),
    };
    *bytes += weight(&filled);
    match *bytes {
        ..=CONTEXT_LIMIT => Ok(filled),
        _ => Err(format!("the filled template is larger than the limit of {} MiB", CONTEXT_LIMIT >> 20)),
    }
}

/// About the size of a value as JSON.
pub fn weight(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len() + 3,
        Value::Array(items) => items.iter().map(weight).sum::<usize>() + 3,
        Value::Object(members) => members.iter().map(|(name, one)| name.len() + 3 + weight(one)).sum::<usize>() + 3,
        _ => 8,
    }
}

/// Values are copied in as text, and never read as template themselves.
fn render_text(text: &str, context: &Context) -> Result<String, String> {
    let pieces = parse_with(text, Names::Dotted).map_err(|error| error.to_string())?;
    let fault = Cell::new(None);
    let tested = |name: &str| look_up(name, context).unwrap_or(&NOTHING);
    let inserted = |name: &str| match look_up(name, context) {
        Ok(Value::Null) => &NOTHING,
        Ok(value) => value,
        Err(message) => {
            fault.set(Some(message));
            &NOTHING
        }
    };
    let filled = fill(&pieces, tested, inserted).map_err(|error| error.to_string())?;
    fault.take().map_or(Ok(filled), Err)
}

/// A string as it is, nothing for null, and anything else as compact JSON.
pub fn text_of(value: &Value) -> String {
    if value.is_null() { String::new() } else { as_text(value).into_owned() }
}

fn lone_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix("{{")?.strip_suffix("}}")?.trim();
    name.bytes().all(|byte| Names::Dotted.allows(byte)).then_some(name).filter(|name| !name.is_empty())
}

/// Every field of a step that gave nothing is null, but a field that an output lacks is an error.
fn look_up<'a>(name: &str, context: &'a Context) -> Result<&'a Value, String> {
    let mut fields = name.split('.');
    let mut value = fields.next().and_then(|root| context.get(root)).unwrap_or(&Value::Null);
    for field in fields {
        let found = match value {
            Value::Null => break,
            Value::Array(items) => field.parse().ok().and_then(|place: usize| items.get(place)),
            other => other.get(field),
        };
        value = found.ok_or_else(|| {
            let cause = if value.is_string() { "it is plain text, with no field" } else { "there is no field" };
            format!("{{{{{name}}}}} cannot be filled: {cause} '{field}'")
        })?;
    }
    Ok(value)
}
