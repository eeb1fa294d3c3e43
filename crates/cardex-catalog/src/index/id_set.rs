//! A set of record numbers: a sorted list while it is thin, and a plain bitmap once it is not.
//!
//! It turns into a bitmap at 1 member in 128, far sooner than Roaring's 1 in 16, because intersecting lists of
//! thousands is what a filtered page would otherwise spend its time on.

use std::sync::Arc;

use crate::records::Number;

/// A list becomes a bitmap when one in this many numbers is a member.
const DENSE_AT: usize = 128;
/// A bitmap goes back well past that point, so that a set on the border does not flip with each change.
const SPARSE_AT: usize = 512;
const SMALLEST_BITMAP: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) enum IdSet {
    #[default]
    Empty,
    /// Most terms are ids and hashes, with one member each.
    One(Number),
    List(Arc<Vec<Number>>),
    Bits(Arc<Bitmap>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bitmap {
    words: Vec<u64>,
    len: usize,
}

impl IdSet {
    pub fn len(&self) -> usize {
        match self {
            Self::Bits(bitmap) => bitmap.len,
            _ => self.list().len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn contains(&self, number: Number) -> bool {
        match self {
            Self::Bits(bitmap) => bitmap.contains(number),
            _ => self.list().binary_search(&number).is_ok(),
        }
    }

    pub fn insert(&mut self, number: Number) {
        match self {
            Self::Empty => *self = Self::One(number),
            Self::One(only) if *only == number => {}
            Self::One(only) => *self = Self::List(Arc::new(vec![number.min(*only), number.max(*only)])),
            Self::List(list) => {
                let list = Arc::make_mut(list);
                if list.last() < Some(&number) {
                    list.push(number);
                } else if let Err(place) = list.binary_search(&number) {
                    list.insert(place, number);
                }
                if list.len() >= SMALLEST_BITMAP && list.len() * DENSE_AT > list[list.len() - 1] as usize {
                    *self = Self::Bits(Arc::new(Bitmap::of(list)));
                }
            }
            Self::Bits(bitmap) => {
                Arc::make_mut(bitmap).insert(number);
                self.thin_out();
            }
        }
    }

    pub fn remove(&mut self, number: Number) {
        if !self.contains(number) {
            return;
        }
        match self {
            Self::Empty | Self::One(_) => *self = Self::Empty,
            Self::List(list) => Arc::make_mut(list).retain(|member| *member != number),
            Self::Bits(bitmap) => {
                let bitmap = Arc::make_mut(bitmap);
                bitmap.words[number as usize / 64] &= !(1 << (number % 64));
                bitmap.len -= 1;
                self.thin_out();
            }
        }
    }

    /// `sorted` rises and has no repeats.
    pub fn from_sorted(sorted: Vec<Number>) -> Self {
        Self::List(Arc::new(sorted))
    }

    /// `numbers` are in any order, and may repeat.
    pub fn from_unsorted(mut numbers: Vec<Number>) -> Self {
        let last = numbers.iter().copied().max().unwrap_or(0);
        if numbers.len() * SPARSE_AT > last as usize {
            let mut words = vec![0; last as usize / 64 + 1];
            numbers.iter().for_each(|number| words[*number as usize / 64] |= 1 << (number % 64));
            return Self::from_words(words);
        }
        numbers.sort_unstable();
        numbers.dedup();
        Self::from_sorted(numbers)
    }

    /// The members of all of `required`, which is not empty, that are in none of `excluded`.
    pub fn intersection(required: &mut [&Self], excluded: &[&Self]) -> Self {
        required.sort_unstable_by_key(|set| (matches!(set, Self::Bits(_)), set.len()));
        let (first, others) = required.split_first().expect("an intersection has a set to start from");
        if others.is_empty() && excluded.is_empty() {
            return (*first).clone();
        }
        let Self::Bits(first) = first else {
            let mut list = first.list().to_vec();
            others.iter().for_each(|set| set.sift(&mut list, true));
            excluded.iter().for_each(|set| set.sift(&mut list, false));
            return Self::from_sorted(list);
        };
        let mut words = first.words.clone();
        for set in others {
            let Self::Bits(other) = set else { unreachable!("lists sort first") };
            words.truncate(other.words.len());
            words.iter_mut().zip(&other.words).for_each(|(word, other)| *word &= other);
        }
        for set in excluded {
            set.combine_into(&mut words, |word, other| word & !other);
        }
        Self::from_words(words)
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        let sets: Vec<_> = sets.into_iter().filter(|set| !set.is_empty()).collect();
        if let [] | [_] = sets[..] {
            return sets.first().map_or(Self::Empty, |only| (*only).clone());
        }
        let mut bitmaps = sets.iter().filter_map(|set| if let Self::Bits(bitmap) = set { Some(bitmap) } else { None });
        match (bitmaps.next(), bitmaps.next()) {
            (None, _) => return Self::from_unsorted(sets.iter().flat_map(|set| set.list()).copied().collect()),
            // Adding a few members to one bitmap spares counting all of it again.
            (Some(only), None) => {
                let mut bitmap = Bitmap::clone(only);
                sets.iter().flat_map(|set| set.list()).for_each(|number| bitmap.insert(*number));
                return Self::Bits(Arc::new(bitmap));
            }
            _ => {}
        }
        let last = sets.iter().filter_map(|set| set.last()).max().unwrap_or(0);
        let mut words = vec![0; last as usize / 64 + 1];
        sets.iter().for_each(|set| set.combine_into(&mut words, |word, other| word | other));
        Self::from_words(words)
    }

    /// The same members, for many questions in no order.
    pub fn to_bitmap(&self) -> Arc<Bitmap> {
        if let Self::Bits(bitmap) = self { bitmap.clone() } else { Arc::new(Bitmap::of(self.list())) }
    }

    pub fn last(&self) -> Option<Number> {
        self.descending(0).next()
    }

    pub fn iter(&self) -> impl Iterator<Item = Number> {
        self.ascending(0)
    }

    /// The members in order, and several times quicker than collecting them.
    pub fn to_vec(&self) -> Vec<Number> {
        let mut members = Vec::with_capacity(self.len());
        members.extend(self.list());
        for (mut word, first) in self.words().iter().copied().zip((0..).step_by(64)) {
            if word == u64::MAX {
                members.extend(first..first + 64);
                continue;
            }
            members.extend((0..word.count_ones()).map(|_| {
                let bit = word.trailing_zeros();
                word &= word - 1;
                first + bit
            }));
        }
        members
    }

    /// The members from the lowest up, without the first `skip`.
    pub fn ascending(&self, skip: usize) -> impl Iterator<Item = Number> {
        let bits = set_bits(self.words().iter().copied().enumerate(), skip, u64::trailing_zeros);
        self.list().iter().copied().skip(skip).chain(bits)
    }

    /// The members from `first` up.
    pub fn starting_at(&self, first: Number) -> impl Iterator<Item = Number> {
        let words = self.words().iter().copied().enumerate().skip(first as usize / 64);
        let bits = set_bits(words, 0, u64::trailing_zeros).skip_while(move |number| *number < first);
        self.list()[self.list().partition_point(|number| *number < first)..].iter().copied().chain(bits)
    }

    /// The members from the highest down, without the first `skip`.
    pub fn descending(&self, skip: usize) -> impl Iterator<Item = Number> {
        let bits = set_bits(self.words().iter().copied().enumerate().rev(), skip, u64::ilog2);
        self.list().iter().copied().rev().skip(skip).chain(bits)
    }

    /// Empty for a bitmap.
    fn list(&self) -> &[Number] {
        match self {
            Self::One(only) => std::slice::from_ref(only),
            Self::List(list) => list,
            Self::Empty | Self::Bits(_) => &[],
        }
    }

    /// Empty for a list.
    fn words(&self) -> &[u64] {
        match self {
            Self::Bits(bitmap) => &bitmap.words,
            _ => &[],
        }
    }

    fn from_words(words: Vec<u64>) -> Self {
        let len = words.iter().map(|word| word.count_ones() as usize).sum();
        Self::Bits(Arc::new(Bitmap { words, len }))
    }

    fn thin_out(&mut self) {
        if self.len() * SPARSE_AT < self.words().len() * 64 {
            *self = Self::from_sorted(self.iter().collect());
        }
    }

    /// Keeps the numbers in a sorted list whose membership equals `wanted`.
    fn sift(&self, list: &mut Vec<Number>, wanted: bool) {
        if let Self::Bits(bitmap) = self {
            return bitmap.sift(list, wanted);
        }
        if list.len() * 16 < self.len() {
            return list.retain(|number| self.contains(*number) == wanted);
        }
        let mut members = self.list().iter().peekable();
        list.retain(|number| {
            while members.next_if(|member| *member < number).is_some() {}
            (members.peek() == Some(&number)) == wanted
        });
    }

    /// `combine` must leave a word alone where this set has no member.
    fn combine_into(&self, words: &mut [u64], combine: impl Fn(u64, u64) -> u64) {
        words.iter_mut().zip(self.words()).for_each(|(word, other)| *word = combine(*word, *other));
        for number in self.list() {
            if let Some(word) = words.get_mut(*number as usize / 64) {
                *word = combine(*word, 1 << (number % 64));
            }
        }
    }
}

impl Bitmap {
    fn of(members: &[Number]) -> Self {
        let mut bitmap = Self::default();
        members.iter().rev().for_each(|member| bitmap.insert(*member));
        bitmap
    }

    /// Keeps the numbers whose membership equals `wanted`.
    fn sift(&self, list: &mut Vec<Number>, wanted: bool) {
        // Without a branch, since membership is unpredictable.
        let (numbers, mut kept) = (&mut list[..], 0);
        for index in 0..numbers.len() {
            let number = numbers[index];
            numbers[kept] = number;
            kept += usize::from(self.contains(number) == wanted);
        }
        list.truncate(kept);
    }

    pub fn count_among(&self, numbers: &[Number]) -> usize {
        let word = |number: &Number| self.words.get(*number as usize / 64).copied().unwrap_or(0);
        numbers.iter().map(|number| word(number) >> (number % 64) & 1).sum::<u64>() as usize
    }

    pub fn contains(&self, number: Number) -> bool {
        self.words.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
    }

    fn insert(&mut self, number: Number) {
        self.len += usize::from(!self.contains(number));
        let index = number as usize / 64;
        if self.words.len() <= index {
            self.words.resize(index + 1, 0);
        }
        self.words[index] |= 1 << (number % 64);
    }
}

/// The numbers of the set bits, taken from each word in the order that `pick` gives. Skipping costs a count a word.
fn set_bits(
    mut words: impl Iterator<Item = (usize, u64)>,
    mut skip: usize,
    pick: impl Fn(u64) -> u32,
) -> impl Iterator<Item = Number> {
    let (mut index, mut word) = (0, 0u64);
    std::iter::from_fn(move || {
        loop {
            while word.count_ones() as usize <= skip {
                skip -= word.count_ones() as usize;
                word = 0;
                (index, word) = words.next()?;
            }
            let bit = pick(word);
            word &= !(1 << bit);
            match skip.checked_sub(1) {
                Some(fewer) => skip = fewer,
                None => return Some(index as Number * 64 + bit),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A set and its model, thin or dense, after inserts and removals.
    fn sets() -> impl Strategy<Value = (IdSet, BTreeSet<Number>)> {
        let steps = |end| prop::collection::vec((0..end, prop::bool::weighted(0.7)), 0..300);
        let unbroken = (0..300u32).prop_map(|end| (0..end).map(|number| (number, true)).collect::<Vec<_>>());
        prop_oneof![steps(40u32), steps(700), steps(60_000), unbroken].prop_map(|steps| {
            let (mut set, mut model) = (IdSet::Empty, BTreeSet::new());
            for (number, insert) in steps {
                let _ = if insert {
                    (set.insert(number), model.insert(number))
                } else {
                    (set.remove(number), model.remove(&number))
                };
            }
            (set, model)
        })
    }

    fn assert_same(set: &IdSet, model: &BTreeSet<Number>, skip: usize) {
        assert_eq!(set.len(), model.len());
        assert!(set.to_vec().iter().eq(model));
        assert!(set.ascending(skip).eq(model.iter().copied().skip(skip)));
        assert!(set.descending(skip).eq(model.iter().copied().rev().skip(skip)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_a_plain_set((a, model_a) in sets(), (b, model_b) in sets(), (c, model_c) in sets(), skip in 0..70usize) {
            assert_same(&a, &model_a, skip);
            assert_same(&IdSet::from_unsorted(b.iter().chain(a.iter()).collect()), &(&model_a | &model_b), skip);
            assert_same(&IdSet::union([&a, &b]), &(&model_a | &model_b), skip);
            assert_same(&IdSet::intersection(&mut [&a, &b], &[&c]), &(&(&model_a & &model_b) - &model_c), skip % 3);
            assert_same(&IdSet::intersection(&mut [&a], &[&b, &c]), &(&(&model_a - &model_b) - &model_c), skip);
        }
    }
}
