//! Finds records by a part of their text without reading all of it.
//!
//! Letters that stand together in a pattern lie within one word of whatever matches. So the words are looked up,
//! and records are read only to confirm a pattern that has more to it.

use std::cmp::Reverse;

use super::text_column::TextColumn;
use super::vocabulary::{Position, Vocabulary, words};
use super::{IdSet, Pattern, difference};
use crate::records::Number;

/// A pattern's shorter words are left to the confirmation.
const WORDS_USED: usize = 6;
/// So few records are read sooner than they are narrowed down.
const FEW: usize = 16;

#[derive(Clone, Default)]
pub(crate) struct TextIndex {
    records: TextColumn,
    vocabulary: Vocabulary,
}

/// Letters of a pattern, and what they say of the word that holds them.
struct Clue<'a> {
    letters: &'a str,
    starts_word: bool,
    ends_word: bool,
    position: Position,
}

impl TextIndex {
    pub fn set(&mut self, number: Number, texts: &[impl AsRef<str>]) {
        let Some(old) = self.records.replace(number, texts) else { return };
        let (gone, added) =
            difference(placed_words(old.iter().map(String::as_str)), placed_words(texts.iter().map(AsRef::as_ref)));
        added.into_iter().for_each(|word| self.vocabulary.insert(word, number));
        gone.into_iter().for_each(|word| self.vocabulary.remove(word, number));
    }

    /// The members of `among` that have a matching text. `total` is the number of records there are.
    pub fn find(&self, pattern: &Pattern, among: &IdSet, total: usize) -> IdSet {
        let clues = Clue::all_in(pattern);
        let holders_of = |clue: &Clue| self.vocabulary.holders(&clue.of_word(), clue.letters, clue.position);
        let mut holders: Vec<_> = clues.iter().map(holders_of).collect();
        holders.sort_by_cached_key(|sets| sets.iter().map(|set| set.len()).sum::<usize>());
        let mut likely = among.clone();
        for (used, sets) in holders.into_iter().enumerate() {
            if used == 0 || likely.len() > FEW {
                let holders = IdSet::union(sets);
                likely =
                    if likely.len() == total { holders } else { IdSet::intersection(&mut [&holders, &likely], &[]) };
            }
        }
        match &clues[..] {
            [only] if pattern.exact().is_none() && only.of_word() == *pattern => likely,
            _ => self.records.find(pattern, &likely, total),
        }
    }
}

impl<'a> Clue<'a> {
    fn all_in(pattern: &'a Pattern) -> Vec<Self> {
        let (mut clues, last) = (Vec::new(), pattern.literals().count() - 1);
        for (index, literal) in pattern.literals().enumerate() {
            clues.extend(words(literal).map(|(start, letters)| {
                let (is_at_start, is_at_end) = (start == 0, start + letters.len() == literal.len());
                let position = match (index == 0 && is_at_start, index == last && is_at_end) {
                    (true, _) => Position::First,
                    (_, true) => Position::Last,
                    _ => Position::Anywhere,
                };
                Self {
                    letters,
                    starts_word: index == 0 || !is_at_start,
                    ends_word: index == last || !is_at_end,
                    position,
                }
            }));
        }
        clues.sort_by_key(|clue| Reverse(clue.letters.len()));
        clues.truncate(WORDS_USED);
        clues
    }

    fn of_word(&self) -> Pattern {
        Pattern::around(self.letters, !self.starts_word, !self.ends_word)
    }
}

fn placed_words<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<(&'a str, Position)> {
    let mut placed = Vec::new();
    for text in texts {
        for (start, word) in words(text) {
            placed.push((word, Position::Anywhere));
            placed.extend((start == 0).then_some((word, Position::First)));
            placed.extend((start + word.len() == text.len()).then_some((word, Position::Last)));
        }
    }
    placed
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
            writes in vec((250..262u32, vec("[aaab11é語-]{0,9}", 0..3)), 0..30),
            patterns in vec("\\*?([aabé]{2,4}|語|111)\\*?|[aaa1bé*\\x00-]{0,7}", 40),
        ) {
            let mut column = TextIndex::default();
            writes.iter().for_each(|(number, texts)| column.set(*number, texts));
            let model: BTreeMap<_, _> = writes.into_iter().collect();
            // The texts themselves, whole and open at an end, are the patterns that are sure to match.
            let own = model.values().flatten().flat_map(|text| [text.clone(), format!("{text}*"), format!("*{text}")]);
            let patterns: Vec<_> = patterns.into_iter().chain(own).collect();
            let all = IdSet::from_sorted(model.keys().copied().collect());
            for pattern in patterns.iter().flat_map(|text| [Pattern::glob(text), Pattern::open_ended(text), Pattern::substring(text)]) {
                let matching = model.iter().filter(|(_, texts)| texts.iter().any(|text| pattern.matches(text)));
                let expected: Vec<_> = matching.map(|(number, _)| *number).collect();
                for total in [all.len(), 1000] {
                    prop_assert_eq!(&column.find(&pattern, &all, total).iter().collect::<Vec<_>>(), &expected, "{:?}", pattern);
                }
            }
        }
    }
}
