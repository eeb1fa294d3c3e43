//! Record numbers in order of one sort key. They lie in short runs, which views share and a deep page skips whole.

use std::cmp::Ordering;
use std::sync::Arc;

use super::IdSet;
use crate::records::Number;

/// A run is split when it grows to twice this.
const RUN: usize = if cfg!(test) { 2 } else { 256 };

/// No run is empty. The keys stay in the records, so each change is told how another record compares with its own.
#[derive(Clone, Default)]
pub(super) struct Order(imbl::Vector<Arc<[Number]>>);

impl Order {
    pub fn from_sorted(numbers: &[Number]) -> Self {
        Self(numbers.chunks(RUN).map(Arc::from).collect())
    }

    pub fn insert(&mut self, number: Number, compare: impl Fn(Number) -> Ordering) {
        let Some((place, at)) = self.seek(compare) else { return self.0.push_back([number].into()) };
        let run = [&self.0[place][..at], &[number], &self.0[place][at..]].concat();
        let (first, rest) = run.split_at(if run.len() < 2 * RUN { run.len() } else { RUN });
        self.0.set(place, first.into());
        if !rest.is_empty() {
            self.0.insert(place + 1, rest.into());
        }
    }

    /// Removes the record that compares as equal, which must be there.
    pub fn remove(&mut self, compare: impl Fn(Number) -> Ordering) {
        let Some((place, at)) = self.seek(compare) else { return };
        match [&self.0[place][..at], &self.0[place][at + 1..]].concat() {
            run if run.is_empty() => self.0.remove(place),
            run => self.0.set(place, run.into()),
        };
    }

    /// Up to `limit` members of a selection, after the first `skip`. `None` selects all.
    pub fn page(&self, selection: Option<&IdSet>, mut skip: usize, limit: usize, descending: bool) -> Vec<Number> {
        let (selection, mut page) = (selection.map(IdSet::to_bitmap), Vec::new());
        for run in directed(self.0.iter(), descending) {
            if page.len() == limit {
                break;
            }
            let count = selection.as_ref().map_or(run.len(), |selection| selection.count_among(run));
            if skip < count {
                let is_selected =
                    |number: &Number| selection.as_ref().is_none_or(|selection| selection.contains(*number));
                let members = directed(run.iter().copied(), descending).filter(is_selected).take(count);
                page.extend(members.skip(skip).take(limit - page.len()));
            }
            skip = skip.saturating_sub(count);
        }
        page
    }

    /// The members of `among` from the first record that is not less. It reads the shorter side of that place.
    pub fn starting_at(&self, compare: impl Fn(Number) -> Ordering, among: &IdSet) -> IdSet {
        let Some((place, at)) = self.seek(compare) else { return IdSet::Empty };
        let (is_early, (before, after)) = (place < self.0.len() / 2, self.0[place].split_at(at));
        let (others, mut side) =
            if is_early { (0..place, before.to_vec()) } else { (place + 1..self.0.len(), after.to_vec()) };
        others.for_each(|other| side.extend_from_slice(&self.0[other]));
        let side = IdSet::from_unsorted(side);
        if is_early {
            IdSet::intersection(&mut [among], &[&side])
        } else {
            IdSet::intersection(&mut [among, &side], &[])
        }
    }

    /// The run and the place in it of the first record that is not less, or else the end of the last run.
    fn seek(&self, compare: impl Fn(Number) -> Ordering) -> Option<(usize, usize)> {
        let (Ok(place) | Err(place)) = self.0.binary_search_by(|run| compare(run[run.len() - 1]));
        let place = place.min(self.0.len().checked_sub(1)?);
        Some((place, self.0[place].partition_point(|other| compare(*other).is_lt())))
    }
}

fn directed<T>(mut items: impl DoubleEndedIterator<Item = T>, descending: bool) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if descending { items.next_back() } else { items.next() })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_page_agrees_with_sorting(
            writes in vec((0..40u32, proptest::option::weighted(0.7, 0..9u8)), 0..120),
            (skip, limit, descending, selects_all) in (0..30usize, 0..30usize, any::<bool>(), any::<bool>()),
        ) {
            let (mut order, mut keys) = (Order::default(), BTreeMap::new());
            for (number, new) in writes {
                if let Some(old) = keys.get(&number) {
                    order.remove(|other| (&keys[&other], other).cmp(&(old, number)));
                    keys.remove(&number);
                }
                if let Some(new) = new {
                    order.insert(number, |other| (keys[&other], other).cmp(&(new, number)));
                    keys.insert(number, new);
                }
            }
            let mut selected: Vec<_> = keys.keys().copied().filter(|number| selects_all || number % 3 > 0).collect();
            let selection = (!selects_all).then(|| IdSet::from_sorted(selected.clone()));
            let least = (skip % 10) as u8;
            let later = order.starting_at(|other| keys[&other].cmp(&least).then(Ordering::Greater), &IdSet::from_sorted(selected.clone()));
            prop_assert!(later.iter().eq(selected.iter().copied().filter(|number| keys[number] >= least)));
            selected.sort_by_key(|number| keys[number]);
            let expected: Vec<_> = directed(selected.into_iter(), descending).skip(skip).take(limit).collect();
            prop_assert_eq!(order.page(selection.as_ref(), skip, limit, descending), expected);
        }
    }
}
