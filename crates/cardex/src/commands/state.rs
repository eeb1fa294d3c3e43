//! `cardex deprecate`, `cardex disable` and `cardex enable`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use cardex_catalog::records::State;
use cardex_catalog::{EntryName, VersionExpression, VersionId};
use serde::Deserialize;
use serde_json::json;

use crate::client::{self, Client, Connection, unless_absent};
use crate::output;

/// Marks a version as deprecated. It is still found and served.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex deprecate support/translator@1.0.0")]
pub struct Deprecate {
    #[command(flatten)]
    target: Target,
}

/// Stops serving a version. The one before it becomes the latest, and an entry with none leaves discovery.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex disable support/translator@1.1.0")]
pub struct Disable {
    #[command(flatten)]
    target: Target,
}

/// Serves a deprecated or disabled version again, or publishes a draft if the rules accept it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex enable support/translator@1.1.0")]
pub struct Enable {
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// GROUP/ID@VERSION, or GROUP/ID for the version that was published last
    entry: EntryName,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Deserialize)]
struct Listed {
    version: VersionId,
}

#[derive(Deserialize)]
struct Page {
    versions: Vec<Listed>,
}

impl Deprecate {
    pub fn run(self) -> Result<ExitCode> {
        self.target.set(State::Deprecated, "Deprecated")
    }
}

impl Disable {
    pub fn run(self) -> Result<ExitCode> {
        self.target.set(State::Disabled, "Disabled")
    }
}

impl Enable {
    pub fn run(self) -> Result<ExitCode> {
        self.target.set(State::Enabled, "Enabled")
    }
}

impl Target {
    fn set(&self, state: State, done: &str) -> Result<ExitCode> {
        let (client, EntryName { group, artifact, .. }) = (self.connection.client()?, &self.entry);
        let entry = EntryName::new(group, artifact, Some(&self.version(&client)?));
        let request = client.put(&format!("{}/state", client::version_path(&entry)));
        client.send(request.json(&json!({"state": state})))?;
        let latest = client.json::<Listed>(client.get(&client::version_path(&EntryName::new(group, artifact, None))));
        match unless_absent(latest)?.map(|latest| latest.version) {
            latest if self.connection.json => {
                output::json(&json!({"entry": entry.to_string(), "state": state, "latest": latest}))
            }
            Some(latest) => output::line(format_args!("{done} {entry}. The latest version is {latest}.")),
            None => output::line(format_args!("{done} {entry}. No version is left to serve.")),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    /// A branch stands for its very last entry, so that running `disable` twice does not take down two versions.
    fn version(&self, client: &Client) -> Result<VersionId> {
        let branch = match self.entry.version.clone().unwrap_or(VersionExpression::LATEST) {
            VersionExpression::Version(version) => return Ok(version),
            VersionExpression::Branch(branch) => branch,
        };
        let path =
            format!("{}/branches/{}/versions?limit=1", client::artifact_path(&self.entry), client::segment(&branch));
        let tip = client.json::<Page>(client.get(&path))?.versions.pop();
        Ok(tip.with_context(|| format!("branch '{branch}' has no versions"))?.version)
    }
}
