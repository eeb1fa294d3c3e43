//! `cardex quota`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::governance::Quota;
use serde_json::{Value, json};

use super::{Action, Flags};
use crate::output::word;

/// Limits the rate and concurrency of calls through the gateway. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex quota set fair-use --calls 600 --seconds 60 --concurrent 10")]
pub struct Quotas {
    #[command(subcommand)]
    action: Action<QuotaFlags>,
}

#[derive(clap::Args)]
struct QuotaFlags {
    /// How many calls may start in one window
    #[arg(long, required_unless_present = "concurrent")]
    calls: Option<u32>,
    /// The length of a window
    #[arg(long, default_value_t = 60)]
    seconds: u32,
    /// How many calls may be under way at once
    #[arg(long)]
    concurrent: Option<u32>,
    /// Who has a count of their own; a pair is one caller with one target
    #[arg(long, default_value = "caller", value_parser = ["caller", "target", "pair", "all"])]
    per: String,
}

impl Quotas {
    pub fn run(self) -> Result<ExitCode> {
        self.action.run()
    }
}

impl Flags for QuotaFlags {
    type Terms = Quota;
    const HEADING: &str = "LIMIT";

    fn fields(self) -> Result<Value> {
        Ok(json!({"calls": self.calls, "seconds": self.seconds, "concurrent": self.concurrent, "per": self.per}))
    }

    fn summary(quota: &Quota) -> String {
        let rate = quota.calls.map(|calls| format!("{calls} in {} s", quota.seconds));
        let limits: Vec<_> = rate.into_iter().chain(quota.concurrent.map(|calls| format!("{calls} at once"))).collect();
        format!("{} ({})", limits.join(", "), word(quota.per))
    }
}
