//! `cardex delete`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::entries::Deleted;
use cardex_catalog::EntryName;
use cardex_catalog::commands::Deletion;

use crate::client::{self, Connection};
use crate::output;

/// Takes an entry out of discovery.
///
/// Its history stays, and publishing it again revives it, unless the server has catalog.erase_artifacts on.
/// Deleting one version erases it, which takes catalog.erase_versions.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex delete support/translator")]
pub struct Delete {
    /// GROUP/ID[@VERSION]
    entry: EntryName,
    #[command(flatten)]
    connection: Connection,
}

impl Delete {
    pub fn run(self) -> Result<ExitCode> {
        let (client, entry) = (self.connection.client()?, &self.entry);
        let deleted = if entry.version.is_some() {
            client.send(client.delete(&client::version_path(entry)))?;
            Deleted { entry: entry.to_string(), outcome: Deletion::Erased }
        } else {
            client.json(client.delete(&client::entry_path(entry)))?
        };
        match deleted.outcome {
            _ if self.connection.json => output::json(&deleted)?,
            Deletion::Retired => {
                output::line(format_args!("Retired {entry}. Its history stays, and publishing it again revives it."))?
            }
            Deletion::Erased => output::line(format_args!("Erased {entry}."))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
