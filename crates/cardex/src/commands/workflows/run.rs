//! `cardex run`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::workflows::{NewRun, Run as Progress};
use cardex_formats::syntax;
use serde_json::Value;

use super::follow::follow;
use crate::client::{Connection, NATIVE, Refusal};
use crate::commands::status;
use crate::documents::{Loaded, Operand};
use crate::output;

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
        let started = client.json::<Progress>(client.post(&format!("{NATIVE}/runs")).json(&new));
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
