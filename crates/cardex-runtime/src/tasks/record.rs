//! A task as it is stored: reading one, and adding events to it.

use cardex_a2a::{Event, Message, Part, Result, Role, Status, StatusUpdate, Task, TaskState};
use cardex_catalog::Caller;
use cardex_store::{StoredTask, TaskRow, TaskWrite};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Tasks, internal, is_fit};
use crate::calls::in_protocol;

/// The owner of the tasks of callers who are not signed in. Whoever knows the id of such a task may take it over.
pub(super) const NOBODY: &str = "anonymous";

pub(super) struct Record {
    pub row: TaskRow,
    pub task: Task,
    pub memo: Memo,
    /// The push configurations, as stored.
    pub push: String,
    /// The size of its events and its memo.
    pub bytes: usize,
}

/// What is kept with a task, and never shown.
#[derive(Serialize, Deserialize)]
pub(super) struct Memo {
    /// Who sent the last message.
    pub caller: Caller,
    /// The executor's own.
    pub notes: Value,
}

/// Events to add, and what changes with them.
#[derive(Default)]
pub(super) struct Addition {
    pub events: Vec<Event>,
    pub with_memo: bool,
    pub with_push: bool,
}

impl Tasks {
    pub(super) async fn load(&self, id: &str) -> Result<Option<Record>> {
        if !is_fit(id) {
            return Ok(None);
        }
        let id = id.to_owned();
        self.in_store(move |store| Ok(store.task(&id)?.map(Record::of))).await?.transpose()
    }

    /// Stores the events, and tells whoever follows the task. `false` if another writer came first.
    /// After that or an error, the record no longer matches what is stored.
    pub(super) async fn add(&self, record: &mut Record, addition: Addition) -> Result<bool> {
        let Addition { events, with_memo, with_push } = addition;
        let texts: Vec<_> = events.iter().map(to_text).collect();
        record.bytes += texts.iter().map(String::len).sum::<usize>();
        events.iter().cloned().for_each(|event| record.task.apply(event));
        let Status { state, timestamp, .. } = &record.task.status;
        record.row.state = state.name().into();
        record.row.status_at = timestamp.parse::<Timestamp>().map_err(internal)?.as_millisecond();
        record.row.length += events.len() as i64;
        let write = TaskWrite {
            row: record.row.clone(),
            events: texts,
            held: !state.is_settled(),
            memo: with_memo.then(|| to_text(&record.memo)),
            push: with_push.then(|| record.push.clone()),
        };
        let written = self.0.writes.write(self.0.catalog.store(), write).await.map_err(in_protocol)?;
        let Some(push) = written else { return Ok(false) };
        record.push = push;
        self.notify(record, &events);
        self.0.watched.publish(&record.row.id, record.row.length, events);
        Ok(true)
    }
}

impl Record {
    fn of(stored: StoredTask) -> Result<Self> {
        let StoredTask { row, memo, push, events } = stored;
        let mut task = Task::default();
        for event in &events {
            task.apply(from_text(event)?);
        }
        let bytes = events.iter().map(String::len).sum::<usize>() + memo.len();
        Ok(Self { row, task, memo: from_text(&memo)?, push, bytes })
    }

    /// The event that puts the task in a state. The agent says `parts` with it, if there are any.
    pub fn status_update(&self, state: TaskState, parts: Vec<Part>) -> Event {
        let (task_id, context_id) = (self.row.id.clone(), self.row.context.clone());
        let said = |parts| Message {
            task_id: task_id.clone(),
            context_id: context_id.clone(),
            ..Message::new(Role::Agent, parts)
        };
        let message = (!parts.is_empty()).then(|| Box::new(said(parts)));
        Event::StatusUpdate(StatusUpdate {
            task_id,
            context_id,
            status: Status { message, ..status(state) },
            ..StatusUpdate::default()
        })
    }
}

impl From<Event> for Addition {
    fn from(event: Event) -> Self {
        Self { events: vec![event], ..Self::default() }
    }
}

/// As of now.
pub(super) fn status(state: TaskState) -> Status {
    Status { state, timestamp: format!("{:.3}", Timestamp::now()), ..Status::default() }
}

pub(super) fn owner(caller: &Caller) -> String {
    if caller.is_anonymous() { NOBODY.into() } else { format!("user:{}", caller.name) }
}

pub(super) fn to_text(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is JSON")
}

/// In bytes, as JSON.
pub(crate) fn size_of(value: &impl Serialize) -> usize {
    to_text(value).len()
}

/// What was stored was read within the limit on depth once, and has gained a few levels since.
pub(super) fn from_text<T: DeserializeOwned>(text: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(text);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(internal)
}
