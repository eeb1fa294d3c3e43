//! `cardex calls`.

use std::process::ExitCode;

use anyhow::Result;

/// Lists the calls through the gateway, newest first.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex calls")]
pub struct Calls {}

impl Calls {
    pub fn run(self) -> Result<ExitCode> {
        anyhow::bail!("calls are not recorded yet")
    }
}
