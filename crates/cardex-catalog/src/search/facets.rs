//! Counts matches by the values that they can be filtered by. Each entry's values are numbers, so no entry is read.

use std::cmp::Reverse;
use std::sync::{Arc, PoisonError};

use cardex_formats::KeyKind;
use compact_str::CompactString;
use foldhash::HashMap;

use super::SearchIndex;
use crate::index::Slots;
use crate::records::Number;
use crate::{ArtifactEntry, Result, View};

/// Values that nothing has any more are dropped once this many more entries have changed than there are.
const SPARE_CHANGES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Facet {
    Type,
    Group,
    Key(KeyKind),
}

/// Values with their counts, the commonest first.
pub type Counts = Vec<(CompactString, usize)>;

#[derive(Default)]
pub(super) struct FacetValues {
    seen: Slots<Arc<ArtifactEntry>>,
    numbers: HashMap<(Facet, CompactString), u32>,
    values: Vec<(Facet, CompactString)>,
    /// By entry: the numbers of its values.
    rows: Vec<Box<[u32]>>,
    changes: usize,
}

impl Facet {
    pub const ALL: [(&str, Self); 8] = [
        ("type", Self::Type),
        ("group", Self::Group),
        ("skill", Self::Key(KeyKind::Skill)),
        ("tool", Self::Key(KeyKind::Tool)),
        ("tag", Self::Key(KeyKind::Tag)),
        ("capability", Self::Key(KeyKind::Capability)),
        ("inputMode", Self::Key(KeyKind::InputMode)),
        ("outputMode", Self::Key(KeyKind::OutputMode)),
    ];
}

impl SearchIndex {
    /// For each facet, the `limit` commonest values among some entries of a view.
    pub(crate) async fn count(
        self: &Arc<Self>,
        view: &View,
        entries: Vec<Number>,
        facets: Vec<Facet>,
        limit: usize,
    ) -> Result<Vec<Counts>> {
        let records = view.artifacts.snapshot();
        self.in_turn(move |search| {
            let mut values = search.facets.lock().unwrap_or_else(PoisonError::into_inner);
            values.follow(records);
            values.count(&entries, &facets, limit)
        })
        .await
    }
}

impl FacetValues {
    /// The records may be older than the last ones, too.
    fn follow(&mut self, records: Slots<Arc<ArtifactEntry>>) {
        if self.changes > self.rows.len() + SPARE_CHANGES {
            *self = Self::default();
        }
        let seen = std::mem::take(&mut self.seen);
        for (number, old, new) in records.changes_since(&seen) {
            self.changes += usize::from(old.is_some());
            self.rows.resize_with(self.rows.len().max(number as usize + 1), Box::default);
            self.rows[number as usize] = new.map(|entry| self.row(entry)).unwrap_or_default();
        }
        self.seen = records;
    }

    fn row(&mut self, entry: &ArtifactEntry) -> Box<[u32]> {
        let keys = entry.description().into_iter().flat_map(|own| own.keys.iter());
        let keys = keys.map(|(kind, value)| (Facet::Key(kind), value));
        let keys = keys.filter(|(facet, _)| Facet::ALL.iter().any(|(_, known)| known == facet));
        let own = [(Facet::Type, entry.scope.artifact_type.name()), (Facet::Group, &*entry.scope.group)];
        let number = |(facet, value): (Facet, &str)| {
            *self.numbers.entry((facet, value.into())).or_insert_with_key(|key| {
                self.values.push(key.clone());
                self.values.len() as u32 - 1
            })
        };
        own.into_iter().chain(keys).map(number).collect()
    }

    fn count(&self, entries: &[Number], facets: &[Facet], limit: usize) -> Vec<Counts> {
        let mut counts = vec![0u32; self.values.len()];
        entries.iter().flat_map(|entry| &self.rows[*entry as usize]).for_each(|value| counts[*value as usize] += 1);
        let commonest = |wanted: &Facet| {
            let held = counts.iter().zip(&self.values).filter(|(count, (facet, _))| **count > 0 && facet == wanted);
            let mut held: Vec<_> = held.map(|(count, (_, value))| (Reverse(*count as usize), value)).collect();
            if held.len() > limit {
                held.select_nth_unstable(limit);
                held.truncate(limit);
            }
            held.sort_unstable();
            held.into_iter().map(|(Reverse(count), value)| (value.clone(), count)).collect()
        };
        facets.iter().map(commonest).collect()
    }
}
