//! Sets of entries that a face narrows by its own filters, with `AND`, `OR` and `NOT`.

use cardex_formats::{ArtifactType, KeyKind};

use super::{Discovery, Page, Paging, SortBy};
use crate::index::{Column, IdSet, Pattern, SortKey, Term};
use crate::records::{Millis, Number};
use crate::view::binding_letters;
use crate::{ArtifactEntry, GroupId, Reader, View};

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

    /// In exactly this case. A label without a value stands for any value.
    pub fn with_any_label<'l>(self, labels: impl IntoIterator<Item = (&'l str, Option<&'l str>)>) -> Self {
        self.with_any(labels.into_iter().map(|(key, value)| Term::Label(key, value)))
    }

    /// Those whose content gives itself one of these versions.
    pub fn with_any_version<'v>(self, versions: impl IntoIterator<Item = &'v str>) -> Self {
        self.with_any(versions.into_iter().map(Term::OwnVersion))
    }

    /// Those with an interface whose binding has the letters of this name, in any case.
    pub fn with_binding(self, name: &str) -> Self {
        self.with_any([Term::Binding(&binding_letters(name))])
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
