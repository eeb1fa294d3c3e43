//! Takes a message: answers it at once, or starts a turn on a new task or on one that waits.

use cardex_a2a::{Error, ErrorKind, Event, Events, Message, Result, Role, SendRequest, Task, TaskState};
use cardex_catalog::records::now;
use cardex_store::{TaskRow, TaskSearch};
use futures_util::{StreamExt, stream};

use super::follow::{Follower, Watch};
use super::record::{Addition, Memo, NOBODY, Record, owner, size_of, status};
use super::{Executor, Session, Turn, internal, is_fit};

/// A task of this size takes no more messages.
const BYTE_LIMIT: usize = 64 << 20;
/// Callers who are not signed in share a small space, in which tasks are kept only briefly.
const ANONYMOUS_BYTE_LIMIT: usize = 256 << 10;
const ANONYMOUS_TASK_LIMIT: i64 = 1000;

enum Taken {
    Answered(Message),
    Started(Task, Follower),
}

impl Session<'_> {
    pub(super) async fn send(&self, send: SendRequest) -> Result<Event> {
        let (waits, history) = (!send.configuration.return_immediately, send.configuration.history_length);
        match self.take(send).await? {
            Taken::Answered(message) => Ok(Event::Message(message)),
            Taken::Started(mut task, mut follower) => {
                let id = task.id.clone();
                let mut left = std::pin::pin!(self.tasks.left(&id));
                while waits && !task.status.state.is_settled() {
                    tokio::select! {
                        biased;
                        event = follower.next() => task.apply(event?),
                        () = &mut left => break,
                    }
                }
                Ok(Event::Task(task.with_history(history)))
            }
        }
    }

    pub(super) async fn stream(&self, send: SendRequest) -> Result<Events> {
        let history = send.configuration.history_length;
        Ok(match self.take(send).await? {
            Taken::Answered(message) => stream::iter([Ok(Event::Message(message))]).boxed(),
            Taken::Started(task, follower) => {
                self.tasks.events(self.caller, task.with_history(history), follower, TaskState::is_settled)
            }
        })
    }

    async fn take(&self, mut send: SendRequest) -> Result<Taken> {
        if !is_fit(&send.message.context_id) {
            return Err(Error::invalid("message.contextId is over 256 bytes long, or holds a NUL"));
        }
        let push = send.configuration.task_push_notification_config.take();
        let known = match send.message.task_id.as_str() {
            "" => None,
            _ => Some(self.waiting(&send.message).await?),
        };
        let may_answer = known.is_none() && push.is_none();
        let answer = self.executor.receive(self.caller, &send, may_answer).await?.filter(|_| may_answer);
        let context_id =
            Some(std::mem::take(&mut send.message.context_id)).filter(|id| !id.is_empty()).unwrap_or_else(ordered_id);
        if let Some(parts) = answer {
            return Ok(Taken::Answered(Message { context_id, ..Message::new(Role::Agent, parts) }));
        }
        let mut record = known.unwrap_or_else(|| self.new_record(context_id, &send.message));
        (send.message.task_id, send.message.context_id) = (record.row.id.clone(), record.row.context.clone());
        (record.row.owner, record.memo.caller) = (owner(self.caller), self.caller.clone());
        self.require_room(&record, &send.message).await?;
        let with_push = push.map(|config| self.add_push(&mut record, *config)).transpose()?.is_some();
        let events = opening_events(&record, send.message.clone(), &**self.executor);
        let addition = Addition { events, with_memo: true, with_push };
        self.start(record, addition, send).await
    }

    async fn start(&self, mut record: Record, addition: Addition, send: SendRequest) -> Result<Taken> {
        let (tasks, executor) = (self.tasks.clone(), self.executor.clone());
        // Once the message is stored, its turn has to begin even if this client has left.
        let starting = tokio::spawn(async move {
            let (following, working) = (Watch::new(&tasks, &record.row.id), Watch::working(&tasks, &record.row.id));
            if !tasks.add(&mut record, addition).await? {
                return Err(Error::unsupported("the task has just taken another message, or been canceled"));
            }
            let taken = Taken::Started(record.task.clone(), following.after(record.row.length));
            Turn::start(&tasks, executor, record, Some(send), working);
            Ok(taken)
        });
        starting.await.map_err(internal)?
    }

    /// The task that a message goes on with.
    async fn waiting(&self, message: &Message) -> Result<Record> {
        let record = self.own(&message.task_id).await?;
        match record.task.status.state {
            _ if !message.context_id.is_empty() && message.context_id != record.row.context => {
                Err(Error::invalid("message.contextId is not the context of the task"))
            }
            state if state.is_interrupted() => Ok(record),
            state => Err(Error::unsupported(format!("the task is {}, and waits for no message", state.label()))),
        }
    }

    fn new_record(&self, context: String, first: &Message) -> Record {
        Record {
            row: TaskRow { id: ordered_id(), agent: self.agent.into(), context, ..TaskRow::default() },
            task: Task::default(),
            memo: Memo { caller: self.caller.clone(), notes: self.executor.notes(first) },
            push: String::new(),
            bytes: 0,
        }
    }

    async fn require_room(&self, record: &Record, message: &Message) -> Result<()> {
        if record.bytes > BYTE_LIMIT {
            return Err(Error::new(
                ErrorKind::TooLarge,
                format!("the task is over the limit of {} MiB", BYTE_LIMIT >> 20),
            ));
        }
        if !self.caller.is_anonymous() {
            return Ok(());
        }
        if record.bytes + size_of(message) > ANONYMOUS_BYTE_LIMIT {
            return self.require_sign_in(&format!("a task of over {} KiB", ANONYMOUS_BYTE_LIMIT >> 10));
        }
        let search = TaskSearch { agent: self.agent.into(), owner: NOBODY.into(), ..TaskSearch::default() };
        match self.tasks.in_store(move |store| store.find_tasks(&search)).await?.1 {
            ..ANONYMOUS_TASK_LIMIT => Ok(()),
            _ => self.require_sign_in("for now, another task"),
        }
    }
}

/// A UUID of the time and 74 random bits. Tasks at work are then neighbours in each index, so a commit writes few pages.
fn ordered_id() -> String {
    uuid::Builder::from_unix_timestamp_millis(now() as u64, &rand::random()).into_uuid().to_string()
}

fn opening_events(record: &Record, message: Message, executor: &dyn Executor) -> Vec<Event> {
    if record.row.length > 0 {
        return vec![Event::Message(message), record.status_update(TaskState::Working, Vec::new())];
    }
    let (id, context_id) = (record.row.id.clone(), record.row.context.clone());
    vec![Event::Task(Task {
        id,
        context_id,
        status: status(TaskState::Submitted),
        history: vec![message],
        metadata: executor.metadata(),
        ..Task::default()
    })]
}
