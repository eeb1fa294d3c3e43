//! Finds records by a key and a value, or by a range of values.

use std::hash::Hash;

use compact_str::CompactString;

use super::{IdSet, Pattern};
use crate::records::Number;

pub(crate) type Pair<Key> = (Key, CompactString);

/// Something that usually has few distinct values, which a filter can try one by one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fact {
    Group,
    /// The name of the type that it is found as.
    Type,
    /// The version that the latest content gives itself, or an empty text.
    Version,
    /// That of each interface.
    ProtocolVersion,
    /// That of each interface, as it is spelled.
    Binding,
    /// That of each label.
    LabelKey,
    /// The value of the label with this key.
    Label(CompactString),
}

#[derive(Clone)]
pub(crate) struct Dictionary<Key>(imbl::OrdMap<Pair<Key>, IdSet>);

impl<Key: Ord + Hash + Clone> Dictionary<Key> {
    pub fn of(records: impl Iterator<Item = (Number, Vec<Pair<Key>>)>) -> Self {
        // Most pairs recur, and hashing finds them much sooner than the tree does.
        let mut sets = foldhash::HashMap::<_, IdSet>::default();
        for (number, pairs) in records {
            pairs.into_iter().for_each(|pair| sets.entry(pair).or_default().insert(number));
        }
        Self(sets.into_iter().collect())
    }

    pub fn replace(&mut self, number: Number, before: Vec<Pair<Key>>, after: Vec<Pair<Key>>) {
        let (gone, added) = super::difference(before, after);
        for pair in gone {
            let Some(set) = self.0.get_mut(&pair) else { continue };
            set.remove(number);
            if set.is_empty() {
                self.0.remove(&pair);
            }
        }
        added.into_iter().for_each(|pair| self.0.entry(pair).or_default().insert(number));
    }

    pub fn get(&self, key: Key, value: &str) -> Option<&IdSet> {
        self.0.get(&(key, value.into()))
    }

    /// Each value of a key, with the records that have it.
    pub fn values(&self, key: Key) -> impl Iterator<Item = (&str, &IdSet)> {
        let following = self.0.range((key.clone(), CompactString::default())..);
        following.take_while(move |((found, _), _)| *found == key).map(|((_, value), set)| (&**value, set))
    }
}

impl Dictionary<CompactString> {
    /// The sets of the pairs that match. It reads only the pairs that start as the patterns do.
    pub fn find<'a>(&'a self, key: &Pattern, value: &Pattern) -> impl Iterator<Item = &'a IdSet> {
        let value_prefix = if key.exact().is_some() { value.prefix() } else { "" };
        let in_range = move |(found_key, found_value): &Pair<CompactString>| match (key.exact(), value.exact()) {
            (Some(key), Some(value)) => found_key == key && found_value == value,
            (Some(key), None) => found_key == key && found_value.starts_with(value_prefix),
            (None, _) => found_key.starts_with(key.prefix()),
        };
        let start: Pair<CompactString> = (key.prefix().into(), value_prefix.into());
        let candidates = self.0.range(start..).take_while(move |(pair, _)| in_range(pair));
        candidates.filter(|(pair, _)| key.matches(&pair.0) && value.matches(&pair.1)).map(|(_, set)| set)
    }
}
