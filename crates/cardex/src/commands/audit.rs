//! `cardex audit`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::audit::AuditEvent;

use super::trail::Trail;

/// Lists who changed what, and who was refused, newest first. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex audit --entry support/translator --since 7d")]
pub struct Audit {
    /// GROUP, GROUP/ID or GROUP/ID@VERSION
    #[arg(long)]
    entry: Option<String>,
    /// Such as version.create, all of version, refused or read
    #[arg(long)]
    action: Option<String>,
    #[command(flatten)]
    trail: Trail,
}

impl Audit {
    pub fn run(self) -> Result<ExitCode> {
        let filters = [("entry", self.entry), ("action", self.action)];
        let row = |event: AuditEvent| [event.time, event.caller, event.action, event.subject, event.detail];
        self.trail.print(("audit", "events"), &filters, ["TIME", "CALLER", "ACTION", "SUBJECT", "DETAIL"], row)?;
        Ok(ExitCode::SUCCESS)
    }
}
