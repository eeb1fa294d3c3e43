//! Work that is under way for a call. When a run gives it up, no task is left behind at the agent.

use std::sync::Arc;
use std::time::Duration;

use cardex_a2a::Task;
use tokio::sync::{mpsc, oneshot, watch};

use super::attempt::{Ending, Line};
use super::journal::Lane;

/// How long an agent that is no longer needed has to name its task, so that it can be canceled.
const NAMING_LIMIT: Duration = Duration::from_secs(30);

pub(super) type Outbox = mpsc::UnboundedSender<(Lane, News)>;

pub(super) enum News {
    Task(NamedTask),
    Ended(Ending),
    /// The pause before another attempt is over.
    Due,
}

/// Dropping it ends the work.
pub(super) struct Flight {
    _wanted: oneshot::Sender<()>,
}

/// A task that the stored run does not know of yet. Dropping it cancels the task, which nobody else could.
pub(super) struct NamedTask {
    pub id: String,
    pub context: String,
    agent: String,
    line: Option<Arc<Line>>,
}

/// Tells a run of the task of one attempt.
pub(super) struct Reporter {
    pub line: Arc<Line>,
    pub agent: String,
    pub lane: Lane,
    pub outbox: Outbox,
    pub awaits_name: watch::Sender<bool>,
}

impl Flight {
    /// Once dropped, the work still goes on while `awaits_name` holds.
    pub fn start(
        lane: Lane,
        outbox: Outbox,
        awaits_name: Option<watch::Receiver<bool>>,
        work: impl Future<Output = News> + Send + 'static,
    ) -> Self {
        let (_wanted, dropped) = oneshot::channel();
        let given_up = async move {
            drop(dropped.await);
            if let Some(mut awaits_name) = awaits_name {
                drop(tokio::time::timeout(NAMING_LIMIT, awaits_name.wait_for(|awaits| !awaits)).await);
            }
        };
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = given_up => {}
                news = work => drop(outbox.send((lane, news))),
            }
        });
        Self { _wanted }
    }
}

impl Reporter {
    /// The message that is about to be sent is answered with a task at once.
    pub fn expect_name(&self) {
        self.awaits_name.send_replace(true);
    }

    pub fn name(&self, task: &Task) {
        let (id, context) = (task.id.clone(), task.context_id.clone());
        let named = NamedTask { id, context, agent: self.agent.clone(), line: Some(self.line.clone()) };
        drop(self.outbox.send((self.lane, News::Task(named))));
        self.awaits_name.send_replace(false);
    }
}

impl NamedTask {
    pub fn keep(mut self) {
        self.line = None;
    }
}

impl Drop for NamedTask {
    fn drop(&mut self) {
        if let Some(line) = &self.line {
            line.cancel(&self.agent, &self.id);
        }
    }
}
