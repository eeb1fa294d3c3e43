//! Ranked search: the entries that pass the filters, best first.

use cardex_formats::Part;

use super::Discovery;
use crate::index::{Column, IdSet, Pattern};
use crate::{ArtifactEntry, Catalog, Reader, Result, View};

/// The entries that a search chooses from. The caller may see them all.
#[derive(Clone)]
pub struct Candidates<'a> {
    pub(super) view: &'a View,
    pub(super) set: IdSet,
}

/// The candidates that are relevant to a text.
pub struct Ranking<'a> {
    found: Candidates<'a>,
}

#[derive(Clone, Debug)]
pub struct Ranked<'a> {
    pub entry: &'a ArtifactEntry,
    /// From 0 to 1. It never rises down a ranking.
    pub score: f32,
    /// The skill or tool that matched best, unless the entry's own text matched better.
    pub part: Option<Part<'a>>,
}

impl<'a> Reader<'a> {
    pub fn candidates(&self, filters: &Discovery) -> Candidates<'a> {
        Candidates { view: self.view, set: self.discoverable(filters) }
    }
}

impl<'a> Candidates<'a> {
    /// Narrows them by what no index knows. This looks at each one, so filter by [`Discovery`] first.
    pub fn retain(mut self, mut keep: impl FnMut(&'a ArtifactEntry) -> bool) -> Self {
        let shelf = &self.view.artifacts;
        let kept = self.set.iter().filter(|number| shelf.get(*number).is_some_and(|entry| keep(entry)));
        self.set = IdSet::from_sorted(kept.collect());
        self
    }
}

impl Catalog {
    /// Any text is a valid query. A blank one finds every candidate, newest first, with a score of 0.
    /// Words are matched against the candidates' own view or a later one, so a search finds what was just written.
    pub async fn rank<'a>(&self, text: &str, mut among: Candidates<'a>) -> Result<Ranking<'a>> {
        for word in text.to_lowercase().split_whitespace().map(Pattern::substring) {
            let found = [Column::FoldedNames, Column::FoldedWords]
                .map(|column| among.view.artifacts.matching(column, &word, &among.set));
            among.set = IdSet::union(&found);
        }
        Ok(Ranking { found: among })
    }
}

impl<'a> Ranking<'a> {
    /// How many are relevant in all.
    pub fn count(&self) -> usize {
        self.found.set.len()
    }

    /// Best first.
    pub fn page(&self, offset: usize, limit: usize) -> Vec<Ranked<'a>> {
        self.entries().skip(offset).take(limit).map(|entry| Ranked { entry, score: 0.0, part: None }).collect()
    }

    /// Everything that [`Self::count`] counts, in no promised order: for facets.
    pub fn entries(&self) -> impl Iterator<Item = &'a ArtifactEntry> {
        let shelf = &self.found.view.artifacts;
        self.found.set.descending(0).filter_map(|number| shelf.get(number)).map(|entry| &**entry)
    }
}
