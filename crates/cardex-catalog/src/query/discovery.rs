//! Finds entries by what their latest version says they can do.

use cardex_formats::{ArtifactType, KeyKind};

use super::{Page, Paging};
use crate::index::{Column, IdSet, Pattern, Term};
use crate::{ArtifactEntry, GroupId, Reader};

/// All filters must hold. An entry that is retired, or has no version to serve, is never found.
#[derive(Clone, Debug, Default)]
pub struct Discovery<'a> {
    /// `None` is every type.
    pub artifact_type: Option<ArtifactType>,
    pub group: Option<GroupId>,
    /// A part of the id or a name, in any case. With `*` at one end, the other end is anchored.
    pub name: Option<&'a str>,
    /// Index keys that it has: skills, capabilities, modes, tags and tool parameters.
    pub with: Vec<(KeyKind, &'a str)>,
    /// Index keys that it lacks.
    pub without: Vec<(KeyKind, &'a str)>,
}

impl<'a> Discovery<'a> {
    /// `name` and `name:true` ask for a capability, and `name:false` for its absence.
    pub fn add_capability(&mut self, filter: &'a str) {
        let (name, value) = filter.split_once(':').unwrap_or((filter, "true"));
        let keys = if value.eq_ignore_ascii_case("false") { &mut self.without } else { &mut self.with };
        keys.push((KeyKind::Capability, name));
    }
}

impl<'a> Reader<'a> {
    pub fn discover(&self, query: &Discovery, paging: &Paging) -> Page<&'a ArtifactEntry> {
        self.view.artifacts.page(&self.discoverable(query), paging)
    }

    /// Entries that hold every word in a name, description, skill or tag.
    /// Those with all the words in a name come first, and within each kind the newest.
    pub fn find_words(&self, text: &str, query: &Discovery, offset: usize, limit: usize) -> Page<&'a ArtifactEntry> {
        let shelf = &self.view.artifacts;
        let mut found = self.discoverable(query);
        let mut by_name = found.clone();
        for word in text.to_lowercase().split_whitespace().map(Pattern::substring) {
            let named = shelf.matching(Column::FoldedNames, &word, &found);
            found = IdSet::union([&named, &shelf.matching(Column::FoldedWords, &word, &found)]);
            by_name = IdSet::intersection(&mut [&by_name, &named], &[]);
        }
        let mut items = shelf.page(&by_name, &Paging::newest_first(offset, limit)).items;
        let rest = Paging::newest_first(offset.saturating_sub(by_name.len()), limit - items.len());
        items.extend(shelf.page(&IdSet::intersection(&mut [&found], &[&by_name]), &rest).items);
        Page { count: found.len(), items }
    }

    pub(crate) fn discoverable(&self, query: &Discovery) -> IdSet {
        let shelf = &self.view.artifacts;
        let of_type = |artifact_type: &ArtifactType| shelf.with(Term::Discoverable(*artifact_type));
        let of_any_type = query.artifact_type.is_none().then(|| IdSet::union(ArtifactType::ALL.iter().map(of_type)));
        let visible = self.visible(shelf);
        let with_key = |(kind, value): &(KeyKind, &str)| shelf.with(Term::Key(*kind, value));

        let mut required = Vec::with_capacity(query.with.len() + 3);
        required.extend(query.artifact_type.as_ref().map(of_type).or(of_any_type.as_ref()));
        required.extend(&visible);
        required.extend(query.group.as_ref().map(|group| shelf.with(Term::Group(group))));
        required.extend(query.with.iter().map(with_key));
        let found = IdSet::intersection(&mut required, &query.without.iter().map(with_key).collect::<Vec<_>>());

        let Some(name) = query.name.map(str::trim).filter(|name| !name.is_empty()) else { return found };
        let name = name.to_lowercase();
        let pattern = if name.contains('*') { Pattern::open_ended(&name) } else { Pattern::substring(&name) };
        shelf.matching(Column::FoldedNames, &pattern, &found)
    }
}
