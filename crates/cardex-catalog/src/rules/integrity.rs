//! The INTEGRITY rule.

use std::collections::{HashMap, HashSet};

use cardex_formats::Problem;

use super::Reading;
use crate::EntryName;
use crate::records::Reference;

/// `own` names the version that is being published, as far as that is known.
pub(super) fn check(config: &str, reading: &Reading, own: &EntryName) -> Vec<Problem> {
    let wants = |check: &str| config.split(',').any(|level| level == check || level == "FULL");
    let references = &reading.content.references;
    let mut problems = Vec::new();
    let mut object = |name: &str, message: String| problems.push(Problem::new(name, message));

    if wants("REFS_EXIST") {
        let direct: HashSet<_> = references.iter().collect();
        for (reference, _) in
            reading.closure.targets.iter().filter(|(one, target)| target.is_none() && direct.contains(one))
        {
            object(&reference.name, format!("the reference leads to {}, which does not exist", target_name(reference)));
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
        object(&reference.name, format!("the references run in a circle through {}", target_name(reference)));
    }
    problems
}

/// A reference that leads back to the new version, or into a circle of stored ones.
fn find_cycle<'a>(reading: &'a Reading, own: &EntryName) -> Option<&'a Reference> {
    let targets = &reading.closure.targets;
    let is_own = |reference: &Reference| {
        let target = target_name(reference);
        (&target.group, &target.artifact) == (&own.group, &own.artifact)
            && (target.version.is_none() || target.version == own.version)
    };
    if let Some((reference, _)) = targets.iter().find(|(reference, _)| is_own(reference)) {
        return Some(reference);
    }
    // Peeling off whatever nothing refers to leaves only circles and what hangs from them.
    let index: HashMap<_, _> = targets.iter().enumerate().map(|(index, (reference, _))| (reference, index)).collect();
    let next = |from: usize| {
        targets[from].1.iter().flat_map(|target| &target.version.content.references).map(|one| index[one])
    };
    let mut inbound = vec![0; targets.len()];
    (0..targets.len()).flat_map(next).for_each(|to| inbound[to] += 1);
    let mut free: Vec<_> = (0..targets.len()).filter(|one| inbound[*one] == 0).collect();
    while let Some(from) = free.pop() {
        for to in next(from) {
            inbound[to] -= 1;
            free.extend((inbound[to] == 0).then_some(to));
        }
    }
    inbound.iter().position(|count| *count > 0).map(|one| &targets[one].0)
}

fn target_name(reference: &Reference) -> EntryName {
    EntryName::new(&reference.group(), &reference.artifact_id, reference.version.as_ref())
}
