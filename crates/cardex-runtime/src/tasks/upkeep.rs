//! What tasks need between requests: news from other replicas, holds, and an end for what a dead process left.

use std::sync::Arc;
use std::time::Duration;

use cardex_a2a::{Part, Result, TaskState};
use cardex_catalog::records::now;
use cardex_store::TASK_HOLD;
use futures_util::future::join_all;

use super::follow::Watch;
use super::record::NOBODY;
use super::{Executor, Tasks, Turn};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
const RECOVERY_INTERVAL: Duration = Duration::from_secs(1);
const ANONYMOUS_LIFETIME: Duration = Duration::from_secs(600);

impl Tasks {
    /// Runs until the server stops, its turns have ended and their push notifications are out.
    ///
    /// `resume` is asked for the executor of an agent whose task lost its process.
    /// With one the task goes on, in a turn that has no request; without, it fails.
    pub async fn tend(self, resume: impl Fn(&str) -> Option<Arc<dyn Executor>> + Sync) {
        let recovery = async {
            // Nobody else can be at work on a store that is not shared, so no hold has to run out first.
            if !self.0.catalog.store().is_shared() && self.in_store(|store| store.release_tasks()).await.is_ok() {
                drop(self.recover(&resume).await);
            }
            every(RECOVERY_INTERVAL, || self.recover(&resume)).await;
        };
        let until_drained = async {
            let chores = async { tokio::join!(recovery, every(ANONYMOUS_LIFETIME / 10, || self.forget_anonymous())) };
            self.0.stop.unless_requested(chores).await;
            wait_until(|| self.0.watched.worked_on().is_empty() && self.0.deliveries.are_done()).await;
        };
        tokio::select! {
            () = until_drained => {}
            () = every(POLL_INTERVAL, || self.poll()) => {}
            () = every(TASK_HOLD / 4, || self.hold()) => {}
        }
    }

    /// Ends once the server is stopping, and no longer works on a task.
    pub(super) async fn left(&self, id: &str) {
        self.0.stop.requested().await;
        wait_until(|| !self.0.watched.is_worked_on(id)).await;
    }

    async fn poll(&self) -> Result<()> {
        let ids = if self.0.catalog.store().is_shared() { self.0.watched.ids() } else { Vec::new() };
        if !ids.is_empty() {
            for (id, length) in self.in_store(move |store| store.task_lengths(&ids)).await? {
                self.0.watched.publish(&id, length, Vec::new());
            }
        }
        Ok(())
    }

    async fn hold(&self) -> Result<()> {
        let ids = self.0.watched.worked_on();
        if ids.is_empty() { Ok(()) } else { self.in_store(|store| store.hold_tasks(ids)).await }
    }

    async fn recover(&self, resume: &impl Fn(&str) -> Option<Arc<dyn Executor>>) -> Result<()> {
        let mut abandoned = self.in_store(|store| store.abandoned_tasks()).await?;
        abandoned.retain(|(id, _)| !self.0.watched.is_worked_on(id));
        join_all(abandoned.iter().map(|(id, length)| self.adopt(id, *length, resume))).await.into_iter().collect()
    }

    /// The write fences off the old process, if it was only stalled, and any other replica that tries the same.
    async fn adopt(&self, id: &str, length: i64, resume: &impl Fn(&str) -> Option<Arc<dyn Executor>>) -> Result<()> {
        let watch = Watch::working(self, id);
        let Some(mut record) = self.load(id).await?.filter(|record| record.row.length == length) else { return Ok(()) };
        let executor = resume(&record.row.agent);
        let lost = "The server stopped while it worked on this task. Its work may or may not have been done.";
        let update = match executor {
            Some(_) => record.status_update(TaskState::Working, Vec::new()),
            None => record.status_update(TaskState::Failed, vec![Part::text(lost)]),
        };
        if let (true, Some(executor)) = (self.add(&mut record, update.into()).await?, executor) {
            Turn::start(self, executor, record, None, watch);
        }
        Ok(())
    }

    async fn forget_anonymous(&self) -> Result<()> {
        let before = now() - ANONYMOUS_LIFETIME.as_millis() as i64;
        self.in_store(move |store| store.prune_tasks(Some(NOBODY), before, 1000)).await.map(drop)
    }
}

async fn wait_until(holds: impl Fn() -> bool) {
    while !holds() {
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn every<F: Future<Output = Result<()>>>(interval: Duration, chore: impl Fn() -> F) {
    loop {
        tokio::time::sleep(interval).await;
        if let Err(error) = chore().await {
            tracing::debug!(%error, "the upkeep of tasks has to wait");
        }
    }
}
