//! The INTEGRITY rule.

use std::collections::{HashMap, HashSet};

use cardex_formats::Problem;

use super::Reading;
use crate::EntryName;
use crate::records::Reference;
use crate::references::on_cycles;

/// `own` names the version that is being published, as far as that is known.
pub(super) fn check(config: &str, reading: &Reading, own: &EntryName) -> Vec<Problem> {
    let wants = |check: &str| config.split(',').any(|level| level == check || level == "FULL");
    let references = &reading.content.references;
    let mut problems = Vec::new();
    let mut object = |name: &str, message: String| problems.push(Problem::new(name, message));

    if wants("REFS_EXIST") {
        let direct = &reading.closure.targets[..reading.closure.direct];
        for (reference, _) in direct.iter().filter(|(_, target)| target.is_none()) {
            object(
                &reference.name,
                format!("the reference leads to {}, which does not exist", reference.target_name()),
            );
        }
    }
    if wants("ALL_REFS_MAPPED") {
        let mapped: HashSet<_> = references.iter().map(|reference| reference.name.as_str()).collect();
        // A reference to a whole document also covers a fragment of it.
        let is_mapped =
            |name: &str| mapped.contains(name) || name.split_once('#').is_some_and(|(file, _)| mapped.contains(file));
        for name in reading.reference_names.iter().filter(|name| !is_mapped(name)) {
            object(name, format!("the content refers to '{name}', and no reference has that name"));
        }
    }
    if wants("NO_DUPLICATES") {
        let mut names = HashSet::new();
        for reference in references.iter().filter(|reference| !names.insert(&reference.name)) {
            object(&reference.name, format!("more than one reference is named '{}'", reference.name));
        }
    }
    if wants("NO_CIRCULAR_REFERENCES")
        && let Some(reference) = find_cycle(reading, own)
    {
        object(&reference.name, format!("the references run in a circle through {}", reference.target_name()));
    }
    problems
}

/// A reference that leads back to the new version, or into a circle of stored ones.
fn find_cycle<'a>(reading: &'a Reading, own: &EntryName) -> Option<&'a Reference> {
    let targets = &reading.closure.targets;
    let is_own = |reference: &Reference| {
        let target = reference.target_name();
        (&target.group, &target.artifact) == (&own.group, &own.artifact)
            && (target.version.is_none() || target.version == own.version)
    };
    if let Some((reference, _)) = targets.iter().find(|(reference, _)| is_own(reference)) {
        return Some(reference);
    }
    let places: HashMap<_, _> = targets.iter().enumerate().map(|(place, (reference, _))| (reference, place)).collect();
    let next = |from: usize| targets[from].1.iter().flat_map(|target| &target.version.content.references);
    let edges = (0..targets.len()).flat_map(|from| next(from).map(move |to| (from, to)));
    let on_cycle = on_cycles(targets.len(), edges.map(|(from, to)| (from, places[to])));
    on_cycle.iter().position(|on_cycle| *on_cycle).map(|place| &targets[place].0)
}
