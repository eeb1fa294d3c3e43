//! Finds records by a part of their text without reading all of it.
//!
//! Letters that stand together in a pattern lie within one word of whatever matches, and there are far fewer
//! distinct words than records. So the words are scanned, and records only to confirm a pattern that has more to it.

use std::collections::BTreeSet;

use super::slots::Slots;
use super::terms::Terms;
use super::text_column::TextColumn;
use super::{IdSet, Pattern, Term};
use crate::records::Number;

/// Fewer letters are in so many words that scanning the records is quicker.
const SHORTEST_WORD: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct TextIndex {
    records: TextColumn,
    /// Each word has a number of its own.
    words: TextColumn,
    word_numbers: Terms,
    words_in_use: IdSet,
    last_word: Number,
    /// The records that hold each word.
    holders: Slots<IdSet>,
}

impl TextIndex {
    pub fn set(&mut self, number: Number, texts: &[impl AsRef<str>]) {
        let old = self.records.record(number).to_owned();
        self.records.set(number, texts);
        let before: BTreeSet<_> = words(&old).collect();
        let after: BTreeSet<_> = texts.iter().flat_map(|text| words(text.as_ref())).collect();
        before.difference(&after).for_each(|word| self.remove_holder(word, number));
        after.difference(&before).for_each(|word| self.add_holder(word, number));
    }

    /// The members of `among` that have a matching text. `total` is the number of records there are.
    pub fn find(&self, pattern: &Pattern, among: &IdSet, total: usize) -> IdSet {
        let Some(letters) = pattern.literals().flat_map(words).max_by_key(|word| word.len()) else {
            return self.records.find(pattern, among, total);
        };
        let within_word = Pattern::substring(letters);
        let found = self.words.find(&within_word, &self.words_in_use, 0);
        let holders = IdSet::union(found.iter().filter_map(|word| self.holders.get(word)));
        let candidates = IdSet::intersection(&mut [&holders, among], &[]);
        if *pattern == within_word { candidates } else { self.records.find(pattern, &candidates, total) }
    }

    fn add_holder(&mut self, word: &str, holder: Number) {
        let number = self.word_numbers.get(Term::Id(word)).last().unwrap_or_else(|| {
            self.last_word += 1;
            self.word_numbers.insert(Term::Id(word).fingerprint(), self.last_word);
            self.words.set(self.last_word, &[word]);
            self.words_in_use.insert(self.last_word);
            self.last_word
        });
        self.holders.slot(number).get_or_insert_default().insert(holder);
    }

    fn remove_holder(&mut self, word: &str, holder: Number) {
        let Some(number) = self.word_numbers.get(Term::Id(word)).last() else { return };
        let holders = self.holders.slot(number);
        holders.iter_mut().for_each(|holders| holders.remove(holder));
        if holders.take_if(|holders| holders.is_empty()).is_some() {
            self.word_numbers.remove(Term::Id(word).fingerprint(), number);
            self.words.set(number, &[""; 0]);
            self.words_in_use.remove(number);
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() >= SHORTEST_WORD)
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
        fn a_search_agrees_with_matching_each_text(
            writes in vec((250..262u32, vec("[aaabé-]{0,7}", 0..3)), 0..30),
            patterns in vec("[abé]{2,3}|[aabé*\\x00-]{0,5}", 20),
        ) {
            let mut column = TextIndex::default();
            writes.iter().for_each(|(number, texts)| column.set(*number, texts));
            let model: BTreeMap<_, _> = writes.into_iter().collect();
            let all = IdSet::from_sorted(model.keys().copied().collect());
            for pattern in patterns.iter().flat_map(|text| [Pattern::glob(text), Pattern::open_ended(text), Pattern::substring(text)]) {
                let matching = model.iter().filter(|(_, texts)| texts.iter().any(|text| pattern.matches(text)));
                let expected: Vec<_> = matching.map(|(number, _)| *number).collect();
                for total in [0, 1000] {
                    prop_assert_eq!(&column.find(&pattern, &all, total).iter().collect::<Vec<_>>(), &expected, "{:?}", pattern);
                }
            }
        }
    }
}
