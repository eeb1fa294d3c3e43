//! Compares the input or output schema of two tools, models or prompts.
//!
//! Apicurio's rules for the top level come first, under its paths. JSON Schema's own then cover the rest.

use std::collections::HashSet;

use serde_json::Value;

use super::lenient::Lenient;
use super::references::{Linked, resolve};
use super::shape::Path;
use crate::Comparison;
use crate::json_schema::Comparer;

/// One schema of a document, and how it is judged.
pub(crate) struct Slot {
    pub(crate) member: &'static str,
    pub(crate) is_input: bool,
    /// Any new `type` of a top-level property breaks, even a wider one.
    pub(crate) pins_property_types: bool,
    /// A property that stops being required breaks as well.
    pub(crate) pins_required: bool,
}

impl Slot {
    pub(crate) fn compare(&self, older: &Linked, newer: &Linked, into: &mut Comparison) {
        let (member, path) = (self.member, format!("/{}", self.member));
        let (before, after) = (&older.root[member], &newer.root[member]);
        let links = (older.schema_links(member), newer.schema_links(member));
        let (was, is) = (resolve(&links.0, before), resolve(&links.1, after));
        match (before.is_null(), after.is_null()) {
            (true, true) => {}
            (false, true) => into.broke(path, format!("'{member}' was removed")),
            (true, false) => {
                into.added(&path, format!("'{member}' was added"));
                for name in is["required"].strings().filter(|_| self.is_input) {
                    into.broke(format!("{path}/required"), format!("the property '{name:.100}' is now required"));
                }
            }
            (false, false) => {
                let covered = self.compare_top_level(was, is, into);
                let (mut comparer, mut rest) =
                    (Comparer::new(&links.0, &links.1).declared_properties_only(), Comparison::default());
                if self.is_input {
                    comparer.compare(before, after, &path, &mut rest);
                } else {
                    comparer.compare_output(before, after, &path, &mut rest);
                }
                into.changes.extend(rest.changes.into_iter().filter(|change| !covered.contains(&change.path)));
            }
        }
    }

    /// Returns the pointers at which JSON Schema's rules would say the same again.
    fn compare_top_level(&self, older: &Value, newer: &Value, into: &mut Comparison) -> HashSet<String> {
        let schema = Path::Member(&Path::Root, self.member);
        let [kind, properties, required] = ["type", "properties", "required"].map(|name| Path::Member(&schema, name));
        let mut covered = HashSet::new();
        if let Some(change) = type_change(older, newer) {
            into.broke(kind.pointer(), format!("{schema} {change}"));
            covered.insert(kind.pointer());
        }
        // Where these stand in for the properties, only JSON Schema's rules can find them.
        if ["$ref", "allOf", "anyOf", "oneOf"]
            .iter()
            .any(|keyword| newer.get(keyword).is_some() && newer.get("properties").is_none())
        {
            return covered;
        }
        for (name, was) in older["properties"].members() {
            let property = Path::Member(&properties, name);
            let Some(is) = newer["properties"].get(name) else {
                into.broke(properties.pointer(), format!("the property '{name:.100}' was removed"));
                covered.insert(property.pointer());
                continue;
            };
            if let Some(change) = type_change(was, is).filter(|_| self.pins_property_types) {
                into.broke(properties.pointer(), format!("the property '{name:.100}' {change}"));
                covered.insert(Path::Member(&property, "type").pointer());
            }
        }
        if self.pins_required {
            for (from, to, state) in [(older, newer, "no longer"), (newer, older, "now")] {
                let mut known: HashSet<_> = to["required"].strings().collect();
                for name in from["required"].strings().filter(|name| known.insert(name)) {
                    into.broke(required.pointer(), format!("the property '{name:.100}' is {state} required"));
                    covered.insert(required.pointer());
                }
            }
        }
        covered
    }
}

fn type_change(older: &Value, newer: &Value) -> Option<String> {
    let (was, is) = (older["type"].as_str()?, newer["type"].as_str()?);
    (was != is).then(|| format!("changed its type from '{was:.100}' to '{is:.100}'"))
}
