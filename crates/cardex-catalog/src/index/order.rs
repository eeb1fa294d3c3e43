//! Record numbers in order of one sort key. They lie in short runs, which views share and a deep page skips whole.

use std::cmp::Ordering;
use std::sync::Arc;

use super::numbering::Numbering;
use super::{IdSet, Slots};
use crate::records::Number;

/// A run is split when it grows to twice this.
const RUN: usize = if cfg!(test) { 2 } else { 128 };
/// How many records' homes are stored together.
const BLOCK: Number = 64;

/// The keys stay in the records, so each change is told how another record compares with its own.
#[derive(Clone, Default)]
pub(super) struct Order {
    /// No run is empty.
    sequence: Arc<Vec<Run>>,
    /// By the id of the run.
    members: Slots<Arc<[Number]>>,
    /// The id of the run that each record is in.
    homes: Slots<[Number; BLOCK as usize]>,
    ids: Numbering,
}

#[derive(Clone, Copy)]
struct Run {
    id: Number,
    len: u32,
}

impl Order {
    pub fn from_sorted(numbers: &[Number]) -> Self {
        let mut order = Self::default();
        numbers.chunks(RUN).enumerate().for_each(|(place, members)| order.add_run(place, members));
        order
    }

    pub fn insert(&mut self, number: Number, compare: impl Fn(Number) -> Ordering) {
        let Some((place, at)) = self.seek(compare) else { return self.add_run(0, &[number]) };
        let (before, after) = self.members_of(self.sequence[place]).split_at(at);
        let members = [before, &[number], after].concat();
        let (kept, moved) = members.split_at(if members.len() < 2 * RUN { members.len() } else { RUN });
        self.set_home(number, self.sequence[place].id);
        self.set_members(place, kept);
        if !moved.is_empty() {
            self.add_run(place + 1, moved);
        }
    }

    /// Removes the record that compares as equal, which must be there.
    pub fn remove(&mut self, compare: impl Fn(Number) -> Ordering) {
        let Some((place, at)) = self.seek(compare) else { return };
        let members = self.members_of(self.sequence[place]);
        let kept = [&members[..at], &members[at + 1..]].concat();
        self.set_members(place, &kept);
        if kept.is_empty() {
            self.ids.give_back(Arc::make_mut(&mut self.sequence).remove(place).id);
        }
    }

    /// Up to `limit` members of a selection, after the first `skip`. `None` selects all.
    pub fn page(&self, selection: Option<&IdSet>, mut skip: usize, limit: usize, descending: bool) -> Vec<Number> {
        let (bitmap, mut page) = (selection.map(IdSet::to_bitmap), Vec::with_capacity(limit));
        let is_selected = |number: &Number| bitmap.as_ref().is_none_or(|bitmap| bitmap.contains(*number));
        let (mut passed, mut tally) = (0, None);
        for &run in directed(self.sequence.iter(), descending) {
            if page.len() == limit {
                break;
            }
            passed += run.len as usize;
            let count = match selection.zip(bitmap.as_ref()) {
                None => run.len as usize,
                // Looking through runs soon fills most pages. Once it has cost as much as a tally would, that is made.
                Some((selection, bitmap)) if passed < selection.len() => bitmap.count_among(self.members_of(run)),
                Some((selection, _)) => tally.get_or_insert_with(|| self.tally(selection))[run.id as usize].into(),
            };
            if skip < count {
                let members = directed(self.members_of(run).iter().copied(), descending).filter(is_selected);
                page.extend(members.take(count).skip(skip).take(limit - page.len()));
            }
            skip = skip.saturating_sub(count);
        }
        page
    }

    /// The members of `among` from the first record that is not less. It reads the shorter side of that place.
    pub fn starting_at(&self, compare: impl Fn(Number) -> Ordering, among: &IdSet) -> IdSet {
        let Some((place, at)) = self.seek(compare) else { return IdSet::Empty };
        let (runs, (before, after)) = (&self.sequence, self.members_of(self.sequence[place]).split_at(at));
        let is_early = place < runs.len() / 2;
        let (others, mut side) =
            if is_early { (&runs[..place], before.to_vec()) } else { (&runs[place + 1..], after.to_vec()) };
        others.iter().for_each(|other| side.extend_from_slice(self.members_of(*other)));
        let side = IdSet::from_unsorted(side);
        if is_early {
            IdSet::intersection(&mut [among], &[&side])
        } else {
            IdSet::intersection(&mut [among, &side], &[])
        }
    }

    /// How many members of a selection each run has, by its id.
    fn tally(&self, selection: &IdSet) -> Vec<u16> {
        let mut counts = vec![0; self.ids.end() as usize];
        for number in selection.to_vec() {
            let homes = self.homes.get(number / BLOCK).expect("a selected record is in the order");
            counts[homes[(number % BLOCK) as usize] as usize] += 1;
        }
        counts
    }

    /// The place of the run with the first record that is not less, and its place there, or else the very end.
    fn seek(&self, compare: impl Fn(Number) -> Ordering) -> Option<(usize, usize)> {
        let place = self.sequence.partition_point(|run| compare(self.members_of(*run)[run.len as usize - 1]).is_lt());
        let place = place.min(self.sequence.len().checked_sub(1)?);
        Some((place, self.members_of(self.sequence[place]).partition_point(|other| compare(*other).is_lt())))
    }

    fn members_of(&self, run: Run) -> &[Number] {
        self.members.get(run.id).map_or(&[], |members| members)
    }

    fn add_run(&mut self, place: usize, members: &[Number]) {
        let id = self.ids.take();
        Arc::make_mut(&mut self.sequence).insert(place, Run { id, len: 0 });
        self.set_members(place, members);
        members.iter().for_each(|number| self.set_home(*number, id));
    }

    fn set_members(&mut self, place: usize, members: &[Number]) {
        let run = &mut Arc::make_mut(&mut self.sequence)[place];
        run.len = members.len() as u32;
        *self.members.slot(run.id) = Some(members.into());
    }

    fn set_home(&mut self, number: Number, id: Number) {
        self.homes.slot(number / BLOCK).get_or_insert([0; BLOCK as usize])[(number % BLOCK) as usize] = id;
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
            thinness in 3..12u32,
            writes in vec((40..80u32, proptest::option::weighted(0.7, 0..9u8)), 0..120),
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
            let mut selected: Vec<_> = keys.keys().copied().filter(|number| selects_all || number % thinness < 2).collect();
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
