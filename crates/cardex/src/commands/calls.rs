//! `cardex calls`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::calls::{CallPage, CallSummary};

use crate::client::{Connection, NATIVE};
use crate::{moments, output};

const PAGE_LIMIT: usize = 1000;

/// Lists the calls through the gateway, allowed or not, newest first. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex calls --entry support/translator --outcome refused --since 2h")]
pub struct Calls {
    /// The name of a user or a key
    #[arg(long)]
    caller: Option<String>,
    /// GROUP or GROUP/ID
    #[arg(long)]
    entry: Option<String>,
    /// By default all but `opened`, which marks the start of a stream
    #[arg(long, value_parser = ["ok", "error", "failed", "refused", "abandoned", "opened"])]
    outcome: Option<String>,
    /// A span such as 2h or 7d, a date, or a time
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    since: Option<String>,
    /// Likewise
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    until: Option<String>,
    /// The most calls to list
    #[arg(long, default_value_t = 100)]
    limit: usize,
    #[command(flatten)]
    connection: Connection,
}

impl Calls {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let filters = [
            ("caller", self.caller),
            ("entry", self.entry),
            ("outcome", self.outcome),
            ("since", self.since),
            ("until", self.until),
        ];
        let mut all = CallPage { calls: Vec::new(), next: None };
        while all.calls.len() < self.limit {
            let request = client.get(&format!("{NATIVE}/calls")).query(&filters).query(&[("cursor", &all.next)]);
            let page: CallPage =
                client.json(request.query(&[("limit", PAGE_LIMIT.min(self.limit - all.calls.len()))]))?;
            all.calls.extend(page.calls);
            all.next = page.next;
            if all.next.is_none() {
                break;
            }
        }
        if self.connection.json {
            output::json(&all)?;
        } else {
            let columns = ["TIME", "CALLER", "ENTRY", "OPERATION", "OUTCOME", "MS", "DETAIL"];
            output::table(columns, all.calls.into_iter().map(row))?;
            all.next.inspect(|_| output::note("There are older calls; raise --limit to see them."));
        }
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
