//! `cardex runs`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::workflows::{Run, RunPage, RunSummary, State, StepRun};
use cardex_catalog::EntryName;
use cardex_formats::workflow::text_of;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::Value;

use super::run::{answer, follow};
use crate::client::{self, Client, Connection, NATIVE};
use crate::output;

const CELL: usize = 80;

/// Lists your runs of workflows, or shows, follows, answers or cancels one. An admin sees everyone's.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardex runs --workflow support/complaint-desk --state failed\n  \
                        cardex runs ID --answer 'Order 42'")]
pub struct Runs {
    /// The run to show
    id: Option<String>,
    /// Shows its steps as they go, until it ends
    #[arg(long, requires = "id")]
    follow: bool,
    /// Answers its question, and follows it
    #[arg(long, requires = "id", value_name = "TEXT")]
    answer: Option<String>,
    /// Ends it, and cancels the tasks of its steps
    #[arg(long, requires = "id", conflicts_with_all = ["follow", "answer"])]
    cancel: bool,
    /// Only the runs of this workflow
    #[arg(long, value_name = "ENTRY", conflicts_with = "id")]
    workflow: Option<EntryName>,
    /// Only those in this state, such as working, input-required, completed or failed
    #[arg(long, conflicts_with = "id")]
    state: Option<String>,
    /// How many to list
    #[arg(long, default_value_t = 20, conflicts_with = "id")]
    limit: usize,
    #[command(flatten)]
    connection: Connection,
}

impl Runs {
    pub fn run(self) -> Result<ExitCode> {
        let (client, json) = (self.connection.client()?, self.connection.json);
        let Some(id) = &self.id else { return self.list(&client).map(|()| ExitCode::SUCCESS) };
        let run: Run = match self.answer.clone() {
            Some(text) => answer(&client, id, text)?,
            None if self.cancel => client.json(client.request(Method::POST, &format!("{}/cancel", path_of(id))))?,
            None => client.json(client.get(&path_of(id)))?,
        };
        if self.follow || self.answer.is_some() {
            return follow(&client, id, json);
        }
        if json {
            output::json(&run)?
        } else {
            show(&run)?
        }
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, client: &Client) -> Result<()> {
        let mut all = RunPage { runs: Vec::new(), next: None };
        while all.runs.len() < self.limit && (all.runs.is_empty() || all.next.is_some()) {
            let query = [
                ("workflow", self.workflow.as_ref().map(ToString::to_string)),
                ("state", self.state.clone()),
                ("after", all.next.take()),
                ("limit", Some((self.limit - all.runs.len()).min(100).to_string())),
            ];
            let page: RunPage = client.json(client.get(&format!("{NATIVE}/runs")).query(&query))?;
            if page.runs.is_empty() {
                break;
            }
            all.runs.extend(page.runs);
            all.next = page.next;
        }
        let row = |run: &RunSummary| {
            let started =
                Timestamp::from_millisecond(run.started_at).map(|time| format!("{time:.0}")).unwrap_or_default();
            let (time, message) = (took(Some(run.started_at), run.ended_at), output::shortened(&run.preview, 40));
            [run.id.clone(), title(run).into(), run.state.label().into(), started, time, message]
        };
        match all.runs.len() {
            _ if self.connection.json => output::json(&all)?,
            0 => output::note("There are no such runs."),
            _ => output::table(["RUN", "WORKFLOW", "STATE", "STARTED", "TOOK", "MESSAGE"], all.runs.iter().map(row))?,
        }
        Ok(())
    }
}

fn show(run: &Run) -> Result<()> {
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

pub fn path_of(id: &str) -> String {
    format!("{NATIVE}/runs/{}", client::segment(id))
}

fn title(run: &RunSummary) -> &str {
    run.workflow.as_deref().unwrap_or(&run.name)
}
