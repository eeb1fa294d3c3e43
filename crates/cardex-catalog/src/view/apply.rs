//! The one place where edits reach a view, whether from the writer, the log or a full load.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use cardex_formats::KeyKind;

use super::{ArtifactEntry, Scope, Summary, VersionEntry, View};
use crate::BranchId;
use crate::index::Term;
use crate::records::{Artifact, Edit, Number, TableEdit, Version};

/// The edits to one artifact and its versions.
#[derive(Default)]
struct Touched {
    /// `Some(None)` removes it.
    artifact: Option<Option<Arc<Artifact>>>,
    versions: Vec<(Number, Option<Arc<Version>>)>,
}

impl View {
    /// Applies edits that together lead to a consistent state. Each record appears once, in any order.
    pub(crate) fn apply(&mut self, edits: Vec<Edit>) {
        let mut touched = BTreeMap::<Number, Touched>::new();
        for edit in edits {
            match edit {
                Edit::Table(edit) => {
                    if let TableEdit::Overrides(_, overrides) = &edit {
                        self.settings = Arc::new(self.configured.overridden(overrides.as_deref()));
                    }
                    self.tables.apply(edit);
                }
                Edit::Group(number, group) => self.groups.set(number, group),
                Edit::Artifact(number, artifact) => touched.entry(number).or_default().artifact = Some(artifact),
                Edit::Version(number, version) => {
                    let known = version.as_ref().or(self.versions.get(number).map(|entry| &entry.version));
                    if let Some(known) = known {
                        touched.entry(known.artifact).or_default().versions.push((number, version));
                    }
                }
            }
        }
        for (number, touched) in touched {
            self.apply_to_artifact(number, touched);
        }
    }

    fn apply_to_artifact(&mut self, number: Number, touched: Touched) {
        let old = self.artifacts.get(number).cloned();
        let artifact = touched.artifact.unwrap_or_else(|| old.as_ref().map(|old| old.artifact.clone()));
        // All old places go first, because versions may have traded them.
        for (version, _) in &touched.versions {
            for (branch, place) in self.versions.get(*version).map_or(&[][..], |old| &old.version.branches) {
                self.branches.remove(&(number, branch.clone(), *place));
            }
        }
        let Some(artifact) = artifact else {
            touched.versions.iter().for_each(|(version, _)| self.versions.set(*version, None));
            return self.artifacts.set(number, None);
        };

        let scope = Scope::of(&artifact, &self.settings);
        let scope = match old {
            Some(old) if *old.scope == scope => old.scope.clone(),
            Some(_) => self.rescope_versions(number, scope),
            None => Arc::new(scope),
        };
        for (version_number, version) in touched.versions {
            for (branch, place) in version.iter().flat_map(|version| &version.branches) {
                self.branches.insert((number, branch.clone(), *place), version_number);
            }
            version.iter().for_each(|version| self.note_namesakes(version));
            let entry = version.map(|version| Arc::new(VersionEntry { version, scope: scope.clone() }));
            self.versions.set(version_number, entry);
        }

        let latest = self.on_branch(number, &BranchId::LATEST).find(|entry| entry.version.state.is_current()).cloned();
        let summary = latest.as_ref().map(|latest| Summary::of(&artifact, &latest.version)).unwrap_or_default();
        let entry = ArtifactEntry { artifact, scope, latest, summary, releases: OnceLock::new() };
        self.artifacts.set(number, Some(Arc::new(entry)));
    }

    /// Before the version is added. Where several servers have a name they are all noted, so asking one is enough.
    fn note_namesakes(&mut self, version: &Version) {
        for name in version.content.description.values(KeyKind::RegistryName) {
            let other = self.versions.having(Term::Key(KeyKind::RegistryName, name)).next();
            if let Some(other) = other.map(|other| other.version.artifact).filter(|other| *other != version.artifact) {
                self.namesakes.insert(other);
                self.namesakes.insert(version.artifact);
            }
        }
    }

    fn rescope_versions(&mut self, artifact: Number, scope: Scope) -> Arc<Scope> {
        let scope = Arc::new(scope);
        let versions: Vec<_> = self.versions_of(artifact).map(|entry| entry.version.clone()).collect();
        for version in versions {
            self.versions.set(version.number, Some(Arc::new(VersionEntry { version, scope: scope.clone() })));
        }
        scope
    }
}
