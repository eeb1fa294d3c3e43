//! Where each step of a run stands. Every record is one key of the task's metadata, so an event carries only what changed.

use std::collections::BTreeSet;

use cardex_a2a::{Object, Part, Task};
use cardex_catalog::records::{Millis, now};
use cardex_formats::workflow::weight;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::runner::Opening;
use crate::tasks::size_of;

pub(super) const RUN_KEY: &str = "cardex.run";

/// The place of a step, and of a call within it.
pub(super) type Lane = (usize, usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "RunState")]
pub enum State {
    #[default]
    Pending,
    Working,
    InputRequired,
    AuthRequired,
    Completed,
    Failed,
    /// Its condition did not hold.
    Skipped,
    Canceled,
}

/// A step's dealings with an agent. A step that gathers has one for each, and any other has one.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "StepCall")]
pub struct Call {
    /// `GROUP/ID@VERSION`.
    pub agent: String,
    pub state: State,
    pub message_id: String,
    /// The agent's task, once it has named one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context_id: Option<String>,
    /// In milliseconds since 1970.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<i64>,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub output: Value,
    /// What the agent asks, as A2A parts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Vec<Value>")]
    pub question: Vec<Part>,
    /// The caller's next message answers this call's question.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked: bool,
    /// Each attempt that failed, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failed>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "FailedAttempt")]
pub struct Failed {
    pub agent: String,
    pub error: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Progress {
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Its output is a list of answers.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub list: bool,
}

pub(super) struct StepLog {
    pub id: String,
    pub progress: Progress,
    /// Null where it sends the caller's own message.
    pub input: Value,
    pub calls: Vec<Call>,
}

#[derive(Default)]
pub(super) struct Journal {
    pub steps: Vec<StepLog>,
    /// The size of all inputs, outputs and open questions.
    pub bytes: usize,
    changed_steps: BTreeSet<usize>,
    changed_calls: BTreeSet<Lane>,
    new_inputs: Vec<usize>,
}

impl State {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Skipped | Self::Canceled)
    }

    pub fn is_waiting(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Working => "working",
            Self::InputRequired => "input-required",
            Self::AuthRequired => "auth-required",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Skipped => "skipped",
            Self::Canceled => "canceled",
        }
    }
}

impl Journal {
    pub fn of(task: &Task, opening: &Opening) -> Self {
        let log = |id: &String| StepLog {
            id: id.clone(),
            progress: read(task, &step_key(id)).unwrap_or_default(),
            input: read(task, &input_key(id)).unwrap_or_default(),
            calls: (0..).map_while(|place| read(task, &call_key(id, place))).collect(),
        };
        let steps: Vec<_> = opening.steps.iter().map(|(id, _)| log(id)).collect();
        let values = steps.iter().flat_map(|step| step.calls.iter().map(|call| &call.output).chain([&step.input]));
        let questions = steps.iter().flat_map(|step| &step.calls).flat_map(|call| &call.question);
        Self { bytes: values.map(weight).chain(questions.map(size_of)).sum(), steps, ..Self::default() }
    }

    pub fn calls(&self) -> impl Iterator<Item = (Lane, &Call)> {
        let steps = self.steps.iter().enumerate();
        steps.flat_map(|(step, log)| log.calls.iter().enumerate().map(move |(place, call)| ((step, place), call)))
    }

    pub fn call(&self, (step, place): Lane) -> &Call {
        &self.steps[step].calls[place]
    }

    pub fn edit(&mut self, lane: Lane) -> &mut Call {
        self.changed_calls.insert(lane);
        &mut self.steps[lane.0].calls[lane.1]
    }

    pub fn end_call(&mut self, lane: Lane, state: State, output: Value) {
        self.bytes += weight(&output);
        let call = self.edit(lane);
        (call.state, call.output, call.ended_at) = (state, output, Some(now()));
        call.question.clear();
    }

    pub fn begin_step(&mut self, step: usize, input: Value, calls: Vec<Call>, list: bool) {
        self.bytes += weight(&input);
        self.new_inputs.extend((!input.is_null()).then_some(step));
        self.changed_steps.insert(step);
        self.changed_calls.extend((0..calls.len()).map(|place| (step, place)));
        let log = &mut self.steps[step];
        log.progress = Progress { state: State::Working, started_at: Some(now()), list, ..Progress::default() };
        (log.input, log.calls) = (input, calls);
    }

    pub fn end_step(&mut self, step: usize, state: State, error: Option<String>) {
        self.changed_steps.insert(step);
        let progress = &mut self.steps[step].progress;
        (progress.state, progress.error, progress.ended_at) = (state, error, Some(now()));
    }

    /// The records that changed since this was last asked, and a line for each step among them.
    pub fn take_changes(&mut self) -> (Object, String) {
        let (mut records, mut lines) = (Object::new(), Vec::new());
        for log in std::mem::take(&mut self.changed_steps).into_iter().map(|step| &self.steps[step]) {
            records.insert(step_key(&log.id), serde_json::json!(log.progress));
            lines.push(format!("{}: {}", log.id, log.progress.state.label()));
        }
        for log in self.new_inputs.drain(..).map(|step| &self.steps[step]) {
            records.insert(input_key(&log.id), log.input.clone());
        }
        for lane in std::mem::take(&mut self.changed_calls) {
            records.insert(call_key(&self.steps[lane.0].id, lane.1), serde_json::json!(self.call(lane)));
        }
        (records, lines.join("\n"))
    }
}

impl StepLog {
    pub fn count(&self, state: State) -> usize {
        self.calls.iter().filter(|call| call.state == state).count()
    }

    pub fn output(&self) -> Value {
        let mut answered = self.calls.iter().filter(|call| call.state == State::Completed);
        match self.progress.list {
            true => answered.map(|call| serde_json::json!({"agent": call.agent, "output": call.output})).collect(),
            false => answered.next().map(|call| call.output.clone()).unwrap_or_default(),
        }
    }
}

pub(super) fn read<T: DeserializeOwned>(task: &Task, key: &str) -> Option<T> {
    T::deserialize(task.metadata.as_ref()?.get(key)?).ok()
}

fn step_key(id: &str) -> String {
    format!("cardex.step.{id}")
}

fn input_key(id: &str) -> String {
    format!("cardex.input.{id}")
}

fn call_key(id: &str, place: usize) -> String {
    format!("cardex.call.{id}.{place}")
}
