//! Checks that the default of each field is a value of the field's type.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::model::{Body, Definitions, Kind, Schema, Type};
use super::parse::Fault;
use crate::Unreadable;

/// Unions of records can make one value be tried against many types, so work is bounded by `max_steps`.
pub(super) fn check<'a>(schema: &Schema<'a>, max_steps: usize) -> Result<(), Fault<'a>> {
    let mut checker = Checker { definitions: &schema.definitions, symbols: HashMap::new(), steps_left: max_steps };
    for field in schema.definitions.all[..schema.own].iter().flat_map(|definition| definition.fields()) {
        let Some(default) = field.default else { continue };
        let fits = checker.fits(default, &field.value_type);
        if checker.steps_left == 0 {
            return Err(Fault::Limit(Unreadable::Limit(format!(
                "checking defaults passes the limit of {max_steps} steps"
            ))));
        }
        if !fits {
            let message = format!("the default of '{}' is not a value of its type, {}", field.name, field.value_type);
            return Err(Fault::Invalid(default, message));
        }
    }
    Ok(())
}

struct Checker<'s, 'a> {
    definitions: &'s Definitions<'a>,
    symbols: HashMap<usize, HashSet<&'a str>>,
    steps_left: usize,
}

impl<'a> Checker<'_, 'a> {
    fn step(&mut self) -> bool {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.steps_left > 0
    }

    fn fits(&mut self, value: &Value, wanted: &Type<'a>) -> bool {
        self.step()
            && match &wanted.kind {
                Kind::Primitive(name) => fits_primitive(value, name),
                Kind::Array(item) => value.as_array().is_some_and(|all| all.iter().all(|each| self.fits(each, item))),
                Kind::Map(item) => value.as_object().is_some_and(|all| all.values().all(|each| self.fits(each, item))),
                Kind::Union(branches) => branches.iter().any(|branch| self.fits(value, branch)),
                Kind::Named(name) => self.definitions.position(*name).is_none_or(|known| self.fits_named(value, known)),
            }
    }

    fn fits_named(&mut self, value: &Value, position: usize) -> bool {
        match &self.definitions.all[position].body {
            Body::Fixed(_) => value.is_string(),
            Body::Enum(symbols) => {
                let symbols = self.symbols.entry(position).or_insert_with(|| symbols.iter().copied().collect());
                value.as_str().is_some_and(|symbol| symbols.contains(symbol))
            }
            Body::Record(fields) => {
                value.is_object()
                    && fields.iter().all(|field| match value.get(field.name) {
                        Some(member) => self.fits(member, &field.value_type),
                        None => self.step() && field.default.is_some(),
                    })
            }
        }
    }
}

fn fits_primitive(value: &Value, name: &str) -> bool {
    match name {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "int" => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        "long" => value.is_i64(),
        // JSON has no NaN or Infinity, so Java reads numbers from strings too.
        "float" | "double" => value.is_number() || value.as_str().is_some_and(|text| text.parse::<f64>().is_ok()),
        _ => value.is_string(),
    }
}
