//! Removes old history and abandoned content, on one replica at a time.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::records::now;
use cardex_catalog::{Catalog, Result};
use cardex_store::Store;
use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::leases::{in_store, try_leased};

const INTERVAL: Duration = Duration::from_secs(3600);
/// Between steps, so that writes get their turn.
const PAUSE: Duration = Duration::from_millis(20);
const TASKS_PER_STEP: i64 = 200;
/// No import takes this long.
const IMPORT_DAYS: u32 = 1;

/// Zero keeps for ever.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionSettings {
    /// Days for which the log of changes is kept. It is their audit trail, and what watchers and webhooks resume from.
    pub log_days: u32,
    /// Days for which an A2A task is kept after its last change of status.
    pub task_days: u32,
}

impl Default for RetentionSettings {
    fn default() -> Self {
        Self { log_days: 365, task_days: 30 }
    }
}

impl RetentionSettings {
    /// Runs at the start and then hourly, until the server stops.
    pub async fn enforce(self, catalog: Arc<Catalog>, stop: Stop) {
        while !stop.is_requested() {
            // The lease only saves work: each step is safe to repeat, and to run on two replicas at once.
            let swept = try_leased(catalog.store(), &stop, "retention", |_| self.sweep(&catalog)).await;
            if let Err(error) = swept.and_then(Option::transpose) {
                tracing::warn!(%error, "old history was not removed");
            }
            stop.unless_requested(tokio::time::sleep(INTERVAL)).await;
        }
    }

    async fn sweep(&self, catalog: &Catalog) -> Result<()> {
        if self.log_days > 0 {
            let cutoff = days_ago(self.log_days);
            let rows = in_steps(|| in_store(catalog.store(), move |store| store.prune_log(cutoff))).await?;
            if rows > 0 {
                tracing::info!(rows, "removed old history");
            }
        }
        if self.task_days > 0 {
            let cutoff = days_ago(self.task_days);
            let step = move |store: &Store| store.prune_tasks(None, cutoff, TASKS_PER_STEP).map(|tasks| tasks as u64);
            in_steps(|| in_store(catalog.store(), step)).await?;
        }
        in_steps(|| catalog.free_abandoned_content(days_ago(IMPORT_DAYS))).await.map(drop)
    }
}

/// Repeats a step until it finds no rows, and returns how many there were.
pub(crate) async fn in_steps<F: Future<Output = Result<u64>>>(step: impl Fn() -> F) -> Result<u64> {
    let mut total = 0;
    while let rows @ 1.. = step().await? {
        total += rows;
        tokio::time::sleep(PAUSE).await;
    }
    Ok(total)
}

pub fn days_ago(days: u32) -> i64 {
    now() - i64::from(days) * 86_400_000
}
