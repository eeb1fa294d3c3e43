//! Lists the differences that break nobody, so that a comparison leaves nothing out.

use std::collections::HashSet;

use serde_json::Value;

use super::lenient::Lenient;
use super::shape::Path;
use crate::{Bump, Comparison};

/// The members that differ between two objects, each with what happened to it.
pub(crate) fn changed_members<'a>(older: &'a Value, newer: &'a Value) -> impl Iterator<Item = (&'a str, &'static str)> {
    let touched = older.members().filter_map(|(name, before)| match newer.get(name) {
        None => Some((name, "was removed")),
        Some(after) => (before != after).then_some((name, "changed")),
    });
    touched.chain(newer.members().filter(|(name, _)| older.get(name).is_none()).map(|(name, _)| (name, "was added")))
}

/// Records an edit for each top-level member that differs, unless `is_reported` says that a change covers it.
pub(crate) fn list_rest(older: &Value, newer: &Value, is_reported: impl Fn(&str) -> bool, into: &mut Comparison) {
    for (name, event) in changed_members(older, newer).filter(|(name, _)| !is_reported(name)) {
        let member = Path::Member(&Path::Root, name);
        // A new version number is the bump itself, and calls for no other.
        let bump = if name == "version" { Bump::None } else { Bump::Patch };
        into.push(&member.pointer(), &format!("{member} {event}"), bump);
    }
}

/// Records an edit for each top-level member that differs and has no change listed at or below it.
pub(crate) fn list_unreported(older: &Value, newer: &Value, into: &mut Comparison) {
    let reported: HashSet<_> = into.changes.iter().filter_map(|change| change.path.split('/').nth(1)).collect();
    let mut rest = Comparison::default();
    list_rest(older, newer, |name| reported.contains(name), &mut rest);
    into.changes.append(&mut rest.changes);
}

/// The first few names, quoted. `None` if there are none.
pub(crate) fn listing(mut names: impl Iterator<Item = impl AsRef<str>>) -> Option<String> {
    let shown: Vec<_> = names.by_ref().take(8).map(|name| format!("'{:.100}'", name.as_ref())).collect();
    let more = if names.next().is_some() { " and more" } else { "" };
    (!shown.is_empty()).then(|| shown.join(", ") + more)
}
