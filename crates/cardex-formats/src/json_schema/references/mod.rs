//! `$ref` in any JSON or YAML document: listing, following, inlining and rewriting.

mod inline;
mod links;
mod walk;

use std::collections::HashMap;

use serde_json::Value;

pub(crate) use self::links::{Links, Parsed};
use self::walk::Place;
pub(crate) use self::walk::pointer_to;
pub(super) use self::walk::{address, reference_of};
use crate::{Referenced, Unreadable};

/// Each `$ref` that leaves the document, once, as it is written (with its fragment).
pub(crate) fn external_names(root: &Value) -> Vec<String> {
    Links::new(root, &Parsed::default()).external_names()
}

/// Calls `visitor` with each object whose keys are keywords, and not names or sample data.
pub(super) fn each_object<'a>(root: &'a Value, mut visitor: impl FnMut(&'a Value)) {
    walk::visit(root, |object, _| visitor(object));
}

/// The document with a copy of the target in place of each `$ref` to a supplied document.
pub(crate) fn inline(root: &Value, references: &[Referenced]) -> Result<Value, Unreadable> {
    inline::inline(&Links::new(root, &Parsed::new(references)))
}

/// Points each `$ref` that has an address at it. A name matches with or without the fragment, which is kept.
pub(crate) fn rewrite(root: &mut Value, addresses: &[(&str, &str)]) {
    rewrite_below(root, Place::Keywords, &addresses.iter().copied().collect());
}

fn rewrite_below(value: &mut Value, place: Place, addresses: &HashMap<&str, &str>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite_below(item, Place::Keywords, addresses)),
        Value::Object(members) => {
            for (key, member) in members {
                if let ("$ref", Value::String(reference)) = (key.as_str(), &mut *member) {
                    let (name, fragment) = reference.split_at(reference.find('#').unwrap_or(reference.len()));
                    if let Some(address) = addresses.get(reference.as_str()).or_else(|| addresses.get(name)) {
                        *reference = [*address, if address.contains('#') { "" } else { fragment }].concat();
                    }
                } else if let Some(place) = place.of_member(key, member) {
                    rewrite_below(member, place, addresses);
                }
            }
        }
        _ => {}
    }
}
