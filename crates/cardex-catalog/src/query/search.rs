//! Finds groups, artifacts and versions by their metadata, ids and hashes.

use cardex_formats::ArtifactType;

use super::{LabelFilter, Page, Paging};
use crate::index::{Column, IdSet, Item, Pattern, Shelf, Term};
use crate::records::{Group, State};
use crate::search::ContentMatches;
use crate::{Action, ArtifactEntry, Digest, GroupId, Reader, Resource, Result, VersionEntry};

/// All filters must hold. Text is compared with its case, except in labels.
/// An artifact passes a filter on versions, ids or hashes if one of its versions does.
#[derive(Clone, Debug, Default)]
pub struct Search<'a> {
    /// `*` is a wildcard anywhere.
    pub group: Option<&'a str>,
    /// `*` is a wildcard anywhere.
    pub artifact: Option<&'a str>,
    pub artifact_type: Option<ArtifactType>,
    /// The whole name or artifact id, unless it starts or ends with `*`.
    pub name: Option<&'a str>,
    /// A part of the description.
    pub description: Option<&'a str>,
    pub labels: Vec<LabelFilter>,
    pub version: Option<&'a str>,
    pub state: Option<State>,
    pub global_id: Option<i64>,
    pub content_id: Option<i64>,
    pub hash: Option<Digest>,
    pub canonical_hash: Option<Digest>,
    /// For versions only.
    pub content: Option<ContentMatches>,
}

impl<'a> Reader<'a> {
    pub fn search_groups(&self, search: &Search, paging: &Paging) -> Result<Page<&'a Group>> {
        self.require(Action::Read, Resource::Registry)?;
        let shelf = &self.view.groups;
        Ok(shelf.page(&self.select(shelf, search, Vec::from_iter(self.visible_groups())), paging))
    }

    pub fn search_artifacts(&self, search: &Search, paging: &Paging) -> Page<&'a ArtifactEntry> {
        let (shelf, versions) = (&self.view.artifacts, &self.view.versions);
        let mut sets = Vec::from_iter(self.visible(shelf));
        sets.extend(search.artifact.map(|id| self.artifacts_with_id(id)));
        for term in search.version_terms() {
            sets.push(IdSet::from_unsorted(versions.having(term).map(|entry| entry.version.artifact).collect()));
        }
        shelf.page(&self.select(shelf, search, sets), paging)
    }

    pub fn search_versions(&self, search: &Search, paging: &Paging) -> Page<&'a VersionEntry> {
        let shelf = &self.view.versions;
        let mut sets = Vec::from_iter(self.visible(shelf));
        sets.extend(search.version_terms().map(|term| shelf.with(term).clone()));
        sets.extend(search.content.as_ref().map(|matches| matches.0.clone()));
        if let Some(id) = search.artifact {
            sets.push(IdSet::union(self.artifacts_with_id(id).iter().map(|artifact| shelf.with(Term::Of(artifact)))));
        }
        shelf.page(&self.select(shelf, search, sets), paging)
    }

    /// The artifacts of exactly this group, which must exist unless it is the default group.
    pub fn artifacts_in(&self, group: &GroupId, paging: &Paging) -> Result<Page<&'a ArtifactEntry>> {
        group.named().map(|id| self.group(id)).transpose()?;
        let shelf = &self.view.artifacts;
        let mut sets = Vec::from_iter(self.visible(shelf));
        sets.push(shelf.with(Term::Group(group)).clone());
        Ok(shelf.page(&self.select(shelf, &Search::default(), sets), paging))
    }

    /// An artifact's history, which stays when it is retired.
    pub fn versions_of(&self, entry: &ArtifactEntry, paging: &Paging) -> Page<&'a VersionEntry> {
        let shelf = &self.view.versions;
        shelf.page(shelf.with(Term::Of(entry.artifact.number)), paging)
    }

    /// Narrows `sets` by the filters that mean the same on every shelf. Scans come last, over what is left.
    fn select<T: Item>(&self, shelf: &Shelf<T>, search: &Search, mut sets: Vec<IdSet>) -> IdSet {
        sets.extend(search.group.map(|group| self.in_groups(shelf, group)));
        sets.extend(search.labels.iter().map(|filter| shelf.labelled(&filter.0)));
        let mut found = shelf.with_all([Term::Live].into_iter().chain(search.artifact_type.map(Term::Type)), &sets);
        if let Some(name) = search.name {
            found = shelf.matching(Column::Names, &Pattern::open_ended(name), &found);
        }
        if let Some(description) = search.description {
            found = shelf.matching(Column::Description, &Pattern::substring(description), &found);
        }
        found
    }

    fn in_groups<T: Item>(&self, shelf: &Shelf<T>, text: &str) -> IdSet {
        let pattern = Pattern::glob(text);
        if pattern.exact().is_some() {
            return text.parse().map_or(IdSet::Empty, |id: GroupId| shelf.with(Term::Group(&id)).clone());
        }
        let groups = &self.view.groups;
        let matching = groups.matching(Column::Id, &pattern, groups.with(Term::Live));
        let ids = matching.iter().filter_map(|number| Some(&*groups.get(number)?.id));
        let default = GroupId::DEFAULT;
        IdSet::union(ids.chain(pattern.matches(&default).then_some(&*default)).map(|id| shelf.with(Term::Group(id))))
    }

    fn artifacts_with_id(&self, text: &str) -> IdSet {
        let (shelf, pattern) = (&self.view.artifacts, Pattern::glob(text));
        match pattern.exact() {
            Some(id) => shelf.with(Term::Id(id)).clone(),
            None => shelf.matching(Column::Id, &pattern, shelf.with(Term::Live)),
        }
    }
}

impl Search<'_> {
    fn version_terms(&self) -> impl Iterator<Item = Term<'_>> {
        let terms = [
            self.version.map(Term::VersionId),
            self.state.map(Term::State),
            self.global_id.map(Term::GlobalId),
            self.content_id.map(Term::ContentId),
            self.hash.as_ref().map(Term::Hash),
            self.canonical_hash.as_ref().map(Term::CanonicalHash),
        ];
        terms.into_iter().flatten()
    }
}
