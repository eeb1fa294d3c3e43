//! Commits the writes of many tasks together, so that they share one wait for the disk.

use std::sync::{Arc, Mutex};

use cardex_catalog::{Error, ErrorKind, Result};
use cardex_store::{Store, TaskWrite};
use tokio::sync::oneshot;

use crate::leases::in_store;
use crate::lock;

const BATCH_LIMIT: usize = 512;
/// More waiting writes than this are refused, not queued.
const QUEUE_LIMIT: usize = 16384;

type Waiting = (TaskWrite, oneshot::Sender<Result<Option<String>>>);

#[derive(Default)]
pub(super) struct Batches(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    waiting: Vec<Waiting>,
    is_draining: bool,
}

impl Batches {
    /// See [`Store::write_tasks`].
    pub async fn write(self: &Arc<Self>, store: &Arc<Store>, write: TaskWrite) -> Result<Option<String>> {
        let (reply, answer) = oneshot::channel();
        {
            let mut queue = lock(&self.0);
            if queue.waiting.len() >= QUEUE_LIMIT {
                return Err(Error::new(
                    ErrorKind::Unavailable,
                    format!("{QUEUE_LIMIT} task updates are waiting; try again"),
                ));
            }
            queue.waiting.push((write, reply));
            if !std::mem::replace(&mut queue.is_draining, true) {
                tokio::spawn(self.clone().drain(store.clone()));
            }
        }
        answer.await.map_err(Error::internal)?
    }

    async fn drain(self: Arc<Self>, store: Arc<Store>) {
        loop {
            // Whatever is ready to run gets its write in first, so the busier the process, the fewer its commits.
            tokio::task::yield_now().await;
            let Some(batch) = self.next() else { return };
            let (writes, replies): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            let mut outcomes = in_store(&store, move |store| store.write_tasks(&writes)).await.map(Vec::into_iter);
            for reply in replies {
                // Whoever asked may have left.
                drop(reply.send(outcomes.as_mut().map(|each| each.next().flatten()).map_err(|error| error.clone())));
            }
        }
    }

    fn next(&self) -> Option<Vec<Waiting>> {
        let mut queue = lock(&self.0);
        let count = queue.waiting.len().min(BATCH_LIMIT);
        queue.is_draining = count > 0;
        queue.is_draining.then(|| queue.waiting.drain(..count).collect())
    }
}
