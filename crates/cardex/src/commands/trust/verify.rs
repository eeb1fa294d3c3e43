//! `cardex verify`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::trust::{SignatureReport, SignatureState};

use super::public_keys;
use crate::client::{Connection, NATIVE};
use crate::commands::status;
use crate::documents::{Loaded, Operand};
use crate::output;

/// Checks an Agent Card's signature with the keys in a file, or else with the registry's trusted signers.
/// It exits with 1 unless the signature is good.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardex verify card.json --keys jwks.json\n  cardex verify support/translator")]
pub struct Verify {
    /// A file, or GROUP/ID[@VERSION]
    card: Operand,
    /// A JWKS, a JWK, or a public key in PEM
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    #[command(flatten)]
    connection: Connection,
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let card = match &self.card {
            Operand::File(path) => Loaded::file(path)?,
            Operand::Entry(entry) => Loaded::stored(&self.connection.client()?, entry)?,
        };
        let report = match &self.keys {
            Some(path) => SignatureReport::with_keys(&card.bytes, &path.display().to_string(), public_keys(path)?)?,
            None => {
                let client = self.connection.client()?;
                client.json(client.post(&format!("{NATIVE}/signatures/verify")).body(card.bytes))?
            }
        };
        if self.connection.json {
            output::json(&report)?;
        } else {
            output::line(format_args!("{} {report}.", card.name))?;
            if !report.uncovered.is_empty() {
                output::line(format_args!("The signature does not cover {}.", report.uncovered.join(", ")))?;
            }
        }
        Ok(status(report.state == SignatureState::Verified))
    }
}
