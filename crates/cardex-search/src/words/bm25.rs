//! Scores documents by the words of a query.

use compact_str::CompactString;

use super::Words;
use super::vocabulary::Term;
use crate::{Number, text};

/// BM25's usual constants: how soon repeats stop counting, and how much length counts.
const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Later words of a query are left out.
const QUERY_WORDS: usize = 64;
/// A query of up to this many words may be unfinished or mistyped. A longer one has enough words that are right.
const SHORT_QUERY: usize = 4;
const SHORTEST_PREFIX: usize = 2;
const SHORTEST_TYPO: usize = 4;
/// What a completed or corrected word is worth beside the word itself.
const GUESS_WEIGHT: f32 = 0.5;

/// A word of a query.
pub(crate) struct Sought {
    /// Its stem, and those of the words that it was taken for.
    pub stems: Vec<CompactString>,
    /// The weights of a query add up to one.
    pub weight: f32,
}

/// Working space for one query. The tables are by slot.
struct Scorer<'a> {
    words: &'a Words,
    /// Zero for a document that is no candidate.
    lengths: Vec<u16>,
    candidates: f32,
    mean_length: f32,
    /// What the current word gives each document, and the slots where that is not zero.
    gains: Vec<f32>,
    gainers: Vec<u32>,
    /// How many of `gainers` are in use. It has room for every slot, so that adding one takes no branch.
    holders: usize,
}

impl Words {
    /// For each of `among`, its share of the highest score that the query could give.
    pub(crate) fn score(&self, query: &str, among: &[Number]) -> (Vec<f32>, Vec<Sought>) {
        let (words, mut scorer) = (telling_words(query), Scorer::new(self, among));
        let (mut scores, mut sought) = (vec![0.0; self.slots as usize], Vec::new());
        for word in &words {
            let stems = scorer.gather(word, words.len() <= SHORT_QUERY, Some(word) == words.last());
            let gainers = &scorer.gainers[..std::mem::take(&mut scorer.holders)];
            let (holders, gains) = (gainers.len() as f32, &mut scorer.gains[..]);
            let weight = ((scorer.candidates - holders + 0.5) / (holders + 0.5)).ln_1p();
            for &slot in gainers {
                scores[slot as usize] += weight * std::mem::take(&mut gains[slot as usize]);
            }
            sought.push(Sought { stems, weight });
        }
        let total = sought.iter().map(|word| word.weight).sum::<f32>().max(f32::MIN_POSITIVE);
        sought.iter_mut().for_each(|word| word.weight /= total);
        scores.iter_mut().for_each(|score| *score /= total);
        let share = |number: &Number| self.place(*number).map_or(0.0, |place| scores[place.slot as usize]);
        (among.iter().map(share).collect(), sought)
    }
}

impl<'a> Scorer<'a> {
    fn new(words: &'a Words, among: &[Number]) -> Self {
        let (mut lengths, mut total) = (vec![0; words.slots as usize], 0);
        for place in among.iter().filter_map(|number| words.place(*number)) {
            lengths[place.slot as usize] = place.length;
            total += u64::from(place.length);
        }
        let (candidates, gains) = (among.len() as f32, vec![0.0; lengths.len()]);
        let gainers = vec![0; lengths.len() + 1];
        Self { words, lengths, candidates, mean_length: total as f32 / candidates, gains, gainers, holders: 0 }
    }

    /// Finds the holders of a word, and returns the stems that it stood for.
    fn gather(&mut self, word: &str, may_guess: bool, is_last: bool) -> Vec<CompactString> {
        let (vocabulary, stem) = (&self.words.vocabulary, text::stem(word));
        let mut terms = Vec::from_iter(vocabulary.term(&stem));
        terms.iter().for_each(|term| self.gain(*term, 1.0));

        let (unknown, letters, mut guesses) = (self.holders == 0, word.chars().count(), Vec::new());
        if may_guess && (unknown || is_last) && letters >= SHORTEST_PREFIX {
            guesses.extend(vocabulary.completions(word));
        }
        if may_guess && unknown && letters >= SHORTEST_TYPO {
            guesses.extend(vocabulary.corrections(word));
        }
        let mut stems = vec![stem.into()];
        for (guess, term) in guesses {
            if !terms.contains(&term) {
                self.gain(term, GUESS_WEIGHT);
                terms.push(term);
                stems.push(text::stem(guess).into());
            }
        }
        stems
    }

    fn gain(&mut self, term: Term, weight: f32) {
        let per_word = K1 * B / self.mean_length;
        let (lengths, gains, gainers) = (&self.lengths[..], &mut self.gains[..], &mut self.gainers[..]);
        let mut holders = self.holders;
        for (slot, frequency) in self.words.postings[term as usize].iter() {
            let length = lengths[slot as usize];
            if length == 0 {
                continue;
            }
            let (frequency, gain) = (f32::from(frequency), &mut gains[slot as usize]);
            gainers[holders] = slot;
            holders += usize::from(gain.to_bits() == 0);
            let given = weight * frequency / (frequency + K1 * (1.0 - B) + per_word * f32::from(length));
            *gain = if given > *gain { given } else { *gain };
        }
        self.holders = holders;
    }
}

/// One word for each stem, and no stop word unless there is nothing else.
fn telling_words(query: &str) -> Vec<CompactString> {
    let mut words = Vec::new();
    text::each_word(query, &mut |word, _| words.push(CompactString::from(word)));
    if !words.iter().all(|word| text::is_stop_word(word)) {
        words.retain(|word| !text::is_stop_word(word));
    }
    let mut stems = foldhash::HashSet::default();
    words.retain(|word| stems.len() < QUERY_WORDS && stems.insert(CompactString::from(text::stem(word))));
    words
}
