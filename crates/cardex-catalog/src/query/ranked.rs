//! Ranked search: the entries that pass the filters, best first.

use cardex_formats::Part;
use cardex_search::Hit;

use super::{Candidates, Paging};
use crate::index::IdSet;
use crate::search::{Counts, Facet, passages};
use crate::{ArtifactEntry, Catalog, Result};

/// How many hits [`Ranking::best_first`] sorts at first, and by how much it then multiplies that.
const FIRST_BATCH: usize = 32;

/// The candidates that are relevant to a text.
pub struct Ranking<'a> {
    among: Candidates<'a>,
    /// `None` for a blank text, to which all are relevant.
    relevant: Option<cardex_search::Ranking>,
    used_model: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Ranked<'a> {
    pub entry: &'a ArtifactEntry,
    hit: Option<Hit>,
}

impl Catalog {
    /// Any text is a valid query. A blank one finds every candidate, newest first, with a score of 0.
    /// Words are matched against the candidates' own view or a later one, so a search finds what was just written.
    pub async fn rank<'a>(&self, text: &str, among: Candidates<'a>) -> Result<Ranking<'a>> {
        if text.trim().is_empty() {
            return Ok(Ranking { among, relevant: None, used_model: false });
        }
        let (relevant, used_model) = self.search_index().rank(text.trim(), among.set.to_vec()).await?;
        Ok(Ranking { among, relevant: Some(relevant), used_model })
    }

    /// For each facet, its `limit` commonest values among all that a search found.
    pub async fn count_by(&self, ranking: &Ranking<'_>, facets: Vec<Facet>, limit: usize) -> Result<Vec<Counts>> {
        self.search_index().count(ranking.among.view, ranking.found().set.to_vec(), facets, limit).await
    }
}

impl<'a> Ranking<'a> {
    /// How many are relevant in all.
    pub fn count(&self) -> usize {
        self.relevant.as_ref().map_or(self.among.count(), cardex_search::Ranking::count)
    }

    /// Whether meaning counted, and not only words.
    pub fn used_model(&self) -> bool {
        self.used_model
    }

    /// All that are relevant, in no order.
    pub fn found(&self) -> Candidates<'a> {
        let Some(relevant) = &self.relevant else { return self.among.clone() };
        Candidates { set: IdSet::from_unsorted(relevant.relevant().collect()), ..self.among }
    }

    /// Best first.
    pub fn page(&self, offset: usize, limit: usize) -> Vec<Ranked<'a>> {
        let Some(relevant) = &self.relevant else {
            let newest = self.among.page(&Paging::newest_first(offset, limit)).items;
            return newest.into_iter().map(|entry| Ranked { entry, hit: None }).collect();
        };
        let ranked = |hit: Hit| Some(Ranked { entry: self.among.view.artifacts.get(hit.number)?, hit: Some(hit) });
        relevant.page(offset, limit).into_iter().filter_map(ranked).collect()
    }

    /// For a reader that cannot tell how many it will need.
    pub fn best_first(&self) -> impl Iterator<Item = &'a ArtifactEntry> {
        let batches = std::iter::successors(Some(0..FIRST_BATCH), |last| {
            (last.end < self.count()).then(|| last.end..last.end * FIRST_BATCH)
        });
        batches.flat_map(|batch| self.page(batch.start, batch.len())).map(|ranked| ranked.entry)
    }

    /// The skill or tool that matched best, unless the entry's own text matched better.
    pub fn best_part(&self, Ranked { entry, hit }: &Ranked<'a>) -> Option<Part<'a>> {
        let place = self.relevant.as_ref()?.best_passage(hit.as_ref()?, &passages(entry));
        entry.description()?.parts.iter().nth(place.checked_sub(1)?)
    }
}

impl Ranked<'_> {
    /// From 0 to 1. It never rises down a ranking.
    pub fn score(&self) -> f32 {
        self.hit.map_or(0.0, |hit| hit.score())
    }
}
