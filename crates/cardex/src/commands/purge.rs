//! `cardex purge`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::access::Purged;
use cardex_catalog::EntryName;

use crate::client::{self, Connection};
use crate::output;

/// Erases an entry or one version for good, such as a secret that was published by mistake. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex purge support/translator@1.2.0")]
pub struct Purge {
    /// GROUP/ID[@VERSION]
    entry: EntryName,
    #[command(flatten)]
    connection: Connection,
}

impl Purge {
    pub fn run(self) -> Result<ExitCode> {
        let (client, entry) = (self.connection.client()?, &self.entry);
        let request = client.post(&format!("{}/purge", client::entry_path(entry)));
        let purged: Purged =
            client.json(request.query(&[("version", entry.version.as_ref().map(ToString::to_string))]))?;
        if self.connection.json {
            output::json(&purged)?;
        } else {
            output::line(format_args!("Purged {entry}: {}.", output::counted(purged.versions, "version")))?;
            for copy in &purged.copies {
                output::line(format_args!("{copy} holds the same bytes, which stay until it is purged too."))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
