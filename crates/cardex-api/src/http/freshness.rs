//! Keeps a replica from answering out of a view that is too old: for this client, or to be safe.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cardex_catalog::changes::Cursor;
use cardex_catalog::{Error, ErrorKind, Result};
use http::{HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};

use super::{Call, Response};
use crate::App;

pub(crate) const REVISION: HeaderName = HeaderName::from_static("cardex-revision");

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReplicaSettings {
    /// How long a server with authentication on answers without its database, where a revocation may be waiting.
    pub max_stale_seconds: u64,
}

impl Default for ReplicaSettings {
    fn default() -> Self {
        Self { max_stale_seconds: 60 }
    }
}

impl App {
    /// Whether the view may lack a revocation that is older than the operator allows.
    pub(crate) fn is_too_stale(&self, now: Instant) -> bool {
        // Even a healthy view is a poll behind.
        let limit = Duration::from_secs(self.settings.replicas.max_stale_seconds.max(1));
        self.catalog.unconfirmed_for(now) > limit && self.settings.auth.is_on()
    }

    pub(crate) fn staleness(&self) -> Error {
        let seconds = self.settings.replicas.max_stale_seconds;
        let message = format!(
            "the database has been out of reach for over {seconds} seconds (replicas.max_stale_seconds), \
             so access cannot be checked"
        );
        Error::new(ErrorKind::Unavailable, message)
    }
}

/// Moves the call to a newer view if it needs one. It comes before any check of access, which reads the view too.
pub(super) async fn ensure(call: &mut Call<'_>, now: Instant) -> Result<()> {
    if call.app.is_too_stale(now) {
        call.view = Box::pin(call.catalog().fresh_view()).await.map_err(|_| call.app.staleness())?;
    }
    if let Some(seen) = call.head.headers.get(REVISION) {
        call.view = Box::pin(call.catalog().view_since(seen.to_str().unwrap_or_default().parse()?)).await?;
    }
    Ok(())
}

/// Before saying "not found": another replica may have just made it. Returns whether the call has a newer view now.
pub(super) async fn look_again(call: &mut Call<'_>) -> Result<bool> {
    let fresh = Box::pin(call.catalog().fresh_view()).await?;
    Ok(!Arc::ptr_eq(&std::mem::replace(&mut call.view, fresh), &call.view))
}

/// A read states exactly the view that it used, so that watching from there misses nothing.
pub(super) fn stamp(call: &Call, response: &mut Response) {
    thread_local! {
        static LAST: RefCell<Option<(Cursor, HeaderValue)>> = const { RefCell::new(None) };
    }
    let cursor = if call.head.method.is_safe() { call.view.cursor() } else { call.catalog().view().cursor() };
    LAST.with_borrow_mut(|last| {
        last.take_if(|(known, _)| *known != cursor);
        let text = || cursor.to_string().try_into().expect("digits are valid in a header");
        response.headers_mut().insert(REVISION, last.get_or_insert_with(|| (cursor, text())).1.clone());
    });
}
