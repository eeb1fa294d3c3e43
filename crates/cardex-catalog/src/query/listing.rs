//! Sets of candidates that a filter with `AND` and `OR` combines, read from a place that writes do not shift.

use cardex_formats::{ArtifactType, KeyKind};

use super::Candidates;
use crate::index::{Column, IdSet, Pattern, Term};
use crate::records::Number;
use crate::{ArtifactEntry, GroupId, Reader};

impl<'a> Reader<'a> {
    /// Unlike [`Self::candidates`], these include entries that have no version to serve.
    pub fn live(&self, artifact_type: ArtifactType) -> Candidates<'a> {
        let shelf = &self.view.artifacts;
        let visible = self.visible(shelf);
        let mut required = vec![shelf.with(Term::Live), shelf.with(Term::Type(artifact_type))];
        required.extend(&visible);
        Candidates { view: self.view, set: IdSet::intersection(&mut required, &[]) }
    }
}

impl<'a> Candidates<'a> {
    pub fn count(&self) -> usize {
        self.set.len()
    }

    /// In order of creation, from the artifact with this number on.
    pub fn starting_at(&self, first: Number) -> impl Iterator<Item = &'a ArtifactEntry> {
        let shelf = &self.view.artifacts;
        self.set.starting_at(first).filter_map(|number| shelf.get(number)).map(|entry| &**entry)
    }

    pub fn or(self, others: &Self) -> Self {
        Self { set: IdSet::union([&self.set, &others.set]), ..self }
    }

    pub fn with_id(self, id: &str) -> Self {
        let having = self.view.artifacts.with(Term::Id(id));
        self.within(having)
    }

    pub fn in_group(self, group: &GroupId) -> Self {
        let members = self.view.artifacts.with(Term::Group(group));
        self.within(members)
    }

    pub fn in_groups(self, wanted: impl Fn(&GroupId) -> bool) -> Self {
        let default = GroupId::DEFAULT;
        let groups = self.view.groups.iter().map(|group| &group.id).chain([&default]).filter(|group| wanted(group));
        let members = IdSet::union(groups.map(|group| self.view.artifacts.with(Term::Group(group))));
        self.within(&members)
    }

    /// A superset of those with an index key that [`Self::with_any_key`] does not know, such as a URL.
    pub fn perhaps_with_key(self, kind: KeyKind, value: &str) -> Self {
        let as_label = |artifact_type| Pattern::glob(&format!("{artifact_type}:{}", kind.name()).to_lowercase());
        let labels = ArtifactType::ALL.iter().map(|each| (as_label(each), Pattern::glob(&value.to_lowercase())));
        let having = self.view.artifacts.labelled(&labels.collect::<Vec<_>>());
        self.within(&having)
    }

    /// Those with this text, which is in lower case, in their id or a name.
    pub fn named(self, part: &str) -> Self {
        self.holding(Column::FoldedNames, part)
    }

    /// Those with this text, which is in lower case, in a description, a skill, a tool or front matter.
    pub fn mentioning(self, part: &str) -> Self {
        self.holding(Column::FoldedProse, part)
    }

    fn holding(self, column: Column, part: &str) -> Self {
        Self { set: self.view.artifacts.matching(column, &Pattern::substring(part), &self.set), ..self }
    }
}
