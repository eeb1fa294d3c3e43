//! Drops repeats from a list and keeps its order.

use std::collections::HashSet;
use std::hash::Hash;

pub(crate) fn distinct<T: Clone + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items = items.into_iter();
    let mut seen = HashSet::with_capacity(items.size_hint().0);
    items.filter(|item| seen.insert(item.clone())).collect()
}
