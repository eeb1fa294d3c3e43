//! `cardex calls`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::calls::CallSummary;

use super::trail::Trail;

/// Lists the calls through the gateway, allowed or not, newest first. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex calls --entry support/translator --outcome refused --since 2h")]
pub struct Calls {
    /// GROUP or GROUP/ID
    #[arg(long)]
    entry: Option<String>,
    /// By default all but `opened`, which marks the start of a stream
    #[arg(long, value_parser = ["ok", "error", "failed", "refused", "abandoned", "opened"])]
    outcome: Option<String>,
    #[command(flatten)]
    trail: Trail,
}

impl Calls {
    pub fn run(self) -> Result<ExitCode> {
        let heading = ["TIME", "CALLER", "ENTRY", "OPERATION", "OUTCOME", "MS", "DETAIL"];
        self.trail.print(("calls", "calls"), &[("entry", self.entry), ("outcome", self.outcome)], heading, row)?;
        Ok(ExitCode::SUCCESS)
    }
}

fn row(call: CallSummary) -> [String; 7] {
    let joined = |words: Vec<String>| Vec::from_iter(words.into_iter().filter(|word| !word.is_empty())).join(" ");
    let operation = joined(vec![call.operation, call.skill, call.tool]);
    let detail = joined([vec![call.reason, call.rule], call.notes].concat());
    [
        call.time,
        call.caller,
        call.entry,
        operation,
        call.outcome.name().into(),
        format!("{:.1}", call.duration_ms),
        detail,
    ]
}
