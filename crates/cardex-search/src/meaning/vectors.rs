//! The vectors of all documents. A query scans their signs, and scores the most promising again in full.

use std::io;
use std::ops::Range;

use foldhash::HashMap;

use super::Vector;
use super::rows::Rows;
use crate::Number;
use crate::best::Best;

/// How many documents are scored in full.
const SHORTLIST: usize = 1024;
/// Signs count this many times in the half of the dimensions where the query is largest.
const STRONG_WEIGHT: u32 = 4;
/// For normally distributed components, signs weighted so agree by this share of the cosine.
const AGREEMENT: f32 = 0.86;
/// About twice the error of an estimate. It is taken off, so that luck lifts none above what was scored in full.
const CAUTION: f32 = 0.12;

/// Every vector has the same number of dimensions.
#[derive(Default)]
pub(crate) struct Vectors {
    dimensions: usize,
    /// By document: the rows of its passages.
    spans: Vec<Range<u32>>,
    /// By row.
    signs: Vec<u64>,
    rows: Rows,
    /// The spans that were given up, by length.
    free: HashMap<usize, Vec<Range<u32>>>,
}

/// How near a document is to a query.
#[derive(Clone, Copy)]
pub(crate) struct Closeness {
    pub cosine: f32,
    /// The nearest passage, unless the cosine is an estimate.
    pub passage: Option<u16>,
}

/// A query, ready to be compared with signs.
struct Sketch {
    /// Its signs, and the dimensions in which it is large.
    words: Vec<(u64, u64)>,
    total_weight: f32,
}

impl Vectors {
    pub fn remove(&mut self, number: Number) {
        if let Some(span) = self.spans.get_mut(number as usize).map(std::mem::take).filter(|span| !span.is_empty()) {
            self.free.entry(span.len()).or_default().push(span);
        }
    }

    pub fn set(&mut self, number: Number, vectors: &[Vector]) -> io::Result<()> {
        self.remove(number);
        let Some(first) = vectors.first() else { return Ok(()) };
        self.dimensions = first.bytes().len();
        let end = (self.signs.len() / self.width()) as u32;
        let span = self.free.get_mut(&vectors.len()).and_then(Vec::pop).unwrap_or(end..end + vectors.len() as u32);
        let bytes = vectors.iter().map(Vector::bytes).collect::<Vec<_>>().concat();
        self.rows.write(span.start as usize * self.dimensions, &bytes)?;

        let words = scaled(&span, self.width());
        let signs = vectors.iter().flat_map(|vector| vector.bits(i8::is_negative));
        self.signs.resize(self.signs.len().max(words.end), 0);
        self.signs[words].iter_mut().zip(signs).for_each(|(word, sign)| *word = sign);
        *crate::slot(&mut self.spans, number) = span;
        Ok(())
    }

    /// For each of `among` that has vectors. The shortlist is chosen by the estimate plus its `head_start`.
    pub fn closeness(&self, query: &Vector, among: &[Number], head_start: &[f32]) -> Vec<Option<Closeness>> {
        let sketch = Sketch::of(query);
        let mut promising = Best::new(SHORTLIST);
        let estimate = |(index, number): (usize, &Number)| {
            let span = self.spans.get(*number as usize).filter(|span| !span.is_empty())?;
            let cosine = sketch.best_cosine(&self.signs[scaled(span, self.width())]);
            // An estimate is above -2.
            promising.offer(cosine + head_start[index] + 2.0, index);
            Some(Closeness { cosine: cosine - CAUTION, passage: None })
        };
        let mut found: Vec<_> = among.iter().enumerate().map(estimate).collect();

        let (cosine, mut bytes) = (query.cosines(), Vec::new());
        for index in promising.in_order() {
            let range = scaled(&self.spans[among[index] as usize], self.dimensions);
            bytes.resize(range.len(), 0);
            // If they cannot be read, the estimate stands.
            if self.rows.read(range.start, &mut bytes).is_ok() {
                let passages = bytes.chunks_exact(self.dimensions).zip(0..);
                let passages = passages.map(|(row, place)| Closeness { cosine: cosine(row), passage: Some(place) });
                found[index] = passages.max_by(|left, right| left.cosine.total_cmp(&right.cosine));
            }
        }
        found
    }

    /// The words of signs in a row.
    fn width(&self) -> usize {
        self.dimensions.div_ceil(64)
    }
}

impl Sketch {
    fn of(query: &Vector) -> Self {
        let mut sizes: Vec<_> = query.bytes().iter().map(|byte| byte.cast_signed().unsigned_abs()).collect();
        sizes.sort_unstable();
        let median = sizes[sizes.len() / 2];
        let words: Vec<_> =
            query.bits(i8::is_negative).zip(query.bits(|value| value.unsigned_abs() > median)).collect();
        let strong: u32 = words.iter().map(|(_, strong)| strong.count_ones()).sum();
        Self { words, total_weight: (sizes.len() as u32 + (STRONG_WEIGHT - 1) * strong) as f32 }
    }

    /// Estimated for the nearest of some rows.
    fn best_cosine(&self, rows: &[u64]) -> f32 {
        // With the default model's width as a constant, the loop is unrolled.
        let least = match <&[_; 6]>::try_from(&self.words[..]) {
            Ok(words) => least_distance(words, rows),
            Err(_) => least_distance(&self.words, rows),
        };
        (1.0 - 2.0 * least as f32 / self.total_weight) / AGREEMENT
    }
}

#[inline(always)]
fn least_distance(words: &[(u64, u64)], rows: &[u64]) -> u32 {
    let distance = |(word, (signs, strong)): (&u64, &(u64, u64))| {
        let differing = word ^ signs;
        differing.count_ones() + (STRONG_WEIGHT - 1) * (differing & strong).count_ones()
    };
    rows.chunks_exact(words.len()).map(|row| row.iter().zip(words).map(distance).sum()).fold(u32::MAX, u32::min)
}

fn scaled(span: &Range<u32>, by: usize) -> Range<usize> {
    span.start as usize * by..span.end as usize * by
}
