//! Whether every caller who was let in still is.

use std::collections::BTreeSet;

use serde_json::Value;

use super::schemes::successors;
use crate::Comparison;
use crate::agent_card::card::Card;
use crate::agent_card::security::{Requirement, named_schemes, requirements};
use crate::manifest::edits::listing;

/// Each alternative is held against each other one, so their number is bounded.
const MAX_ALTERNATIVES: usize = 64;

/// Any one of them lets a caller in. Where there are none, everybody is.
type Alternatives<'a> = BTreeSet<Requirement<'a>>;

pub(super) fn compare(older: &Card, newer: &Card, into: &mut Comparison) {
    let after = requirements(newer.root);
    if requirements(older.root) != after {
        judge("/securityRequirements", "the agent", &Baseline::new(older, newer).0, &after, into);
    }
}

/// What callers of the older card had to present, for any skill.
pub(super) struct Baseline<'a>(Alternatives<'a>);

impl<'a> Baseline<'a> {
    pub(super) fn new(older: &Card<'a>, newer: &Card<'a>) -> Self {
        let stated = requirements(older.root);
        if !stated.is_empty() {
            return Self(stated);
        }
        // A 0.1 card lists the schemes that it takes, which later dialects state as requirements.
        let successors = successors(older, newer);
        let renamed = named_schemes(older.root).map(|name| successors.get(name).copied().unwrap_or(name));
        Self(renamed.map(|name| Requirement::from([(name, BTreeSet::new())])).collect())
    }

    /// Says whether it recorded a change.
    pub(super) fn compare_skill(&self, subject: &str, older: &Value, newer: &Value, into: &mut Comparison) -> bool {
        let (before, after) = (requirements(older), requirements(newer));
        before != after && judge("/skills", subject, if before.is_empty() { &self.0 } else { &before }, &after, into)
    }
}

fn judge(path: &str, subject: &str, before: &Alternatives, after: &Alternatives, into: &mut Comparison) -> bool {
    if before.len().max(after.len()) > MAX_ALTERNATIVES {
        let cause = format!("there are more than {MAX_ALTERNATIVES} alternatives");
        into.broke(path, format!("the security requirements of {subject} changed and cannot be judged: {cause}"));
    } else if !admits_all(after, before) {
        let demands = listing(after.iter().map(describe)).unwrap_or_default();
        into.broke(path, format!("{subject} has stricter security requirements: callers now need one of {demands}"));
    } else if !admits_all(before, after) {
        into.added(path, format!("{subject} has looser security requirements"));
    } else {
        return false;
    }
    true
}

/// Whether `gate` lets in everybody whom `other` does.
fn admits_all(gate: &Alternatives, other: &Alternatives) -> bool {
    let admits = |held: &Requirement| gate.is_empty() || gate.iter().any(|demanded| satisfies(held, demanded));
    if other.is_empty() { admits(&Requirement::new()) } else { other.iter().all(admits) }
}

fn satisfies(held: &Requirement, demanded: &Requirement) -> bool {
    demanded.iter().all(|(scheme, scopes)| held.get(scheme).is_some_and(|held| scopes.is_subset(held)))
}

fn describe(requirement: &Requirement) -> String {
    let scheme = |(name, scopes): (&&str, &BTreeSet<&str>)| match scopes.is_empty() {
        true => name.to_string(),
        false => format!("{name} with {}", scopes.iter().copied().collect::<Vec<_>>().join(" ")),
    };
    requirement.iter().map(scheme).collect::<Vec<_>>().join(" and ")
}
