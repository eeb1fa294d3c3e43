//! Finds versions by the words of their whole content. The index is built from the store when it is first asked.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use cardex_search::{Document, Words};
use cardex_store::Store;

use super::{SearchIndex, query_start};
use crate::index::{IdSet, Slots};
use crate::{Catalog, Result, VersionEntry, View};

/// As in Apicurio, the rest of a document is not searched.
const CONTENT_BYTES: usize = 1 << 20;
/// How many documents are read from the store at once.
const BATCH: usize = 64;

/// A filter for [`crate::query::Search`], which is also what keeps hidden versions out.
#[derive(Clone, Debug)]
pub struct ContentMatches(pub(crate) IdSet);

#[derive(Default)]
pub(super) struct ContentWords {
    seen: Slots<Arc<VersionEntry>>,
    words: Words,
}

impl Catalog {
    /// The versions whose content holds every word of a text.
    pub async fn content_holding(&self, text: &str) -> Result<ContentMatches> {
        let text = query_start(text);
        let find = move |search: &SearchIndex| {
            let mut contents = search.contents.lock().unwrap_or_else(PoisonError::into_inner);
            contents.catch_up(&search.published.view.load_full(), &search.store)?;
            Ok(ContentMatches(IdSet::from_sorted(contents.words.holding_all(&text))))
        };
        self.search_index().in_turn(find).await?
    }
}

impl ContentWords {
    fn catch_up(&mut self, view: &View, store: &Store) -> Result<()> {
        let (newest, mut unread) = (view.versions.snapshot(), Vec::new());
        let blob = |entry: &VersionEntry| entry.version.content.blob.0;
        for (number, old, new) in newest.changes_since(&self.seen) {
            match new {
                Some(new) if old.map(blob) == Some(blob(new)) => {}
                Some(new) => unread.push((number, new)),
                None => self.words.set(number, None),
            }
        }
        for batch in unread.chunks(BATCH) {
            let digests: Vec<_> = batch.iter().map(|(_, entry)| blob(entry)).collect();
            let stored: HashMap<_, _> = store.starts_of_contents(&digests, CONTENT_BYTES)?.into_iter().collect();
            for (number, entry) in batch {
                let bytes = stored.get(&blob(entry)[..]).map_or(&[][..], Vec::as_slice);
                // An archive is found by what it says of itself.
                let described = &entry.version.content.description;
                let text = if bytes.contains(&0) { "".into() } else { String::from_utf8_lossy(bytes) };
                let texts = [Some(&*text), described.name.as_deref(), described.text.as_deref()];
                let keywords = texts.into_iter().flatten().collect();
                self.words.set(*number, Some(&Document { keywords, ..Document::default() }));
            }
        }
        self.seen = newest;
        Ok(())
    }
}
