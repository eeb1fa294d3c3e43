//! Reads JSON as an Avro schema.
//!
//! `apache-avro` will not do here: it stops at the first undefined name, where all are needed, and knows no paths.

use std::collections::HashSet;

use serde_json::Value;

use super::model::{Body, Definition, Definitions, Field, Kind, Name, Schema, Type};
use crate::Unreadable;
use crate::idl::{check_name_length, repeats};
use crate::json_schema::references::Parsed;

const PRIMITIVES: [&str; 8] = ["null", "boolean", "int", "long", "float", "double", "bytes", "string"];

/// What is wrong, and in which value.
pub(super) enum Fault<'a> {
    Invalid(&'a Value, String),
    Limit(Unreadable),
}

pub(super) fn parse<'a>(json: &'a Value, referenced: &'a Parsed) -> Result<Schema<'a>, Fault<'a>> {
    let mut parser = Parser::default();
    let root = parser.parse_type(json, "")?;
    let Parser { mut definitions, mut undefined, .. } = parser;
    let mut seen = HashSet::new();
    undefined.retain(|(name, _)| seen.insert(*name));
    let own = definitions.all.len();
    for document in referenced.documents() {
        // A flawed document defines nothing, which shows as undefined names.
        let mut parser = Parser::default();
        if parser.parse_type(document, "").is_ok() {
            for definition in parser.definitions.all {
                add(&mut definitions, definition);
            }
        }
    }
    Ok(Schema { root, definitions, own, undefined })
}

pub(super) fn is_primitive(name: &str) -> bool {
    PRIMITIVES.contains(&name)
}

/// `None` if the name is taken.
fn add<'a>(definitions: &mut Definitions<'a>, definition: Definition<'a>) -> Option<usize> {
    let next = definitions.all.len();
    let is_new = *definitions.positions.entry(definition.name).or_insert(next) == next;
    is_new.then(|| definitions.all.push(definition)).map(|()| next)
}

#[derive(Default)]
struct Parser<'a> {
    definitions: Definitions<'a>,
    undefined: Vec<(Name<'a>, &'a Value)>,
}

impl<'a> Parser<'a> {
    fn parse_type(&mut self, json: &'a Value, namespace: &'a str) -> Result<Type<'a>, Fault<'a>> {
        let written = match json {
            Value::Array(branches) => return Ok(Type { kind: self.parse_union(branches, namespace)?, json }),
            Value::String(name) => name,
            Value::Object(_) => text(json, "type")?,
            _ => return Err(Fault::Invalid(json, "a type must be a name, an object or a list".into())),
        };
        let kind = match written {
            name if is_primitive(name) => Kind::Primitive(name),
            "array" => Kind::Array(Box::new(self.parse_type(member(json, "items")?, namespace)?)),
            "map" => Kind::Map(Box::new(self.parse_type(member(json, "values")?, namespace)?)),
            "record" | "error" | "enum" | "fixed" => Kind::Named(self.define(json, written, namespace)?),
            name => {
                let name = checked(Name::new(name, namespace), json)?;
                let known = self.definitions.get(name).map(|definition| definition.name);
                if known.is_none() {
                    self.undefined.push((name, json));
                }
                Kind::Named(known.unwrap_or(name))
            }
        };
        Ok(Type { kind, json })
    }

    fn parse_union(&mut self, listed: &'a [Value], namespace: &'a str) -> Result<Kind<'a>, Fault<'a>> {
        let mut branches = Vec::with_capacity(listed.len());
        for json in listed {
            if json.is_array() {
                return Err(Fault::Invalid(json, "a union cannot hold a union".into()));
            }
            branches.push(self.parse_type(json, namespace)?);
        }
        match repeats(&branches, Type::branch_name).pop() {
            Some(branch) => Err(Fault::Invalid(branch.json, format!("the union holds '{branch}' twice"))),
            None => Ok(Kind::Union(branches)),
        }
    }

    fn define(&mut self, json: &'a Value, kind: &str, enclosing: &'a str) -> Result<Name<'a>, Fault<'a>> {
        let namespace = json["namespace"].as_str().unwrap_or(enclosing);
        let name = checked(Name::new(text(json, "name")?, namespace), json)?;
        if is_primitive(name.simple) && name.namespace.is_empty() {
            return Err(Fault::Invalid(json, format!("'{name}' is a primitive type and cannot be defined")));
        }
        check_aliases(json)?;
        // The name is known from here on, so that a record can hold itself.
        let position = add(&mut self.definitions, Definition { name, json, body: Body::Fixed(0) })
            .ok_or_else(|| Fault::Invalid(json, format!("'{name}' is defined twice")))?;
        self.definitions.all[position].body = match kind {
            "enum" => Body::Enum(parse_symbols(json)?),
            "fixed" => {
                let size = member(json, "size")?;
                Body::Fixed(
                    size.as_u64().ok_or_else(|| Fault::Invalid(size, "'size' must be a count of bytes".into()))?,
                )
            }
            _ => Body::Record(self.parse_fields(json, name.namespace)?),
        };
        Ok(name)
    }

    fn parse_fields(&mut self, record: &'a Value, namespace: &'a str) -> Result<Vec<Field<'a>>, Fault<'a>> {
        let listed = items(record, "fields")?;
        let mut fields = Vec::with_capacity(listed.len());
        for json in listed {
            let name = identifier(text(json, "name")?, json)?;
            check_aliases(json)?;
            let is_order = |order: &str| {
                ["ascending", "descending", "ignore"].iter().any(|known| known.eq_ignore_ascii_case(order))
            };
            if let Some(order) = json.get("order").filter(|order| !order.as_str().is_some_and(is_order)) {
                return Err(Fault::Invalid(order, "'order' must be ascending, descending or ignore".into()));
            }
            let value_type = self.parse_type(member(json, "type")?, namespace)?;
            fields.push(Field { name, value_type, default: json.get("default"), json });
        }
        match repeats(&fields, |field| field.name).pop() {
            Some(field) => Err(Fault::Invalid(field.json, format!("the field '{}' is declared twice", field.name))),
            None => Ok(fields),
        }
    }
}

fn parse_symbols(json: &Value) -> Result<Vec<&str>, Fault<'_>> {
    let listed = items(json, "symbols")?.iter();
    let symbols = listed.map(|symbol| identifier(symbol.as_str().unwrap_or_default(), symbol));
    let symbols = symbols.collect::<Result<Vec<_>, _>>()?;
    if let Some(symbol) = repeats(&symbols, |symbol| *symbol).pop() {
        return Err(Fault::Invalid(&json["symbols"], format!("the symbol '{symbol}' is listed twice")));
    }
    match json.get("default").filter(|default| !default.is_null()) {
        Some(default) if !symbols.iter().any(|symbol| default == symbol) => {
            Err(Fault::Invalid(default, "the default of an enum must be one of its symbols".into()))
        }
        _ => Ok(symbols),
    }
}

fn check_aliases(json: &Value) -> Result<(), Fault<'_>> {
    match json.get("aliases") {
        Some(aliases) if !aliases.as_array().is_some_and(|names| names.iter().all(Value::is_string)) => {
            Err(Fault::Invalid(aliases, "'aliases' must be a list of names".into()))
        }
        _ => Ok(()),
    }
}

/// Namespaces are not held to the grammar of names: Java took any for years, and such schemas are in use.
fn checked<'a>(name: Name<'a>, place: &'a Value) -> Result<Name<'a>, Fault<'a>> {
    check_name_length(name.namespace).map_err(Fault::Limit)?;
    identifier(name.simple, place).map(|_| name)
}

fn identifier<'a>(name: &'a str, place: &'a Value) -> Result<&'a str, Fault<'a>> {
    check_name_length(name).map_err(Fault::Limit)?;
    let starts_well = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
    if starts_well && name.chars().all(|next| next.is_alphanumeric() || next == '_') {
        return Ok(name);
    }
    Err(Fault::Invalid(place, format!("'{name}' is not a name: use letters, digits and '_', and no digit first")))
}

fn member<'a>(json: &'a Value, key: &str) -> Result<&'a Value, Fault<'a>> {
    json.get(key).ok_or_else(|| Fault::Invalid(json, format!("'{key}' is missing")))
}

fn text<'a>(json: &'a Value, key: &str) -> Result<&'a str, Fault<'a>> {
    let value = member(json, key)?;
    value.as_str().ok_or_else(|| Fault::Invalid(value, format!("'{key}' must be a string")))
}

fn items<'a>(json: &'a Value, key: &str) -> Result<&'a [Value], Fault<'a>> {
    let value = member(json, key)?;
    value.as_array().map(Vec::as_slice).ok_or_else(|| Fault::Invalid(value, format!("'{key}' must be a list")))
}
