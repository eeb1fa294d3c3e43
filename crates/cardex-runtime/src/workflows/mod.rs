//! Runs workflows. A run is a stored A2A task, and each change of a step is an event of that task.
//!
//! So a step costs one small write, which shares its transaction with those of other runs; whoever follows the task
//! sees the steps; and any replica can go on from the task alone.

mod attempt;
mod choice;
mod engine;
mod flight;
mod graph;
mod journal;
mod message;
mod runner;
mod runs;
mod steps;
mod view;

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};

use cardex_a2a::{Error, ErrorKind, Reply, Request, Result};
use cardex_catalog::{Catalog, VersionEntry};
use cardex_formats::ArtifactType;
use futures_util::future::BoxFuture;
use serde_json::Value;

pub use self::graph::{Edge, Graph, Node};
pub use self::journal::{Call, Failed, State};
use self::runner::{Runner, Source};
pub use self::runs::{RunFilter, RunPage};
pub use self::view::{Run, RunSummary, StepRun};
use crate::Stop;
use crate::calls::{CallContext, Hosted, Pipeline, in_protocol};
use crate::tasks::{Executor, Tasks};

/// A workflow's tasks are kept under this and its `GROUP/ID`, and those of unpublished ones under this alone.
const AGENT_PREFIX: &str = "workflow:";

/// Clones share one state.
#[derive(Clone)]
pub struct Workflows(Arc<Shared>);

struct Shared {
    catalog: Arc<Catalog>,
    pipeline: Weak<Pipeline>,
    tasks: Tasks,
    stop: Stop,
    /// How many runs this process works on.
    running: AtomicUsize,
}

impl Workflows {
    /// Makes each published workflow an agent of the pipeline.
    pub fn new(catalog: Arc<Catalog>, pipeline: &Arc<Pipeline>, tasks: Tasks, stop: Stop) -> Self {
        let running = AtomicUsize::new(0);
        let workflows = Self(Arc::new(Shared { catalog, pipeline: Arc::downgrade(pipeline), tasks, stop, running }));
        pipeline.host(Arc::new(workflows.clone()));
        workflows
    }

    /// What goes on with the tasks of an agent, if that is a workflow; see [`Tasks::tend`].
    pub fn resume(&self, agent: &str) -> Option<Arc<dyn Executor>> {
        agent.starts_with(AGENT_PREFIX).then(|| Runner::resuming(self))
    }

    fn pipeline(&self) -> Result<Arc<Pipeline>> {
        self.0.pipeline.upgrade().ok_or_else(|| Error::new(ErrorKind::Unavailable, "the server is stopping"))
    }
}

impl Hosted for Workflows {
    fn artifact_type(&self) -> ArtifactType {
        ArtifactType::Workflow
    }

    fn card<'a>(&'a self, entry: &'a Arc<VersionEntry>) -> BoxFuture<'a, cardex_catalog::Result<Value>> {
        let card = cardex_formats::workflow::card(&entry.version.content.description, &entry.version.id);
        Box::pin(std::future::ready(Ok(card)))
    }

    fn handle<'a>(
        &'a self,
        entry: &'a Arc<VersionEntry>,
        context: &'a CallContext,
        request: Request,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async move {
            let workflow = self.0.catalog.workflow(entry).await.map_err(in_protocol)?;
            let source = Source::Entry { name: entry.name().to_string(), digest: entry.version.content.blob };
            let agent = format!("{AGENT_PREFIX}{}", entry.scope.name());
            let runner = Runner::starting(self, &workflow, source, context);
            self.answer(&agent, &runner, context, request.params).await.map(Reply::from)
        })
    }
}
