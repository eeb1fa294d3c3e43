//! Bounds what clients can make the server hold, and refuses the rest at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use cardex_catalog::{Error, ErrorKind, Result};
use http::header::{CONNECTION, RETRY_AFTER};
use http::{HeaderValue, Request, Version};
use serde::{Deserialize, Serialize};

use super::{Response, reply};
use crate::Settings;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OverloadSettings {
    /// The most open connections.
    pub connections: usize,
    /// The most requests in progress.
    pub requests: usize,
    /// The most change streams.
    pub watchers: usize,
    /// The most memory for the bodies of requests in progress, in MiB. Those up to 64 KiB are not counted.
    pub bodies_mib: usize,
    /// How long a client may take to start its first request, or pause while it sends a body or reads a reply.
    pub slow_client_seconds: u64,
}

pub(crate) struct Budgets {
    pub requests: Budget,
    pub watchers: Budget,
    pub body_bytes: Budget,
}

pub(crate) struct Budget {
    used: Arc<AtomicUsize>,
    limit: usize,
    setting: &'static str,
}

/// A part of a budget, given back when it is dropped.
pub(crate) struct Share {
    used: Arc<AtomicUsize>,
    amount: usize,
}

impl Default for OverloadSettings {
    fn default() -> Self {
        Self { connections: 20_000, requests: 10_000, watchers: 10_000, bodies_mib: 256, slow_client_seconds: 30 }
    }
}

impl OverloadSettings {
    pub(crate) fn patience(&self) -> Duration {
        Duration::from_secs(self.slow_client_seconds)
    }
}

impl Budgets {
    pub fn new(settings: &OverloadSettings) -> Self {
        let budget = |limit, setting| Budget { used: Arc::default(), limit, setting };
        Self {
            requests: budget(settings.requests, "requests"),
            watchers: budget(settings.watchers, "watchers"),
            body_bytes: budget(settings.bodies_mib.saturating_mul(1 << 20), "bodies_mib"),
        }
    }
}

impl Budget {
    pub fn take(&self, amount: usize) -> Result<Share> {
        let before = self.used.fetch_add(amount, Ordering::Relaxed);
        let share = Share { used: self.used.clone(), amount };
        if before + amount > self.limit { Err(overloaded(self.setting)) } else { Ok(share) }
    }

    pub fn used(&self) -> usize {
        self.used.load(Ordering::Relaxed)
    }
}

impl Share {
    /// Takes more, if need be, to make it `amount` in all.
    pub fn grow_to(&mut self, amount: usize, budget: &Budget) -> Result<()> {
        self.amount += std::mem::take(&mut budget.take(amount.saturating_sub(self.amount))?.amount);
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.used.fetch_sub(self.amount, Ordering::Relaxed);
    }
}

pub(super) fn overloaded(setting: &str) -> Error {
    Error::new(ErrorKind::Unavailable, format!("the server is at its limit (overload.{setting}); try again"))
}

/// The answer on a connection that cannot be served. The process is alive all the same, and must not be restarted.
pub(super) fn turn_away<B>(request: &Request<B>, why: &Error) -> Response {
    let mut response = match request.uri().path() {
        "/health/live" => crate::operations::up(),
        _ => reply::problem(why, &Settings::default()),
    };
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    if request.version() < Version::HTTP_2 {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
