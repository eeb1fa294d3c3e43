//! Filters with alternatives, for the faces whose filters have them, and pages of what is left.

use cardex_formats::KeyKind;

use super::{Candidates, Page, Paging};
use crate::ArtifactEntry;
use crate::index::{IdSet, Pattern, Term};

impl<'a> Candidates<'a> {
    /// Those with any of these index keys.
    pub fn with_any_key<'k>(self, keys: impl IntoIterator<Item = (KeyKind, &'k str)>) -> Self {
        let having =
            IdSet::union(keys.into_iter().map(|(kind, value)| self.view.artifacts.with(Term::Key(kind, value))));
        self.within(&having)
    }

    /// Those with any of these labels, in exactly this case. A label without a value stands for any value.
    pub fn with_any_label(self, labels: &[(&str, Option<&str>)]) -> Self {
        let folded = |text: &str| Pattern::glob(&text.to_lowercase());
        let patterns: Vec<_> = labels.iter().map(|(key, value)| (folded(key), folded(value.unwrap_or("*")))).collect();
        let having = self.view.artifacts.labelled(&patterns);
        self.within(&having).retain(|entry| {
            let own = &entry.artifact.metadata.labels;
            labels.iter().any(|(key, value)| own.get(*key).is_some_and(|own| value.is_none_or(|value| value == own)))
        })
    }

    /// Those known to be up, or known to be down.
    pub fn healthy(self, up: bool) -> Self {
        let board = self.view.health.load();
        self.within(board.known(up))
    }

    /// Those with a trusted signature, or without.
    pub fn signed(mut self, signed: bool) -> Self {
        let having = self.view.signed_artifacts();
        if signed {
            return self.within(&having);
        }
        self.set = IdSet::intersection(&mut [&self.set], &[&having]);
        self
    }

    pub fn page(&self, paging: &Paging) -> Page<&'a ArtifactEntry> {
        self.view.artifacts.page(&self.set, paging)
    }

    pub(super) fn within(mut self, others: &IdSet) -> Self {
        self.set = IdSet::intersection(&mut [&self.set, others], &[]);
        self
    }
}
