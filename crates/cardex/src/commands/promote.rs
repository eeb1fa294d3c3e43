//! `cardex promote`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::entries::Published;
use cardex_catalog::commands::Outcome;
use cardex_catalog::{EntryName, GroupId};

use crate::client::{self, Connection};
use crate::output;

/// Copies a version into another group, if the rules there accept it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex promote dev/translator@1.2.0 prod")]
pub struct Promote {
    /// GROUP/ID[@VERSION]
    entry: EntryName,
    /// The group to promote it to
    group: GroupId,
    /// Runs the server's checks, and stores nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Promote {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let query = [
            ("to", Some(self.group.to_string())),
            ("version", self.entry.version.as_ref().map(ToString::to_string)),
            ("dryRun", Some(self.dry_run.to_string())),
        ];
        let request = client.post(&format!("{}/promote", client::entry_path(&self.entry)));
        let published: Published = client.json(request.query(&query))?;
        if self.connection.json {
            return output::json(&published).map(|()| ExitCode::SUCCESS);
        }
        let (source, copy) = (&self.entry, &published.entry);
        published.warnings.iter().for_each(|problem| output::note(output::problem(copy, "warning", problem)));
        output::line(match published.outcome {
            Outcome::Unchanged => format!("{copy} is there already."),
            _ if self.dry_run => format!("{source} can be promoted to {copy} (a dry run: nothing was stored)."),
            _ => format!("Promoted {source} to {copy}."),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
