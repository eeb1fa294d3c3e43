//! Reads requests as Protobuf's JSON has them: names in either case, enums by name or number, and update masks.

use cardex_catalog::{Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::http::{Call, Query};

/// Each path of a mask copies its part of the body.
const MASK_LIMIT: usize = 64;

/// The member that holds a card or tools, whose keys are the publisher's own.
const CONTENT: &str = "content";
/// Up to here a float holds every whole number.
const EXACT_FLOATS: f64 = (1_u64 << 53) as f64;

/// The fields of a resource.
pub(super) struct Fields {
    /// Every path that a mask may name.
    pub writable: &'static [&'static str],
    /// Clients send these back, and they are ignored.
    pub output: &'static [&'static str],
}

/// A body and the paths of it that are to be written.
pub(super) struct Patch {
    body: Value,
    paths: Vec<Vec<String>>,
}

impl Fields {
    pub async fn body(&self, call: &Call<'_>) -> Result<Value> {
        Ok(self.writable_part(body(call).await?))
    }

    pub async fn patch(&self, call: &Call<'_>) -> Result<Patch> {
        let body = self.body(call).await?;
        let query = call.query();
        let paths = match parameter(&query, "updateMask") {
            None => present(&body),
            Some("*") => self.writable.iter().filter(|path| !path.contains('.')).map(|path| split(path)).collect(),
            Some(mask) => self.masked(mask)?,
        };
        Ok(Patch { body, paths })
    }

    pub fn writable_part(&self, mut resource: Value) -> Value {
        if let Value::Object(members) = &mut resource {
            members.retain(|key, _| !self.output.contains(&key.as_str()));
        }
        resource
    }

    fn masked(&self, mask: &str) -> Result<Vec<Vec<String>>> {
        let mut paths: Vec<_> = mask.split(',').map(|path| split(path.trim())).collect();
        if paths.len() > MASK_LIMIT {
            return Err(Error::bad_request(format!("updateMask has more paths than the limit of {MASK_LIMIT}")));
        }
        paths.retain(|path| !self.output.contains(&path[0].as_str()));
        for path in &paths {
            let known = path.iter().position(|name| name == CONTENT).map_or(&path[..], |at| &path[..=at]).join(".");
            if !self.writable.contains(&known.as_str()) || path.len() > 32 {
                let fields = self.writable.join(", ");
                return Err(Error::bad_request(format!("updateMask names '{known:.100}'; the fields are {fields}")));
            }
        }
        Ok(paths)
    }
}

impl Patch {
    /// A path that the body lacks is cleared.
    pub fn applied_to(&self, mut resource: Value) -> Value {
        for path in &self.paths {
            write(&mut resource, path, path.iter().try_fold(&self.body, |holder, name| holder.get(name)));
        }
        resource
    }

    pub fn writes(&self, field: &str) -> bool {
        self.paths.iter().any(|path| path[0] == field)
    }
}

/// The body with its names in lowerCamel and without nulls. None is an empty object.
pub(super) async fn body(call: &Call<'_>) -> Result<Value> {
    let body = call.json_or_default::<Map<String, Value>>().await?;
    Ok(respelled(body.into()))
}

pub(super) fn typed<T: DeserializeOwned>(value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| Error::bad_request(format!("the body is not valid: {:.500}", error.to_string())))
}

/// A parameter of the query, under its lowerCamel `name` or in snake_case.
pub(super) fn parameter<'a>(query: &'a Query, name: &str) -> Option<&'a str> {
    query.text(name).or_else(|| {
        let marked = name.chars().flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain([letter]));
        query.text(&marked.map(|letter| letter.to_ascii_lowercase()).collect::<String>())
    })
}

/// The place in `names` of an enum's value, or `None` if it is unspecified. `names` starts at the number 1.
pub(super) fn choice(field: &str, value: &Value, names: &[&str]) -> Result<Option<usize>> {
    let place = match value {
        Value::Null => return Ok(None),
        Value::String(name) if name.ends_with("_UNSPECIFIED") => return Ok(None),
        Value::String(name) => names.iter().position(|known| known == name),
        _ if *value == 0 => return Ok(None),
        _ => (0..names.len()).find(|place| *value == place + 1),
    };
    place.map(Some).ok_or_else(|| Error::bad_request(format!("{field} must be one of {}", names.join(", "))))
}

pub(super) fn check_length(field: &str, text: &str, limit: usize) -> Result<()> {
    match text.chars().nth(limit) {
        Some(_) => Err(Error::bad_request(format!("{field} is over the limit of {limit} characters"))),
        None => Ok(()),
    }
}

/// An empty text is no text.
pub(super) fn filled(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

pub(super) fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let mut camel = words.next().unwrap_or_default().to_owned();
    for word in words {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters));
    }
    camel
}

/// A message as Protobuf writes it: without the members that are null or empty.
pub(super) fn without_empty(message: Value) -> Value {
    let Value::Object(members) = message else { return message };
    let is_empty = |value: &Value| value.is_null() || *value == "" || *value == json!([]) || *value == json!({});
    members
        .into_iter()
        .map(|(name, value)| (name, without_empty(value)))
        .filter(|(_, value)| !is_empty(value))
        .collect()
}

/// A Protobuf `Struct` turns `3` into `3.0`.
pub(super) fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        Value::Number(number) => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < EXACT_FLOATS) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

fn respelled(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(respelled).collect(),
        Value::Object(members) => {
            let member = |(key, value): (String, _)| match key.as_str() {
                CONTENT => (key, value),
                _ => (camel_case(&key), respelled(value)),
            };
            members.into_iter().filter(|(_, value)| !value.is_null()).map(member).collect()
        }
        other => other,
    }
}

fn split(path: &str) -> Vec<String> {
    let mut names: Vec<String> = path.split('.').map(Into::into).collect();
    names.iter_mut().take_while(|name| *name != CONTENT).for_each(|name| *name = camel_case(name));
    names
}

/// The members that a body has, and those of its messages one by one.
fn present(body: &Value) -> Vec<Vec<String>> {
    let paths_of = |(name, value): (&String, &Value)| match value.as_object() {
        Some(members) => members.keys().map(|key| vec![name.clone(), key.clone()]).collect(),
        None => vec![vec![name.clone()]],
    };
    body.as_object().into_iter().flatten().flat_map(paths_of).collect()
}

fn write(holder: &mut Value, path: &[String], new: Option<&Value>) {
    if new.is_some() && !holder.is_object() {
        *holder = Map::new().into();
    }
    let (Value::Object(members), [name, rest @ ..]) = (holder, path) else { return };
    match (rest, new) {
        ([], Some(new)) => drop(members.insert(name.clone(), new.clone())),
        ([], None) => drop(members.shift_remove(name)),
        (_, Some(_)) => write(members.entry(name).or_insert(Value::Null), rest, new),
        (_, None) => members.get_mut(name).into_iter().for_each(|inner| write(inner, rest, None)),
    }
}
