//! `cardex inspection`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::governance::Inspection;
use serde_json::{Value, json};

use super::{Action, Flags};
use crate::output::word;

/// Logs, redacts or blocks secrets, personal data and injected instructions in calls. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex inspection set no-leaks --detect secrets,personal --action redact")]
pub struct Inspections {
    #[command(subcommand)]
    action: Action<InspectionFlags>,
}

#[derive(clap::Args)]
struct InspectionFlags {
    /// secrets, injection, personal, or one kind of personal data, such as iban; with commas between them
    #[arg(long, value_delimiter = ',', value_name = "WHAT", required_unless_present = "inspector")]
    detect: Vec<String>,
    /// What is done about a finding
    #[arg(long, value_parser = ["log", "redact", "block"])]
    action: String,
    /// What is looked through
    #[arg(long, default_value = "both", value_parser = ["both", "requests", "replies"])]
    direction: String,
    /// An outside service to ask. If it gives no verdict, the call is refused
    #[arg(long, value_name = "URL")]
    inspector: Option<String>,
    /// Where the server finds a bearer token for that service: env:NAME or file:PATH
    #[arg(long, value_name = "REFERENCE", requires = "inspector")]
    secret: Option<String>,
    /// How long that service may take
    #[arg(long, default_value_t = 5)]
    seconds: u32,
}

impl Inspections {
    pub fn run(self) -> Result<ExitCode> {
        self.action.run()
    }
}

impl Flags for InspectionFlags {
    type Terms = Inspection;
    const HEADING: &str = "ACTION";

    fn fields(self) -> Result<Value> {
        let inspector = self.inspector.map(|url| json!({"url": url, "secret": self.secret, "seconds": self.seconds}));
        Ok(json!({"detect": self.detect, "action": self.action, "direction": self.direction, "inspector": inspector}))
    }

    fn summary(rule: &Inspection) -> String {
        let outside = rule.inspector.iter().map(|inspector| &*inspector.url);
        let sought: Vec<_> = rule.detect.iter().map(|detector| detector.name()).chain(outside).collect();
        format!("{} {} ({})", rule.action.name(), sought.join(","), word(rule.direction))
    }
}
