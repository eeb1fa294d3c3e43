//! A run as people and the native API see it.

use cardex_a2a::{Part, Task, TaskState};
use cardex_formats::workflow::text_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::engine::original;
use super::journal::{Call, Journal, State, StepLog};
use super::message::{data_in, text_in, value_of};
use super::runner::Opening;

const PREVIEW_CHARACTERS: usize = 200;

/// Times are in milliseconds since 1970.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    /// It is also the id of the A2A task.
    pub id: String,
    /// `GROUP/ID@VERSION`, or null if it was not published.
    pub workflow: Option<String>,
    pub name: String,
    /// Empty on a server without authentication.
    pub caller: String,
    pub state: State,
    /// The start of the caller's message.
    pub preview: String,
    pub started_at: i64,
    pub ended_at: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    #[serde(flatten)]
    pub summary: RunSummary,
    /// The caller's data, or else its text.
    pub input: Value,
    pub output: Value,
    pub error: Option<String>,
    /// What it asks while it waits for its caller.
    pub question: Option<String>,
    /// In the order of the file.
    pub steps: Vec<StepRun>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepRun {
    pub id: String,
    /// The steps that it waits for.
    pub needs: Vec<String>,
    pub state: State,
    /// `GROUP/ID@VERSION`. Null until it starts, and if it gathers from several.
    pub agent: Option<String>,
    pub input: Value,
    pub output: Value,
    pub error: Option<String>,
    pub started_at: Option<i64>,
    pub ended_at: Option<i64>,
    pub calls: Vec<Call>,
}

/// What a list shows of a run that is fixed when it begins.
#[derive(Serialize, Deserialize)]
pub(super) struct Heading {
    workflow: Option<String>,
    name: String,
    preview: String,
    started_at: i64,
}

impl Heading {
    pub fn of(opening: &Opening, original: &[Part]) -> Self {
        Self {
            workflow: opening.source.entry().map(Into::into),
            name: opening.name.clone(),
            preview: format!("{:.PREVIEW_CHARACTERS$}", text_of(&input_of(original))),
            started_at: opening.started_at,
        }
    }

    pub fn summary(self, id: String, caller: String, state: TaskState, status_at: i64) -> RunSummary {
        let Self { workflow, name, preview, started_at } = self;
        let ended_at = state.is_terminal().then_some(status_at);
        RunSummary { id, workflow, name, caller, state: state.into(), preview, started_at, ended_at }
    }
}

impl Run {
    pub(super) fn of(task: &Task, caller: String) -> cardex_a2a::Result<Self> {
        let (opening, status) = (Opening::of(task)?, &task.status);
        let status_at = status.timestamp.parse().map_or(0, jiff::Timestamp::as_millisecond);
        let summary = Heading::of(&opening, original(task)).summary(task.id.clone(), caller, status.state, status_at);
        let said = || status.message.as_ref().map(|said| text_of(&value_of(&said.parts))).unwrap_or_default();
        let input = input_of(original(task));
        let step = |(log, (_, needs)): (StepLog, &(String, Vec<usize>))| {
            StepRun::of(log, needs.iter().map(|need| opening.steps[*need].0.clone()).collect(), &input, &summary)
        };
        Ok(Self {
            steps: Journal::of(task, &opening).steps.into_iter().zip(&opening.steps).map(step).collect(),
            output: task.artifacts.first().map(|result| value_of(&result.parts)).unwrap_or_default(),
            error: (summary.state == State::Failed).then(said),
            question: summary.state.is_waiting().then(said),
            input,
            summary,
        })
    }
}

impl StepRun {
    fn of(mut log: StepLog, needs: Vec<String>, original: &Value, run: &RunSummary) -> Self {
        let (output, progress) = (log.output(), &mut log.progress);
        // The end of a run is the end of its steps, which takes no write for each.
        if run.state.has_ended() {
            log.calls.iter_mut().filter(|call| !call.state.has_ended()).for_each(|call| call.state = State::Canceled);
            if !progress.state.has_ended() {
                (progress.state, progress.ended_at) = (State::Canceled, progress.started_at.and(run.ended_at));
            }
        }
        let waiting = log.calls.iter().map(|call| call.state).find(|state| state.is_waiting());
        let answered = || log.calls.iter().find(|call| call.state == State::Completed || log.calls.len() == 1);
        Self {
            id: log.id,
            needs,
            state: waiting.unwrap_or(progress.state),
            agent: answered().filter(|_| !progress.list).map(|call| call.agent.clone()),
            input: if log.input.is_null() && progress.started_at.is_some() { original.clone() } else { log.input },
            output,
            error: progress.error.take(),
            started_at: progress.started_at,
            ended_at: progress.ended_at,
            calls: log.calls,
        }
    }
}

impl From<TaskState> for State {
    fn from(state: TaskState) -> Self {
        match state {
            TaskState::Unspecified | TaskState::Submitted => Self::Pending,
            TaskState::Working => Self::Working,
            TaskState::InputRequired => Self::InputRequired,
            TaskState::AuthRequired => Self::AuthRequired,
            TaskState::Completed => Self::Completed,
            TaskState::Failed | TaskState::Rejected => Self::Failed,
            TaskState::Canceled => Self::Canceled,
        }
    }
}

impl State {
    /// The state of the task of a run. No run is skipped.
    pub(super) fn of_task(self) -> TaskState {
        match self {
            Self::Pending => TaskState::Submitted,
            Self::Working => TaskState::Working,
            Self::InputRequired => TaskState::InputRequired,
            Self::AuthRequired => TaskState::AuthRequired,
            Self::Completed => TaskState::Completed,
            Self::Failed => TaskState::Failed,
            Self::Skipped => TaskState::Rejected,
            Self::Canceled => TaskState::Canceled,
        }
    }
}

fn input_of(original: &[Part]) -> Value {
    Some(data_in(original)).filter(|data| !data.is_null()).unwrap_or_else(|| text_in(original).into())
}
