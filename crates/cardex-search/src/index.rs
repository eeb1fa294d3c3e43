//! Words and vectors together, and how their scores are fused.

use std::io;

use crate::meaning::{Closeness, Vectors};
use crate::{Document, Number, Ranking, Vector, Words};

/// Without a word in common, a document less near than this is unrelated.
const LEAST_COSINE: f32 = 0.2;
/// A document that scores less than this share of the best is not relevant.
const LEAST_SHARE: f32 = 0.25;
/// Only an exact name scores 1.
const HIGHEST_SCORE: f32 = 0.99;

#[derive(Default)]
pub struct Index {
    words: Words,
    vectors: Vectors,
}

impl Index {
    /// Puts or removes a document's words. Its vectors stay until they are set or removed.
    pub fn set_words(&mut self, number: Number, document: Option<&Document>) {
        self.words.set(number, document);
    }

    /// One for each of its first passages, all from one model.
    pub fn set_vectors(&mut self, number: Number, vectors: &[Vector]) -> io::Result<()> {
        self.vectors.set(number, vectors)
    }

    pub fn remove_vectors(&mut self, number: Number) {
        self.vectors.remove(number);
    }

    /// The relevant ones of `among`, which is in order. Without `meaning`, the query's vector, only words count.
    pub fn rank(&self, query: &str, meaning: Option<&Vector>, among: Vec<Number>) -> Ranking {
        let (mut scores, sought) = self.words.score(query, &among);
        let closeness = meaning.map(|vector| self.vectors.closeness(vector, &among, &scores)).unwrap_or_default();
        scores.iter_mut().zip(&closeness).for_each(|(score, near)| *score = fused(*score, *near));
        scores.iter_mut().for_each(|score| *score = score.min(HIGHEST_SCORE));
        // Scores are not negative, so their bits sort as they do, and the highest integer is found many at a time.
        let best = scores.iter().map(|score| score.to_bits().cast_signed()).fold(0, i32::max);
        let least = f32::from_bits(best.cast_unsigned()).max(f32::MIN_POSITIVE) * LEAST_SHARE;

        // Those with the name stay in the order of their scores.
        self.words.named(query).filter_map(|number| among.binary_search(&number).ok()).for_each(|at| scores[at] += 1.0);
        Ranking { numbers: among, scores, closeness, least, sought }
    }
}

/// The mean of the cosine and the share of the words. Neither depends on the other hits, so scores can be compared.
fn fused(words: f32, closeness: Option<Closeness>) -> f32 {
    match closeness {
        None => words,
        Some(near) if words == 0.0 && near.cosine < LEAST_COSINE => 0.0,
        Some(near) => words.midpoint(near.cosine.max(0.0)),
    }
}
