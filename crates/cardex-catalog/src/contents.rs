//! Content by digest: from a bounded cache, or else from the store. A digest's bytes never change, so nothing is stale.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use cardex_store::Store;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use tokio::sync::Semaphore;

use crate::{Catalog, Digest, Error, ErrorKind, Result, Thing};

const TYPICAL_BYTES: u64 = 2048;
/// Roughly what the cache and the allocator spend on each entry.
const OVERHEAD_BYTES: u64 = 256;
/// Each takes a thread, and a silent database must not take them all.
const LOADS_AT_ONCE: usize = 16;
const WAIT_LIMIT: Duration = Duration::from_secs(5);
const ATTEMPTS_TO_FREE: usize = 20;

pub(crate) struct Contents {
    store: Arc<Store>,
    cache: Cache<Digest, Bytes, BySize>,
    loads: Arc<Semaphore>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Digest, Bytes> for BySize {
    fn weight(&self, _: &Digest, bytes: &Bytes) -> u64 {
        bytes.len() as u64 + OVERHEAD_BYTES
    }
}

impl Catalog {
    /// Frees some of the content that was stored before `cutoff` for an import that never came to be.
    /// Returns how much it looked at. While others write without a pause it gets no turn, and returns 0.
    pub async fn free_abandoned_content(&self, cutoff: i64) -> Result<u64> {
        for _ in 0..ATTEMPTS_TO_FREE {
            let (view, store) = (self.fresh_view().await?, self.store.clone());
            let settle = move || store.settle_staged(cutoff, view.position, |blob| view.uses_blob(&Digest(blob)));
            if let Some(settled) = tokio::task::spawn_blocking(settle).await?? {
                return Ok(settled);
            }
        }
        Ok(0)
    }
}

impl Contents {
    pub fn new(store: Arc<Store>, capacity: u64) -> Self {
        let cache = Cache::with_weighter((capacity / TYPICAL_BYTES) as usize, capacity, BySize);
        Self { store, cache, loads: Arc::new(Semaphore::new(LOADS_AT_ONCE)) }
    }

    pub async fn get(&self, blob: Digest) -> Result<Bytes> {
        if let Some(bytes) = self.cache.get(&blob) {
            return Ok(bytes);
        }
        let bytes = Bytes::from(match self.store.content_at_once(&blob.0) {
            Some(bytes) => bytes,
            None => self.load(blob).await?,
        });
        self.cache.insert(blob, bytes.clone());
        Ok(bytes)
    }

    async fn load(&self, blob: Digest) -> Result<Vec<u8>> {
        let store = self.store.clone();
        let turn = tokio::time::timeout(WAIT_LIMIT, self.loads.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| Error::new(ErrorKind::Unavailable, "the database is slow to answer; try again"))?;
        let (stored, _) = tokio::task::spawn_blocking(move || (store.content(&blob.0), turn)).await?;
        stored?.ok_or_else(|| Error::not_found(Thing::Content, "content any more: it was erased"))
    }

    pub fn forget_all(&self) {
        self.cache.clear();
    }

    /// Takes note of a commit. `None` means that the bytes were erased.
    pub fn remember(&self, blob: Digest, bytes: Option<Bytes>) {
        match bytes {
            Some(bytes) => self.cache.insert(blob, bytes),
            None => drop(self.cache.remove(&blob)),
        }
    }
}
