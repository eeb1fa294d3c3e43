//! Every A2A operation on the tasks of one agent, for one caller.

use std::sync::Arc;

use cardex_a2a::{Error, ErrorKind, Event, Events, Outcome, Params, Protocol, Result, Task, TaskState};
use cardex_catalog::{Action, Caller, Resource};
use futures_util::{StreamExt, stream};

use super::follow::{Follower, Watch};
use super::record::{NOBODY, Record, owner};
use super::{Executor, Tasks, not_found};

pub struct Session<'a> {
    pub tasks: &'a Tasks,
    /// Names the agent among those of this server. Its tasks are found under no other name.
    pub agent: &'a str,
    pub executor: &'a Arc<dyn Executor>,
    pub caller: &'a Caller,
    /// What the client spoke, in whose version its push notifications are written.
    pub protocol: Protocol,
    /// The capabilities that the agent's card states.
    pub streaming: bool,
    pub push_notifications: bool,
}

impl Session<'_> {
    /// The extended card is the face's to answer, if there is one.
    pub async fn handle(&self, params: Params) -> Result<Outcome> {
        if params.operation().streams() && !self.streaming {
            return Err(Error::unsupported("this agent does not stream"));
        }
        Ok(match params {
            Params::Send(send) => Outcome::Sent(self.send(send).await?),
            Params::Stream(send) => Outcome::Stream(self.stream(send).await?),
            Params::GetTask(query) => Outcome::Task(self.own(&query.id).await?.task.with_history(query.history_length)),
            Params::ListTasks(filter) => Outcome::Tasks(self.list(filter).await?),
            Params::CancelTask(query) => Outcome::Task(self.cancel(&query.id).await?),
            Params::Subscribe(query) => Outcome::Stream(self.subscribe(&query.id).await?),
            Params::CreatePush(config) => Outcome::Push(self.create_push(config).await?),
            Params::GetPush(query) => Outcome::Push(self.get_push(&query).await?),
            Params::ListPush(query) => Outcome::Pushes(self.list_push(&query).await?),
            Params::DeletePush(query) => self.delete_push(&query).await.map(|()| Outcome::Deleted {})?,
            Params::GetExtendedCard(_) => return Err(Error::unsupported("this agent has no extended card")),
        })
    }

    /// Another caller's task reads exactly as one that does not exist.
    pub(super) async fn own(&self, id: &str) -> Result<Record> {
        let is_own = |record: &Record| {
            record.row.agent == self.agent && (record.row.owner == NOBODY || record.row.owner == owner(self.caller))
        };
        self.tasks.load(id).await?.filter(is_own).ok_or_else(|| not_found(id))
    }

    pub(super) fn require_sign_in(&self, what: &str) -> Result<()> {
        match self.caller.is_anonymous() {
            true => Err(Error::new(ErrorKind::Unauthenticated, format!("{what} takes a sign-in"))),
            false => Ok(()),
        }
    }

    async fn subscribe(&self, id: &str) -> Result<Events> {
        // Whoever signs in and takes the task over must not be overheard.
        self.require_sign_in("following a task")?;
        let watch = Watch::new(self.tasks, id);
        let Record { task, row, .. } = self.own(id).await?;
        if task.status.state.is_terminal() {
            return Err(Error::unsupported(format!(
                "the task is {}, so nothing will follow",
                task.status.state.label()
            )));
        }
        Ok(self.tasks.events(self.caller, task, watch.after(row.length), TaskState::is_terminal))
    }

    async fn cancel(&self, id: &str) -> Result<Task> {
        loop {
            let mut record = self.own(id).await?;
            let state = record.task.status.state;
            if state.is_terminal() {
                return Err(Error::new(ErrorKind::TaskNotCancelable, format!("the task is {} already", state.label())));
            }
            let (tasks, canceled) = (self.tasks.clone(), record.status_update(TaskState::Canceled, Vec::new()));
            // Once it is written, the worker has to hear of it even if this client has left.
            let executor = self.executor.clone();
            let added = tokio::spawn(async move {
                let is_added = tasks.add(&mut record, canceled.into()).await?;
                Ok(is_added.then_some(record.task).inspect(|task| executor.canceled(task, &record.memo.caller)))
            });
            let added: Result<_> = added.await.map_err(super::internal)?;
            if let Some(task) = added? {
                return Ok(task);
            }
        }
    }
}

impl Tasks {
    /// The task as it stands, then its updates up to the first whose state `ends` it.
    pub(super) fn events(
        &self,
        caller: &Caller,
        task: Task,
        follower: Follower,
        ends: fn(TaskState) -> bool,
    ) -> Events {
        let (tasks, caller) = (self.clone(), caller.clone());
        let stop = tasks.0.stop.clone();
        let is_admitted = move || tasks.0.catalog.view().reader(&caller).may(Action::Call, Resource::Registry);
        let was_admitted = is_admitted();
        let updates = stream::try_unfold(Some(follower), move |follower| {
            let stop = stop.clone();
            async move {
                let Some(mut follower) = follower else { return Ok(None) };
                let stopping =
                    || Error::new(ErrorKind::Unavailable, "the server is stopping; subscribe to the task again");
                let event = stop.unless_requested(follower.next()).await.ok_or_else(stopping)??;
                let follower = (!event.state().is_some_and(ends)).then_some(follower);
                Ok(Some((event, follower)))
            }
        });
        let updates = updates.filter(|event| std::future::ready(!matches!(event, Ok(Event::Message(_)))));
        let checked = updates.map(move |event| match was_admitted && !is_admitted() {
            true => Err(Error::new(ErrorKind::Unauthenticated, "the caller's access has been withdrawn")),
            false => event,
        });
        stream::iter([Ok(Event::Task(task))]).chain(checked).boxed()
    }
}
