//! Writes a schema out with each referenced type defined where it is first used.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::model::{Definition, Definitions, Kind, Name, Schema, Type};
use crate::Unreadable;
use crate::syntax::{MAX_DEPTH, too_deep};

pub(super) fn inline(schema: &Schema) -> Result<Value, Unreadable> {
    Writer { definitions: &schema.definitions, written: HashSet::new() }.write(&schema.root, "", 0)
}

struct Writer<'s, 'a> {
    definitions: &'s Definitions<'a>,
    written: HashSet<Name<'a>>,
}

impl<'a> Writer<'_, 'a> {
    /// `depth` counts the JSON values around this one.
    fn write(&mut self, source: &Type<'a>, namespace: &str, depth: usize) -> Result<Value, Unreadable> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut inner = |inner| self.write(inner, namespace, depth + 1);
        match &source.kind {
            Kind::Primitive(_) => Ok(source.json.clone()),
            Kind::Array(item) => Ok(replacing(source.json, "items", inner(item)?).into()),
            Kind::Map(item) => Ok(replacing(source.json, "values", inner(item)?).into()),
            Kind::Union(branches) => branches.iter().map(inner).collect(),
            Kind::Named(name) => match self.definitions.get(*name) {
                Some(definition) if self.written.insert(definition.name) => self.define(definition, namespace, depth),
                known => Ok(known.map_or(*name, |definition| definition.name).to_string().into()),
            },
        }
    }

    fn define(&mut self, definition: &Definition<'a>, enclosing: &str, depth: usize) -> Result<Value, Unreadable> {
        let namespace = definition.name.namespace;
        let mut fields = Vec::new();
        for field in definition.fields() {
            fields.push(replacing(field.json, "type", self.write(&field.value_type, namespace, depth + 3)?));
        }
        let mut json = replacing(definition.json, "fields", fields.into());
        if Name::defined_by(definition.json, enclosing) != Some(definition.name) {
            json.insert("namespace".into(), namespace.into());
        }
        Ok(json.into())
    }
}

/// A copy of an object with another value under `key`, if it has that key.
fn replacing(object: &Value, key: &str, mut replacement: Value) -> Map<String, Value> {
    let members = object.as_object().into_iter().flatten();
    members
        .map(|(name, member)| (name.clone(), if name == key { replacement.take() } else { member.clone() }))
        .collect()
}
