//! `cardex publish`.

mod by_url;
mod order;
mod plan;
mod report;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use anyhow::{Result, ensure};
use cardex_api::native::entries::Published;
use cardex_catalog::commands::Outcome;
use cardex_catalog::{ArtifactId, GroupId, VersionId};
use cardex_formats::{ArtifactType, Problem};
use reqwest::Url;
use reqwest::header::CONTENT_TYPE;

use super::status;
use crate::client::{self, Client, Connection, NATIVE};
use crate::documents;
use plan::Planned;
use report::Report;

/// Enough at once for the server to commit them in batches.
const SENDERS: usize = 16;

/// What a document became, once it is published.
type Done = OnceLock<(String, Outcome)>;
/// The name of a reference, and what its target became.
type Target<'a> = (&'a String, &'a (String, Outcome));

/// Publishes documents, or the agent or MCP server at a URL. Publishing the same again changes nothing.
///
/// The type, the id and the version are found in the content. Different documents with one name take their file names.
/// Documents that refer to one another are published in that order, with their references.
/// The server finds the card or the tools at a URL, and follows them from then on.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cardex publish ./cards --group support\n  cardex publish https://agent.example\n  cardex publish --watch http://127.0.0.1:9000"
)]
pub struct Publish {
    /// Files, folders or URLs, or - for standard input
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
    /// A label to set on each entry
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
    /// Stores drafts, which are not discovered
    #[arg(long)]
    draft: bool,
    /// Runs the server's checks, and stores nothing
    #[arg(long)]
    dry_run: bool,
    /// Keeps running, and publishes each change. A URL is then read from this machine, and not by the server
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    following: by_url::Following,
    #[command(flatten)]
    connection: Connection,
}

impl Publish {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        if self.watch {
            return self.watch(&client).map(|()| ExitCode::SUCCESS);
        }
        let (urls, paths) = self.operands();
        self.publish(&client, &urls, &paths).map(status)
    }

    /// Gives whether something was published, and nothing refused.
    fn publish(&self, client: &Client, urls: &[Url], paths: &[PathBuf]) -> Result<bool> {
        let sources = documents::gather(paths)?;
        let count = sources.len() + urls.len();
        ensure!(self.id.is_none() || count == 1, "--id names one document, and {count} were given");
        let report = self.report(count);
        urls.iter().try_for_each(|url| self.register(client, url, &report))?;
        let planned = plan::plan(&sources, self.artifact_type, &report);
        let done = vec![OnceLock::new(); planned.len()];
        let (waves, circular) = order::waves(&planned);
        for one in circular.into_iter().map(|place| &planned[place]) {
            let message = "its references run in a circle, or lead into one, so nothing in it can be published first";
            report.refused(&one.document, message.into(), Vec::new());
        }
        waves.iter().try_for_each(|wave| self.send_all(client, &planned, wave, &done, &report))?;
        report.finish()
    }

    fn report(&self, documents: usize) -> Report {
        Report::new(documents, self.connection.json, self.dry_run)
    }

    /// A refusal of one document lets the others go on; anything else stops them all.
    fn send_all(
        &self,
        client: &Client,
        planned: &[Planned],
        wave: &[usize],
        done: &[Done],
        report: &Report,
    ) -> Result<()> {
        let (queue, failed) = (Mutex::new(wave.iter()), AtomicBool::new(false));
        let next = || queue.lock().ok()?.next().filter(|_| !failed.load(Ordering::Relaxed));
        let work = || {
            while let Some(&place) = next() {
                let one = &planned[place];
                let targets = one.needs.iter().map(|(name, target)| Ok((name, done[*target].get().ok_or(*target)?)));
                let targets: Vec<_> = match targets.collect::<Result<_, usize>>() {
                    Ok(targets) => targets,
                    Err(refused) => {
                        let message = format!("it refers to {}, which was refused", planned[refused].document.name);
                        report.refused(&one.document, message, Vec::new());
                        continue;
                    }
                };
                let remarks = one.warnings.iter().cloned().chain(self.caveat(&targets));
                let sent = client::or_refusal(self.send(client, one, &targets));
                match sent.inspect_err(|_| failed.store(true, Ordering::Relaxed))? {
                    Ok(mut published) => {
                        done[place].get_or_init(|| (published.entry.clone(), published.outcome));
                        published.warnings.extend(remarks);
                        report.published(&one.document, published)
                    }
                    Err(mut refusal) => {
                        refusal.problems.extend(remarks);
                        report.refused(&one.document, refusal.message, refusal.problems)
                    }
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let senders: Vec<_> = (0..SENDERS.min(wave.len())).map(|_| scope.spawn(work)).collect();
            senders.into_iter().try_for_each(|sender| sender.join().expect("a sender does not panic"))
        })
    }

    fn caveat(&self, targets: &[Target]) -> Option<Problem> {
        let (name, _) = targets.iter().find(|(_, (_, outcome))| self.dry_run && *outcome != Outcome::Unchanged)?;
        Some(Problem::new("", format!("it was checked without '{name}', which a dry run does not store")))
    }

    fn send(&self, client: &Client, planned: &Planned, targets: &[Target]) -> Result<Published> {
        let references: Vec<_> = targets.iter().map(|(name, (entry, _))| format!("{name}={entry}")).collect();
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
        query.extend(references.iter().map(|reference| ("reference", Some(reference.as_str()))));
        let request = client.post(&format!("{NATIVE}/groups/{}/entries", client::segment(&self.group)));
        client.json(
            request
                .query(&query)
                .header(CONTENT_TYPE, &planned.document.media_type)
                .body(planned.document.bytes.clone()),
        )
    }
}
