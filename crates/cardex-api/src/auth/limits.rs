//! Limits on how often something may happen, and on how many costly checks run at once.

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cardex_catalog::{Error, ErrorKind, Result};
use quick_cache::sync::Cache;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::cache::Fingerprint;
use crate::http::Call;

/// Past this many callers or addresses, those seen least are forgotten.
const CAPACITY: usize = 100_000;
const TURN_PATIENCE: Duration = Duration::from_secs(10);

/// A token bucket for each key, kept as the time at which it is full again. Times are nanoseconds since `start`.
pub(crate) struct Limiter {
    what: &'static str,
    /// The time that one token takes to come back, or 0 if there is no limit.
    interval: u64,
    burst: u64,
    start: Instant,
    full_at: Cache<Fingerprint, Arc<AtomicU64>>,
}

/// Turns at checking a credential that could be guessed, or that another server has to check.
pub(super) struct Turns(Arc<Semaphore>);

impl Limiter {
    /// An `amount` of 0 is no limit.
    pub fn new(what: &'static str, amount: u32, period: Duration, burst: u32) -> Self {
        let interval = period.checked_div(amount).unwrap_or_default().as_nanos() as u64;
        Self { what, interval, burst: burst.into(), start: Instant::now(), full_at: Cache::new(CAPACITY) }
    }

    pub fn is_on(&self) -> bool {
        self.interval > 0
    }

    pub fn take(&self, key: impl Hash) -> Result<()> {
        let Ok(full_at) =
            self.full_at.get_or_insert_with(&Fingerprint::of(key), || Ok::<_, Infallible>(Arc::default()));
        let now = self.now();
        let take = |full_at: u64| (self.wait(full_at, now) == 0).then(|| full_at.max(now) + self.interval);
        full_at.try_update(Relaxed, Relaxed, take).map(drop).map_err(|full_at| self.refusal(self.wait(full_at, now)))
    }

    /// Refuses as [`Self::take`] would, but takes nothing.
    pub fn peek(&self, key: impl Hash) -> Result<()> {
        match self.full_at.get(&Fingerprint::of(key)).map(|full_at| self.wait(full_at.load(Relaxed), self.now())) {
            None | Some(0) => Ok(()),
            Some(wait) => Err(self.refusal(wait)),
        }
    }

    fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    fn wait(&self, full_at: u64, now: u64) -> u64 {
        if self.is_on() { full_at.saturating_sub(now + self.interval * (self.burst - 1)) } else { 0 }
    }

    fn refusal(&self, wait: u64) -> Error {
        let seconds = wait.div_ceil(1_000_000_000) as u32;
        Error::new(ErrorKind::RateLimited { seconds }, format!("too many {}; try again in {seconds} s", self.what))
    }
}

impl Turns {
    pub fn new(at_once: usize) -> Self {
        Self(Semaphore::new(at_once).into())
    }

    /// The address's failures are looked at again after the wait, so that guessing in parallel gains nothing.
    pub async fn take(&self, call: &Call<'_>) -> Result<OwnedSemaphorePermit> {
        let failures = &call.app.auth.failures;
        failures.peek(call.client())?;
        let turn = tokio::time::timeout(TURN_PATIENCE, self.0.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| Error::new(ErrorKind::Unavailable, "too many sign-ins are waiting; try again"))?;
        failures.peek(call.client())?;
        turn.map_err(Error::internal)
    }
}
