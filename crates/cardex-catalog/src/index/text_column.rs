//! Finds records by a part of their text, with a vectorised scan over contiguous memory.

use std::sync::Arc;

use memchr::memmem::Finder;

use super::slots::Slots;
use super::{IdSet, Pattern};
use crate::records::Number;

const CHUNK: Number = 256;
/// It stands before and after every text, so that a prefix or a whole text is a substring too.
const BOUNDARY: char = '\0';

/// Which texts of a record are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Id,
    /// The name and the id.
    Names,
    /// The name, the id and the content's own name, in lower case.
    FoldedNames,
    /// Descriptions, and the texts of skills, tools and front matter, in lower case.
    FoldedProse,
    Description,
    /// [`crate::ArtifactEntry::title`], in lower case.
    FoldedTitle,
    /// [`crate::ArtifactEntry::own_title`], in lower case.
    FoldedOwnTitle,
    /// The addresses of its interfaces, in lower case.
    FoldedUrls,
}

impl Column {
    pub(super) const ALL: [Self; 8] = [
        Self::Id,
        Self::Names,
        Self::FoldedNames,
        Self::FoldedProse,
        Self::Description,
        Self::FoldedTitle,
        Self::FoldedOwnTitle,
        Self::FoldedUrls,
    ];
}

#[derive(Clone, Default)]
pub(crate) struct TextColumn(Slots<Arc<Chunk>>);

#[derive(Clone, Default)]
struct Chunk {
    text: String,
    /// Where each record's texts end, up to the last record that was set.
    ends: Vec<u32>,
}

impl TextColumn {
    /// Returns the texts that it had, unless they are the same.
    pub fn replace(&mut self, number: Number, texts: &[impl AsRef<str>]) -> Option<Vec<String>> {
        let mut joined = String::new();
        for text in texts {
            joined.push(BOUNDARY);
            joined.push_str(&text.as_ref().replace(BOUNDARY, " "));
        }
        joined.extend((!texts.is_empty()).then_some(BOUNDARY));
        let index = (number % CHUNK) as usize;
        if self.record(number) == joined {
            return None;
        }
        let former = self.record(number).split(BOUNDARY).map(Into::into).collect();
        let chunk = Arc::make_mut(self.0.slot(number / CHUNK).get_or_insert_default());
        if chunk.ends.len() <= index {
            chunk.ends.resize(index + 1, chunk.text.len() as u32);
        }
        let old = chunk.range(index);
        chunk.text.replace_range(old.clone(), &joined);
        chunk.ends[index..].iter_mut().for_each(|end| *end = *end - old.len() as u32 + joined.len() as u32);
        Some(former)
    }

    /// A record's texts, each between two boundaries.
    fn record(&self, number: Number) -> &str {
        self.0.get(number / CHUNK).map_or("", |chunk| chunk.record((number % CHUNK) as usize))
    }

    /// The members of `among` that have a matching text. `total` is the number of records there are.
    pub fn find(&self, pattern: &Pattern, among: &IdSet, total: usize) -> IdSet {
        let (needle, proof) = pattern.needle(BOUNDARY);
        let finder = Finder::new(&needle);
        let confirms = |record: &str| {
            proof
                || record
                    .get(1..record.len() - 1)
                    .is_some_and(|texts| texts.split(BOUNDARY).any(|text| pattern.matches(text)))
        };
        // Looking at a few records one by one beats scanning them all.
        if among.len() * 16 < total {
            let matches = |number: &Number| {
                let record = self.record(*number);
                finder.find(record.as_bytes()).is_some() && confirms(record)
            };
            return IdSet::from_sorted(among.iter().filter(matches).collect());
        }
        let mut found = Vec::new();
        for (chunk_number, chunk) in self.0.iter() {
            let (mut from, mut index) = (0, 0);
            while let Some(offset) = finder.find(&chunk.text.as_bytes()[from..]) {
                let start = from + offset;
                index += chunk.ends[index..].partition_point(|end| *end as usize <= start);
                from = chunk.ends[index] as usize;
                let number = chunk_number * CHUNK + index as Number;
                if start + needle.len() <= from && among.contains(number) && confirms(chunk.record(index)) {
                    found.push(number);
                }
            }
        }
        IdSet::from_sorted(found)
    }
}

impl Chunk {
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[index] as usize
    }

    fn record(&self, index: usize) -> &str {
        if index < self.ends.len() { &self.text[self.range(index)] } else { "" }
    }
}
