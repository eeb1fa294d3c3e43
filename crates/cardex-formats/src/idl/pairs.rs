//! Matches the members of two versions by key.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use crate::Comparison;

/// What two versions have under one key.
pub(crate) struct Pair<K, T> {
    pub key: K,
    pub older: Option<T>,
    pub newer: Option<T>,
}

/// Matches items by key: the older ones in their order, then those that are new.
pub(crate) fn pair_up<K: Copy + Eq + Hash, T: Copy>(
    older: impl IntoIterator<Item = T>,
    newer: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Pair<K, T>> {
    let mut pairs: Vec<_> =
        older.into_iter().map(|item| Pair { key: key(&item), older: Some(item), newer: None }).collect();
    let mut positions: HashMap<K, Vec<usize>> = HashMap::new();
    pairs.iter().enumerate().rev().for_each(|(position, pair)| positions.entry(pair.key).or_default().push(position));
    for item in newer {
        match positions.get_mut(&key(&item)).and_then(Vec::pop) {
            Some(position) => pairs[position].newer = Some(item),
            None => pairs.push(Pair { key: key(&item), older: None, newer: Some(item) }),
        }
    }
    pairs
}

impl<K: Display, T: Copy> Pair<K, T> {
    /// Both sides, or else `None` after recording a removal as a break and an addition as harmless.
    pub(crate) fn both(&self, noun: &str, path: &str, into: &mut Comparison) -> Option<(T, T)> {
        match (self.older, self.newer) {
            (Some(_), None) => into.broke(path, format!("the {noun} '{}' was removed", self.key)),
            (None, Some(_)) => into.added(path, format!("the {noun} '{}' was added", self.key)),
            _ => {}
        }
        self.older.zip(self.newer)
    }
}
