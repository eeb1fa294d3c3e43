//! Sets of entries that a face narrows by its own filters, with `AND`, `OR` and `NOT`.

use cardex_formats::{ArtifactType, KeyKind};

use super::{Discovery, Page, Paging, SortBy};
use crate::index::{Column, Fact, IdSet, Pattern, SortKey, Term};
use crate::records::{Millis, Number};
use crate::{ArtifactEntry, GroupId, Reader, View};

/// With more distinct values than this, a page usually fills sooner by looking at entries than by trying them all.
const MOST_VALUES_TRIED: usize = 1024;

/// The caller may see them all.
#[derive(Clone)]
pub struct Candidates<'a> {
    pub(super) view: &'a View,
    pub(super) set: IdSet,
}

impl<'a> Reader<'a> {
    pub fn candidates(&self, filters: &Discovery) -> Candidates<'a> {
        Candidates { view: self.view, set: self.discoverable(filters) }
    }

    /// Unlike [`Self::candidates`], these include entries that have no version to serve.
    pub fn live(&self, artifact_type: ArtifactType) -> Candidates<'a> {
        let shelf = &self.view.artifacts;
        Candidates {
            view: self.view,
            set: shelf.with_all([Term::Live, Term::Type(artifact_type)], &self.visible(shelf)),
        }
    }
}

impl<'a> Candidates<'a> {
    pub fn count(&self) -> usize {
        self.set.len()
    }

    pub fn page(&self, paging: &Paging) -> Page<&'a ArtifactEntry> {
        self.view.artifacts.page(&self.set, paging)
    }

    /// In order of creation, from the artifact with this number on. Writes do not shift such a place.
    pub fn starting_at(&self, first: Number) -> impl Iterator<Item = &'a ArtifactEntry> {
        let shelf = &self.view.artifacts;
        self.set.starting_at(first).filter_map(|number| shelf.get(number)).map(|entry| &**entry)
    }

    pub fn or(self, others: &Self) -> Self {
        Self { set: IdSet::union([&self.set, &others.set]), ..self }
    }

    pub fn except(self, others: &Self) -> Self {
        Self { set: IdSet::intersection(&mut [&self.set], &[&others.set]), ..self }
    }

    pub fn none(self) -> Self {
        Self { set: IdSet::Empty, ..self }
    }

    /// Those that are among these entries.
    pub fn only<'e>(self, entries: impl IntoIterator<Item = &'e ArtifactEntry>) -> Self {
        self.within(&IdSet::from_unsorted(entries.into_iter().map(|entry| entry.artifact.number).collect()))
    }

    /// Narrows them by what no index knows. This looks at each one, so it comes last.
    pub fn retain(self, mut keep: impl FnMut(&'a ArtifactEntry) -> bool) -> Self {
        let kept = self.starting_at(0).filter(|entry| keep(entry)).map(|entry| entry.artifact.number).collect();
        Self { set: IdSet::from_sorted(kept), ..self }
    }

    pub fn with_id(self, id: &str) -> Self {
        self.with_any([Term::Id(id)])
    }

    pub fn in_group(self, group: &GroupId) -> Self {
        self.with_any([Term::Group(group)])
    }

    pub fn in_groups(self, wanted: impl Fn(&GroupId) -> bool) -> Self {
        let default = GroupId::DEFAULT;
        let groups = self.view.groups.iter().map(|group| &group.id).chain([&default]).filter(|group| wanted(group));
        self.with_any(groups.map(|group| Term::Group(group)))
    }

    pub fn with_any_key<'k>(self, keys: impl IntoIterator<Item = (KeyKind, &'k str)>) -> Self {
        self.with_any(keys.into_iter().map(|(kind, value)| Term::Key(kind, value)))
    }

    /// In exactly this case.
    pub fn with_any_value<'v>(self, facts: impl IntoIterator<Item = (Fact, &'v str)>) -> Self {
        let known = self.view.artifacts.facts();
        self.within(&IdSet::union(facts.into_iter().filter_map(|(fact, value)| known.get(fact, value))))
    }

    /// Those with a value that passes. `None` if the fact has too many values to try each.
    pub fn with_value_that(&self, fact: Fact, passes: impl Fn(&str) -> bool) -> Option<Self> {
        let values: Vec<_> = self.view.artifacts.facts().values(fact).take(MOST_VALUES_TRIED + 1).collect();
        let passing = values.iter().filter(|(value, _)| passes(value)).map(|(_, set)| *set);
        (values.len() <= MOST_VALUES_TRIED).then(|| self.clone().within(&IdSet::union(passing)))
    }

    pub fn matching(self, column: Column, pattern: &Pattern) -> Self {
        Self { set: self.view.artifacts.matching(column, pattern, &self.set), ..self }
    }

    /// Those that were created, or modified, at this time or later.
    pub fn since(self, stamp: SortBy, time: Millis) -> Self {
        Self { set: self.view.artifacts.at_least(stamp, SortKey::Number(time), &self.set), ..self }
    }

    /// Those known to be up, or known to be down.
    pub fn healthy(self, up: bool) -> Self {
        let board = self.view.health.load();
        self.within(board.known(up))
    }

    /// Those with a trusted signature, or without.
    pub fn signed(self, signed: bool) -> Self {
        let having = Self { set: self.view.signed_artifacts(), ..self };
        if signed { self.within(&having.set) } else { self.except(&having) }
    }

    fn with_any<'t>(self, terms: impl IntoIterator<Item = Term<'t>>) -> Self {
        let having = IdSet::union(terms.into_iter().map(|term| self.view.artifacts.with(term)));
        self.within(&having)
    }

    fn within(self, others: &IdSet) -> Self {
        Self { set: IdSet::intersection(&mut [&self.set, others], &[]), ..self }
    }
}
