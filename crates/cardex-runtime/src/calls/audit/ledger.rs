//! Holds records until they are stored, a batch at a time. The calls of one caller to one target share a row.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cardex_a2a::{Error, ErrorKind};
use cardex_catalog::{Caller, Result};
use cardex_store::{CallCount, CallRow};
use compact_str::CompactString;
use foldhash::HashMap;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::{CallOutcome, CallRecord};
use crate::calls::Pipeline;
use crate::leases::in_store;
use crate::retention::{days_ago, in_steps};

const BATCH_INTERVAL: Duration = Duration::from_millis(50);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);
/// While this much is not stored, no call begins.
const WAITING_BYTES: usize = 64 << 20;
/// A row is read whole.
const ROW_BYTES: usize = 64 << 10;
/// So that nobody fills the disk without signing in. Such calls are all refused.
const STRANGERS_PER_BATCH: usize = 10;
/// A name goes into an index.
const NAME_BYTES: usize = 1024;
/// Bands of duration to each doubling.
const BANDS_PER_OCTAVE: f64 = 4.0;

#[derive(Default)]
pub(in crate::calls) struct Ledger {
    gathering: Mutex<Batch>,
    arrived: Notify,
    unstored_bytes: AtomicUsize,
    calls_in_progress: AtomicUsize,
    last_time: AtomicI64,
    /// A batch that has been closed and is not known to be stored. It is locked while it is written.
    closed: tokio::sync::Mutex<Option<Arc<Closed>>>,
}

#[derive(Default)]
struct Batch {
    /// The bodies of the rows of each tick, caller and target.
    bodies: HashMap<(i64, CompactString, Arc<str>), Vec<String>>,
    /// By target, minute and band.
    counts: BTreeMap<(Arc<str>, i64, i64), CallCount>,
    strangers: usize,
}

struct Closed {
    rows: Vec<CallRow>,
    counts: Vec<(String, CallCount)>,
}

impl Ledger {
    pub fn require_room(&self) -> Result<(), Error> {
        match self.unstored_bytes.load(Relaxed) < WAITING_BYTES {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Unavailable, "calls cannot be recorded just now, so none is made")),
        }
    }

    pub(super) fn expect(&self) {
        self.calls_in_progress.fetch_add(1, Relaxed);
    }

    pub(super) fn settle(&self) {
        self.calls_in_progress.fetch_sub(1, Relaxed);
    }

    /// The clock's time in microseconds, or just after the last call's, so that the record keeps their order.
    pub(super) fn next_time(&self) -> i64 {
        let now = jiff::Timestamp::now().as_microsecond();
        // A clock that was set right is believed.
        let after = |last: i64| if (now..now + 1_000_000).contains(&last) { last + 1 } else { now };
        after(self.last_time.update(Relaxed, Relaxed, after))
    }

    /// With a latency, it counts in the target's figures too.
    pub(super) fn add(&self, caller: &Caller, target: Arc<str>, record: &CallRecord, latency: Option<Duration>) {
        let mut line = Vec::with_capacity(384);
        serde_json::to_writer(&mut line, record).expect("a record is JSON");
        line.push(b'\n');
        let line = String::from_utf8(line).expect("JSON is text");

        let mut batch = self.gathering();
        if caller.is_anonymous() {
            batch.strangers += 1;
            if batch.strangers > STRANGERS_PER_BATCH {
                return;
            }
        }
        if batch.bodies.is_empty() {
            self.arrived.notify_one();
        }
        if let Some(latency) = latency {
            batch.count(target.clone(), record, latency);
        }
        self.unstored_bytes.fetch_add(line.len(), Relaxed);
        let bodies = batch.bodies.entry((record.at / CallRow::TICK_MICROS, caller.name.clone(), target)).or_default();
        match bodies.last_mut().filter(|body| body.len() < ROW_BYTES) {
            Some(body) => body.push_str(&line),
            None => bodies.push(line),
        }
    }

    fn gathering(&self) -> MutexGuard<'_, Batch> {
        self.gathering.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Batch {
    fn count(&mut self, target: Arc<str>, record: &CallRecord, latency: Duration) {
        let is_refused = record.outcome == CallOutcome::Refused;
        let micros = if is_refused { 0 } else { latency.as_micros() as i64 };
        let (minute, band) = (record.at / 60_000_000, ((micros.max(1) as f64).log2() * BANDS_PER_OCTAVE) as i64);
        let count =
            self.counts.entry((target, minute, band)).or_insert(CallCount { minute, band, ..Default::default() });
        count.calls += 1;
        count.failed += i64::from(matches!(record.outcome, CallOutcome::Error | CallOutcome::Failed));
        count.refused += i64::from(is_refused);
        count.micros += micros;
    }

    fn close(self) -> Option<Arc<Closed>> {
        let mut rows = Vec::new();
        for ((tick, caller, target), bodies) in self.bodies {
            rows.extend(
                bodies.into_iter().map(|body| CallRow::new(tick, stored_name(&caller), target.to_string(), body)),
            );
        }
        let counts = self.counts.into_iter().map(|((target, ..), count)| (target.to_string(), count)).collect();
        (!rows.is_empty()).then(|| Arc::new(Closed { rows, counts }))
    }
}

/// PostgreSQL takes no NUL in text.
pub(super) fn stored_name(caller: &str) -> String {
    caller[..caller.floor_char_boundary(NAME_BYTES)].replace('\0', "\u{fffd}")
}

impl Pipeline {
    /// Returns once every call that has ended is stored. What cannot be goes on waiting.
    pub async fn store_calls(&self) -> Result<()> {
        let ledger = &self.ledger;
        let mut closed = ledger.closed.lock().await;
        // First what an earlier attempt left, then what has gathered.
        for _ in 0..1 + usize::from(closed.is_some()) {
            *closed = closed.take().or_else(|| std::mem::take(&mut *ledger.gathering()).close());
            let Some(batch) = closed.clone() else { break };
            let bytes = batch.rows.iter().map(|row| row.body.len()).sum();
            // Should this fail or be dropped, the keeper comes back to it.
            ledger.arrived.notify_one();
            in_store(self.catalog.store(), move |store| store.record_calls(&batch.rows, &batch.counts)).await?;
            ledger.unstored_bytes.fetch_sub(bytes, Relaxed);
            *closed = None;
        }
        Ok(())
    }

    /// For the end of a shutdown. It waits for the calls that are left, since one on HTTP/2 ends after its connection.
    pub async fn store_last_calls(&self) -> Result<()> {
        while self.ledger.calls_in_progress.load(Relaxed) > 0 {
            self.store_calls().await?;
            sleep(BATCH_INTERVAL).await;
        }
        self.store_calls().await
    }

    /// It goes on through a shutdown for as long as calls do.
    pub(in crate::calls) async fn keep_ledger(&self) {
        while !self.stop.is_requested() || self.ledger.calls_in_progress.load(Relaxed) > 0 {
            if self.stop.unless_requested(self.ledger.arrived.notified()).await.is_none()
                && self.ledger.calls_in_progress.load(Relaxed) == 0
            {
                break;
            }
            sleep(BATCH_INTERVAL).await;
            if let Err(error) = self.store_calls().await {
                tracing::warn!(%error, "the record of calls cannot be written");
                self.stop.unless_requested(sleep(RETRY_INTERVAL)).await;
            }
        }
    }

    pub(in crate::calls) async fn prune_ledger(&self) {
        while self.settings.keep_days > 0 && !self.stop.is_requested() {
            let cutoff = days_ago(self.settings.keep_days);
            let pruning = in_steps(|| in_store(self.catalog.store(), move |store| store.forget_calls(cutoff)));
            if let Some(Err(error)) = self.stop.unless_requested(pruning).await {
                tracing::warn!(%error, "old calls were not removed");
            }
            self.stop.unless_requested(sleep(PRUNE_INTERVAL)).await;
        }
    }
}
