//! Gives entries their vectors: from the store if it has them, and else from the model.

use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cardex_search::{Model, Passage, Vector};
use siphasher::sip::SipHasher13;

use super::{ModelState, SearchIndex, passages};
use crate::records::Number;
use crate::{ArtifactEntry, Error, ErrorKind, Result};

/// An entry's further skills or tools are found by their words alone.
const PASSAGES: usize = 256;
/// How many neighbouring entries are dealt with at once.
const BATCH: Number = 256;
/// How long vectors are made before they are stored and used.
const ROUND: Duration = Duration::from_millis(500);

/// Stands for a passage's text. An entry's row in the store is this and the vector, for each passage.
type Key = [u8; 8];
type Embedded = Vec<(Key, Vector)>;

struct Batch {
    range: RangeInclusive<Number>,
    entries: Vec<(Number, Arc<ArtifactEntry>)>,
}

impl SearchIndex {
    /// Ranks with this model from now on. Only the first that is given counts. It blocks.
    pub fn use_model(&self, model: Model) -> Result<()> {
        // Entries may have gone while no model was in use.
        let mut stored = self.store.entries_with_vectors()?;
        let view = self.published.view.load_full();
        stored.retain(|number| view.artifacts.get(*number).is_none_or(|entry| entry.scope.retired));
        self.write().backlog.gone.extend(stored);
        self.model.get_or_init(|| model);
        self.set_model_state(ModelState::Ready);
        Ok(())
    }

    /// Does a little of the backlog, and says whether it found any. It blocks, but for no passage after `stop`.
    pub fn embed_some(&self, stop: &dyn Fn() -> bool) -> Result<bool> {
        let Some(model) = self.model.get() else { return Ok(false) };
        let entries = self.current();
        let batch = |numbers: &BTreeSet<Number>| {
            let range = self.next_range(numbers)?;
            let with_entry = |number: &Number| Some((*number, entries.seen.get(*number)?.clone()));
            Some(Batch { entries: numbers.range(range.clone()).filter_map(with_entry).collect(), range })
        };
        let gone: Vec<_> = entries.backlog.gone.iter().copied().take(BATCH as usize).collect();
        let (unchecked, missing) = (batch(&entries.backlog.unchecked), batch(&entries.backlog.missing));
        drop(entries);

        // Loading is quick, so it all comes before any embedding.
        if let Some(batch) = unchecked {
            self.settle(model, batch, &|| true)?;
        } else if !gone.is_empty() {
            self.store.remove_vectors(&gone)?;
            let mut entries = self.write();
            gone.iter().for_each(|number| _ = entries.backlog.gone.remove(number));
        } else if let Some(batch) = missing {
            self.settle(model, batch, stop)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The newest first. Replicas each start anywhere, and so share the work without a word between them.
    fn next_range(&self, numbers: &BTreeSet<Number>) -> Option<RangeInclusive<Number>> {
        let (first, last) = (*numbers.first()?, *numbers.last()?);
        let highest = if self.store.is_shared() { rand::random_range(first..=last) } else { last };
        let end = *numbers.range(..=highest).next_back()?;
        Some(*numbers.range(end.saturating_sub(BATCH - 1)..).next()?..=end)
    }

    /// Uses the stored vectors of a batch, and makes the others until `stop` or the end of the round.
    fn settle(&self, model: &Model, batch: Batch, stop: &dyn Fn() -> bool) -> Result<()> {
        let stored: HashMap<_, _> = self.store.vectors(model.id(), batch.range)?.into_iter().collect();
        let (mut outcomes, mut changed, began) = (Vec::new(), Vec::new(), Instant::now());
        for (number, entry) in batch.entries.into_iter().rev() {
            let known = stored.get(&number).map_or_else(Vec::new, |row| unpacked(row, model.dimensions()));
            let is_late = began.elapsed() > ROUND;
            let embedded = embed(model, &entry, &known, &|| is_late || stop())?;
            changed.extend(embedded.as_ref().filter(|new| **new != known).map(|new| (number, packed(new))));
            outcomes.push((number, entry, embedded));
        }
        if !changed.is_empty() {
            changed.reverse();
            self.store.put_vectors(model.id(), &changed)?;
        }

        let mut entries = self.write();
        for (number, entry, embedded) in outcomes {
            // An entry that changed meanwhile is still in the backlog, and has another turn.
            if !entries.seen.get(number).is_some_and(|seen| Arc::ptr_eq(seen, &entry)) {
                continue;
            }
            let Some(embedded) = embedded else {
                entries.backlog.unchecked.remove(&number);
                entries.backlog.missing.insert(number);
                continue;
            };
            let vectors: Vec<_> = embedded.into_iter().map(|(_, vector)| vector).collect();
            let kept = entries.index.set_vectors(number, &vectors);
            kept.map_err(|error| unavailable(format_args!("cannot write vectors to a temporary file: {error}")))?;
            entries.backlog.remove(number);
        }
        Ok(())
    }
}

/// Only passages that are not `known` go to the model. `None` if one would have to after `stop`.
fn embed(model: &Model, entry: &ArtifactEntry, known: &Embedded, stop: &dyn Fn() -> bool) -> Result<Option<Embedded>> {
    let mut embedded = Vec::new();
    for passage in passages(entry).iter().take(PASSAGES) {
        let key = key(passage);
        let vector = match known.iter().find(|(known, _)| *known == key) {
            Some((_, vector)) => vector.clone(),
            None if stop() => return Ok(None),
            None => model.embed_passage(passage).map_err(unavailable)?,
        };
        embedded.push((key, vector));
    }
    Ok(Some(embedded))
}

fn key(passage: &Passage) -> Key {
    let mut hasher = SipHasher13::new();
    passage.hash(&mut hasher);
    hasher.finish().to_le_bytes()
}

fn packed(embedded: &Embedded) -> Vec<u8> {
    embedded.iter().flat_map(|(key, vector)| [key, vector.bytes()]).collect::<Vec<_>>().concat()
}

fn unpacked(row: &[u8], dimensions: usize) -> Embedded {
    let passages = row.chunks_exact(size_of::<Key>() + dimensions).filter_map(<[u8]>::split_first_chunk);
    passages.map(|(key, bytes)| (*key, Vector::from_bytes(bytes))).collect()
}

fn unavailable(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Unavailable, cause.to_string())
}
