//! Words a run and its steps.

use anyhow::Result;
use cardex_api::native::workflows::{Run, RunSummary, State, StepRun};
use cardex_formats::workflow::text_of;
use serde_json::Value;

use crate::output;

const CELL: usize = 80;

pub fn show(run: &Run) -> Result<()> {
    output::note(format_args!("{}: {}", title(&run.summary), run.summary.state.label()));
    let row = |step: &StepRun| {
        let (input, time) = (output::shortened(&text_of(&step.input), CELL), took(step.started_at, step.ended_at));
        [step.id.clone(), step.state.label().into(), time, input, outcome(step)]
    };
    output::table(["STEP", "STATE", "TOOK", "INPUT", "AGENT AND OUTPUT"], run.steps.iter().map(row))?;
    print_result(run)
}

/// The output on standard output, or else why there is none.
pub fn print_result(run: &Run) -> Result<()> {
    match (run.summary.state, &run.output, &run.error, &run.question) {
        (State::Completed, Value::String(text), ..) => text.lines().try_for_each(output::line)?,
        (State::Completed, data, ..) => output::json(data)?,
        (_, _, Some(error), _) => output::note(format_args!("error: {error}")),
        (_, _, _, Some(question)) => {
            output::note(format_args!("The run asks: {question}"));
            output::note(format_args!("Go on with `cardex runs {} --answer TEXT`.", run.summary.id));
        }
        (state, ..) => output::note(format_args!("The run is {}.", state.label())),
    }
    Ok(())
}

/// Whom a step called, and what came of it.
pub fn outcome(step: &StepRun) -> String {
    let answered = step.calls.iter().filter(|call| call.state == State::Completed).count();
    let agent = match (&step.agent, step.calls.len()) {
        (Some(agent), _) => agent.clone(),
        (None, 0) => String::new(),
        (None, count) => format!("{answered} of {}", output::counted(count, "agent")),
    };
    let said = step.error.clone().or_else(|| (step.state == State::Completed).then(|| text_of(&step.output)));
    said.map_or(agent.clone(), |said| format!("{agent}  {}", output::shortened(&said, CELL)))
}

pub fn took(started_at: Option<i64>, ended_at: Option<i64>) -> String {
    match started_at.zip(ended_at).map(|(start, end)| end - start) {
        None => String::new(),
        Some(millis @ ..1000) => format!("{millis} ms"),
        Some(millis) => format!("{:.1} s", millis as f64 / 1000.0),
    }
}

pub fn title(run: &RunSummary) -> &str {
    run.workflow.as_deref().unwrap_or(&run.name)
}
