//! The loop of a run: decide, commit what was decided, and only then act on it.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use cardex_a2a::{Artifact, ErrorKind, Message, Part, Result, Role, Task, TaskState};
use cardex_catalog::EntryName;
use cardex_formats::workflow::{Context, ERRORS, INPUT, ORIGINAL, Span, Workflow, render, text_of, weight};
use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::attempt::{Effect, Ending, Job, Line};
use super::flight::{Flight, NamedTask, News, Outbox, Reporter};
use super::journal::{Journal, Lane, State};
use super::message::{data_in, part_of, text_in};
use crate::Stop;
use crate::tasks::{Turn, size_of};

const DEFAULT_TIMEOUT: Span = Span(Duration::from_secs(3600));

pub(super) struct Engine<'a> {
    turn: &'a mut Turn,
    pub workflow: Arc<Workflow>,
    /// `None` if it is not published.
    pub own: Option<EntryName>,
    pub line: Arc<Line>,
    pub journal: Journal,
    pub context: Context,
    /// What to start once the journal is committed.
    pub launches: Vec<(Lane, Job)>,
    /// The attempt or the pause that each call is in.
    pub flights: HashMap<Lane, Flight>,
    /// The tasks that have come into the journal since it was committed.
    pub named: Vec<NamedTask>,
    /// The size of the caller's message.
    original_bytes: usize,
    outbox: Outbox,
    inbox: mpsc::UnboundedReceiver<(Lane, News)>,
}

impl<'a> Engine<'a> {
    pub fn new(
        turn: &'a mut Turn,
        workflow: Arc<Workflow>,
        own: Option<EntryName>,
        line: Arc<Line>,
        journal: Journal,
    ) -> Self {
        let original = original(turn.task());
        let (text, data) = (text_in(original), data_in(original));
        let context = json!({ORIGINAL: if text.is_empty() { text_of(&data) } else { text }, INPUT: data, ERRORS: {}});
        let ((outbox, inbox), original_bytes) = (mpsc::unbounded_channel(), size_of(&original));
        let (launches, flights, named) = Default::default();
        Self { turn, workflow, own, line, journal, context, launches, flights, named, original_bytes, outbox, inbox }
    }

    /// Works until the run ends, waits for its caller, or is left to another process.
    pub async fn run(mut self, stop: &Stop) -> Result<()> {
        let limit = self.workflow.file.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let (mut late, mut stopped) = (std::pin::pin!(tokio::time::sleep(limit.0)), std::pin::pin!(stop.requested()));
        self.take_up();
        loop {
            let is_stopping = stop.is_requested();
            if let Err(cause) = self.advance(!is_stopping).await {
                return self.fail(cause).await;
            }
            if self.journal.steps.iter().all(|step| step.progress.state.has_ended()) {
                return self.complete().await;
            }
            let waiting = self.journal.calls().find(|(_, call)| call.state.is_waiting()).map(|(lane, _)| lane);
            if let Some(lane) = waiting.filter(|_| !is_stopping && self.flights.is_empty() && self.launches.is_empty())
            {
                return self.pass_up(lane).await;
            }
            self.commit(TaskState::Working, None).await?;
            std::mem::take(&mut self.launches).into_iter().for_each(|(lane, job)| self.launch(lane, job));
            if is_stopping && self.can_be_left() {
                return self.turn.leave().await;
            }
            let mut news = tokio::select! {
                news = self.inbox.recv() => news,
                () = &mut late => return self.fail(format!("the run did not finish within {limit}")).await,
                () = &mut stopped, if !is_stopping => None,
            };
            // All that has come in by now shares one commit.
            while let Some((lane, one)) = news {
                self.hear(lane, one).await;
                news = self.inbox.try_recv().ok();
            }
        }
    }

    /// Goes on from what an earlier turn left.
    fn take_up(&mut self) {
        (0..self.journal.steps.len()).for_each(|step| self.learn(step));
        let open = self.journal.calls().filter(|(_, call)| call.asked || call.state == State::Working);
        for lane in open.map(|(lane, _)| lane).collect::<Vec<_>>() {
            let call = self.journal.call(lane);
            if !call.asked {
                self.launches.push((lane, Job::Resume(self.message(lane))));
                continue;
            }
            // Only a message wakes a run that has asked, so the last one is the answer.
            let parts = self.turn.task().history.last().map(|answer| answer.parts.clone()).unwrap_or_default();
            let (task_id, context_id) =
                (call.task_id.clone().unwrap_or_default(), call.context_id.clone().unwrap_or_default());
            self.launches.push((lane, Job::Answer(Message { task_id, context_id, ..Message::new(Role::User, parts) })));
            let call = self.journal.edit(lane);
            (call.state, call.asked, call.question) = (State::Working, false, Vec::new());
        }
    }

    /// Puts what is known of a step in the context. Until it has ended, that is null.
    pub fn learn(&mut self, step: usize) {
        let log = &self.journal.steps[step];
        self.context[&log.id] = if log.progress.state.has_ended() { log.output() } else { Value::Null };
        self.context[ERRORS][&log.id] = log.progress.error.as_deref().into();
    }

    pub fn message(&self, lane: Lane) -> Message {
        let parts = match &self.journal.steps[lane.0].input {
            Value::Null => original(self.turn.task()).to_vec(),
            input => vec![part_of(input.clone())],
        };
        Message {
            message_id: self.journal.call(lane).message_id.clone(),
            role: Role::User,
            parts,
            ..Message::default()
        }
    }

    /// The size of all messages so far and of one more, each counted for every agent that gets it.
    pub fn sent_with(&self, input: &Value, agents: usize) -> usize {
        let size = |input: &Value| if input.is_null() { self.original_bytes } else { weight(input) };
        self.journal.steps.iter().map(|step| size(&step.input) * step.calls.len()).sum::<usize>() + size(input) * agents
    }

    fn launch(&mut self, lane: Lane, job: Job) {
        let (call, workflow) = (self.journal.call(lane), self.workflow.clone());
        let (agent, task_id) = (call.agent.clone(), call.task_id.clone().unwrap_or_default());
        let (awaits_name, is_unnamed) = watch::channel(false);
        let reporter = Reporter { line: self.line.clone(), agent, lane, outbox: self.outbox.clone(), awaits_name };
        let work = async move {
            let attempt = reporter.line.attempt(&workflow.file.steps[lane.0], task_id, job, &reporter);
            let ending = AssertUnwindSafe(attempt).catch_unwind().await;
            News::Ended(ending.unwrap_or_else(|_| Ending::Failed("an internal error".into(), Effect::Unknown)))
        };
        self.flights.insert(lane, Flight::start(lane, self.outbox.clone(), Some(is_unnamed), work));
    }

    pub fn pause(&mut self, lane: Lane, time: Duration) {
        let due = tokio::time::sleep(time).map(|()| News::Due);
        self.flights.insert(lane, Flight::start(lane, self.outbox.clone(), None, due));
    }

    /// Whether another process could pick up every call that is under way.
    fn can_be_left(&self) -> bool {
        self.journal.calls().all(|(_, call)| call.state != State::Working || call.task_id.is_some())
    }

    /// Without `parts`, the status says which steps have changed.
    async fn commit(&mut self, state: TaskState, parts: Option<Vec<Part>>) -> Result<()> {
        let (records, lines) = self.journal.take_changes();
        if records.is_empty() && state == TaskState::Working {
            return Ok(());
        }
        let parts = parts.unwrap_or_else(|| Vec::from_iter((!lines.is_empty()).then(|| Part::text(lines))));
        let saved = self.turn.report(state, parts, Some(records)).await;
        // After any error but a refusal, the write may have been made.
        if !saved.as_ref().is_err_and(|error| error.kind == ErrorKind::UnsupportedOperation) {
            self.named.drain(..).for_each(NamedTask::keep);
        }
        saved
    }

    async fn pass_up(&mut self, lane: Lane) -> Result<()> {
        let call = self.journal.edit(lane);
        call.asked = true;
        let state = if call.state == State::AuthRequired { TaskState::AuthRequired } else { TaskState::InputRequired };
        let question = call.question.clone();
        self.commit(state, Some(question)).await
    }

    async fn complete(&mut self) -> Result<()> {
        let last = || self.journal.steps.iter().rfind(|step| step.progress.state == State::Completed);
        let output = match &self.workflow.file.output {
            Some(template) => render(template, &self.context),
            None => Ok(last().map(|step| step.output()).unwrap_or_default()),
        };
        match output {
            Ok(output) => {
                self.turn.add_artifact(Artifact::new("result", vec![part_of(output)]));
                self.commit(TaskState::Completed, Some(Vec::new())).await
            }
            Err(cause) => self.fail(format!("the output failed: {cause}")).await,
        }
    }

    async fn fail(&mut self, cause: String) -> Result<()> {
        self.commit(TaskState::Failed, Some(vec![Part::text(cause)])).await?;
        self.journal.calls().for_each(|(_, call)| self.line.call_off(call));
        Ok(())
    }
}

/// The message that began a run.
pub(super) fn original(task: &Task) -> &[Part] {
    task.history.first().map_or(&[], |message| &message.parts)
}
