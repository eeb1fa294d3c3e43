//! The whole catalog at one revision, immutable and indexed.

mod apply;
mod entries;
mod releases;
mod summary;

use std::sync::Arc;

use arc_swap::ArcSwap;
use cardex_store::Position;
pub use entries::{ArtifactEntry, Scope, VersionEntry};
pub use releases::Release;
pub use summary::Summary;

use crate::access::Standing;
use crate::health::HealthBoard;
use crate::index::{IdSet, Shelf, Term};
use crate::records::{Counters, GlobalRules, Group, Number, Row, SINGLE_ROW, Tables};
use crate::rules::Rules;
use crate::{BranchId, Caller, Digest, Reader, Settings};

/// Its own lookups check no access, and stay inside the crate; faces read through [`View::reader`].
#[derive(Clone)]
pub struct View {
    pub(crate) position: Position,
    /// As the server was started.
    pub(crate) configured: Arc<Settings>,
    /// With what admins have changed since.
    settings: Arc<Settings>,
    pub(crate) tables: Tables,
    pub(crate) groups: Shelf<Group>,
    pub(crate) artifacts: Shelf<ArtifactEntry>,
    pub(crate) versions: Shelf<VersionEntry>,
    /// From an artifact, a branch and a place on it to the version there.
    branches: imbl::OrdMap<(Number, BranchId, u32), Number>,
    /// Every MCP server that has a name in common with another, and some that had.
    pub(crate) namesakes: IdSet,
    /// The one part that moves: every view of a catalog shares it.
    pub(crate) health: Arc<ArcSwap<HealthBoard>>,
}

impl View {
    pub(crate) fn empty(settings: Arc<Settings>) -> Self {
        let (position, tables, groups, artifacts, versions, branches, namesakes, health) = Default::default();
        Self {
            position,
            configured: settings.clone(),
            settings,
            tables,
            groups,
            artifacts,
            versions,
            branches,
            namesakes,
            health,
        }
    }

    /// An empty view with the same settings, to load another history into.
    pub(crate) fn cleared(&self) -> Self {
        Self { health: self.health.clone(), ..Self::empty(self.configured.clone()) }
    }

    pub fn reader<'a>(&'a self, caller: &'a Caller) -> Reader<'a> {
        Reader { view: self, caller, standing: Standing::of(caller, self) }
    }

    /// The number of changes that it holds.
    pub fn revision(&self) -> i64 {
        self.position.revision
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn row<T: Row>(&self, key: &str) -> Option<&T> {
        T::table(&self.tables).get(key).map(|row| &**row)
    }

    /// In order of key.
    pub(crate) fn all_rows<T: Row + 'static>(&self) -> impl Iterator<Item = (&str, &T)> {
        T::table(&self.tables).iter().map(|(key, row)| (key.as_str(), &**row))
    }

    /// In order of key, from `first` on.
    pub(crate) fn rows_from<T: Row + 'static>(&self, first: &str) -> impl Iterator<Item = (&str, &T)> + use<'_, T> {
        T::table(&self.tables).range(first.to_owned()..).map(|(key, row)| (key.as_str(), &**row))
    }

    pub(crate) fn counters(&self) -> Counters {
        self.row(SINGLE_ROW).copied().unwrap_or_default()
    }

    pub(crate) fn global_rules(&self) -> &Rules {
        self.row::<GlobalRules>(SINGLE_ROW).map_or(Rules::NONE, |global| &global.0)
    }

    pub(crate) fn group(&self, id: &str) -> Option<&Arc<Group>> {
        self.groups.having(Term::Id(id)).next()
    }

    pub(crate) fn artifact(&self, group: &str, id: &str) -> Option<&Arc<ArtifactEntry>> {
        self.artifacts.having(Term::Coordinates(group, id)).next()
    }

    pub(crate) fn version(&self, artifact: Number, id: &str) -> Option<&Arc<VersionEntry>> {
        self.versions.having(Term::Version(artifact, id)).next()
    }

    /// Newest first.
    pub(crate) fn versions_of(&self, artifact: Number) -> impl Iterator<Item = &Arc<VersionEntry>> {
        self.versions.having(Term::Of(artifact))
    }

    /// The places and version numbers on a branch, from the tip back.
    pub(crate) fn places(&self, artifact: Number, branch: &BranchId) -> impl Iterator<Item = (u32, Number)> + use<'_> {
        let range = (artifact, branch.clone(), 0)..=(artifact, branch.clone(), u32::MAX);
        self.branches.range(range).rev().map(|((_, _, place), version)| (*place, *version))
    }

    /// From the tip back.
    pub(crate) fn on_branch(
        &self,
        artifact: Number,
        branch: &BranchId,
    ) -> impl Iterator<Item = &Arc<VersionEntry>> + use<'_> {
        self.places(artifact, branch).filter_map(|(_, version)| self.versions.get(version))
    }

    /// The place that a version appended to the branch takes.
    pub(crate) fn next_place(&self, artifact: Number, branch: &BranchId) -> u32 {
        self.places(artifact, branch).next().map_or(1, |(place, _)| place + 1)
    }

    /// Whether any version's bytes are stored under this digest.
    pub(crate) fn uses_blob(&self, blob: &Digest) -> bool {
        !self.versions.with(Term::Blob(blob)).is_empty()
            || self.versions.having(Term::Hash(blob)).any(|entry| entry.version.content.blob == *blob)
    }
}
