//! Records refused requests, and reads if asked to. Changes need nothing here: the catalog's log is their record.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use cardex_catalog::records::now;
use cardex_catalog::{ArtifactId, EntryName, GroupId, Result};
use cardex_runtime::leases::in_store;
use cardex_runtime::retention::days_ago;
use cardex_store::AuditRecord;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::App;
use crate::auth::Limiter;
use crate::http::{Access, Call};

const BATCH_INTERVAL: Duration = Duration::from_millis(100);
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);
/// While the database is away, records past this many are counted but not kept.
const WAITING_LIMIT: usize = 100_000;
/// So that nobody fills the disk by being refused.
const REFUSALS_PER_MINUTE: u32 = 600;
const PATH_CHARACTERS: usize = 512;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AuditSettings {
    /// Records every read of the catalog as well.
    pub reads: bool,
    /// How long refusals and reads are kept; 0 is for ever.
    pub keep_days: u32,
}

pub(crate) struct Recorder {
    waiting: Mutex<Vec<AuditRecord>>,
    arrived: Notify,
    left_out: AtomicU64,
    refusals: Limiter,
    /// Held while a batch is written, so that a flush returns only once all before it is stored.
    writing: tokio::sync::Mutex<()>,
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self { reads: false, keep_days: 90 }
    }
}

impl Default for Recorder {
    fn default() -> Self {
        let refusals = Limiter::new("refusals", REFUSALS_PER_MINUTE, Duration::from_secs(60), REFUSALS_PER_MINUTE);
        let (waiting, arrived, left_out, writing) = Default::default();
        Self { waiting, arrived, left_out, refusals, writing }
    }
}

impl Recorder {
    /// Takes note of a request that has been answered.
    pub fn observe(&self, call: &Call, access: Option<Access>, status: StatusCode) {
        let is_read = || matches!(access, Some(Access::Visible | Access::Read)) || call.head.method.is_safe();
        let action = match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS => "refused",
            _ if call.app.settings.audit.reads && access.is_some_and(|access| access != Access::Open) && is_read() => {
                "read"
            }
            _ => return,
        };
        let wanted = action == "read" || self.refusals.take((call.client(), &call.caller.name)).is_ok();
        let record = wanted.then(|| record(call, action, status));
        let mut waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        match record.filter(|_| waiting.len() < WAITING_LIMIT) {
            Some(record) => waiting.push(record),
            None => drop(self.left_out.fetch_add(1, Relaxed)),
        }
        self.arrived.notify_one();
    }

    /// Stores what is waiting. If that fails, it goes on waiting.
    pub async fn flush(&self, app: &Arc<App>) -> Result<()> {
        let _writing = self.writing.lock().await;
        let mut batch = std::mem::take(&mut *self.waiting.lock().unwrap_or_else(PoisonError::into_inner));
        if let count @ 1.. = self.left_out.swap(0, Relaxed) {
            let detail = format!("{count} more requests were not recorded");
            batch.push(AuditRecord::request(now(), "", "overflow", String::new(), detail));
        }
        let app = app.clone();
        let write = move || {
            app.catalog.store().record_requests(&batch).inspect_err(|_| {
                app.audit.waiting.lock().unwrap_or_else(PoisonError::into_inner).splice(..0, batch);
                app.audit.arrived.notify_one();
            })
        };
        Ok(tokio::task::spawn_blocking(write).await??)
    }
}

/// Writes batches until the server stops, and removes what is past its time.
pub(crate) async fn keep(app: Arc<App>) {
    let mut pruned: Option<Instant> = None;
    while !app.stop.is_requested() {
        let arrived = tokio::time::timeout(PRUNE_INTERVAL, app.audit.arrived.notified());
        app.stop.unless_requested(arrived).await;
        app.stop.unless_requested(tokio::time::sleep(BATCH_INTERVAL)).await;
        let mut outcome = app.audit.flush(&app).await;
        if outcome.is_ok() && pruned.is_none_or(|pruned| pruned.elapsed() >= PRUNE_INTERVAL) {
            (outcome, pruned) = (prune(&app).await, Some(Instant::now()));
        }
        if let Err(error) = outcome {
            tracing::warn!(%error, "the audit trail cannot be written");
            app.stop.unless_requested(tokio::time::sleep(BATCH_INTERVAL * 50)).await;
        }
    }
}

async fn prune(app: &App) -> Result<()> {
    if app.settings.audit.keep_days == 0 {
        return Ok(());
    }
    let before = days_ago(app.settings.audit.keep_days);
    in_store(app.catalog.store(), move |store| store.forget_requests(before)).await
}

/// It leaves out the query, which may hold anything.
fn record(call: &Call, action: &str, status: StatusCode) -> AuditRecord {
    let group = call.has_param("groupId").then(|| call.param::<GroupId>("groupId").ok()).flatten();
    let artifact = call.has_param("artifactId").then(|| call.param::<ArtifactId>("artifactId").ok()).flatten();
    let subject = match (group, artifact) {
        (Some(group), Some(artifact)) => EntryName::new(&group, &artifact, None).to_string(),
        (group, _) => group.map(|group| group.to_string()).unwrap_or_default(),
    };
    let (status, method, path) = (status.as_u16(), call.head.method.as_str(), call.head.uri.path());
    let detail = format!("{status} {method:.16} {path:.PATH_CHARACTERS$} from {}", call.client_address());
    AuditRecord::request(now(), &call.caller.name, action, subject, detail)
}
