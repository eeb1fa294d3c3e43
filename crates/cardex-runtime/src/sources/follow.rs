//! Runs the passes that are due. One lease covers all sources, and each has a task of its own, so none waits for another.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use cardex_catalog::records::{Millis, now};
use cardex_catalog::sources::{Source, SourceTerms};
use cardex_catalog::{Caller, Error, Result, View};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use super::Sources;
use super::pass::{Memory, Pass, Trigger};
use super::status::{Outcome, Status};
use crate::leases::{in_store, lead};
use crate::lock;

/// Passes start on multiples of this, so that the process wakes once for many of them.
const TICK: Duration = Duration::from_millis(250);
/// How often a status that brings no news is stored all the same, for the other replicas to show.
const RESAVE: Millis = 300_000;
/// The longest over which overdue sources are spread when a replica takes over.
const CATCH_UP: Duration = Duration::from_secs(60);
/// So many failures in a row go by at the usual pace, since health is judged by them.
const STEADY_FAILURES: u32 = 3;

/// A source, as far as this replica has read it.
#[derive(Default)]
pub(super) struct Slot {
    /// Held during a pass.
    memory: tokio::sync::Mutex<Memory>,
    status: Mutex<Status>,
}

type Unsaved = Arc<Mutex<HashMap<String, Status>>>;

/// What the replica with the lease holds.
struct Leader<'a> {
    sources: &'a Sources,
    epoch: Instant,
    tasks: JoinSet<()>,
    running: HashMap<String, AbortHandle>,
    unsaved: Unsaved,
}

impl Sources {
    /// Runs until the server stops.
    pub async fn follow(self) {
        // A server that has never had a source does not even ask for the lease.
        let (mut revisions, stop) = (self.catalog().revisions(), &self.0.around.stop);
        let has_none = || self.catalog().view().reader(&Caller::UNRESTRICTED).sources().next().is_none();
        stop.unless_requested(async { while has_none() && revisions.changed().await.is_ok() {} }).await;
        lead(self.catalog().store(), stop, "sources", async |_| {
            let (tasks, running, unsaved) = Default::default();
            if let Err(error) = (Leader { sources: &self, epoch: Instant::now(), tasks, running, unsaved }).run().await
            {
                tracing::warn!(%error, "sources are held up");
            }
        })
        .await;
    }

    pub(super) async fn sync_and_save(&self, id: &str, trigger: Trigger) -> Result<()> {
        let slot = self.slot(id, self.stored_statuses(Some(vec![id.into()])).await?.remove(id));
        let Some(source) = source_in(&self.catalog().view(), id) else { return Ok(()) };
        let (status, _) = self.sync(id, &source, &slot, trigger).await;
        let saved = self.save(self.0.around.still_has(id, &source).then(|| (id.into(), status))).await;
        drop(slot);
        self.forget_if_unused(id);
        saved
    }

    /// The newer of `stored` and what this replica knows.
    pub(super) fn status_of(&self, id: &str, stored: Option<Status>) -> Status {
        let slot = lock(&self.0.slots).get(id).and_then(Weak::upgrade);
        let own = slot.map(|slot| lock(&slot.status).clone());
        stored.into_iter().chain(own).max_by_key(|status| status.checked_on).unwrap_or_default()
    }

    pub(super) async fn status(&self, id: &str) -> Result<Status> {
        Ok(self.status_of(id, self.stored_statuses(Some(vec![id.into()])).await?.remove(id)))
    }

    /// Also gives whether the status is news.
    async fn sync(&self, id: &str, source: &Source, slot: &Slot, trigger: Trigger) -> (Status, bool) {
        let asked = Instant::now();
        let memory = &mut *slot.memory.lock().await;
        if let Trigger::Refresh(_) = trigger {
            // Requests that have piled up behind a pass share the next one.
            if memory.last_request.as_ref().is_some_and(|(began, last)| *began > asked && *last == trigger) {
                return (lock(&slot.status).clone(), false);
            }
            memory.last_request = Some((Instant::now(), trigger.clone()));
        }
        let only = if let Trigger::Refresh(key) = &trigger { key.clone() } else { None };
        let next_in = pause(&source.terms, lock(&slot.status).failures.saturating_add(1));
        let outcome = Box::pin(Pass::new(&self.0.around, id, source, trigger, next_in).run(memory)).await;
        let outcome = outcome.unwrap_or_else(|error| Outcome { error: Some(error.message), ..Outcome::default() });
        let mut status = lock(&slot.status);
        if !self.0.around.still_has(id, source) {
            return (status.clone(), false);
        }
        // An older status is that of other terms, or even of another's source that had this id.
        let before = if status.checked_on < source.modified_on { &Status::default() } else { &*status };
        let new = before.after(outcome, only.as_deref());
        let is_news = new.is_news_after(&status);
        *status = new.clone();
        (new, is_news)
    }

    fn slot(&self, id: &str, stored: Option<Status>) -> Arc<Slot> {
        let status = self.status_of(id, stored);
        let mut slots = lock(&self.0.slots);
        let slot = slots.get(id).and_then(Weak::upgrade).unwrap_or_default();
        slots.insert(id.into(), Arc::downgrade(&slot));
        *lock(&slot.status) = status;
        slot
    }

    fn forget_if_unused(&self, id: &str) {
        let mut slots = lock(&self.0.slots);
        if slots.get(id).is_some_and(|slot| slot.strong_count() == 0) {
            slots.remove(id);
        }
    }

    async fn keep_syncing(self, id: String, source: Source, slot: Arc<Slot>, epoch: Instant, unsaved: Unsaved) {
        let mut last = lock(&slot.status).clone();
        if last.checked_on < source.modified_on {
            // Whoever has just set it is reading it, and is given the time to finish.
            sleep(pause(&source.terms, 0).min(CATCH_UP) / 2).await;
            last = self.status(&id).await.unwrap_or_default();
        }
        let (mut saved_on, failures) = (last.checked_on, last.failures);
        drop(last);
        let (usual, since) = (pause(&source.terms, failures), Duration::from_millis((now() - saved_on).max(0) as u64));
        let mut due = Instant::now() + usual.checked_sub(since).unwrap_or(usual.min(CATCH_UP)).mul_f64(rand::random());
        loop {
            let ticks = (due - epoch).as_millis().div_ceil(TICK.as_millis());
            sleep_until(epoch + Duration::from_millis((ticks * TICK.as_millis()) as u64)).await;
            let (status, is_news) = self.sync(&id, &source, &slot, Trigger::Schedule).await;
            due = Instant::now() + pause(&source.terms, status.failures).mul_f64(rand::random_range(0.9..1.1));
            if is_news || status.checked_on - saved_on >= RESAVE {
                saved_on = status.checked_on;
                lock(&unsaved).insert(id.clone(), status);
            }
        }
    }
}

impl Leader<'_> {
    async fn run(mut self) -> Result<()> {
        let mut view = self.sources.catalog().view();
        let stored = self.sources.stored_statuses(None).await?;
        let mut ids: Vec<_> = view.reader(&Caller::UNRESTRICTED).sources().map(|(id, _)| id.to_owned()).collect();
        ids.extend(stored.keys().filter(|id| source_in(&view, id).is_none()).cloned());
        self.restart(&view, ids, stored).await?;
        loop {
            sleep(2 * TICK).await;
            let newer = self.sources.catalog().view();
            let changed = newer.sources_changed_since(&view);
            view = newer;
            if !changed.is_empty() {
                let stored = self.sources.stored_statuses(Some(changed.clone())).await?;
                self.restart(&view, changed, stored).await?;
            }
            while let Some(ended) = self.tasks.try_join_next() {
                // After a panic all start afresh, so that no source is dropped in silence.
                ended.or_else(|error| if error.is_panic() { Err(Error::internal(error)) } else { Ok(()) })?;
            }
            let unsaved = std::mem::take(&mut *lock(&self.unsaved));
            self.sources.save(unsaved).await?;
        }
    }

    /// Follows these sources as they now are, and forgets those that are gone.
    async fn restart(&mut self, view: &View, ids: Vec<String>, mut stored: HashMap<String, Status>) -> Result<()> {
        let mut gone = Vec::new();
        for id in ids {
            self.running.remove(&id).inspect(AbortHandle::abort);
            let Some(source) = source_in(view, &id) else {
                lock(&self.sources.0.slots).remove(&id);
                lock(&self.unsaved).remove(&id);
                gone.push(id);
                continue;
            };
            let slot = self.sources.slot(&id, stored.remove(&id));
            let task = self.sources.clone().keep_syncing(id.clone(), source, slot, self.epoch, self.unsaved.clone());
            self.running.insert(id, self.tasks.spawn(task));
        }
        in_store(self.sources.catalog().store(), move |store| store.forget_source_statuses(&gone)).await
    }
}

fn source_in(view: &View, id: &str) -> Option<Source> {
    view.reader(&Caller::UNRESTRICTED).source(id).ok().cloned()
}

/// The time until the next pass. An agent is not left alone for long, so that its return is noticed.
pub(super) fn pause(terms: &SourceTerms, failures: u32) -> Duration {
    let most_doublings = if terms.kind.is_first_hand() { 2 } else { 4 };
    Duration::from_secs(terms.interval_seconds().into())
        * (1 << failures.saturating_sub(STEADY_FAILURES).min(most_doublings))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_source_is_asked_ever_less_often_up_to_a_limit() {
        let pauses = |kind: &str| {
            let terms = serde_json::json!({"kind": kind, "location": "x", "intervalSeconds": 10});
            let terms = serde_json::from_value(terms).unwrap();
            [0, 3, 4, 5, 7, u32::MAX].map(|failures| pause(&terms, failures).as_secs())
        };
        assert_eq!(pauses("url"), [10, 10, 20, 40, 40, 40]);
        assert_eq!(pauses("manifest"), [10, 10, 20, 40, 160, 160]);
    }
}
