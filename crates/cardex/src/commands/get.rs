//! `cardex get`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Result, bail};
use cardex_catalog::EntryName;
use serde_json::Value;

use crate::client::{self, Connection};
use crate::documents::Loaded;
use crate::output;

/// Prints an entry's document, byte for byte.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex get support/translator@1.0.0 > card.json")]
pub struct Get {
    /// GROUP/ID[@VERSION]
    entry: EntryName,
    /// Prints the version's metadata instead
    #[arg(long)]
    metadata: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Get {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        if self.entry.version.is_none()
            && client.json::<Value>(client.get(&client::artifact_path(&self.entry)))?["retired"] == true
        {
            bail!("{0} was deleted; `cardex versions {0}` lists its history, which can be read by version", self.entry);
        }
        if self.metadata {
            output::json(&client.json::<Value>(client.get(&client::version_path(&self.entry)))?)?;
        } else {
            let mut out = std::io::stdout();
            out.write_all(&Loaded::stored(&client, &self.entry)?.bytes)?;
            out.flush()?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
