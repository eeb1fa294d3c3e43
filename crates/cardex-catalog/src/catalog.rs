//! The handle through which everything else uses the catalog.

use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bytes::Bytes;
use cardex_store::Store;
use tokio::sync::{oneshot, watch};

use crate::change::Change;
use crate::changes::{Cursor, Pages};
use crate::contents::Contents;
use crate::current::Current;
use crate::search::SearchIndex;
use crate::trust::KeySets;
use crate::writer::{Decide, Job, Output, Writer};
use crate::{Caller, Error, ErrorKind, Result, Settings, VersionEntry, View};

/// More waiting writes than this are refused, not queued.
const QUEUE_LIMIT: usize = 4096;
/// Each round of a race for one artifact has a winner, so this is also how many may race.
const ATTEMPT_LIMIT: usize = 256;
/// How long a read waits to learn that the view is up to date. It outlasts a stalled replica's hold on the head.
const FRESHNESS_LIMIT: Duration = Duration::from_secs(8);

/// Dropping it finishes the writes that are waiting, and closes the store.
pub struct Catalog {
    pub(crate) current: Arc<Current>,
    pub(crate) contents: Arc<Contents>,
    pub(crate) store: Arc<Store>,
    pub(crate) pages: Pages,
    pub(crate) parsed: crate::workflows::Parsed,
    pub(crate) key_sets: OnceLock<KeySets>,
    search: Arc<SearchIndex>,
    // The writer ends when `jobs` is dropped, so that field comes first.
    jobs: SyncSender<Job>,
    writer: JoinOnDrop,
}

struct JoinOnDrop(Option<JoinHandle<()>>);

impl Catalog {
    /// Returns once the view is loaded.
    pub async fn open(store: Store, settings: Settings) -> Result<Self> {
        let store = Arc::new(store);
        let contents = Arc::new(Contents::new(store.clone(), settings.content_cache_mib.saturating_mul(1 << 20)));
        let current = Arc::new(Current::new(View::empty(Arc::new(settings))));
        let writer = Writer { store: store.clone(), current: current.clone(), contents: contents.clone() };
        let (jobs, queue) = sync_channel(QUEUE_LIMIT);
        let thread = std::thread::Builder::new().name("writer".into()).spawn(move || writer.run(queue));
        let writer = JoinOnDrop(Some(thread.map_err(Error::internal)?));
        let search = Arc::new(SearchIndex::new(current.clone(), store.clone()));
        let catalog = Self {
            search,
            current,
            contents,
            store,
            pages: Pages::default(),
            key_sets: OnceLock::new(),
            parsed: Default::default(),
            jobs,
            writer,
        };
        catalog.submit(None).await?;
        catalog.redescribe().await?;
        Ok(catalog)
    }

    /// The catalog as of now. It takes no lock, and never changes.
    pub fn view(&self) -> Arc<View> {
        self.current.view.load_full()
    }

    /// A view that holds everything that any process has committed so far.
    pub async fn fresh_view(&self) -> Result<Arc<View>> {
        if self.store.is_shared() {
            let late = |_| Error::new(ErrorKind::Unavailable, "the database is slow to answer; try again");
            tokio::time::timeout(FRESHNESS_LIMIT, self.submit(None)).await.map_err(late)??;
        }
        Ok(self.view())
    }

    /// Looks something up, and again in a fresh view before saying "not found": another replica may have just made it.
    /// Also returns the view that gave the answer.
    pub async fn look_up<T>(&self, find: impl Fn(&View) -> Result<T>) -> (Arc<View>, Result<T>) {
        let view = self.view();
        let found = find(&view);
        if found.as_ref().is_err_and(|error| matches!(error.kind, ErrorKind::NotFound(_)))
            && let Ok(fresh) = Box::pin(self.fresh_view()).await
        {
            let found = find(&fresh);
            return (fresh, found);
        }
        (view, found)
    }

    /// A view that is no older than `cursor`, or [`ErrorKind::Gone`] if there is none.
    pub async fn view_since(&self, cursor: Cursor) -> Result<Arc<View>> {
        let has_reached = |view: &Arc<View>| view.revision() > cursor.revision || cursor.matches(view.cursor());
        match self.view() {
            view if has_reached(&view) => Ok(view),
            _ => Some(self.fresh_view().await?).filter(has_reached).ok_or_else(|| cursor.lost()),
        }
    }

    /// For how long other processes' changes may have been missing from the view.
    pub fn unconfirmed_for(&self, now: Instant) -> Duration {
        if self.store.is_shared() { self.current.unconfirmed_for(now) } else { Duration::ZERO }
    }

    /// For state that changes often, which has tables of its own. The catalog's are written only by the writer.
    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// For the job that keeps it up to date. Queries go through [`Self::rank`].
    pub fn search_index(&self) -> &Arc<SearchIndex> {
        &self.search
    }

    /// The number of changes in the current view.
    pub fn revision(&self) -> i64 {
        self.current.view.load().revision()
    }

    /// Wakes after each move of the view, which may span many changes. It goes back if the database was restored.
    pub fn revisions(&self) -> watch::Receiver<i64> {
        self.current.revisions.subscribe()
    }

    /// Whether the view still moves.
    pub fn is_alive(&self) -> bool {
        self.writer.0.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// A version's bytes. Only a [`crate::Reader`] hands out versions, so access has been checked.
    pub async fn content(&self, entry: &VersionEntry) -> Result<Bytes> {
        self.contents.get(entry.version.content.blob).await
    }

    /// Changes groups, artifacts or rules, which a read-only catalog refuses. See [`Self::administer`].
    pub(crate) async fn write<T: Send + 'static>(
        &self,
        caller: &Caller,
        decide: impl FnOnce(&mut Change) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.administer(caller, |change| change.view.settings().require_writable().and_then(|()| gated(change, decide)))
            .await
    }

    /// Runs `decide` in the writer, on the newest view there is, and returns once its change is durable and visible.
    /// It must check access itself, and be quick: every other write waits for it.
    pub(crate) async fn administer<T: Send + 'static>(
        &self,
        caller: &Caller,
        decide: impl FnOnce(&mut Change) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let decide: Decide = Box::new(|change| decide(change).map(|output| Box::new(output) as Output));
        let output = self.submit(Some((caller.clone(), decide))).await?;
        Ok(*output.downcast().expect("the writer hands back what was decided"))
    }

    /// Like [`Self::write`], but a dry run only decides, and so touches nothing.
    pub(crate) async fn write_unless<T: Send + 'static>(
        &self,
        dry_run: bool,
        caller: &Caller,
        decide: impl FnOnce(&mut Change) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if dry_run {
            gated(&mut Change::new(&*self.fresh_view().await?, caller), decide)
        } else {
            self.write(caller, decide).await
        }
    }

    /// Runs a command that is prepared against a view before it is decided.
    /// It is prepared again if what it relied on has changed, and is never refused on the word of a stale view.
    pub(crate) async fn prepared<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn(Arc<View>) -> F,
    ) -> Result<T> {
        let mut known_fresh = !self.store.is_shared();
        for _ in 0..ATTEMPT_LIMIT {
            let view = self.view();
            let position = view.position;
            let error = match attempt(view).await {
                Err(error) if error.kind == ErrorKind::Stale => continue,
                Err(error) if !known_fresh && !matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Internal) => {
                    error
                }
                outcome => return outcome,
            };
            known_fresh = true;
            if self.fresh_view().await?.position == position {
                return Err(error);
            }
        }
        Err(Error::new(ErrorKind::Unavailable, "others keep changing this artifact; try again"))
    }

    async fn submit(&self, command: Option<(Caller, Decide)>) -> Result<Output> {
        // The writer goes on trying the database by itself, so nobody has to wait for it to fail again.
        if let Some(outage) = self.current.outage.load_full() {
            return Err(Error::clone(&outage));
        }
        let stopped = || Error::internal("the writer has stopped");
        let (reply, answer) = oneshot::channel();
        self.jobs.try_send(Job { command, reply }).map_err(|error| match error {
            TrySendError::Full(_) => {
                Error::new(ErrorKind::Unavailable, format!("{QUEUE_LIMIT} writes are waiting; try again"))
            }
            TrySendError::Disconnected(_) => stopped(),
        })?;
        answer.await.map_err(|_| stopped())?
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        // A panic in the writer has been reported already.
        drop(self.0.take().map(JoinHandle::join));
    }
}

/// Decides, and holds the outcome to the requirements of the groups that it touches.
fn gated<T>(change: &mut Change, decide: impl FnOnce(&mut Change) -> Result<T>) -> Result<T> {
    let output = decide(change)?;
    change.meet_requirements().map(|()| output)
}

/// Refuses to go on, so that [`Catalog::prepared`] starts again, unless what was relied on still holds.
pub(crate) fn still(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(stale()) }
}

pub(crate) fn stale() -> Error {
    Error::new(ErrorKind::Stale, "the catalog changed meanwhile")
}
