//! What changed between two versions of a skill.

use std::collections::{BTreeMap, HashSet};

use super::{MAIN_FILE, Skill};
use crate::Comparison;
use crate::manifest::edits::{changed_members, listing};

pub(super) fn skills(older: &Skill, newer: &Skill, into: &mut Comparison) {
    if older.name() != newer.name() {
        into.broke(
            MAIN_FILE,
            format!("the skill is no longer named '{:.100}', by which it is installed", older.name()),
        );
    }
    let allowed: HashSet<_> = older.allowed_tools().collect();
    let gained = listing(newer.allowed_tools().filter(|tool| !allowed.contains(tool)));
    if let Some(tools) = &gained {
        into.broke(MAIN_FILE, format!("the skill now asks to use {tools} without approval"));
    }
    for (key, event) in changed_members(&older.front_matter, &newer.front_matter) {
        if key != "name" && (key != "allowed-tools" || gained.is_none()) {
            into.edited(MAIN_FILE, format!("'{key:.100}' {event}"));
        }
    }
    if older.instructions.lines().ne(newer.instructions.lines()) {
        into.edited(MAIN_FILE, "the instructions changed");
    }

    let mut unmatched: BTreeMap<_, _> = older.files.iter().map(|file| (&file.path, file)).collect();
    for file @ super::File { path, .. } in &newer.files {
        match unmatched.remove(path) {
            None => into.added(path, format!("the file '{path}' was added")),
            Some(before) if before != file && path != MAIN_FILE => {
                into.edited(path, format!("the file '{path}' changed"))
            }
            Some(_) => {}
        }
    }
    // Only the skill's own instructions use its files.
    unmatched.into_keys().for_each(|path| into.edited(path, format!("the file '{path}' was removed")));
}
