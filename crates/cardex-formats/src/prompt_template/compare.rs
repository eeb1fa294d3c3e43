//! What changed between two prompts, for those who pass its variables and read its output.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::template::{Piece, parse};
use super::variable::{Enums, Variable};
use crate::Comparison;
use crate::json_schema::Comparer;
use crate::manifest::edits::{self, listing};
use crate::manifest::lenient::Lenient;
use crate::manifest::references::Linked;
use crate::manifest::schemas::Slot;
use crate::manifest::shape::Path;

const PATH: &str = "/variables";
const OUTPUT: Slot = Slot { member: "outputSchema", is_input: false, pins_property_types: false, pins_required: false };

pub(super) fn prompts(older: &Linked, newer: &Linked, into: &mut Comparison) {
    compare_variables(older, newer, into);
    OUTPUT.compare(older, newer, into);
    edits::list_unreported(&older.root, &newer.root, into);
}

fn compare_variables(older: &Linked, newer: &Linked, into: &mut Comparison) {
    let used: HashSet<_> = match parse(newer.root["template"].as_str().unwrap_or_default()) {
        Ok(pieces) => pieces.iter().filter_map(Piece::variable).collect(),
        Err(cause) => return into.broke("/template", format!("the variables in use cannot be told: {cause}")),
    };
    let (before, after) = (&older.root["variables"], &newer.root["variables"]);
    let links = (older.links(), newer.links());
    let mut schemas = Comparer::new(&links.0, &links.1).declared_properties_only();
    let mut enums = EnumChanges::default();
    for (name, written) in before.members() {
        let subject = format!("the variable '{name:.100}'");
        let Some(is) = after.get(name).map(|written| Variable::new(written, &links.1)) else {
            match used.contains(name) {
                true => into.broke(PATH, format!("{subject} was removed, but the template still uses it")),
                false => into.added(PATH, format!("{subject} was removed, and is no longer needed")),
            }
            continue;
        };
        let (was, known) = (Variable::new(written, &links.0), into.changes.len());
        compare_settings(&subject, was, is, into);
        enums.compare(&subject, was, is, into);
        let has_parts = !matches!(is.type_name(), Some("string" | "integer" | "number" | "boolean"));
        let are_schemas = was.written.get("$ref").and(is.written.get("$ref")).is_some();
        let found = &into.changes[known..];
        // JSON Schema's rules see what the settings do not, but should not repeat them.
        if (has_parts && !found.iter().any(|change| change.breaking)) || (are_schemas && found.is_empty()) {
            let pointer = Path::Member(&Path::Member(&Path::Root, "variables"), name).pointer();
            schemas.compare(was.written, is.written, &pointer, into);
        }
        if into.changes.len() == known && was.written != is.written {
            into.edited(PATH, format!("the definition of {subject} changed"));
        }
    }
    for (name, written) in after.members().filter(|(name, _)| before.get(name).is_none()) {
        match Variable::new(written, &links.1).is_required() {
            true => into.broke(PATH, format!("the variable '{name:.100}' was added, and is required")),
            false => into.added(PATH, format!("the variable '{name:.100}' was added")),
        }
    }
}

fn compare_settings(subject: &str, was: Variable, is: Variable, into: &mut Comparison) {
    if was.type_name() != is.type_name() {
        let [from, to] = [was, is].map(|variable| variable.type_name().unwrap_or("an unknown one"));
        into.broke(PATH, format!("{subject} changed its type from {from:.100} to {to:.100}"));
    }
    match (was.is_required(), is.is_required()) {
        (false, true) => into.broke(PATH, format!("{subject} is now required")),
        (true, false) => into.added(PATH, format!("{subject} is no longer required")),
        _ => {}
    }
    for (bound, unbounded, tighter) in
        [("minimum", f64::NEG_INFINITY, Ordering::Greater), ("maximum", f64::INFINITY, Ordering::Less)]
    {
        let [from, to] = [was, is].map(|variable| variable.setting(bound).as_f64().unwrap_or(unbounded));
        match to.partial_cmp(&from) {
            Some(Ordering::Equal) => {}
            order if order == Some(tighter) => into.broke(PATH, format!("{subject} has a tighter {bound}, of {to}")),
            _ => into.added(PATH, format!("{subject} has a looser {bound}")),
        }
    }
}

/// The values that each pair of lists lost and gained, worked out once however many variables share them.
#[derive(Default)]
struct EnumChanges<'a> {
    enums: Enums<'a>,
    by_lists: HashMap<[*const Value; 2], [Option<String>; 2]>,
}

impl<'a> EnumChanges<'a> {
    fn compare(&mut self, subject: &str, was: Variable<'a>, is: Variable<'a>, into: &mut Comparison) {
        match (self.enums.of(was), self.enums.of(is)) {
            (None, None) => {}
            (None, Some(_)) => into.broke(PATH, format!("{subject} is now limited to the values of an enum")),
            (Some(_), None) => into.added(PATH, format!("{subject} is no longer limited to the values of an enum")),
            (Some(before), Some(after)) => {
                let differences = || [listing(before.difference(&after)), listing(after.difference(&before))];
                let [lost, gained] =
                    self.by_lists.entry([was.setting("enum"), is.setting("enum")]).or_insert_with(differences);
                if let Some(lost) = lost {
                    into.broke(PATH, format!("{subject} no longer takes {lost}"));
                }
                if let Some(gained) = gained {
                    into.added(PATH, format!("{subject} now also takes {gained}"));
                }
            }
        }
    }
}
