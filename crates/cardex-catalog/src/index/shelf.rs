//! Records of one kind, with every index over them.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::Hash;
use std::sync::Arc;

use compact_str::CompactString;

use super::dictionary::{Dictionary, Fact, Pair};
use super::on_demand::OnDemand;
use super::order::Order;
use super::slots::Slots;
use super::terms::{Fingerprint, Terms};
use super::text_index::TextIndex;
use super::{Column, IdSet, Pattern, SortKey, Term, difference};
use crate::query::{Page, Paging, SortBy};
use crate::records::Number;

/// So few records are sorted by their keys, which needs no order to be built.
const FEW: usize = 24;

/// What a record is found and sorted by.
pub(crate) trait Item {
    fn terms(&self, each: &mut impl FnMut(Term));
    /// Labels, and index keys written as labels.
    fn labels(&self, each: &mut impl FnMut(&str, &str));
    fn facts(&self) -> Vec<(Fact, CompactString)> {
        Vec::new()
    }
    fn texts(&self, column: Column) -> Vec<Cow<'_, str>>;
    fn sort_key(&self, by: SortBy) -> SortKey<'_>;
}

pub(crate) struct Shelf<T> {
    items: Slots<Arc<T>>,
    len: usize,
    terms: Terms,
    /// In lower case.
    labels: OnDemand<Dictionary<CompactString>>,
    facts: OnDemand<Dictionary<Fact>>,
    columns: [OnDemand<TextIndex>; Column::ALL.len()],
    orders: [OnDemand<Order>; SortBy::ALL.len()],
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        let (items, len, terms, labels, facts, columns, orders) = Default::default();
        Self { items, len, terms, labels, facts, columns, orders }
    }
}

impl<T> Clone for Shelf<T> {
    fn clone(&self) -> Self {
        Self {
            items: self.items.clone(),
            len: self.len,
            terms: self.terms.clone(),
            labels: self.labels.clone(),
            facts: self.facts.clone(),
            columns: self.columns.clone(),
            orders: self.orders.clone(),
        }
    }
}

impl<T: Item> Shelf<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, number: Number) -> Option<&Arc<T>> {
        self.items.get(number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<T>> {
        self.items.iter().map(|(_, item)| item)
    }

    /// The records alone, to be compared with later ones.
    pub fn snapshot(&self) -> Slots<Arc<T>> {
        self.items.clone()
    }

    pub fn with(&self, term: Term) -> &IdSet {
        self.terms.get(term)
    }

    /// The records with a term, newest first.
    pub fn having<'a>(&'a self, term: Term) -> impl Iterator<Item = &'a Arc<T>> + use<'a, T> {
        self.with(term).descending(0).filter_map(|number| self.get(number))
    }

    /// The records with a label that matches any of the key and value patterns, which are in lower case.
    pub fn labelled(&self, alternatives: &[(Pattern, Pattern)]) -> IdSet {
        let dictionary = self.labels.get(|| dictionary_of(&self.items, folded_labels));
        IdSet::union(alternatives.iter().flat_map(|(key, value)| dictionary.find(key, value)))
    }

    pub fn facts(&self) -> &Dictionary<Fact> {
        self.facts.get(|| dictionary_of(&self.items, T::facts))
    }

    pub fn matching(&self, column: Column, pattern: &Pattern, among: &IdSet) -> IdSet {
        self.columns[column as usize].get(|| column_of(&self.items, column)).find(pattern, among, self.len)
    }

    /// The members of `among` whose key is not less than this.
    pub fn at_least(&self, by: SortBy, least: SortKey, among: &IdSet) -> IdSet {
        let compare = |other| self.get(other).map(|item| item.sort_key(by)).cmp(&Some(least)).then(Ordering::Greater);
        self.order(by).starting_at(compare, among)
    }

    /// The records that have all of some terms, and are in all of some sets. There is at least one term.
    pub fn with_all<'a>(
        &'a self,
        terms: impl IntoIterator<Item = Term<'a>>,
        sets: impl IntoIterator<Item = &'a IdSet>,
    ) -> IdSet {
        self.intersection(terms.into_iter().map(|term| self.with(term)).chain(sets).collect(), &[])
    }

    /// Like [`IdSet::intersection`], but a set of all records costs nothing.
    pub fn intersection(&self, mut required: Vec<&IdSet>, excluded: &[&IdSet]) -> IdSet {
        let any = required[0];
        required.retain(|set| set.len() < self.len);
        required.extend(required.is_empty().then_some(any));
        IdSet::intersection(&mut required, excluded)
    }

    /// One page of a selection. Ties, and everything if no key is given, are in order of creation.
    pub fn page(&self, selection: &IdSet, paging: &Paging) -> Page<&T> {
        let Paging { offset, limit, descending, sort_by } = *paging;
        let take = |numbers: &mut dyn Iterator<Item = Number>| {
            let mut items = Vec::with_capacity(limit.min(selection.len()));
            items.extend(numbers.take(limit).filter_map(|number| self.get(number)).map(|item| &**item));
            items
        };
        let end = offset.saturating_add(limit).min(selection.len());
        let items = match (sort_by, descending) {
            _ if end <= offset => Vec::new(),
            (None, false) => take(&mut selection.ascending(offset)),
            (None, true) => take(&mut selection.descending(offset)),
            (Some(by), _) if selection.len() <= FEW => {
                let key = |number| Some((self.get(number)?.sort_key(by), number));
                let mut keys: Vec<_> = selection.iter().filter_map(key).collect();
                keys.sort_unstable_by(|left, right| if descending { right.cmp(left) } else { left.cmp(right) });
                take(&mut keys.iter().map(|(_, number)| *number).skip(offset))
            }
            (Some(by), _) => {
                let some = (selection.len() < self.len).then_some(selection);
                take(&mut self.order(by).page(some, offset, end - offset, descending).into_iter())
            }
        };
        Page { count: selection.len(), items }
    }

    /// Puts or removes a record, and touches only the index entries that differ.
    pub fn set(&mut self, number: Number, new: Option<Arc<T>>) {
        let old = self.items.get(number).cloned();
        let (before, after) = (old.as_deref(), new.as_deref());
        let Self { items, terms, .. } = self;

        let (gone, added) = difference(fingerprints(before), fingerprints(after));
        gone.into_iter().for_each(|term| terms.remove(term, number));
        added.into_iter().for_each(|term| terms.insert(term, number));

        if let Some(labels) = self.labels.in_use(|| dictionary_of(items, folded_labels)) {
            labels.replace(
                number,
                before.map(folded_labels).unwrap_or_default(),
                after.map(folded_labels).unwrap_or_default(),
            );
        }
        if let Some(facts) = self.facts.in_use(|| dictionary_of(items, T::facts)) {
            facts.replace(number, before.map(T::facts).unwrap_or_default(), after.map(T::facts).unwrap_or_default());
        }
        for (index, column) in self.columns.iter_mut().zip(Column::ALL) {
            if let Some(index) = index.in_use(|| column_of(items, column)) {
                index.set(number, &after.map(|item| item.texts(column)).unwrap_or_default());
            }
        }
        for (order, by) in self.orders.iter_mut().zip(SortBy::ALL) {
            let Some(order) = order.in_use(|| order_of(items, by)) else { continue };
            let (before, after) = (before.map(|item| item.sort_key(by)), after.map(|item| item.sort_key(by)));
            if before != after {
                let against =
                    |key, other| (items.get(other).map(|item| item.sort_key(by)), other).cmp(&(Some(key), number));
                before.into_iter().for_each(|key| order.remove(|other| against(key, other)));
                after.into_iter().for_each(|key| order.insert(number, |other| against(key, other)));
            }
        }
        self.len = self.len + usize::from(new.is_some()) - usize::from(old.is_some());
        *self.items.slot(number) = new;
    }

    fn order(&self, by: SortBy) -> &Order {
        self.orders[by as usize].get(|| order_of(&self.items, by))
    }
}

fn fingerprints(item: Option<&impl Item>) -> Vec<Fingerprint> {
    let Some(item) = item else { return Vec::new() };
    let mut fingerprints = Vec::with_capacity(32);
    item.terms(&mut |term| fingerprints.push(term.fingerprint()));
    fingerprints
}

fn folded_labels<T: Item>(item: &T) -> Vec<Pair<CompactString>> {
    let (mut pairs, folded) = (Vec::new(), CompactString::from_str_to_lowercase);
    item.labels(&mut |key, value| pairs.push((folded(key), folded(value))));
    pairs
}

fn dictionary_of<T, Key: Ord + Hash + Clone>(
    items: &Slots<Arc<T>>,
    pairs: fn(&T) -> Vec<Pair<Key>>,
) -> Dictionary<Key> {
    Dictionary::of(items.iter().map(|(number, item)| (number, pairs(item))))
}

fn column_of<T: Item>(items: &Slots<Arc<T>>, column: Column) -> TextIndex {
    let mut index = TextIndex::default();
    items.iter().for_each(|(number, item)| index.set(number, &item.texts(column)));
    index
}

fn order_of<T: Item>(items: &Slots<Arc<T>>, by: SortBy) -> Order {
    let mut keys: Vec<_> = items.iter().map(|(number, item)| (item.sort_key(by), number)).collect();
    keys.sort_unstable();
    Order::from_sorted(&keys.into_iter().map(|(_, number)| number).collect::<Vec<_>>())
}
