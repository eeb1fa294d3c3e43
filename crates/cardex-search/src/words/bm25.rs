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

impl Sought {
    /// Each stem, after what its words start with. Stemming is slow, and changes only the end of a word.
    pub fn roots(&self) -> impl Iterator<Item = (&str, &str)> {
        let stems = self.stems.iter().filter(|stem| !stem.is_empty());
        stems.map(|stem| (&stem[..stem.ceil_char_boundary(stem.len().saturating_sub(2).max(1))], &**stem))
    }
}

/// Working space for one query. The tables are by slot.
struct Scorer<'a> {
    words: &'a Words,
    /// What BM25 adds to a frequency for the document's length. Infinite for all but the candidates.
    damping: Vec<f32>,
    candidates: f32,
    /// What the current word gives each document.
    gains: Vec<f32>,
    /// The slots that have gained from lists.
    gainers: Vec<u32>,
    /// Whether a table has given gains too, so that any slot may have one.
    is_dense: bool,
}

impl Words {
    /// For each of `among`, its share of the highest score that the query could give.
    pub(crate) fn score(&self, query: &str, among: &[Number]) -> (Vec<f32>, Vec<Sought>) {
        let (words, mut scorer) = (telling_words(query), Scorer::new(self, among));
        let (mut scores, mut sought) = (vec![0.0; self.slots as usize], Vec::new());
        for word in &words {
            let stems = scorer.gather(word, words.len() <= SHORT_QUERY, Some(word) == words.last());
            sought.push(Sought { stems, weight: scorer.pay_out(&mut scores) });
        }
        let total = sought.iter().map(|word| word.weight).sum::<f32>().max(f32::MIN_POSITIVE);
        sought.iter_mut().for_each(|word| word.weight /= total);
        let score = |number: &Number| self.place(*number).map_or(0.0, |place| scores[place.slot as usize]);
        let mut shares = scorer.gains;
        shares.clear();
        shares.extend(among.iter().map(score));
        shares.iter_mut().for_each(|share| *share /= total);
        (shares, sought)
    }
}

impl<'a> Scorer<'a> {
    fn new(words: &'a Words, among: &[Number]) -> Self {
        let (mut damping, mut total) = (vec![f32::INFINITY; words.slots as usize], 0);
        for place in among.iter().filter_map(|number| words.place(*number)) {
            damping[place.slot as usize] = place.length.get().into();
            total += u64::from(place.length.get());
        }
        let (candidates, gains) = (among.len() as f32, vec![0.0; damping.len()]);
        let per_word = K1 * B * candidates.max(1.0) / total.max(1) as f32;
        damping.iter_mut().for_each(|length| *length = K1 * (1.0 - B) + per_word * *length);
        Self { words, damping, candidates, gains, gainers: Vec::new(), is_dense: false }
    }

    /// Finds the holders of a word, and returns the stems that it stood for.
    fn gather(&mut self, word: &str, may_guess: bool, is_last: bool) -> Vec<CompactString> {
        let (vocabulary, stem) = (&self.words.vocabulary, text::stem(word));
        let mut terms = Vec::from_iter(vocabulary.term(&stem));
        terms.iter().for_each(|term| self.gain(*term, 1.0));

        let (unknown, letters, mut guesses) = (may_guess && self.holders() == 0, word.chars().count(), Vec::new());
        if (unknown || may_guess && is_last) && letters >= SHORTEST_PREFIX {
            guesses.extend(vocabulary.completions(word));
        }
        if unknown && letters >= SHORTEST_TYPO {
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
        let raise = |gain: &mut f32, frequency: u8, damping: f32| {
            let given = weight * f32::from(frequency) / (f32::from(frequency) + damping);
            *gain = if given > *gain { given } else { *gain };
        };
        let (postings, damping, gains) = (&self.words.postings[term as usize], &self.damping[..], &mut self.gains[..]);
        if let Some(table) = postings.table() {
            self.is_dense = true;
            return gains
                .iter_mut()
                .zip(table)
                .zip(damping)
                .for_each(|((gain, own), damping)| raise(gain, *own, *damping));
        }
        postings.for_each(|slot, frequency| {
            let (gain, damping) = (&mut gains[slot as usize], damping[slot as usize]);
            if *gain == 0.0 && damping.is_finite() {
                self.gainers.push(slot);
            }
            raise(gain, frequency, damping);
        });
    }

    /// How many candidates hold the current word.
    fn holders(&self) -> u32 {
        match self.is_dense {
            true => self.gains.iter().map(|gain| u32::from(*gain > 0.0)).sum(),
            false => self.gainers.len() as u32,
        }
    }

    /// Moves the gains of the current word to the scores, and returns its weight.
    fn pay_out(&mut self, scores: &mut [f32]) -> f32 {
        let holders = self.holders() as f32;
        let weight = ((self.candidates - holders + 0.5) / (holders + 0.5)).ln_1p();
        let pay = |(score, gain): (&mut f32, &mut f32)| *score += weight * std::mem::take(gain);
        match std::mem::take(&mut self.is_dense) {
            true => scores.iter_mut().zip(&mut self.gains).for_each(pay),
            false => self.gainers.iter().for_each(|at| pay((&mut scores[*at as usize], &mut self.gains[*at as usize]))),
        }
        self.gainers.clear();
        weight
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
