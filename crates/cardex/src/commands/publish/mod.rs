//! `cardex publish`.

mod plan;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use cardex_api::native::entries::Published;
use cardex_catalog::{ArtifactId, GroupId, VersionId};
use cardex_formats::ArtifactType;
use reqwest::header::CONTENT_TYPE;
use reqwest::{Method, StatusCode};

use super::status;
use crate::client::{self, Client, Connection, NATIVE, Refusal};
use crate::documents;
use plan::Planned;
use report::Report;

/// Enough at once for the server to commit them in batches.
const SENDERS: usize = 16;

/// Publishes documents. Publishing the same again changes nothing.
///
/// The type, the id and the version are found in the content. Different documents with one name take their file names.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex publish ./cards --group support")]
pub struct Publish {
    /// Files or folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The group to publish in
    #[arg(long, short, default_value = "default")]
    group: GroupId,
    /// The id, for one document
    #[arg(long)]
    id: Option<ArtifactId>,
    /// The version
    #[arg(long)]
    version: Option<VersionId>,
    /// The type, if the content does not tell
    #[arg(long = "type", value_name = "TYPE")]
    artifact_type: Option<ArtifactType>,
    /// A label for new entries
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
    /// Stores drafts, which are not discovered
    #[arg(long)]
    draft: bool,
    /// Runs the server's checks, and stores nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    connection: Connection,
}

impl Publish {
    pub fn run(self) -> Result<ExitCode> {
        let sources = documents::gather(&self.paths)?;
        ensure!(self.id.is_none() || sources.len() == 1, "--id names one document, and {} were given", sources.len());
        let report = Report::new(sources.len(), self.connection.json, self.dry_run);
        let planned = plan::plan(&sources, self.artifact_type, &report);
        self.send_all(&self.connection.client()?, &planned, &report)?;
        report.finish().map(status)
    }

    /// A refusal of one document lets the others go on; anything else stops them all.
    fn send_all(&self, client: &Client, planned: &[Planned], report: &Report) -> Result<()> {
        let (queue, failed) = (Mutex::new(planned.iter()), AtomicBool::new(false));
        let next = || queue.lock().ok()?.next().filter(|_| !failed.load(Ordering::Relaxed));
        let work = || {
            while let Some(one) = next() {
                match self.send(client, one).map_err(anyhow::Error::downcast::<Refusal>) {
                    Ok(published) => report.published(&one.document, published),
                    Err(Ok(refusal)) if refusal.status != StatusCode::UNAUTHORIZED => {
                        report.refused(&one.document, refusal.message, refusal.problems)
                    }
                    Err(error) => {
                        failed.store(true, Ordering::Relaxed);
                        return Err(error.map_or_else(|error| error, Into::into));
                    }
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let senders: Vec<_> = (0..SENDERS.min(planned.len())).map(|_| scope.spawn(work)).collect();
            senders.into_iter().try_for_each(|sender| sender.join().expect("a sender does not panic"))
        })
    }

    fn send(&self, client: &Client, planned: &Planned) -> Result<Published> {
        let mut query = vec![
            ("type", Some(planned.artifact_type.name())),
            ("id", self.id.as_deref()),
            ("name", planned.name.as_deref()),
            ("fallbackName", planned.file_name.as_deref()),
            ("version", self.version.as_deref()),
            ("draft", self.draft.then_some("true")),
            ("dryRun", self.dry_run.then_some("true")),
        ];
        query.extend(self.label.iter().map(|label| ("label", Some(label.as_str()))));
        let request =
            client.request(Method::POST, &format!("{NATIVE}/groups/{}/entries", client::segment(&self.group)));
        client.json(
            request
                .query(&query)
                .header(CONTENT_TYPE, &planned.document.media_type)
                .body(planned.document.bytes.clone()),
        )
    }
}
