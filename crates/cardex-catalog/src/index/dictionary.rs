//! Finds records by a key and a value, either of which may hold wildcards.

use compact_str::CompactString;

use super::{IdSet, Pattern};
use crate::records::Number;

/// A key and a value, both in lower case.
pub(crate) type Pair = (CompactString, CompactString);

#[derive(Clone, Default)]
pub(crate) struct Dictionary(imbl::OrdMap<Pair, IdSet>);

impl Dictionary {
    pub fn insert(&mut self, pair: Pair, number: Number) {
        self.0.entry(pair).or_default().insert(number);
    }

    pub fn remove(&mut self, pair: &Pair, number: Number) {
        let Some(set) = self.0.get_mut(pair) else { return };
        set.remove(number);
        if set.is_empty() {
            self.0.remove(pair);
        }
    }

    /// The sets of the pairs that match. It reads only the pairs that start as the patterns do.
    pub fn find<'a>(&'a self, key: &Pattern, value: &Pattern) -> impl Iterator<Item = &'a IdSet> {
        let value_prefix = if key.exact().is_some() { value.prefix() } else { "" };
        let in_range = move |(found_key, found_value): &Pair| match (key.exact(), value.exact()) {
            (Some(key), Some(value)) => found_key == key && found_value == value,
            (Some(key), None) => found_key == key && found_value.starts_with(value_prefix),
            (None, _) => found_key.starts_with(key.prefix()),
        };
        let start: Pair = (key.prefix().into(), value_prefix.into());
        let candidates = self.0.range(start..).take_while(move |(pair, _)| in_range(pair));
        candidates.filter(|(pair, _)| key.matches(&pair.0) && value.matches(&pair.1)).map(|(_, set)| set)
    }
}
