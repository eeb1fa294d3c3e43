//! `cardex audit`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::audit::{AuditEvent, AuditPage};

use crate::client::{Connection, NATIVE};
use crate::{moments, output};

const PAGE_LIMIT: usize = 1000;

/// Lists who changed what, and who was refused, newest first. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex audit --entry support/translator --since 7d")]
pub struct Audit {
    /// The name of a user or a key
    #[arg(long)]
    caller: Option<String>,
    /// GROUP, GROUP/ID or GROUP/ID@VERSION
    #[arg(long)]
    entry: Option<String>,
    /// Such as version.create, all of version, refused or read
    #[arg(long)]
    action: Option<String>,
    /// A span such as 2h or 7d, a date, or a time
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    since: Option<String>,
    /// Likewise
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    until: Option<String>,
    /// The most events to list
    #[arg(long, default_value_t = 100)]
    limit: usize,
    #[command(flatten)]
    connection: Connection,
}

impl Audit {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let filters = [
            ("caller", self.caller),
            ("entry", self.entry),
            ("action", self.action),
            ("since", self.since),
            ("until", self.until),
        ];
        let mut all = AuditPage { events: Vec::new(), next: None };
        while all.events.len() < self.limit {
            let request = client.get(&format!("{NATIVE}/audit")).query(&filters).query(&[("cursor", &all.next)]);
            let page: AuditPage =
                client.json(request.query(&[("limit", PAGE_LIMIT.min(self.limit - all.events.len()))]))?;
            all.events.extend(page.events);
            all.next = page.next;
            if all.next.is_none() {
                break;
            }
        }
        if self.connection.json {
            output::json(&all)?;
        } else {
            let row = |event: AuditEvent| [event.time, event.caller, event.action, event.subject, event.detail];
            output::table(["TIME", "CALLER", "ACTION", "SUBJECT", "DETAIL"], all.events.into_iter().map(row))?;
            all.next.inspect(|_| output::note("There are older events; raise --limit to see them."));
        }
        Ok(ExitCode::SUCCESS)
    }
}
