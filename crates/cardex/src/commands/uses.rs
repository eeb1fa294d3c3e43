//! `cardex uses`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::lifecycle::{Dependant, Dependants};
use cardex_catalog::EntryName;

use crate::client::{self, Client, Connection};
use crate::output;

/// Lists what uses an entry, directly or not: by a reference, or by a urn:apicurio: link.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex uses prompts/sentiment")]
pub struct Uses {
    /// GROUP/ID for any of its versions, or GROUP/ID@VERSION
    entry: EntryName,
    /// Also lists versions that are not the latest of their entry
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Uses {
    pub fn run(self) -> Result<ExitCode> {
        let found = dependants(&self.connection.client()?, &self.entry, self.all, None)?;
        let row = |one: &Dependant| [one.entry.clone(), one.artifact_type.to_string(), one.uses.clone(), manner(one)];
        match found.count {
            _ if self.connection.json => output::json(&found)?,
            0 => output::note(format_args!("Nothing uses {}.", self.entry)),
            _ => output::table(["ENTRY", "TYPE", "USES", "BY"], found.dependants.iter().map(row))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn dependants(client: &Client, entry: &EntryName, all: bool, limit: Option<usize>) -> Result<Dependants> {
    let query = [
        ("version", entry.version.as_ref().map(ToString::to_string)),
        ("all", Some(all.to_string())),
        ("limit", limit.map(|limit| limit.to_string())),
    ];
    client.json(client.get(&format!("{}/dependants", client::entry_path(entry))).query(&query))
}

/// Such as `a link to the latest`.
pub fn manner(dependant: &Dependant) -> String {
    let kind = if dependant.reference.is_some() { "reference" } else { "link" };
    format!("a {kind} to {}", if dependant.pinned { "that version" } else { "the latest" })
}
