//! From words to terms, also for a word that is cut short or misspelled.

use std::collections::BTreeSet;
use std::ops::Bound;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::text;

/// How many words that share a start are looked at.
const COMPLETIONS: usize = 64;

/// The number of a stem.
pub(super) type Term = u32;

#[derive(Default)]
pub(super) struct Vocabulary {
    stems: HashMap<CompactString, Term>,
    /// Words as they were written, so that each is stemmed once.
    spellings: HashMap<CompactString, Term>,
    /// The same words in order.
    ordered: BTreeSet<CompactString>,
}

impl Vocabulary {
    /// New terms are numbered from zero up.
    pub fn add(&mut self, word: &str) -> Term {
        if let Some(term) = self.spellings.get(word) {
            return *term;
        }
        let next = self.stems.len() as Term;
        let term = *self.stems.entry(text::stem(word).into()).or_insert(next);
        if text::is_spelled(word) {
            self.spellings.insert(word.into(), term);
            self.ordered.insert(word.into());
        }
        term
    }

    pub fn term(&self, stem: &str) -> Option<Term> {
        self.stems.get(stem).copied()
    }

    /// The words that start with this one.
    pub fn completions<'a>(&'a self, start: &'a str) -> impl Iterator<Item = (&'a str, Term)> {
        let following = self.ordered.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
        following.take_while(move |word| word.starts_with(start)).take(COMPLETIONS).filter_map(|word| self.known(word))
    }

    /// The words with one letter more, fewer or changed, or with two swapped.
    pub fn corrections(&self, word: &str) -> Vec<(&str, Term)> {
        let letters: Vec<char> = word.chars().collect();
        let mut found = Vec::new();
        let mut consider = |pieces: [&[char]; 3]| {
            found.extend(self.known(&pieces.into_iter().flatten().collect::<CompactString>()));
        };
        for at in 0..=letters.len() {
            let (before, rest) = letters.split_at(at);
            let after = rest.get(1..).unwrap_or_default();
            consider([before, &[], after]);
            if let [first, second, tail @ ..] = rest {
                consider([before, &[*second, *first], tail]);
            }
            for letter in 'a'..='z' {
                consider([before, &[letter], rest]);
                consider([before, &[letter], after]);
            }
        }
        found
    }

    /// Gives each term the number at its place in `numbers`, and forgets those that have none.
    pub fn renumber(&mut self, numbers: &[Option<Term>]) {
        for words in [&mut self.stems, &mut self.spellings] {
            words.retain(|_, term| numbers[*term as usize].map(|number| *term = number).is_some());
        }
        self.ordered.retain(|word| self.spellings.contains_key(word));
    }

    fn known(&self, word: &str) -> Option<(&str, Term)> {
        self.spellings.get_key_value(word).map(|(word, term)| (word.as_str(), *term))
    }
}
