//! `cardex policy`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::governance::Question;
use cardex_catalog::EntryName;
use cardex_catalog::governance::Policy;
use cardex_runtime::governance::{Explanation, PolicyOutcome};
use serde_json::{Value, json};

use super::{Flags, typed};
use crate::client::{Connection, NATIVE};
use crate::commands::status;
use crate::output::{self, word};

/// Allows and denies calls through the gateway, and explains what would decide one. It takes an admin.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cardex policy set no-deletes --effect deny --when 'tool.startsWith(\"delete\")'\n  \
    cardex policy explain tools/files --caller release-bot --tool read_file"
)]
pub struct Policies {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    #[command(flatten)]
    Edit(super::Action<PolicyFlags>),
    /// Says what would decide a call, without making it. Exits with 1 if it would be refused.
    Explain(Explain),
}

#[derive(clap::Args)]
struct PolicyFlags {
    /// A deny wins. Where any allow policy covers the target, one of them must match
    #[arg(long, value_parser = ["allow", "deny"])]
    effect: String,
    /// It decides nothing, and the record of each call says what it would have done
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
struct Explain {
    /// The agent or MCP server, as GROUP/ID or GROUP/ID@VERSION
    target: EntryName,
    /// The name of a user or a key [default: you]
    #[arg(long, value_name = "NAME")]
    caller: Option<String>,
    /// The caller's role [default: that of a key or a role mapping with the name]
    #[arg(long, value_parser = ["reader", "developer", "admin"])]
    role: Option<String>,
    /// One of the caller's teams; may be repeated
    #[arg(long = "team", value_name = "TEAM")]
    teams: Vec<String>,
    /// Such as CancelTask or tools/list [default: SendMessage, or tools/call with a tool]
    #[arg(long)]
    operation: Option<String>,
    /// The skill by which the agent is chosen
    #[arg(long)]
    skill: Option<String>,
    /// The MCP tool
    #[arg(long)]
    tool: Option<String>,
    /// Also tries an unsaved deny policy with this condition
    #[arg(long, value_name = "CEL")]
    try_deny: Option<String>,
    /// Also tries an unsaved allow policy with this condition
    #[arg(long, value_name = "CEL")]
    try_allow: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

impl Policies {
    pub fn run(self) -> Result<ExitCode> {
        match self.action {
            Action::Edit(action) => action.run(),
            Action::Explain(explain) => explain.run(),
        }
    }
}

impl Flags for PolicyFlags {
    type Terms = Policy;
    const HEADING: &str = "EFFECT";

    fn fields(self) -> Result<Value> {
        Ok(json!({"effect": self.effect, "dryRun": self.dry_run}))
    }

    fn summary(policy: &Policy) -> String {
        effect(policy.effect, policy.dry_run)
    }
}

impl Explain {
    fn run(self) -> Result<ExitCode> {
        let draft = |(effect, when): (&str, Option<String>)| {
            Some((format!("unsaved-{effect}"), json!({"effect": effect, "when": when?})))
        };
        let drafts: Value =
            [("deny", self.try_deny), ("allow", self.try_allow)].into_iter().filter_map(draft).collect();
        let question: Question = typed(json!({
            "target": self.target.to_string(), "caller": self.caller, "role": self.role, "teams": self.teams,
            "operation": self.operation, "skill": self.skill, "tool": self.tool, "policies": drafts,
        }))?;
        let client = self.connection.client()?;
        let answer: Explanation = client.json(client.post(&format!("{NATIVE}/explain")).json(&question))?;
        if self.connection.json { output::json(&answer) } else { print(&answer) }?;
        Ok(status(answer.allowed))
    }
}

fn print(answer: &Explanation) -> Result<()> {
    output::line(format_args!("{}: {}.", if answer.allowed { "Allowed" } else { "Refused" }, answer.reason))?;
    let row = |each: &PolicyOutcome| {
        let cause = each.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
        [each.id.to_string(), effect(each.effect, each.dry_run), word(each.outcome) + &cause]
    };
    if !answer.policies.is_empty() {
        output::table(["POLICY", "EFFECT", "OUTCOME"], answer.policies.iter().map(row))?;
    }
    let others =
        [("Quotas", &answer.quotas), ("Inspections", &answer.inspections), ("Credentials", &answer.credentials)];
    let mut applying = others.into_iter().filter(|(_, ids)| answer.allowed && !ids.is_empty());
    applying.try_for_each(|(kind, ids)| output::line(format_args!("{kind}: {}", ids.join(", "))))
}

fn effect(effect: cardex_catalog::governance::Effect, dry_run: bool) -> String {
    word(effect) + if dry_run { " (dry run)" } else { "" }
}
