//! The highest few of many scores. Most are worse than those kept so far, and cost one comparison.

use std::cmp::Reverse;

pub(crate) struct Best {
    wanted: usize,
    /// The bits of a score and then its index. The bits of floats that are not negative sort as the floats do.
    kept: Vec<Reverse<u64>>,
    bar: Reverse<u64>,
}

impl Best {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, kept: Vec::new(), bar: Reverse(0) }
    }

    /// The score must not be negative.
    #[inline]
    pub fn offer(&mut self, score: f32, index: usize) {
        let key = Reverse(u64::from(score.to_bits()) << 32 | index as u64);
        if key <= self.bar {
            self.kept.push(key);
            if self.kept.len() > self.wanted.saturating_mul(2) {
                self.bar = *self.kept.select_nth_unstable(self.wanted).1;
                self.kept.truncate(self.wanted);
            }
        }
    }

    /// Enough scores of at least this have been offered.
    pub fn bar(&self) -> f32 {
        f32::from_bits((self.bar.0 >> 32) as u32)
    }

    /// The indexes, best first, and of equals the highest.
    pub fn in_order(mut self) -> impl Iterator<Item = usize> {
        self.kept.sort_unstable();
        self.kept.into_iter().take(self.wanted).map(|key| key.0 as u32 as usize)
    }
}
