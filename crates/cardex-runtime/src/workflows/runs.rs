//! Runs across all workflows: a caller deals with its own, and an admin sees and cancels anyone's.

use std::time::Duration;

use cardex_a2a::{Error, ErrorKind, Event, Message, Outcome, Params, Result, SendRequest, Task};
use cardex_catalog::{Action, Caller, EntryName, Resource, View};
use cardex_formats::ArtifactType;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::runner::{Opening, Runner, Source};
use super::view::Heading;
use super::{AGENT_PREFIX, Run, RunSummary, State, Workflows};
use crate::calls::{CallContext, in_protocol};
use crate::tasks::{Held, Overview};

/// A watcher gets the whole run each time, and so no more often than this.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

pub struct RunFilter {
    /// Any version of it.
    pub workflow: Option<EntryName>,
    pub state: Option<State>,
    /// The `next` of the page before.
    pub after: Option<String>,
    pub limit: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunPage {
    /// The one that changed last comes first.
    pub runs: Vec<RunSummary>,
    /// What to send as `after` for the next page, if there is one.
    pub next: Option<String>,
}

impl Workflows {
    /// Starts a run of a published workflow, as any client of the gateway would.
    pub async fn start(&self, context: &CallContext, workflow: &EntryName, send: SendRequest) -> Result<Run> {
        let (path, caller) = (workflow.clone().into(), &context.caller);
        let find = |view: &View| Ok(view.reader(caller).discovered(ArtifactType::Workflow, &path)?.name());
        let name = self.0.catalog.look_up(find).await.1.map_err(in_protocol)?;
        let reply = self.pipeline()?.call(context, &name, Params::Send(send).into()).await?;
        run_in(reply.outcome, &context.caller)
    }

    /// Starts a run of a workflow that is not published. Its text is kept with the run.
    pub async fn start_text(&self, context: &CallContext, text: String, send: SendRequest) -> Result<Run> {
        self.require_sign_in(&context.caller)?;
        let workflow = self.0.catalog.workflow_in(text.clone().into()).await.map_err(in_protocol)?;
        let runner = Runner::starting(self, &workflow, Source::Text(text), context);
        run_in(self.answer(AGENT_PREFIX, &runner, context, Params::Send(send)).await?, &context.caller)
    }

    /// Answers the question of a run. Only its own caller may, since the run goes on under the rights of who answers.
    pub async fn reply(&self, context: &CallContext, id: &str, send: SendRequest) -> Result<Run> {
        let held = self.held(&context.caller, id).await?;
        if held.caller.name != context.caller.name {
            return Err(Error::new(ErrorKind::Forbidden, "only the caller who started a run may answer it"));
        }
        let send = SendRequest { message: Message { task_id: id.into(), ..send.message }, ..send };
        match Opening::of(&held.task)?.source {
            Source::Entry { name, .. } => self.start(context, &name.parse().map_err(in_protocol)?, send).await,
            Source::Text(_) => run_in(
                self.answer(&held.agent, &Runner::resuming(self), context, Params::Send(send)).await?,
                &context.caller,
            ),
        }
    }

    pub async fn run(&self, caller: &Caller, id: &str) -> Result<Run> {
        let held = self.held(caller, id).await?;
        Run::of(&held.task, held.caller.name.into())
    }

    pub async fn cancel(&self, caller: &Caller, id: &str) -> Result<Run> {
        let held = self.held(caller, id).await?;
        let (owner, cancel) = (CallContext::new(held.caller), Params::CancelTask(id.to_owned().into()));
        run_in(self.answer(&held.agent, &Runner::resuming(self), &owner, cancel).await?, &owner.caller)
    }

    /// The run as it stands, and again whenever it has changed, until it ends.
    pub async fn watch(&self, caller: &Caller, id: &str) -> Result<BoxStream<'static, Result<Run>>> {
        let held = self.held(caller, id).await?;
        let events = self.0.tasks.follow(caller, id).await?;
        let (workflows, caller, mut task) = (self.clone(), caller.clone(), Task::default());
        let runs = events.ready_chunks(1024).map(move |events| {
            events.into_iter().try_for_each(|event| event.map(|event| task.apply(event)))?;
            workflows.require_sight(&caller, &held)?;
            Run::of(&task, held.caller.name.to_string())
        });
        let paced = runs.enumerate().then(|(count, run)| async move {
            if count > 0 && run.as_ref().is_ok_and(|run| run.summary.state == State::Working) {
                tokio::time::sleep(WATCH_INTERVAL).await;
            }
            run
        });
        Ok(paced.boxed())
    }

    pub async fn list(&self, caller: &Caller, filter: RunFilter) -> Result<RunPage> {
        self.require_sign_in(caller)?;
        let named = filter.workflow.map(|name| EntryName { version: None, ..name });
        let overview = Overview {
            agent: format!("{AGENT_PREFIX}{}", named.as_ref().map(ToString::to_string).unwrap_or_default()),
            is_prefix: named.is_none(),
            caller: (!self.is_admin(caller)).then_some(caller),
            state: filter.state.map(State::of_task),
            after: filter.after.as_deref(),
            limit: filter.limit,
        };
        let (found, next) = self.0.tasks.overview(overview).await?;
        let runs = found.into_iter().map(|one| {
            let heading =
                Heading::deserialize(one.notes).map_err(cardex_catalog::Error::internal).map_err(in_protocol)?;
            Ok(heading.summary(one.id, one.caller, one.state, one.status_at))
        });
        Ok(RunPage { runs: runs.collect::<Result<_>>()?, next })
    }

    async fn held(&self, caller: &Caller, id: &str) -> Result<Held> {
        self.require_sign_in(caller)?;
        let held = self.0.tasks.held(id).await?.filter(|held| held.agent.starts_with(AGENT_PREFIX));
        let held = held.ok_or_else(|| not_found(id))?;
        self.require_sight(caller, &held).map(|()| held)
    }

    /// Another caller's run reads exactly as one that does not exist.
    fn require_sight(&self, caller: &Caller, held: &Held) -> Result<()> {
        self.require_sign_in(caller)?;
        if held.caller.name == caller.name || self.is_admin(caller) { Ok(()) } else { Err(not_found(&held.task.id)) }
    }

    fn require_sign_in(&self, caller: &Caller) -> Result<()> {
        self.0.catalog.view().reader(caller).require(Action::Call, Resource::Registry).map_err(in_protocol)
    }

    fn is_admin(&self, caller: &Caller) -> bool {
        self.0.catalog.view().reader(caller).may(Action::Administer, Resource::Registry)
    }
}

fn run_in(outcome: Outcome, caller: &Caller) -> Result<Run> {
    match outcome {
        Outcome::Sent(Event::Task(task)) | Outcome::Task(task) => Run::of(&task, caller.name.to_string()),
        _ => Err(Error::new(ErrorKind::Internal, "a workflow answered with no task")),
    }
}

fn not_found(id: &str) -> Error {
    Error::new(ErrorKind::TaskNotFound, format!("there is no run '{id:.80}'"))
}
