//! Follows a run, and passes on the answers to its questions.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use cardex_api::native::workflows::{Run, RunAnswer, State};

use super::path_of;
use super::report::{outcome, print_result, took};
use crate::client::{self, Client};
use crate::commands::status;
use crate::{input, output};

/// A run outlives a restart of its server, so following it waits for one.
const RECONNECTS: u32 = 30;

/// Shows a run until it ends, or asks what nobody is there to answer.
pub fn follow(client: &Client, id: &str, json: bool) -> Result<ExitCode> {
    let mut shown = HashMap::new();
    let mut show = |run: &Run| {
        for step in run.steps.iter().filter(|step| step.state != State::Pending && !json) {
            let line = format!("{:<14} {}  {}", step.state.label(), step.id, outcome(step));
            if shown.insert(step.id.clone(), line.clone()).as_ref() != Some(&line) {
                output::note(format!("{line}  {}", took(step.started_at, step.ended_at)).trim_end());
            }
        }
    };
    loop {
        let run = until_settled(client, id, &mut show)?;
        if run.summary.state.is_waiting() && !json && input::is_attended() {
            output::note(run.question.as_deref().unwrap_or_default());
            if let Some(text) = input::answer("Your answer:")? {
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

pub fn answer(client: &Client, id: &str, text: String) -> Result<Run> {
    let answer = RunAnswer { text: Some(text), ..RunAnswer::default() };
    client.json(client.post(&format!("{}/answer", path_of(id))).json(&answer))
}

fn until_settled(client: &Client, id: &str, show: &mut impl FnMut(&Run)) -> Result<Run> {
    let mut reconnects = 0;
    loop {
        match client.send(client.get(&format!("{}/events", path_of(id)))) {
            Ok(events) => {
                let lines = BufReader::new(events).lines().map_while(Result::ok);
                for run in lines.filter_map(|line| serde_json::from_str::<Run>(line.strip_prefix("data: ")?).ok()) {
                    show(&run);
                    if run.summary.state.has_ended() || run.summary.state.is_waiting() {
                        return Ok(run);
                    }
                    reconnects = 0;
                }
            }
            Err(error) if client::may_pass(&error) => {}
            Err(error) => return Err(error).with_context(|| format!("cannot follow the run {id}")),
        }
        if reconnects == RECONNECTS {
            bail!("the server stopped answering; go on with `cardex runs {id} --follow`");
        }
        reconnects += 1;
        std::thread::sleep(Duration::from_secs(1));
    }
}
