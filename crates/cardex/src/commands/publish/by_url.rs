//! Has the server find what is at a URL, publish it and follow it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cardex_runtime::sources::{Registered, Registration};
use reqwest::Url;

use super::Publish;
use super::report::Report;
use crate::client::{self, Client, NATIVE};
use crate::documents::Loaded;
use crate::{moments, output};

/// The flags of `cardex publish` that are about URLs.
#[derive(clap::Args)]
#[command(next_help_heading = "For a URL")]
pub struct Following {
    /// Publishes what is there now, and does not follow it
    #[arg(long, conflicts_with = "watch")]
    once: bool,
    /// How often the server reads it again, such as 30s or 10m [default: 30s]
    #[arg(long, value_name = "SPAN", value_parser = moments::seconds, conflicts_with_all = ["once", "watch"])]
    interval: Option<u32>,
    /// Where the server finds a bearer token for it: env:NAME or file:PATH. It takes an admin
    #[arg(long, value_name = "REFERENCE", conflicts_with = "watch")]
    secret: Option<String>,
}

/// `None` for what is written as a path.
fn url_in(operand: &Path) -> Option<Url> {
    operand.to_str().filter(|text| text.contains("://"))?.parse().ok()
}

impl Publish {
    /// The URLs, and the paths.
    pub(super) fn operands(&self) -> (Vec<Url>, Vec<PathBuf>) {
        let paths = self.paths.iter().filter(|path| url_in(path).is_none()).cloned().collect();
        (self.paths.iter().filter_map(|path| url_in(path)).collect(), paths)
    }

    pub(super) fn register(&self, client: &Client, url: &Url, report: &Report) -> Result<()> {
        ensure!(!self.draft, "what is registered by URL is no draft, unless its group requires approval");
        let request = Registration {
            url: url.to_string(),
            id: self.id.clone(),
            version: self.version.clone(),
            artifact_type: self.artifact_type,
            labels: crate::commands::labels(&self.label),
            once: self.following.once,
            interval_seconds: self.following.interval,
            secret: self.following.secret.clone(),
            dry_run: self.dry_run,
        };
        let path = format!("{NATIVE}/groups/{}/registrations", client::segment(&self.group));
        let named = |name: String| Loaded { name, bytes: Vec::new(), media_type: String::new() };
        match client::or_refusal(client.json(client.post(&path).json(&request)))? {
            Ok(Registered { published, address, source }) => {
                if let Some(source) = source.filter(|_| !self.connection.json) {
                    output::note(format_args!("Following {address} as the source {source}."));
                }
                report.published(&named(address), published);
            }
            Err(refusal) => report.refused(&named(url.to_string()), refusal.message, refusal.problems),
        }
        Ok(())
    }
}
