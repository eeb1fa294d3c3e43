//! The outcome of a query. Only as much of it is sorted as is asked for.

use crate::best::Best;
use crate::meaning::Closeness;
use crate::words::Sought;
use crate::{Number, Passage, text};

/// Being the nearest passage is worth as much as holding this share of the query's words.
const NEAREST_WORTH: f32 = 0.25;

/// So many scores are compared at once, and most such batches hold none that a page needs.
const BATCH: usize = 32;

/// The lists are by candidate, in order of number.
pub struct Ranking {
    pub(crate) numbers: Vec<Number>,
    /// With one more for an exact name.
    pub(crate) scores: Vec<f32>,
    /// Empty where only words count.
    pub(crate) closeness: Vec<Option<Closeness>>,
    /// A candidate with this score is relevant.
    pub(crate) least: f32,
    pub(crate) sought: Vec<Sought>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub number: Number,
    score: f32,
    nearest: Option<u16>,
}

impl Hit {
    /// From 0 to 1.
    pub fn score(&self) -> f32 {
        self.score
    }
}

impl Ranking {
    /// How many are relevant.
    pub fn count(&self) -> usize {
        self.scores.iter().map(|score| u32::from(*score >= self.least)).sum::<u32>() as usize
    }

    /// Those that are relevant, in order of number.
    pub fn relevant(&self) -> impl Iterator<Item = Number> {
        self.numbers.iter().zip(&self.scores).filter(|(_, score)| **score >= self.least).map(|(number, _)| *number)
    }

    /// Best first, and of equals the highest number.
    pub fn page(&self, offset: usize, limit: usize) -> Vec<Hit> {
        let mut best = Best::new(offset.saturating_add(limit));
        for (batch, scores) in self.scores.chunks(BATCH).enumerate().rev() {
            let least = self.least.max(best.bar().next_up());
            if scores.iter().fold(false, |any, score| any | (*score >= least)) {
                let better = scores.iter().enumerate().rev().filter(|(_, score)| **score >= least);
                better.for_each(|(place, score)| best.offer(*score, batch * BATCH + place));
            }
        }
        best.in_order().skip(offset).map(|index| self.hit(index)).collect()
    }

    /// Which of a hit's passages matched best. A part wins a tie with the document's own text, as it says more.
    pub fn best_passage(&self, hit: &Hit, passages: &[Passage]) -> usize {
        if passages.len() < 2 || self.sought.is_empty() {
            return 0;
        }
        let worth = |place: usize| {
            let nearest = hit.nearest.map(usize::from) == Some(place);
            (place, self.share_held(&passages[place]) + if nearest { NEAREST_WORTH } else { 0.0 })
        };
        let places = [0].into_iter().chain((1..passages.len()).rev());
        let best = places.map(worth).filter(|(_, worth)| *worth > 0.0).max_by(|left, right| left.1.total_cmp(&right.1));
        best.map_or(0, |(place, _)| place)
    }

    fn hit(&self, index: usize) -> Hit {
        let nearest = self.closeness.get(index).and_then(|near| near.as_ref()?.passage);
        Hit { number: self.numbers[index], score: self.scores[index].min(1.0), nearest }
    }

    fn share_held(&self, passage: &Passage) -> f32 {
        let (mut held, mut lowered) = (vec![false; self.sought.len()], String::new());
        for text in passage.name_and_texts() {
            text.clone_into(&mut lowered);
            lowered.make_ascii_lowercase();
            // Most texts hold none of the words, and looking is far quicker than splitting.
            let lacking = self.sought.iter().zip(&held).filter(|(_, held)| !**held);
            if text.is_ascii()
                && !lacking.flat_map(|(sought, _)| sought.roots()).any(|(root, _)| lowered.contains(root))
            {
                continue;
            }
            text::each_word(text, &mut |word, _| {
                for (sought, held) in self.sought.iter().zip(&mut held).filter(|(_, held)| !**held) {
                    let mut likely = sought.roots().filter(|(root, _)| word.starts_with(root));
                    *held = likely.any(|(_, stem)| stem == word || stem == text::stem(word));
                }
            });
        }
        self.sought.iter().zip(held).filter(|(_, held)| *held).map(|(sought, _)| sought.weight).sum()
    }
}
