//! `cardex versions`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::EntryName;
use serde_json::Value;

use crate::client::{self, Connection};
use crate::output;

/// Lists an entry's versions, newest first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex versions support/translator")]
pub struct Versions {
    /// GROUP/ID
    entry: EntryName,
    #[command(flatten)]
    connection: Connection,
}

impl Versions {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let path = format!("{}/versions?order=desc&limit={}", client::artifact_path(&self.entry), i32::MAX);
        let list: Value = client.json(client.get(&path))?;
        if self.connection.json {
            output::json(&list)?;
        } else {
            let row = |version: &Value| {
                ["version", "state", "createdOn", "owner"]
                    .map(|field| version[field].as_str().unwrap_or_default().to_owned())
            };
            output::table(
                ["VERSION", "STATE", "CREATED", "BY"],
                list["versions"].as_array().into_iter().flatten().map(row),
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
