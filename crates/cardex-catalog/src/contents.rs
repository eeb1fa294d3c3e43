//! Content by digest: from a bounded cache, or else from the store. A digest's bytes never change, so nothing is stale.

use std::sync::Arc;

use bytes::Bytes;
use cardex_store::Store;
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::{Digest, Error, Result, Thing};

const TYPICAL_BYTES: u64 = 2048;
/// Roughly what the cache and the allocator spend on each entry.
const OVERHEAD_BYTES: u64 = 256;

pub(crate) struct Contents {
    store: Arc<Store>,
    cache: Cache<Digest, Bytes, BySize>,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Digest, Bytes> for BySize {
    fn weight(&self, _: &Digest, bytes: &Bytes) -> u64 {
        bytes.len() as u64 + OVERHEAD_BYTES
    }
}

impl Contents {
    pub fn new(store: Arc<Store>, capacity: u64) -> Self {
        Self { store, cache: Cache::with_weighter((capacity / TYPICAL_BYTES) as usize, capacity, BySize) }
    }

    pub async fn get(&self, blob: Digest) -> Result<Bytes> {
        if let Some(bytes) = self.cache.get(&blob) {
            return Ok(bytes);
        }
        let store = self.store.clone();
        let stored = tokio::task::spawn_blocking(move || store.content(&blob.0)).await??;
        let bytes =
            Bytes::from(stored.ok_or_else(|| Error::not_found(Thing::Content, "content any more: it was erased"))?);
        self.cache.insert(blob, bytes.clone());
        Ok(bytes)
    }

    /// Takes note of a commit. `None` means that the bytes were erased.
    pub fn remember(&self, blob: Digest, bytes: Option<Bytes>) {
        match bytes {
            Some(bytes) => self.cache.insert(blob, bytes),
            None => drop(self.cache.remove(&blob)),
        }
    }
}
