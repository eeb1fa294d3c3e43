//! Visits the objects in which `$ref` is a keyword, and not a piece of sample data.

use std::fmt::Write;

use serde_json::Value;

use crate::syntax::escape;

/// What the keys of an object are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Keywords,
    /// The author chose them, so `default` or `enum` is a name like any other.
    Names,
}

impl Place {
    /// `None` if the member is data.
    pub(super) fn of_member(self, key: &str, member: &Value) -> Option<Self> {
        if self == Self::Names {
            return Some(Self::Keywords);
        }
        match key {
            "const" | "default" | "enum" | "example" | "value" => None,
            "examples" if member.is_array() => None,
            "properties" | "patternProperties" | "definitions" | "$defs" | "dependencies" | "dependentSchemas"
            | "schemas" | "responses" | "parameters" | "headers" | "examples" | "requestBodies" | "securitySchemes"
            | "links" | "callbacks" | "pathItems" | "webhooks" | "channels" | "operations" | "messages" | "servers"
            | "variables" | "messageTraits" | "operationTraits" | "correlationIds" => Some(Self::Names),
            _ => Some(Self::Keywords),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

/// Calls `visitor` with each object and the way to it, parents first. Returns the number of values passed.
pub(super) fn visit<'a>(root: &'a Value, mut visitor: impl FnMut(&'a Value, &[Step<'a>])) -> usize {
    visit_below(root, Place::Keywords, &mut Vec::new(), &mut visitor)
}

fn visit_below<'a>(
    value: &'a Value,
    place: Place,
    trail: &mut Vec<Step<'a>>,
    visitor: &mut impl FnMut(&'a Value, &[Step<'a>]),
) -> usize {
    let mut count = 1;
    if value.is_object() && (place == Place::Keywords || reference_of(value).is_some()) {
        visitor(value, trail);
    }
    let mut descend = |step, child, place| {
        trail.push(step);
        let count = visit_below(child, place, trail, visitor);
        trail.pop();
        count
    };
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                count += descend(Step::Index(index), item, Place::Keywords);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                count += match place.of_member(key, member) {
                    Some(place) => descend(Step::Key(key), member, place),
                    None => member.as_array().map_or(1, Vec::len),
                };
            }
        }
        _ => {}
    }
    count
}

pub(super) fn pointer(trail: &[Step]) -> String {
    let mut pointer = String::new();
    for step in trail {
        let _ = match step {
            Step::Key(key) => write!(pointer, "/{}", escape(key)),
            Step::Index(index) => write!(pointer, "/{index}"),
        };
    }
    pointer
}

pub(crate) fn reference_of(value: &Value) -> Option<&str> {
    value.get("$ref")?.as_str()
}

/// Tells a value from an equal one elsewhere, for as long as its document is borrowed.
pub(crate) fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

/// The JSON pointer from `root` to this very value.
pub(crate) fn pointer_to(root: &Value, wanted: &Value) -> Option<String> {
    let below = |step, child| pointer_to(child, wanted).map(|rest| pointer(&[step]) + &rest);
    match root {
        _ if std::ptr::eq(root, wanted) => Some(String::new()),
        Value::Array(items) => items.iter().enumerate().find_map(|(index, item)| below(Step::Index(index), item)),
        Value::Object(members) => members.iter().find_map(|(key, member)| below(Step::Key(key), member)),
        _ => None,
    }
}
