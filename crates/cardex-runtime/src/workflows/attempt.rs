//! One attempt at a call: sends a message or picks up a task, and waits until the agent is done or asks.

use std::sync::Arc;
use std::time::Duration;

use cardex_a2a::{Error, ErrorKind, Event, Events, Message, Outcome, Params, Part, SendRequest, Task, TaskState};
use cardex_catalog::{Catalog, EntryName};
use cardex_formats::workflow::{CONTEXT_LIMIT, OutputSchema, Span, Step};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::runtime::Handle;

use super::flight::Reporter;
use super::journal::{Call, State};
use super::message::{result_of, text_in, value_of};
use crate::calls::{CallContext, CallError, Pipeline, Target};
use crate::tasks::size_of;

/// It is also the longest that a reply is waited for, so a longer step asks after its task instead.
const DEFAULT_TIMEOUT: Span = Span(Duration::from_secs(300));
/// The pauses between questions to an agent that cannot stream.
const PAUSES: std::ops::RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(5);
/// How often in a row an agent may be out of reach before its task counts as lost.
const SILENCE_LIMIT: u32 = 8;

/// The way from one run to its agents.
pub(super) struct Line {
    pub catalog: Arc<Catalog>,
    pub pipeline: Arc<Pipeline>,
    pub context: CallContext,
}

pub(super) enum Job {
    Send(Message),
    /// A message for the task that asked.
    Answer(Message),
    /// Another process sent this message, and is gone.
    Resume(Message),
}

pub(super) enum Ending {
    Completed(Value),
    Asks(State, Vec<Part>),
    Failed(String, Effect),
}

/// What a failed attempt did to the agent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    None,
    Unknown,
    /// It worked on the message, and that work is over.
    Spent,
    /// Its task took too long or asks too much, and is to be canceled.
    Overdue,
}

struct Attempt<'a> {
    line: &'a Line,
    context: CallContext,
    agent: EntryName,
    streams: bool,
    reporter: &'a Reporter,
    /// The agent's task, as far as it is known.
    task: Task,
}

impl Line {
    pub async fn attempt(&self, step: &Step, task_id: String, job: Job, reporter: &Reporter) -> Ending {
        let effect = if matches!(job, Job::Send(_)) { Effect::None } else { Effect::Unknown };
        let (agent, streams, schema) = match self.prepare(step, &reporter.agent).await {
            Ok(prepared) => prepared,
            Err(error) => return Ending::Failed(error.message, effect),
        };
        let context = self.context_for(step);
        let mut attempt =
            Attempt { line: self, context, agent, streams, reporter, task: Task { id: task_id, ..Task::default() } };
        let limit = step.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let Ok(ending) = tokio::time::timeout(limit.0, attempt.carry_out(job, step)).await else {
            let effect = if attempt.task.id.is_empty() { Effect::Unknown } else { Effect::Overdue };
            return Ending::Failed(format!("{} did not finish within {limit}", attempt.agent), effect);
        };
        match (ending, schema) {
            (Ending::Completed(output), Some(schema)) => checked(output, schema, &attempt.agent).await,
            (ending, _) => ending,
        }
    }

    pub fn context_for(&self, step: &Step) -> CallContext {
        CallContext { skill: step.skills().first().map(Into::into), ..self.context.clone() }
    }

    /// Asks the agent to stop, if it has a task that has not ended. Nothing waits for that.
    pub fn call_off(self: &Arc<Self>, call: &Call) {
        if let Some(id) = call.task_id.as_deref().filter(|_| !call.state.has_ended()) {
            self.cancel(&call.agent, id);
        }
    }

    pub fn cancel(self: &Arc<Self>, agent: &str, task_id: &str) {
        // A run may be dropped along with its runtime.
        let (Ok(agent), Ok(runtime)) = (agent.parse::<EntryName>(), Handle::try_current()) else { return };
        let (line, id) = (self.clone(), task_id.to_owned());
        runtime.spawn(async move {
            let context = CallContext { calls_off: true, ..line.context.clone() };
            if let Err(error) = line.pipeline.call(&context, &agent, Params::CancelTask(id.into()).into()).await {
                tracing::debug!(%error, "the task of a step was not canceled");
            }
        });
    }

    async fn prepare(
        &self,
        step: &Step,
        agent: &str,
    ) -> cardex_catalog::Result<(EntryName, bool, Option<Arc<OutputSchema>>)> {
        let (view, name) = (self.catalog.view(), agent.parse()?);
        let reader = view.reader(&self.context.caller);
        let entry = reader.in_use(&name)?;
        let streams = Target::streams(&entry.version.content.description);
        Ok((name, streams, self.catalog.output_schema(reader, step, entry).await?))
    }
}

impl Attempt<'_> {
    async fn carry_out(&mut self, job: Job, step: &Step) -> Ending {
        match job {
            Job::Send(message) => self.send(message, step).await,
            Job::Answer(message) => match self.ask(Params::Send(message.into())).await {
                Err(failed) if !may_pass(&failed.error) => Ending::Failed(failed.error.message, Effect::Unknown),
                Ok(Outcome::Sent(Event::Message(reply))) => Ending::Completed(value_of(&reply.parts)),
                Ok(Outcome::Sent(Event::Task(task))) if task.status.state.is_settled() => self.ending(task),
                _ => self.follow().await.unwrap_or_else(lost),
            },
            Job::Resume(message) => {
                let picked_up = if self.task.id.is_empty() { None } else { Some(self.follow().await) };
                match picked_up {
                    Some(Ok(ending)) => ending,
                    Some(Err(error)) if !step.repeatable || error.kind != ErrorKind::TaskNotFound => lost(error),
                    None if !step.repeatable => {
                        let cause = format!("the server stopped while it called {}, which may have acted", self.agent);
                        Ending::Failed(format!("{cause}; the step is not repeatable"), Effect::Unknown)
                    }
                    _ => self.send(message, step).await,
                }
            }
        }
    }

    async fn send(&mut self, message: Message, step: &Step) -> Ending {
        self.task = Task::default();
        let mut send = SendRequest::from(message);
        send.configuration.return_immediately =
            !self.streams && step.timeout.is_some_and(|own| own.0 > DEFAULT_TIMEOUT.0);
        if self.streams || send.configuration.return_immediately {
            self.reporter.expect_name();
        }
        let read = match self.ask(if self.streams { Params::Stream(send) } else { Params::Send(send) }).await {
            Err(CallError { error, may_have_acted: false }) => return Ending::Failed(error.message, Effect::None),
            Err(failed) => Err(failed.error),
            Ok(Outcome::Stream(events)) => self.read(events).await,
            Ok(Outcome::Sent(event)) => Ok(self.take(event)),
            Ok(_) => Ok(None),
        };
        match read {
            Ok(Some(ending)) => ending,
            Err(error) if self.task.id.is_empty() || !may_pass(&error) => lost(error),
            Ok(None) if self.task.id.is_empty() => {
                Ending::Failed(format!("{} sent no reply", self.agent), Effect::Unknown)
            }
            _ => self.follow().await.unwrap_or_else(lost),
        }
    }

    async fn read(&mut self, mut events: Events) -> Result<Option<Ending>, Error> {
        let mut bytes = 0;
        while let Some(event) = events.next().await.transpose()? {
            bytes += if matches!(event, Event::ArtifactUpdate(_)) { size_of(&event) } else { 0 };
            if bytes > 4 * CONTEXT_LIMIT {
                return Err(Error::new(
                    ErrorKind::TooLarge,
                    format!("{} streams more than a run can hold", self.agent),
                ));
            }
            if let Some(ending) = self.take(event) {
                // A connection is used again only once its reply is read to the end.
                tokio::spawn(async move { drop(tokio::time::timeout(*PAUSES.start(), events.next()).await) });
                return Ok(Some(ending));
            }
        }
        Ok(None)
    }

    fn take(&mut self, event: Event) -> Option<Ending> {
        let is_first = self.task.id.is_empty();
        match &event {
            Event::Message(reply) if is_first => return Some(Ending::Completed(value_of(&reply.parts))),
            Event::StatusUpdate(update) if is_first => self.task.id.clone_from(&update.task_id),
            Event::ArtifactUpdate(update) if is_first => self.task.id.clone_from(&update.task_id),
            _ => {}
        }
        self.task.apply(event);
        self.task.history.drain(..self.task.history.len().saturating_sub(2));
        self.task.metadata = None;
        let state = self.task.status.state;
        if is_first && !state.is_terminal() && !self.task.id.is_empty() {
            self.reporter.name(&self.task);
        }
        let task = state.is_settled().then(|| std::mem::take(&mut self.task))?;
        Some(self.ending(task))
    }

    /// Waits for the task whose id is known: on its stream where it has one, and otherwise by asking.
    async fn follow(&mut self) -> Result<Ending, Error> {
        let (mut pause, mut silences) = (*PAUSES.start(), 0);
        loop {
            if self.streams
                && let Ok(Outcome::Stream(mut events)) = self.ask(Params::Subscribe(self.task.id.clone().into())).await
            {
                while let Some(Ok(event)) = events.next().await
                    && !event.state().is_some_and(TaskState::is_settled)
                {}
            }
            match self.ask(Params::GetTask(self.task.id.clone().into())).await {
                Ok(Outcome::Task(task)) if task.status.state.is_settled() => return Ok(self.ending(task)),
                Ok(_) => silences = 0,
                Err(failed) if may_pass(&failed.error) && silences < SILENCE_LIMIT => silences += 1,
                Err(failed) => return Err(failed.error),
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(*PAUSES.end());
        }
    }

    fn ending(&self, mut task: Task) -> Ending {
        let state = task.status.state;
        if state == TaskState::Completed {
            return Ending::Completed(result_of(task));
        }
        let said = task.status.message.take().unwrap_or_default().parts;
        match state {
            TaskState::InputRequired => Ending::Asks(State::InputRequired, said),
            TaskState::AuthRequired => Ending::Asks(State::AuthRequired, said),
            _ => {
                let cause = Some(text_in(&said)).filter(|text| !text.is_empty()).map(|text| format!(": {text:.1000}"));
                let effect = if state == TaskState::Rejected { Effect::None } else { Effect::Spent };
                Ending::Failed(
                    format!("{} ended as {}{}", self.agent, state.label(), cause.unwrap_or_default()),
                    effect,
                )
            }
        }
    }

    async fn ask(&self, params: Params) -> Result<Outcome, CallError> {
        Ok(self.line.pipeline.call(&self.context, &self.agent, params.into()).await?.outcome)
    }
}

/// A schema is its author's program, so it runs off the request threads.
async fn checked(output: Value, schema: Arc<OutputSchema>, agent: &EntryName) -> Ending {
    let verdict = tokio::task::spawn_blocking(move || schema.check(&output).map(|()| output)).await;
    match verdict.unwrap_or_else(|_| Err("it cannot be checked".into())) {
        Ok(output) => Ending::Completed(output),
        Err(cause) => Ending::Failed(format!("the output of {agent} does not meet its schema: {cause}"), Effect::Spent),
    }
}

fn lost(error: Error) -> Ending {
    Ending::Failed(error.message, Effect::Unknown)
}

fn may_pass(error: &Error) -> bool {
    use ErrorKind::{Disconnected, RateLimited, TimedOut, Unavailable, Unreachable};
    matches!(error.kind, Unreachable | Disconnected | TimedOut | Unavailable | RateLimited)
}
