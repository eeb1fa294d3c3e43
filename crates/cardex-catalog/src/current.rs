//! The published view and how far it can be trusted. Only the writer changes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use arc_swap::{ArcSwap, ArcSwapOption};
use tokio::sync::watch;

use crate::{Error, View};

pub(crate) struct Current {
    pub view: ArcSwap<View>,
    pub revisions: watch::Sender<i64>,
    /// Rises before a view of another history is published.
    pub reloads: AtomicU64,
    /// Why the log cannot be read, for as long as that is so.
    pub outage: ArcSwapOption<Error>,
    started: Instant,
    /// When the view last held every change there was, in milliseconds since `started`.
    confirmed: AtomicU64,
}

impl Current {
    pub fn new(view: View) -> Self {
        let (revisions, reloads, outage, confirmed) = Default::default();
        Self { view: ArcSwap::from_pointee(view), revisions, reloads, outage, started: Instant::now(), confirmed }
    }

    pub fn publish(&self, view: View) {
        let revision = view.revision();
        self.view.store(Arc::new(view));
        self.revisions.send_replace(revision);
    }

    /// Notes that the view holds everything that was committed before `asked`.
    pub fn confirm(&self, asked: Instant) {
        self.confirmed.store((asked - self.started).as_millis() as u64, Ordering::Release);
        if self.outage.load().is_some() {
            self.outage.store(None);
            tracing::info!("the database can be used again");
        }
    }

    pub fn note_outage(&self, error: &Error) {
        if self.outage.swap(Some(Arc::new(error.clone()))).is_none() {
            tracing::error!(%error, "the database cannot be used");
        }
    }

    pub fn unconfirmed_for(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.started + Duration::from_millis(self.confirmed.load(Ordering::Acquire)))
    }
}
