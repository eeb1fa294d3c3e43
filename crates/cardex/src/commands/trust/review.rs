//! `cardex review`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use cardex_api::native::trust::reviews::{Proposal, ReviewQueue, Submission};
use cardex_catalog::trust::{Decision, Verdict};
use cardex_catalog::{Digest, EntryName};
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::json;

use crate::client::{self, Client, Connection, NATIVE};
use crate::{input, moments, output};

/// Lists the drafts that wait for approval, shows what one would change, and approves or rejects it.
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:\n  cardex review\n  cardex review approve production/translator\n  cardex review reject production/translator@2.0.0 --reason \"It drops a skill\""
)]
pub struct Review {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    list: List,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Lists the drafts that wait, oldest first.
    List(List),
    /// Shows how a draft differs from the latest version, and its digest.
    Show(Target),
    /// Releases a draft. Without --digest, it shows the difference and asks.
    Approve {
        /// The digest that `review show` printed, so that only what was seen is approved
        #[arg(long)]
        digest: Option<Digest>,
        /// A remark to keep with the approval
        #[arg(long)]
        reason: Option<String>,
        #[command(flatten)]
        target: Target,
    },
    /// Takes a draft out of the queue.
    Reject {
        /// Why, for its author
        #[arg(long)]
        reason: String,
        #[command(flatten)]
        target: Target,
    },
}

#[derive(clap::Args)]
struct List {
    /// Only this group
    #[arg(long, short)]
    group: Option<String>,
    /// Lists those that were rejected instead
    #[arg(long)]
    rejected: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
struct Target {
    /// GROUP/ID for its newest draft, or GROUP/ID@VERSION
    entry: EntryName,
    #[command(flatten)]
    connection: Connection,
}

impl Review {
    pub fn run(self) -> Result<ExitCode> {
        match self.action.unwrap_or(Action::List(self.list)) {
            Action::List(list) => list.run(),
            Action::Show(target) if target.connection.json => output::json(&target.proposal()?),
            Action::Show(target) => print(&target.proposal()?),
            Action::Approve { digest, reason, target } => {
                target.decide(Verdict::Approved, digest.map_or_else(|| target.ask(), Ok)?, reason)
            }
            Action::Reject { reason, target } => {
                target.decide(Verdict::Rejected, target.proposal()?.submission.digest, Some(reason))
            }
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl List {
    fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let query =
            [("group", self.group), ("rejected", Some(self.rejected.to_string())), ("limit", Some("500".into()))];
        let queue: ReviewQueue = client.json(client.get(&format!("{NATIVE}/reviews")).query(&query))?;
        let row = |each: &Submission| {
            let decision = each.decision.as_ref().map_or("waiting".into(), told);
            [
                each.entry.clone(),
                each.artifact_type.to_string(),
                each.authors.join(","),
                moments::shown(each.created_on),
                decision,
            ]
        };
        match queue.count {
            _ if self.connection.json => output::json(&queue)?,
            0 => output::note(if self.rejected { "Nothing was rejected." } else { "Nothing waits for approval." }),
            count => {
                output::table(["ENTRY", "TYPE", "AUTHORS", "CREATED", "DECISION"], queue.reviews.iter().map(row))?;
                if count > queue.reviews.len() {
                    output::note(format_args!("The oldest {} of {count}.", queue.reviews.len()));
                }
            }
        }
        Ok(())
    }
}

impl Target {
    fn request(&self, client: &Client, method: Method) -> RequestBuilder {
        let version = self.entry.version.as_ref().map(ToString::to_string);
        client.request(method, &format!("{}/review", client::entry_path(&self.entry))).query(&[("version", version)])
    }

    fn proposal(&self) -> Result<Proposal> {
        let client = self.connection.client()?;
        client.json(self.request(&client, Method::GET))
    }

    /// The digest of what was shown and agreed to.
    fn ask(&self) -> Result<Digest> {
        let can_ask = input::is_attended() && !self.connection.json;
        ensure!(can_ask, "give --digest, which `cardex review show {}` prints", self.entry);
        let proposal = self.proposal()?;
        print(&proposal)?;
        let answer = input::answer("Approve it? [y/N]")?.unwrap_or_default();
        ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "it was not approved");
        Ok(proposal.submission.digest)
    }

    fn decide(&self, verdict: Verdict, digest: Digest, reason: Option<String>) -> Result<()> {
        let (client, body) =
            (self.connection.client()?, json!({"verdict": verdict, "digest": digest, "reason": reason}));
        let decided: Submission = client.json(self.request(&client, Method::POST).json(&body))?;
        match self.connection.json {
            true => output::json(&decided),
            false => output::line(format_args!("{verdict:?} {}.", decided.entry)),
        }
    }
}

fn print(Proposal { submission, compared, diff, references }: &Proposal) -> Result<()> {
    let authors = submission.authors.join(", ");
    output::line(format_args!("{}{}{authors}", submission.entry, if authors.is_empty() { "" } else { " by " }))?;
    match diff {
        Some(diff) => diff.lines().try_for_each(output::line)?,
        None => output::line(format_args!("It is binary or large; `cardex get {}` has it.", submission.entry))?,
    }
    references.iter().try_for_each(|reference| output::line(format_args!("Reference: {reference}")))?;
    if let Some(compared) = compared {
        for change in &compared.changes {
            let kind = if change.breaking { "breaking" } else { "change" };
            output::line(format_args!("{kind}: {} ({})", change.message, change.path))?;
        }
        let verdict = output::verdict(&compared.changes, compared.bump);
        output::line(format_args!("Against {}: {verdict}", compared.against))?;
    }
    submission.decision.iter().try_for_each(|decision| output::line(format_args!("Decision: {}", told(decision))))?;
    output::line(format_args!("Digest: {}", submission.digest))
}

/// Such as `rejected by release: it drops a skill`.
fn told(decision: &Decision) -> String {
    let by = if decision.by.is_empty() { String::new() } else { format!(" by {}", decision.by) };
    let reason = decision.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{}{by}{reason}", output::word(decision.verdict))
}
