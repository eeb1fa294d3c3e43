//! What a record is sorted by.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum SortKey<'a> {
    Number(i64),
    Text(&'a str),
    Folded(Folded<'a>),
}

/// Text that compares as it would in lower case.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Folded<'a>(pub &'a str);

impl Ord for Folded<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let [left, right] = [self, other].map(|text| text.0.chars().flat_map(char::to_lowercase));
        left.cmp(right)
    }
}

impl PartialOrd for Folded<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Folded<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}
