//! The indexes of words and meaning. Unlike the view's own they are changed in place, so no write pays for them:
//! whoever needs one first brings it up to date, by comparing the records that it has seen with the newest.

mod content;
mod document;
mod embedding;
mod facets;
mod status;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use cardex_search::{Index, Model};
use cardex_store::{Position, Store};
pub use content::ContentMatches;
pub(crate) use document::passages;
pub use facets::{Counts, Facet};
pub use status::{ModelState, Status};
use tokio::sync::{Notify, Semaphore};

use crate::current::Current;
use crate::index::Slots;
use crate::records::Number;
use crate::{ArtifactEntry, Error, Result, View};

/// The rest of a query is ignored.
const QUERY_BYTES: usize = 4096;
/// Ranking up to this many entries by words is too short a job to hand to another thread.
const INLINE_ENTRIES: usize = 20_000;
const INLINE_QUERY_BYTES: usize = 128;

pub struct SearchIndex {
    published: Arc<Current>,
    store: Arc<Store>,
    entries: RwLock<Entries>,
    contents: Mutex<content::ContentWords>,
    facets: Mutex<facets::FacetValues>,
    model: OnceLock<Model>,
    model_state: Mutex<ModelState>,
    /// Someone has searched, or asked how search stands.
    asked: Notify,
    /// One for each core, so that a flood of queries waits in line and not in threads.
    turns: Arc<Semaphore>,
}

/// The index of the entries that can be discovered.
#[derive(Default)]
struct Entries {
    /// `None` until the index is first needed.
    position: Option<Position>,
    seen: Slots<Arc<ArtifactEntry>>,
    index: Index,
    backlog: Backlog,
}

#[derive(Default)]
struct Backlog {
    /// Entries without vectors that the store has not been asked for.
    unchecked: BTreeSet<Number>,
    /// Those for which it had none.
    missing: BTreeSet<Number>,
    /// Entries whose stored vectors are of no more use.
    gone: BTreeSet<Number>,
}

impl SearchIndex {
    pub(crate) fn new(published: Arc<Current>, store: Arc<Store>) -> Self {
        let turns = Arc::new(Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from)));
        let (entries, contents, facets, model, model_state, asked) = Default::default();
        Self { published, store, entries, contents, facets, model, model_state, asked, turns }
    }

    /// Spares the next search the work of catching up, if anyone has searched yet. It blocks.
    pub fn follow(&self) {
        if self.read().position.is_some() {
            drop(self.current());
        }
    }

    /// Also says whether the model took part.
    pub(crate) async fn rank(
        self: &Arc<Self>,
        text: &str,
        among: Vec<Number>,
    ) -> Result<(cardex_search::Ranking, bool)> {
        let text = query_start(text);
        self.asked.notify_one();
        let view = self.published.view.load_full();
        if self.model.get().is_none()
            && view.artifacts.len() <= INLINE_ENTRIES
            && text.len() <= INLINE_QUERY_BYTES
            && let Some(entries) =
                self.entries.try_read().ok().filter(|entries| entries.position == Some(view.position))
        {
            return Ok((entries.index.rank(&text, None, among), false));
        }
        drop(view);
        self.in_turn(move |search| {
            let meaning = search.model.get().and_then(|model| {
                model.embed_query(&text).inspect_err(|error| tracing::warn!(%error, "ranking by words alone")).ok()
            });
            (search.current().index.rank(&text, meaning.as_ref(), among), meaning.is_some())
        })
        .await
    }

    /// Runs `work` off the request threads.
    async fn in_turn<T: Send + 'static>(self: &Arc<Self>, work: impl FnOnce(&Self) -> T + Send + 'static) -> Result<T> {
        let (turn, search) = (self.turns.clone().acquire_owned().await.map_err(Error::internal)?, self.clone());
        Ok(tokio::task::spawn_blocking(move || (work(&search), drop(turn)).0).await?)
    }

    /// The index, with every write that was visible when this was called.
    fn current(&self) -> RwLockReadGuard<'_, Entries> {
        let entries = self.read();
        if entries.position == Some(self.published.view.load().position) {
            return entries;
        }
        drop(entries);
        let mut entries = self.write();
        entries.catch_up(&self.published.view.load_full());
        RwLockWriteGuard::downgrade(entries)
    }

    // Catching up can be repeated, so a panic in it leaves nothing that must not be used.
    fn read(&self) -> RwLockReadGuard<'_, Entries> {
        self.entries.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Entries> {
        self.entries.write().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Entries {
    fn catch_up(&mut self, view: &View) {
        let newest = view.artifacts.snapshot();
        for (number, old, new) in newest.changes_since(&self.seen) {
            let [old, new] = [old, new].map(|entry| entry.and_then(document::of));
            self.index.set_words(number, new.as_ref());
            if old.map(|old| old.passages).as_ref() != new.as_ref().map(|new| &new.passages) {
                self.index.remove_vectors(number);
                self.backlog.remove(number);
                if new.is_some() { &mut self.backlog.unchecked } else { &mut self.backlog.gone }.insert(number);
            }
        }
        (self.seen, self.position) = (newest, Some(view.position));
    }
}

impl Backlog {
    fn remove(&mut self, number: Number) {
        for numbers in [&mut self.unchecked, &mut self.missing, &mut self.gone] {
            numbers.remove(&number);
        }
    }
}

fn query_start(text: &str) -> String {
    text[..text.floor_char_boundary(QUERY_BYTES)].into()
}
