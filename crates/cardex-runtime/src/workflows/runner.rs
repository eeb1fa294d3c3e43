//! A workflow as the executor of its tasks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cardex_a2a::{Error, ErrorKind, Message, Object, Outcome, Params, Part, Result, SendRequest, Task};
use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Caller, Digest, EntryName};
use cardex_formats::workflow::Workflow;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Workflows;
use super::attempt::Line;
use super::engine::Engine;
use super::journal::{Journal, RUN_KEY, read};
use super::view::Heading;
use crate::calls::{CallContext, in_protocol};
use crate::tasks::{Executor, Session, Turn, size_of};

/// The most runs that one process works on at once.
const RUN_LIMIT: usize = 10_000;
/// The most runs that one run starts, at any depth. The limit of depth alone would let them multiply.
const NESTED_LIMIT: usize = 1000;
const MESSAGE_LIMIT: usize = 4 << 20;

/// What is fixed when a run begins.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Opening {
    pub name: String,
    pub source: Source,
    /// The id of each step, and the places of those that it waits for.
    pub steps: Vec<(String, Vec<usize>)>,
    pub started_at: Millis,
    hops: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    traceparent: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Source {
    Entry { name: String, digest: Digest },
    Text(String),
}

pub(super) struct Runner {
    workflows: Workflows,
    /// `None` where no run is to begin.
    opening: Option<Opening>,
    /// See [`CallContext::runs`].
    runs: Arc<AtomicUsize>,
}

struct Counted<'a>(&'a AtomicUsize);

impl Workflows {
    pub(super) async fn answer(
        &self,
        agent: &str,
        executor: &Arc<dyn Executor>,
        context: &CallContext,
        params: Params,
    ) -> Result<Outcome> {
        let (tasks, caller, protocol) = (&self.0.tasks, &context.caller, context.protocol);
        Session { tasks, agent, executor, caller, protocol, streaming: true, push_notifications: true }
            .handle(params)
            .await
    }
}

impl Runner {
    pub fn starting(
        workflows: &Workflows,
        workflow: &Workflow,
        source: Source,
        context: &CallContext,
    ) -> Arc<dyn Executor> {
        let steps = workflow.file.steps.iter().zip(&workflow.plans);
        let opening = Opening {
            name: workflow.file.name.clone(),
            source,
            steps: steps.map(|(step, plan)| (step.id.clone(), plan.needs.clone())).collect(),
            started_at: now(),
            hops: context.hops,
            traceparent: context.traceparent.as_ref().and_then(|value| value.to_str().ok()).map(Into::into),
        };
        let runs = context.runs.clone().unwrap_or_default();
        Arc::new(Self { workflows: workflows.clone(), opening: Some(opening), runs })
    }

    pub fn resuming(workflows: &Workflows) -> Arc<dyn Executor> {
        Arc::new(Self { workflows: workflows.clone(), opening: None, runs: Arc::default() })
    }

    /// The version that the run began with, whatever has been published since.
    async fn workflow(&self, source: Source, caller: &Caller) -> cardex_catalog::Result<Arc<Workflow>> {
        let catalog = &self.workflows.0.catalog;
        let (name, digest) = match source {
            Source::Text(text) => return catalog.workflow_in(text.into()).await,
            Source::Entry { name, digest } => (name, digest),
        };
        let path = name.parse::<EntryName>()?.into();
        let entry = match catalog.view().reader(caller).version(&path).cloned() {
            Ok(entry) => entry,
            // This replica may not have heard of it yet.
            Err(_) => catalog.fresh_view().await?.reader(caller).version(&path)?.clone(),
        };
        if entry.version.content.blob != digest {
            return Err(cardex_catalog::Error::bad_request(format!("{name} has been replaced since the run began")));
        }
        catalog.workflow(&entry).await
    }

    fn line(&self, opening: &Opening, caller: &Caller) -> Result<Line> {
        let traceparent = opening.traceparent.as_deref().and_then(|value| value.parse().ok());
        let runs = Some(self.runs.clone());
        let context = CallContext { hops: opening.hops, traceparent, runs, ..CallContext::new(caller.clone()) };
        Ok(Line { catalog: self.workflows.0.catalog.clone(), pipeline: self.workflows.pipeline()?, context })
    }
}

impl Executor for Runner {
    fn receive<'a>(
        &'a self,
        _: &'a Caller,
        send: &'a SendRequest,
        _: bool,
    ) -> BoxFuture<'a, Result<Option<Vec<Part>>>> {
        let verdict = if size_of(&send.message) > MESSAGE_LIMIT {
            Err(Error::new(ErrorKind::TooLarge, format!("a workflow takes up to {} MiB", MESSAGE_LIMIT >> 20)))
        } else if self.workflows.0.running.load(Ordering::Relaxed) >= RUN_LIMIT {
            Err(Error::new(ErrorKind::Unavailable, format!("{RUN_LIMIT} runs are under way, which is the limit")))
        } else if send.message.task_id.is_empty() && self.runs.fetch_add(1, Ordering::Relaxed) > NESTED_LIMIT {
            Err(Error::new(ErrorKind::TooLarge, format!("a run may start up to {NESTED_LIMIT} runs within it")))
        } else {
            Ok(None)
        };
        Box::pin(std::future::ready(verdict))
    }

    fn metadata(&self) -> Option<Object> {
        Some(Object::from_iter([(RUN_KEY.into(), serde_json::to_value(self.opening.as_ref()?).ok()?)]))
    }

    fn notes(&self, first: &Message) -> Value {
        json!(self.opening.as_ref().map(|opening| Heading::of(opening, &first.parts)))
    }

    fn run<'a>(&'a self, turn: &'a mut Turn) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let _counted = Counted::new(&self.workflows.0.running);
            let opening = Opening::of(turn.task())?;
            let (line, journal) = (self.line(&opening, turn.caller())?, Journal::of(turn.task(), &opening));
            let own = opening.source.entry().and_then(|name| name.parse().ok());
            let workflow = match self.workflow(opening.source, turn.caller()).await.map_err(in_protocol) {
                Ok(workflow) => workflow,
                // Whoever takes the run up next may find the database again.
                Err(error) if error.kind == ErrorKind::Unavailable => return turn.leave().await,
                Err(error) => return Err(error),
            };
            Engine::new(turn, workflow, own, Arc::new(line), journal).run(&self.workflows.0.stop).await
        })
    }

    fn canceled(&self, task: &Task, caller: &Caller) {
        let Ok(opening) = Opening::of(task) else { return };
        let Ok(line) = self.line(&opening, caller).map(Arc::new) else { return };
        Journal::of(task, &opening).calls().for_each(|(_, call)| line.call_off(call));
    }
}

impl Opening {
    pub fn of(task: &Task) -> Result<Self> {
        read(task, RUN_KEY).ok_or_else(|| Error::new(ErrorKind::Internal, "the task is no run of a workflow"))
    }
}

impl Source {
    pub fn entry(&self) -> Option<&str> {
        match self {
            Self::Entry { name, .. } => Some(name),
            Self::Text(_) => None,
        }
    }
}

impl<'a> Counted<'a> {
    fn new(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Ordering::Relaxed);
        Self(count)
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
