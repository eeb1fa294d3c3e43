//! Matches the entries of an older and a newer map.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde_json::Value;

pub(super) enum Pair<'a> {
    Removed(&'a Value),
    Kept(&'a Value, &'a Value),
    Added(&'a Value),
}

/// In the older one's order and then the newer one's.
pub(super) fn paired<'a, K: Clone + Eq + Hash>(
    old: impl Iterator<Item = (K, &'a Value)>,
    new: impl Iterator<Item = (K, &'a Value)>,
) -> Vec<(K, Pair<'a>)> {
    let new: Vec<_> = new.collect();
    let mut unmatched: HashMap<_, _> = new.iter().cloned().collect();
    let (mut pairs, mut seen) = (Vec::new(), HashSet::new());
    for (key, was) in old.filter(|(key, _)| seen.insert(key.clone())) {
        let entry = unmatched.remove(&key);
        pairs.push((key, entry.map_or(Pair::Removed(was), |is| Pair::Kept(was, is))));
    }
    pairs
        .extend(new.into_iter().filter(|(key, _)| unmatched.contains_key(key)).map(|(key, is)| (key, Pair::Added(is))));
    pairs
}
