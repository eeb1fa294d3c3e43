//! Follows the events of tasks. The newest are handed over in memory; a follower that falls behind reads the store.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use cardex_a2a::{Event, Result};
use tokio::sync::watch;

use super::record::from_text;
use super::{Tasks, not_found};
use crate::lock;

/// A follower that is behind reads this many events at a time.
const PAGE: i64 = 64;

/// The tasks that someone in this process follows or works on.
#[derive(Default)]
pub(super) struct Watched(Mutex<HashMap<String, Entry>>);

#[derive(Default)]
struct Entry {
    progress: watch::Sender<Progress>,
    watchers: usize,
    workers: usize,
}

#[derive(Clone, Default)]
struct Progress {
    length: i64,
    /// The last few events, if they were written here.
    newest: Arc<[Event]>,
}

/// Dropping it frees all that it took.
pub(super) struct Watch {
    tasks: Tasks,
    id: String,
    is_worker: bool,
    progress: watch::Receiver<Progress>,
}

pub(super) struct Follower {
    watch: Watch,
    /// The number of events that are read or in `ready`.
    seen: i64,
    ready: VecDeque<Event>,
}

impl Watched {
    pub fn publish(&self, id: &str, length: i64, newest: Vec<Event>) {
        let Some(progress) = lock(&self.0).get(id).map(|entry| entry.progress.clone()) else { return };
        progress.send_if_modified(|known| {
            let is_news = length > known.length;
            if is_news {
                *known = Progress { length, newest: newest.into() };
            }
            is_news
        });
    }

    pub fn ids(&self) -> Vec<String> {
        lock(&self.0).keys().cloned().collect()
    }

    pub fn worked_on(&self) -> Vec<String> {
        lock(&self.0).iter().filter(|(_, entry)| entry.workers > 0).map(|(id, _)| id.clone()).collect()
    }

    pub fn is_worked_on(&self, id: &str) -> bool {
        lock(&self.0).get(id).is_some_and(|entry| entry.workers > 0)
    }
}

impl Watch {
    /// It misses nothing that is written from now on, so start it before reading the task.
    pub fn new(tasks: &Tasks, id: &str) -> Self {
        let mut entries = lock(&tasks.0.watched.0);
        let entry = entries.entry(id.into()).or_default();
        entry.watchers += 1;
        Self { tasks: tasks.clone(), id: id.into(), is_worker: false, progress: entry.progress.subscribe() }
    }

    /// Also keeps the task held for this process.
    pub fn working(tasks: &Tasks, id: &str) -> Self {
        let mut watch = Self::new(tasks, id);
        lock(&tasks.0.watched.0).entry(id.into()).or_default().workers += 1;
        watch.is_worker = true;
        watch
    }

    pub fn after(self, seen: i64) -> Follower {
        Follower { watch: self, seen, ready: VecDeque::new() }
    }

    /// Ends once the number of events passes a test.
    pub async fn until(&mut self, test: impl Fn(i64) -> bool) {
        // The sender lives as long as any watch.
        drop(self.progress.wait_for(|progress| test(progress.length)).await);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut entries = lock(&self.tasks.0.watched.0);
        let Some(entry) = entries.get_mut(&self.id) else { return };
        entry.watchers -= 1;
        entry.workers -= usize::from(self.is_worker);
        if entry.watchers == 0 {
            entries.remove(&self.id);
        }
    }
}

impl Follower {
    pub async fn next(&mut self) -> Result<Event> {
        if self.ready.is_empty() {
            let events = self.fetch().await?;
            self.seen += events.len() as i64;
            self.ready = events.into();
        }
        self.ready.pop_front().ok_or_else(|| not_found(&self.watch.id))
    }

    async fn fetch(&mut self) -> Result<Vec<Event>> {
        let seen = self.seen;
        self.watch.until(|length| length > seen).await;
        let Progress { length, newest } = self.watch.progress.borrow().clone();
        if let Some(start) = newest.len().checked_sub((length - seen) as usize) {
            return Ok(newest[start..].to_vec());
        }
        let id = self.watch.id.clone();
        let texts =
            self.watch.tasks.in_store(move |store| store.task_events(&id, seen, length.min(seen + PAGE))).await?;
        texts.iter().map(|text| from_text(text)).collect()
    }
}
