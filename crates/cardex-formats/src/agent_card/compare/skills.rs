//! Skills that came, went or changed, and the modes that they take and give.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::requirements::Baseline;
use crate::Comparison;
use crate::agent_card::card::Card;
use crate::manifest::edits::{changed_members, listing};
use crate::manifest::lenient::Lenient;

const PATH: &str = "/skills";

/// Each direction's name, its member in a skill, and its member in a card.
const DIRECTIONS: [(&str, &str, &str); 2] =
    [("input", "inputModes", "defaultInputModes"), ("output", "outputModes", "defaultOutputModes")];

type Modes = BTreeSet<String>;

pub(super) fn compare(older: &Card, newer: &Card, into: &mut Comparison) {
    let (before, after): (BTreeMap<_, _>, BTreeMap<_, _>) = (older.skills().collect(), newer.skills().collect());
    let defaults = DIRECTIONS.map(|(_, _, member)| (modes(older.root, member), modes(newer.root, member)));
    let baseline = Baseline::new(older, newer);
    for (id, was) in &before {
        let subject = format!("skill '{id:.100}'");
        let Some(is) = after.get(id) else {
            into.broke(PATH, format!("{subject} was removed"));
            continue;
        };
        let mut reported = Vec::new();
        for ((direction, member, _), defaults) in DIRECTIONS.iter().zip(&defaults) {
            if compare_skill_modes(&subject, direction, (&modes(was, member), &modes(is, member)), defaults, into) {
                reported.push(*member);
            }
        }
        if baseline.compare_skill(&subject, was, is, into) {
            reported.extend(["security", "securityRequirements"]);
        }
        for (member, event) in changed_members(was, is).filter(|(member, _)| !reported.contains(member)) {
            into.edited(PATH, format!("'{member:.100}' of {subject} {event}"));
        }
    }
    for id in after.keys().filter(|id| !before.contains_key(*id)) {
        into.added(PATH, format!("skill '{id:.100}' was added"));
    }
}

pub(super) fn compare_default_modes(older: &Card, newer: &Card, into: &mut Comparison) {
    for (direction, _, member) in DIRECTIONS {
        let (before, after) = (modes(older.root, member), modes(newer.root, member));
        for mode in before.difference(&after) {
            into.broke("/modes", format!("default {direction} mode '{mode:.100}' was removed"));
        }
        for mode in after.difference(&before) {
            into.added("/modes", format!("default {direction} mode '{mode:.100}' was added"));
        }
    }
}

/// A skill that names no modes has the card's. Says whether it recorded a change.
fn compare_skill_modes(
    subject: &str,
    direction: &str,
    own: (&Modes, &Modes),
    defaults: &(Modes, Modes),
    into: &mut Comparison,
) -> bool {
    if own.0.is_empty() && own.1.is_empty() {
        return false;
    }
    let before = if own.0.is_empty() { &defaults.0 } else { own.0 };
    let after = if own.1.is_empty() { &defaults.1 } else { own.1 };
    let known = into.changes.len();
    if let Some(lost) = listing(before.difference(after)) {
        into.broke(PATH, format!("{subject} lost {direction} mode {lost}"));
    }
    if let Some(gained) = listing(after.difference(before)) {
        into.added(PATH, format!("{subject} gained {direction} mode {gained}"));
    }
    into.changes.len() > known
}

/// In lower case, since media types have none.
fn modes(holder: &Value, member: &str) -> Modes {
    holder.field(member).strings().map(str::to_ascii_lowercase).collect()
}
