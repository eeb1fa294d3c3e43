//! Entries as a face has written them, so that a page mostly joins bytes.
//!
//! Records are never changed in place, so JSON that is remembered by the records it was made from is never stale.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::sync::{Arc, LazyLock, Weak};

use cardex_catalog::records::Artifact;
use cardex_catalog::{ArtifactEntry, Error, Result, VersionEntry};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

const CACHE_BYTES: u64 = 32 << 20;
/// Roughly what the cache, the allocator and the pinned records take for each item.
const OVERHEAD_BYTES: u64 = 384;

static WRITTEN: LazyLock<Cache<Pinned, Json, BySize>> =
    LazyLock::new(|| Cache::with_weighter((CACHE_BYTES >> 11) as usize, CACHE_BYTES, BySize));

pub(crate) type Json = Arc<RawValue>;

/// One way of writing entries, with all that it depends on beside their records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Form(u64);

/// The place of one entry in one form.
pub(crate) struct Slot<'a> {
    form: Form,
    artifact: &'a Arc<Artifact>,
    version: Option<&'a Arc<VersionEntry>>,
}

/// A form, and the addresses of the records.
type Key = (Form, usize, usize);

/// While the records are held, no other can come to have their addresses. A hit does not touch them.
struct Pinned {
    key: Key,
    _records: (Weak<Artifact>, Option<Weak<VersionEntry>>),
}

#[derive(Clone)]
struct BySize;

impl Weighter<Pinned, Json> for BySize {
    fn weight(&self, _: &Pinned, json: &Json) -> u64 {
        json.get().len() as u64 + OVERHEAD_BYTES
    }
}

impl Borrow<Key> for Pinned {
    fn borrow(&self) -> &Key {
        &self.key
    }
}

impl Hash for Pinned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl PartialEq for Pinned {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Pinned {}

impl Form {
    pub fn new(name: &'static str, depends_on: impl Hash) -> Self {
        static SECRET: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(SECRET.hash_one((name, depends_on)))
    }

    /// For an entry with its latest version.
    pub fn of(self, entry: &ArtifactEntry) -> Slot<'_> {
        Slot { form: self, artifact: &entry.artifact, version: entry.latest.as_ref() }
    }

    pub fn of_version<'a>(self, entry: &'a ArtifactEntry, version: &'a Arc<VersionEntry>) -> Slot<'a> {
        Slot { form: self, artifact: &entry.artifact, version: Some(version) }
    }
}

impl Slot<'_> {
    pub fn get_or_write<T: Serialize>(&self, value: impl FnOnce() -> T) -> Result<Json> {
        self.get().map_or_else(|| Ok(self.keep(to_raw_value(&value()).map_err(Error::internal)?)), Ok)
    }

    /// For JSON that is made from the content.
    pub async fn get_or_make<F>(&self, make: impl FnOnce() -> F) -> Result<Json>
    where
        F: Future<Output = Result<Box<RawValue>>>,
    {
        match self.get() {
            Some(json) => Ok(json),
            None => Ok(self.keep(make().await?)),
        }
    }

    fn get(&self) -> Option<Json> {
        WRITTEN.get(&self.key())
    }

    fn keep(&self, json: Box<RawValue>) -> Json {
        let (json, _records) = (Json::from(json), (Arc::downgrade(self.artifact), self.version.map(Arc::downgrade)));
        WRITTEN.insert(Pinned { key: self.key(), _records }, json.clone());
        json
    }

    fn key(&self) -> Key {
        (self.form, Arc::as_ptr(self.artifact).addr(), self.version.map_or(0, |version| Arc::as_ptr(version).addr()))
    }
}

/// Enough room for a page of these.
pub(crate) fn room_for(items: &[Json]) -> usize {
    items.iter().map(|item| item.get().len() + 1).sum::<usize>() + 512
}
