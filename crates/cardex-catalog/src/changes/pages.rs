//! Reads the log in pages. Readers at one cursor share a page, so a thousand watchers cost about one query a change.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use cardex_store::{LogEntry, Store};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::touched::{ENTRY_LIMIT, Touched};
use super::{Audit, Cursor};
use crate::{Catalog, Error, ErrorKind, Result};

const PAGE_ROWS: usize = 500;
/// In changes and entries, each of a few hundred bytes.
const CACHE_WEIGHT: u64 = 50_000;

/// One change. Only [`crate::Reader::event`] tells what it holds.
#[derive(Debug)]
pub struct Logged {
    pub cursor: Cursor,
    pub(super) at: String,
    pub(super) audit: Audit,
    pub(super) touched: Touched,
}

/// By the number of reloads, which keeps histories apart, and the cursor that the page follows.
pub(crate) struct Pages(Cache<(u64, Cursor), Arc<[Logged]>, ByEntries>);

#[derive(Clone)]
struct ByEntries;

impl Weighter<(u64, Cursor), Arc<[Logged]>> for ByEntries {
    fn weight(&self, _: &(u64, Cursor), page: &Arc<[Logged]>) -> u64 {
        page.iter().map(|logged| 1 + logged.touched.entries.len() as u64).sum()
    }
}

impl Default for Pages {
    fn default() -> Self {
        // A cache for so few items is not split into shards, each of which would be too small for a large page.
        Self(Cache::with_weighter(32, CACHE_WEIGHT, ByEntries))
    }
}

impl Catalog {
    /// The next changes after `cursor`, in order and without gaps; none if there are no more.
    /// This process's view holds them all, so a read that follows is never older.
    pub async fn changes_after(&self, cursor: Cursor) -> Result<Arc<[Logged]>> {
        let head = self.view_since(cursor).await?.cursor();
        if head.revision == cursor.revision {
            return Ok(Arc::default());
        }
        let key = (self.current.reloads.load(Ordering::SeqCst), cursor);
        let store = self.store.clone();
        let load = async { tokio::task::spawn_blocking(move || load(&store, cursor, head.revision)).await? };
        self.pages.0.get_or_insert_async(&key, load).await
    }

    /// Like [`Self::changes_after`], but waits until there is one.
    pub async fn wait_for_changes(&self, cursor: Cursor) -> Result<Arc<[Logged]>> {
        let mut revisions = self.revisions();
        loop {
            match self.changes_after(cursor).await? {
                logged if logged.is_empty() => revisions.changed().await.map_err(Error::internal)?,
                logged => return Ok(logged),
            }
        }
    }
}

fn load(store: &Store, cursor: Cursor, last: i64) -> Result<Arc<[Logged]>> {
    // The cursor's own row is read too, as proof that it is of this history.
    let rows = store.log_after(cursor.revision - 1, PAGE_ROWS.min((last - cursor.revision) as usize) + 1)?;
    let mut rows = rows.into_iter().take_while(|row| row.position.revision <= last).peekable();
    let own = rows.next_if(|row| row.position.revision == cursor.revision);
    if own.is_none() && rows.peek().is_some_and(|first| first.position.revision > 1) {
        return Err(gone(cursor, "is older than the log goes back"));
    }
    if rows.peek().is_none() || own.is_some_and(|own| !cursor.matches(own.position.into())) {
        return Err(cursor.lost());
    }
    let (mut page, mut entries) = (Vec::new(), 0);
    while let Some(row) = rows.next_if(|_| entries < ENTRY_LIMIT) {
        let logged = Logged::of(row)?;
        entries += logged.touched.entries.len();
        page.push(logged);
    }
    Ok(page.into())
}

impl Logged {
    fn of(LogEntry { position, at, actor, action, subject, detail, touched }: LogEntry) -> Result<Self> {
        Ok(Self {
            cursor: position.into(),
            at: format!("{:.3}", jiff::Timestamp::from_millisecond(at).map_err(Error::internal)?),
            audit: Audit { actor, action, subject, detail },
            touched: serde_json::from_str(&touched).map_err(Error::internal)?,
        })
    }
}

impl Cursor {
    pub(crate) fn lost(self) -> Error {
        gone(self, "is not of this catalog's history, as happens when its database is restored")
    }
}

fn gone(cursor: Cursor, why: &str) -> Error {
    Error::new(ErrorKind::Gone, format!("revision {cursor} {why}; read afresh, and go on from that reply's revision"))
}
