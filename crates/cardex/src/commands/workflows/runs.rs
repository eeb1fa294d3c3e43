//! `cardex runs`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::workflows::{Run, RunPage, RunSummary};
use cardex_catalog::EntryName;

use super::follow::{answer, follow};
use super::path_of;
use super::report::{show, title, took};
use crate::client::{Client, Connection, NATIVE, Page};
use crate::{moments, output};

const PAGE_LIMIT: usize = 100;

/// Lists your runs of workflows, or shows, follows, answers or cancels one. An admin sees everyone's.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardex runs --workflow support/complaint-desk --state failed\n  \
                        cardex runs 6f0c… --answer 'Order 42'")]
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
            None if self.cancel => client.json(client.post(&format!("{}/cancel", path_of(id))))?,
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
        let filters = [("workflow", self.workflow.as_ref().map(ToString::to_string)), ("state", self.state.clone())];
        let Page { items: runs, next } = client.pages(self.limit, |cursor, lacking| {
            let request = client.get(&format!("{NATIVE}/runs")).query(&filters).query(&[("after", cursor)]);
            request.query(&[("limit", lacking.min(PAGE_LIMIT))])
        })?;
        let all = RunPage { runs, next };
        let row = |run: &RunSummary| {
            let started = moments::shown(run.started_at);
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
