//! Ranked search: the entries that pass the filters, best first.

use cardex_formats::Part;
use cardex_search::Hit;

use super::Discovery;
use crate::index::IdSet;
use crate::search::{Counts, Facet, passages};
use crate::{ArtifactEntry, Catalog, Reader, Result, View};

/// The entries that a search chooses from. The caller may see them all.
#[derive(Clone)]
pub struct Candidates<'a> {
    pub(super) view: &'a View,
    pub(super) set: IdSet,
}

/// The candidates that are relevant to a text.
pub struct Ranking<'a> {
    view: &'a View,
    found: cardex_search::Ranking,
    used_model: bool,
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
    pub async fn rank<'a>(&self, text: &str, among: Candidates<'a>) -> Result<Ranking<'a>> {
        let (found, used_model) = match text.trim() {
            "" => (cardex_search::Ranking::of_all(among.set.iter()), false),
            text => self.search_index().rank(text, among.set.to_vec()).await?,
        };
        Ok(Ranking { view: among.view, found, used_model })
    }

    /// For each facet, its `limit` commonest values among all that a search found.
    pub async fn count_by(&self, ranking: &Ranking<'_>, facets: Vec<Facet>, limit: usize) -> Result<Vec<Counts>> {
        let entries = ranking.found.hits().iter().map(|hit| hit.number).collect();
        self.search_index().count(ranking.view, entries, facets, limit).await
    }
}

impl<'a> Ranking<'a> {
    /// How many are relevant in all.
    pub fn count(&self) -> usize {
        self.found.hits().len()
    }

    /// Whether meaning counted, and not only words.
    pub fn used_model(&self) -> bool {
        self.used_model
    }

    /// Best first.
    pub fn page(&self, offset: usize, limit: usize) -> Vec<Ranked<'a>> {
        let ranked = |hit: &Hit| {
            let entry = self.entry(hit)?;
            let place = self.found.best_passage(hit, &passages(entry)).checked_sub(1);
            let part = place.and_then(|place| entry.description()?.parts.iter().nth(place));
            Some(Ranked { entry, score: hit.score(), part })
        };
        self.found.page(offset, limit).iter().filter_map(ranked).collect()
    }

    /// Everything that [`Self::count`] counts, newest first: for facets.
    pub fn entries(&self) -> impl Iterator<Item = &'a ArtifactEntry> {
        self.found.hits().iter().rev().filter_map(|hit| self.entry(hit))
    }

    fn entry(&self, hit: &Hit) -> Option<&'a ArtifactEntry> {
        self.view.artifacts.get(hit.number).map(|entry| &**entry)
    }
}
