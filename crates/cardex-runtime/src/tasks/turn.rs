//! An agent's work on a task, from one message until the task ends or waits for its caller.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cardex_a2a::{
    Artifact, ArtifactUpdate, Error, ErrorKind, Event, Message, Object, Part, Result, SendRequest, Task, TaskState,
};
use cardex_catalog::Caller;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use super::follow::Watch;
use super::record::{Addition, Record};
use super::{Tasks, internal};

/// What an agent does with messages.
pub trait Executor: Send + Sync {
    /// Sees each message first. An error refuses it. Parts are a lone message in reply, which stores nothing;
    /// they count only if `may_answer`, since a message that goes on with a task, or asks for push, needs a task.
    fn receive<'a>(
        &'a self,
        caller: &'a Caller,
        send: &'a SendRequest,
        may_answer: bool,
    ) -> BoxFuture<'a, Result<Option<Vec<Part>>>>;

    /// Works until it has put the task in a terminal or interrupted state. An error fails the task.
    /// The future is dropped if the task is cancelled, on whichever replica.
    fn run<'a>(&'a self, turn: &'a mut Turn) -> BoxFuture<'a, Result<()>>;

    /// What a new task starts with. It is stored with the first message, so no turn is without it.
    fn metadata(&self) -> Option<Object> {
        None
    }

    /// The [notes](Turn::notes) that a new task starts with. A list has them without reading the task.
    fn notes(&self, _first: &Message) -> Value {
        Value::Null
    }

    /// Hears of a cancellation once it is stored, on the replica that took it. `caller` is whose rights the work had.
    fn canceled(&self, _task: &Task, _caller: &Caller) {}
}

pub struct Turn {
    /// `None` if the turn was begun by a process that is gone; see [`Tasks::tend`].
    pub request: Option<SendRequest>,
    tasks: Tasks,
    record: Record,
    unsaved: Addition,
    /// How many events the task has if nobody else writes.
    expected: Arc<AtomicI64>,
    /// A write failed, so nothing more may be written.
    is_lost: bool,
}

impl Turn {
    /// As far as it is saved.
    pub fn task(&self) -> &Task {
        &self.record.task
    }

    /// The sender of the last message, whose rights the work has.
    pub fn caller(&self) -> &Caller {
        &self.record.memo.caller
    }

    /// What [`Self::set_notes`] last kept, in this turn or an earlier one.
    pub fn notes(&self) -> &Value {
        &self.record.memo.notes
    }

    /// Keeps something with the task that no client sees. It is stored with the next event.
    pub fn set_notes(&mut self, notes: Value) {
        self.record.memo.notes = notes;
        self.unsaved.with_memo = true;
    }

    /// Adds a result, which is stored by the next save.
    pub fn add_artifact(&mut self, artifact: Artifact) {
        self.update_artifact(ArtifactUpdate { artifact, last_chunk: true, ..ArtifactUpdate::default() });
    }

    /// Like [`Self::add_artifact`], for a result that comes in chunks.
    pub fn update_artifact(&mut self, update: ArtifactUpdate) {
        let (task_id, context_id) = (self.record.row.id.clone(), self.record.row.context.clone());
        self.unsaved.events.push(Event::ArtifactUpdate(ArtifactUpdate { task_id, context_id, ..update }));
    }

    /// Moves the task to a state, saying `parts` if there are any, and saves.
    pub async fn set_status(&mut self, state: TaskState, parts: Vec<Part>) -> Result<()> {
        self.report(state, parts, None).await
    }

    /// Like [`Self::set_status`], and sets these keys of the task's metadata.
    pub async fn report(&mut self, state: TaskState, parts: Vec<Part>, metadata: Option<Object>) -> Result<()> {
        let mut event = self.record.status_update(state, parts);
        if let Event::StatusUpdate(update) = &mut event {
            update.metadata = metadata;
        }
        self.unsaved.events.push(event);
        self.save().await
    }

    /// Gives the task up unfinished, for the next process that looks; see [`Tasks::tend`].
    pub async fn leave(&mut self) -> Result<()> {
        self.is_lost = true;
        let (id, length) = (self.record.row.id.clone(), self.record.row.length);
        self.tasks.in_store(move |store| store.release_task(&id, length)).await
    }

    /// Stores the events so far in one transaction. Followers see them once they are durable.
    pub async fn save(&mut self) -> Result<()> {
        if self.unsaved.events.is_empty() {
            return Ok(());
        }
        let is_over = std::mem::replace(&mut self.is_lost, true) || self.record.task.status.state.is_settled();
        self.expected.fetch_add(self.unsaved.events.len() as i64, Ordering::Relaxed);
        if is_over || !self.tasks.add(&mut self.record, std::mem::take(&mut self.unsaved)).await? {
            return Err(Error::new(ErrorKind::UnsupportedOperation, "the task has ended, or is in other hands"));
        }
        self.is_lost = false;
        Ok(())
    }

    /// `watch` must be older than the record's last write.
    pub(super) fn start(
        tasks: &Tasks,
        executor: Arc<dyn Executor>,
        record: Record,
        request: Option<SendRequest>,
        watch: Watch,
    ) {
        let expected = Arc::new(AtomicI64::new(record.row.length));
        let turn =
            Self { request, tasks: tasks.clone(), record, unsaved: Addition::default(), expected, is_lost: false };
        tokio::spawn(turn.drive(executor, watch));
    }

    /// If the last write fails too, the task's hold runs out and [`Tasks::tend`] sees to it.
    async fn drive(mut self, executor: Arc<dyn Executor>, mut watch: Watch) {
        let expected = self.expected.clone();
        let outcome = tokio::select! {
            biased;
            outcome = AssertUnwindSafe(executor.run(&mut self)).catch_unwind() => outcome,
            () = watch.until(|length| length > expected.load(Ordering::Relaxed)) => return,
        };
        if self.is_lost || self.record.task.status.state.is_settled() {
            return;
        }
        let error =
            outcome.ok().and_then(Result::err).unwrap_or_else(|| internal("an executor left its task unfinished"));
        drop(self.set_status(TaskState::Failed, vec![Part::text(error.message)]).await);
    }
}
