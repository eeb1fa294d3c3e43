//! Capabilities and extensions that came, went, or became required.

use std::collections::{BTreeMap, BTreeSet};

use crate::Comparison;
use crate::agent_card::card::{Card, Dialect};

pub(super) fn compare(older: &Card, newer: &Card, into: &mut Comparison) {
    const PATH: &str = "/capabilities";
    let (before, after): (BTreeSet<_>, BTreeSet<_>) = (older.capabilities().collect(), newer.capabilities().collect());
    let moves_to_v1 = older.dialect != Dialect::V1 && newer.dialect == Dialect::V1;
    for name in before.difference(&after) {
        if moves_to_v1 && *name == "stateTransitionHistory" {
            into.edited(PATH, "capability 'stateTransitionHistory' was dropped, as A2A 1.0 has no such capability");
        } else {
            into.broke(PATH, format!("capability '{name:.100}' was removed or turned off"));
        }
    }
    for name in after.difference(&before) {
        into.added(PATH, format!("capability '{name:.100}' was added"));
    }
    compare_extensions(older, newer, into);
}

fn compare_extensions(older: &Card, newer: &Card, into: &mut Comparison) {
    const PATH: &str = "/capabilities/extensions";
    let (before, after): (BTreeMap<_, _>, BTreeMap<_, _>) =
        (older.extensions().collect(), newer.extensions().collect());
    for uri in before.keys().filter(|uri| !after.contains_key(*uri)) {
        into.broke(PATH, format!("extension '{uri:.200}' was removed"));
    }
    for (uri, required) in after {
        match (before.get(uri), required) {
            (None | Some(false), true) => into.broke(PATH, format!("extension '{uri:.200}' is now required")),
            (None, false) => into.added(PATH, format!("extension '{uri:.200}' was added")),
            (Some(true), false) => into.added(PATH, format!("extension '{uri:.200}' is no longer required")),
            _ => {}
        }
    }
}
