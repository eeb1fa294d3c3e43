//! The last word on a group's requirements. It looks at the edits of a change and not at the command that made them,
//! so that no command, present or future, can serve a version that does not meet them.

use std::collections::{HashMap, HashSet};

use super::Requirements;
use crate::change::Change;
use crate::records::{Artifact, Edit, State, Version};
use crate::{EntryName, Error, ErrorKind, Result, View};

impl Change<'_> {
    /// Refuses the change if it starts to serve such a version. Those that a revival would bring back are disabled.
    pub(crate) fn meet_requirements(&mut self) -> Result<()> {
        let view = self.view;
        if view.all_rows::<Requirements>().next().is_none() {
            return Ok(());
        }
        let (mut artifacts, mut versions, mut edited) = (HashMap::new(), Vec::new(), HashSet::new());
        for edit in self.edits() {
            match edit {
                Edit::Artifact(number, Some(artifact)) => drop(artifacts.insert(*number, artifact.clone())),
                Edit::Version(number, version) => {
                    edited.insert(*number);
                    version.iter().try_for_each(|version| view.may_set_aside(version))?;
                    versions.extend(version.clone().filter(|version| is_served(version)));
                }
                _ => {}
            }
        }
        let is_revived = |artifact: &Artifact| {
            !artifact.retired && view.artifacts.get(artifact.number).is_some_and(|old| old.scope.retired)
        };
        for version in versions {
            let unchanged = || view.artifacts.get(version.artifact).map(|entry| &entry.artifact);
            let Some(artifact) = artifacts.get(&version.artifact).or_else(unchanged) else { continue };
            let old = view.versions.get(version.number).map(|old| &old.version);
            let was_served = old.is_some_and(|old| is_served(old) && old.content.hash == version.content.hash);
            if !was_served || is_revived(artifact) {
                // An approval that arrives with the version, as in an import, was not given here.
                view.may_serve(artifact, &version, old.is_some())?;
            }
        }
        for artifact in artifacts.values().filter(|artifact| is_revived(artifact)) {
            let older = view.versions_of(artifact.number).map(|entry| &entry.version);
            for version in older.filter(|version| is_served(version) && !edited.contains(&version.number)) {
                if view.may_serve(artifact, version, true).is_err() {
                    self.put_version(Version { state: State::Disabled, ..Version::clone(version) });
                }
            }
        }
        Ok(())
    }
}

impl View {
    /// Faces take a disabled version for one that was once released: it may name an MCP server, and is listed as deleted.
    fn may_set_aside(&self, version: &Version) -> Result<()> {
        let draft = self.versions.get(version.number).filter(|old| old.version.state == State::Draft);
        match draft.filter(|old| version.state == State::Disabled && self.lacks_approval(&old.scope.group, version)) {
            None => Ok(()),
            Some(draft) => {
                let (group, name) = (&draft.scope.group, draft.name());
                let way = "`cardex review reject` takes it out of the queue";
                Err(Error::new(
                    ErrorKind::Conflict,
                    format!("group '{group}' requires approval, so {name} stays a draft; {way}"),
                ))
            }
        }
    }

    fn may_serve(&self, artifact: &Artifact, version: &Version, was_here: bool) -> Result<()> {
        self.require_signature(artifact, version)?;
        if !self.requirements(&artifact.group).approval || (was_here && version.is_approved()) {
            return Ok(());
        }
        let (group, name) = (&artifact.group, EntryName::new(&artifact.group, &artifact.id, Some(&version.id)));
        let way = if was_here { "`cardex review approve` gives it" } else { "publish it, so that it can be reviewed" };
        Err(Error::new(ErrorKind::Conflict, format!("group '{group}' requires approval, and {name} has none; {way}")))
    }
}

fn is_served(version: &Version) -> bool {
    !matches!(version.state, State::Draft | State::Disabled)
}
