//! Gives out numbers, and again those that came back, so that tables by number stay as small as what they hold.

use super::IdSet;
use crate::records::Number;

#[derive(Clone, Default)]
pub(super) struct Numbering {
    end: Number,
    given_back: IdSet,
}

impl Numbering {
    pub fn take(&mut self) -> Number {
        let number = self.given_back.last().unwrap_or(self.end);
        self.given_back.remove(number);
        self.end = self.end.max(number + 1);
        number
    }

    pub fn give_back(&mut self, number: Number) {
        self.given_back.insert(number);
    }

    /// Every number in use is below this.
    pub fn end(&self) -> Number {
        self.end
    }
}
