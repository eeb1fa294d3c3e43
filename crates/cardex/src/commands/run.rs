//! `cardex run`.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cardex_api::native::workflows::{NewRun, Run as Progress, RunAnswer, State};
use cardex_formats::syntax;
use reqwest::Method;
use serde_json::Value;

use super::runs::{outcome, path_of, print_result, took};
use super::status;
use crate::client::{Client, Connection, NATIVE, Refusal};
use crate::documents::{Loaded, Operand};
use crate::output;

/// A run outlives a restart of its server, so following it waits for one.
const RECONNECTS: u32 = 30;

/// Runs a workflow, and shows its steps as they go.
///
/// The steps go to standard error and the result to standard output. The run goes on if this command is ended.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardex run support/complaint-desk 'My order is three weeks late'\n  \
                        cardex run draft.yaml --data '{\"order\": 42}'\n\n\
                        At a terminal, a question is answered on the spot; in a script, with `cardex runs ID --answer`.")]
pub struct Run {
    /// A file, which need not be published, or GROUP/ID[@VERSION]
    #[arg(value_name = "FILE|ENTRY")]
    workflow: Operand,
    /// What {{original}} stands for
    #[arg(required_unless_present = "data")]
    text: Vec<String>,
    /// What {{input}} stands for
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Value>(text))]
    data: Option<Value>,
    /// Prints the id of the run, and does not wait for it
    #[arg(long)]
    detach: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let mut new =
            NewRun { text: (!self.text.is_empty()).then(|| self.text.join(" ")), data: self.data, ..NewRun::default() };
        match &self.workflow {
            Operand::Entry(entry) => new.workflow = Some(entry.to_string()),
            Operand::File(path) => new.source = Some(syntax::text(&Loaded::file(path)?.bytes)?.into()),
        }
        let started = client.json::<Progress>(client.request(Method::POST, &format!("{NATIVE}/runs")).json(&new));
        if let (Err(error), Operand::File(path)) = (&started, &self.workflow)
            && let Some(refusal) = error.downcast_ref::<Refusal>().filter(|refusal| !refusal.problems.is_empty())
        {
            let file = path.display().to_string();
            refusal.problems.iter().for_each(|problem| output::note(output::problem(&file, "error", problem)));
            return Ok(status(false));
        }
        match (started?, self.detach, self.connection.json) {
            (run, false, json) => follow(&client, &run.summary.id, json),
            (run, true, true) => output::json(&run).map(|()| status(true)),
            (run, true, false) => output::line(&run.summary.id).map(|()| status(true)),
        }
    }
}

/// Shows a run until it ends, or asks what nobody is there to answer.
pub fn follow(client: &Client, id: &str, json: bool) -> Result<ExitCode> {
    let mut shown = HashMap::new();
    let mut show = |run: &Progress| {
        for step in run.steps.iter().filter(|step| step.state != State::Pending && !json) {
            let line = format!("{:<14} {}  {}", step.state.label(), step.id, outcome(step));
            if shown.insert(step.id.clone(), line.clone()).as_ref() != Some(&line) {
                output::note(format!("{line}  {}", took(step.started_at, step.ended_at)).trim_end());
            }
        }
    };
    loop {
        let run = until_settled(client, id, &mut show)?;
        if run.summary.state.is_waiting() && !json && io::stdin().is_terminal() {
            output::note(run.question.as_deref().unwrap_or_default());
            output::note("Your answer:");
            if let Some(text) = io::stdin().lines().next().transpose()? {
                answer(client, id, text)?;
                continue;
            }
        }
        if json {
            output::json(&run)?
        } else {
            print_result(&run)?
        }
        return Ok(status(run.summary.state == State::Completed));
    }
}

pub fn answer(client: &Client, id: &str, text: String) -> Result<Progress> {
    let answer = RunAnswer { text: Some(text), ..RunAnswer::default() };
    client.json(client.request(Method::POST, &format!("{}/answer", path_of(id))).json(&answer))
}

fn until_settled(client: &Client, id: &str, show: &mut impl FnMut(&Progress)) -> Result<Progress> {
    let mut reconnects = 0;
    loop {
        match client.send(client.get(&format!("{}/events", path_of(id)))) {
            Ok(events) => {
                let lines = BufReader::new(events).lines().map_while(Result::ok);
                for run in lines.filter_map(|line| serde_json::from_str::<Progress>(line.strip_prefix("data: ")?).ok())
                {
                    show(&run);
                    if run.summary.state.has_ended() || run.summary.state.is_waiting() {
                        return Ok(run);
                    }
                    reconnects = 0;
                }
            }
            Err(error) if error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.status.is_client_error()) => {
                return Err(error).with_context(|| format!("cannot follow the run {id}"));
            }
            Err(_) => {}
        }
        if reconnects == RECONNECTS {
            bail!("the server stopped answering; go on with `cardex runs {id} --follow`");
        }
        reconnects += 1;
        std::thread::sleep(Duration::from_secs(1));
    }
}
