//! The distinct words of some texts, each with the records that hold it. A part of a word is found by its trigrams.

use compact_str::CompactString;

use super::numbering::Numbering;
use super::slots::Slots;
use super::terms::Terms;
use super::{IdSet, Pattern, Term};
use crate::records::Number;

/// In bytes. Anything shorter is in so many words that scanning the records is quicker.
const SHORTEST_WORD: usize = 3;
/// Further trigrams cost more to intersect than the words that they would rule out cost to read.
const GRAMS_USED: usize = 3;

/// Where in a text a word stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Position {
    Anywhere,
    First,
    Last,
}

#[derive(Clone, Default)]
pub(super) struct Vocabulary {
    words: Slots<Word>,
    /// The numbers of the words, by their spelling and by their trigrams.
    terms: Terms,
    numbers: Numbering,
}

#[derive(Clone)]
struct Word {
    spelling: CompactString,
    /// By position.
    holders: [IdSet; 3],
}

impl Vocabulary {
    pub fn insert(&mut self, (spelling, position): (&str, Position), holder: Number) {
        let number = self.number_of(spelling).unwrap_or_else(|| self.learn(spelling));
        self.words.slot(number).iter_mut().for_each(|word| word.holders[position as usize].insert(holder));
    }

    pub fn remove(&mut self, (spelling, position): (&str, Position), holder: Number) {
        let Some(number) = self.number_of(spelling) else { return };
        let word = self.words.slot(number);
        word.iter_mut().for_each(|word| word.holders[position as usize].remove(holder));
        if word.take_if(|word| word.holders.iter().all(IdSet::is_empty)).is_some() {
            terms_of(spelling).for_each(|term| self.terms.remove(term.fingerprint(), number));
            self.numbers.give_back(number);
        }
    }

    /// The holders of each word that matches. `part` is the pattern's one literal, and is long enough for a word.
    pub fn holders(&self, pattern: &Pattern, part: &str, position: Position) -> Vec<&IdSet> {
        let mut sets: Vec<_> = match pattern.exact() {
            Some(spelling) => vec![self.terms.get(Term::Id(spelling))],
            None => grams(part).map(|gram| self.terms.get(Term::Gram(gram))).collect(),
        };
        sets.sort_unstable_by_key(|set| set.len());
        sets.truncate(GRAMS_USED);
        let likely = IdSet::intersection(&mut sets, &[]);
        let words = likely.iter().filter_map(|number| self.words.get(number));
        words.filter(|word| pattern.matches(&word.spelling)).map(|word| &word.holders[position as usize]).collect()
    }

    fn number_of(&self, spelling: &str) -> Option<Number> {
        self.terms.get(Term::Id(spelling)).last()
    }

    fn learn(&mut self, spelling: &str) -> Number {
        let number = self.numbers.take();
        terms_of(spelling).for_each(|term| self.terms.insert(term.fingerprint(), number));
        *self.words.slot(number) = Some(Word { spelling: spelling.into(), holders: Default::default() });
        number
    }
}

/// The runs of letters and the runs of digits, each with where it starts.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let kind = |letter: char| letter.is_alphanumeric().then(|| letter.is_numeric());
    let mut end = 0;
    let runs = std::iter::from_fn(move || {
        let (offset, first) = text[end..].char_indices().find(|(_, letter)| kind(*letter).is_some())?;
        let start = end + offset;
        end = text[start..].find(|letter| kind(letter) != kind(first)).map_or(text.len(), |length| start + length);
        Some((start, &text[start..end]))
    });
    runs.filter(|(_, word)| word.len() >= SHORTEST_WORD)
}

fn terms_of(spelling: &str) -> impl Iterator<Item = Term<'_>> {
    grams(spelling).map(Term::Gram).chain([Term::Id(spelling)])
}

/// From each letter on, as many letters as make three bytes.
fn grams(word: &str) -> impl Iterator<Item = &str> {
    let starts = word.char_indices().map(|(start, _)| start).take_while(|start| start + SHORTEST_WORD <= word.len());
    starts.map(|start| &word[start..word.ceil_char_boundary(start + SHORTEST_WORD)])
}
