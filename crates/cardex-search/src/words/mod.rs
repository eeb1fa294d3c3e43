//! An inverted index that is cheap to change: a document is appended in a new slot, and its old slot is left empty.

mod bm25;
mod postings;
mod vocabulary;

use std::hash::BuildHasher;
use std::num::NonZeroU16;

pub(crate) use bm25::Sought;
use postings::Postings;
use vocabulary::Vocabulary;

use crate::text::{self, Kind};
use crate::{Document, Number};

/// A word in the document's own name counts this many times.
const NAME_WEIGHT: usize = 2;
/// Empty slots are cleared away once they outnumber the others by this many.
const SPARE_SLOTS: usize = 64;

#[derive(Default)]
pub struct Words {
    vocabulary: Vocabulary,
    /// By term.
    postings: Vec<Postings>,
    /// By document.
    places: Vec<Option<Place>>,
    documents: usize,
    slots: u32,
    /// By the first byte of the hash. A map would be several times the size.
    names: Vec<Vec<Name>>,
    hasher: foldhash::quality::RandomState,
}

#[derive(Clone, Copy)]
struct Place {
    slot: u32,
    /// In words.
    length: NonZeroU16,
}

struct Name {
    hash: [u8; 8],
    number: Number,
    /// The name is a former one unless the document is still in this slot.
    slot: u32,
}

impl Words {
    /// Puts or removes a document.
    pub fn set(&mut self, number: Number, document: Option<&Document>) {
        let new = document.map(|document| self.append(number, document));
        let old = std::mem::replace(crate::slot(&mut self.places, number), new);
        self.documents = self.documents + usize::from(new.is_some()) - usize::from(old.is_some());
        if self.slots as usize > 2 * self.documents + SPARE_SLOTS {
            self.compact();
        }
    }

    /// The documents that hold every word of a text, in order. A text without words finds none.
    pub fn holding_all(&self, text: &str) -> Vec<Number> {
        let mut terms = Vec::new();
        text::each_word(text, &mut |word, kind| {
            terms.extend((kind == Kind::Whole).then(|| self.vocabulary.term(&text::stem(word))));
        });
        let Some(mut terms) = terms.into_iter().collect::<Option<Vec<_>>>().filter(|terms| !terms.is_empty()) else {
            return Vec::new();
        };
        terms.sort_unstable();
        terms.dedup();
        let mut held = vec![0; self.slots as usize];
        for term in &terms {
            self.postings[*term as usize].for_each(|slot, _| held[slot as usize] += 1);
        }
        let holds_all = |number: &Number| self.place(*number).is_some_and(|at| held[at.slot as usize] == terms.len());
        (0..self.places.len() as Number).filter(holds_all).collect()
    }

    /// The documents that have this text as a name.
    pub(crate) fn named(&self, text: &str) -> impl Iterator<Item = Number> {
        let wanted = self.name_hash(text);
        let alike = wanted.and_then(|hash| self.names.get(usize::from(hash[0]))).into_iter().flatten();
        let is_current = |name: &&Name| self.place(name.number).is_some_and(|place| place.slot == name.slot);
        alike.filter(move |name| Some(name.hash) == wanted).filter(is_current).map(|name| name.number)
    }

    fn place(&self, number: Number) -> Option<Place> {
        *self.places.get(number as usize)?
    }

    fn name_hash(&self, name: &str) -> Option<[u8; 8]> {
        let letters = text::squeezed(name);
        (!letters.is_empty()).then(|| self.hasher.hash_one(letters).to_le_bytes())
    }

    fn append(&mut self, number: Number, document: &Document) -> Place {
        let slot = self.slots;
        self.slots += 1;

        let own_name = document.passages.iter().take(1).flat_map(|own| [own.name; NAME_WEIGHT - 1]);
        let texts = document.passages.iter().flat_map(|passage| passage.name_and_texts());
        let mut terms = Vec::with_capacity(256);
        for text in own_name.chain(texts).chain(document.keywords.iter().copied()) {
            text::each_word(text, &mut |word, _| terms.push(self.vocabulary.add(word)));
        }
        terms.sort_unstable();
        for same in terms.chunk_by(PartialEq::eq) {
            crate::slot(&mut self.postings, same[0]).push(slot, same.len().try_into().unwrap_or(u8::MAX));
        }

        let mut names: Vec<_> = document.names.iter().filter_map(|name| self.name_hash(name)).collect();
        names.sort_unstable();
        names.dedup();
        names
            .into_iter()
            .for_each(|hash| crate::slot(&mut self.names, hash[0].into()).push(Name { hash, number, slot }));
        Place { slot, length: NonZeroU16::new(terms.len().try_into().unwrap_or(u16::MAX)).unwrap_or(NonZeroU16::MIN) }
    }

    /// Closes up the empty slots, and drops the terms that only they held.
    fn compact(&mut self) {
        let mut moved = vec![None; self.slots as usize];
        let mut places: Vec<_> = self.places.iter_mut().flatten().collect();
        places.sort_unstable_by_key(|place| place.slot);
        self.slots = places.len() as u32;
        for (place, slot) in places.into_iter().zip(0..) {
            moved[std::mem::replace(&mut place.slot, slot) as usize] = Some(slot);
        }
        for alike in &mut self.names {
            alike.retain_mut(|name| moved[name.slot as usize].map(|new| name.slot = new).is_some());
        }

        let mut terms = Vec::with_capacity(self.postings.len());
        for old in std::mem::take(&mut self.postings) {
            let mut new = Postings::default();
            old.for_each(|slot, frequency| moved[slot as usize].into_iter().for_each(|to| new.push(to, frequency)));
            terms.push((!new.is_empty()).then_some(self.postings.len() as u32));
            self.postings.extend((!new.is_empty()).then_some(new));
        }
        self.vocabulary.renumber(&terms);
    }
}
