//! The list of commands. Each has a module of its own.

mod apply;
mod audit;
mod backup;
mod call;
mod calls;
mod check;
mod completions;
mod controls;
mod delete;
mod diff;
mod export;
mod get;
mod import;
mod init;
mod keys;
mod login;
mod mcp;
mod promote;
mod publish;
mod pull;
mod purge;
mod reference;
mod search;
mod serve;
mod sources;
mod state;
mod trail;
mod trust;
mod uses;
mod versions;
mod watch;
mod workflows;

use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::records::Labels;
use clap::Subcommand;

macro_rules! commands {
    ($($name:ident($arguments:ty),)*) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($name($arguments),)*
        }

        impl Command {
            pub fn run(self) -> Result<ExitCode> {
                match self {
                    $(Self::$name(command) => command.run(),)*
                }
            }
        }
    };
}

commands! {
    Serve(serve::Serve),
    Init(init::Init),
    Publish(publish::Publish),
    Sources(sources::Sources),
    Search(search::Search),
    Call(call::Call),
    Run(workflows::Run),
    Runs(workflows::Runs),
    Get(get::Get),
    Pull(pull::Pull),
    Versions(versions::Versions),
    Diff(diff::Diff),
    Check(check::Check),
    Uses(uses::Uses),
    Promote(promote::Promote),
    Deprecate(state::Deprecate),
    Disable(state::Disable),
    Enable(state::Enable),
    Delete(delete::Delete),
    Purge(purge::Purge),
    Health(trust::Health),
    Sign(trust::Sign),
    Verify(trust::Verify),
    Trust(trust::Trust),
    Review(trust::Review),
    Keys(keys::Keys),
    Policy(controls::Policies),
    Quota(controls::Quotas),
    Inspection(controls::Inspections),
    Credential(controls::Credentials),
    Apply(apply::Apply),
    Audit(audit::Audit),
    Calls(calls::Calls),
    Watch(watch::Watch),
    Backup(backup::Backup),
    Copy(backup::Copy),
    Mcp(mcp::Mcp),
    Export(export::Export),
    Import(import::Import),
    Login(login::Login),
    Logout(login::Logout),
    Completions(completions::Completions),
    Reference(reference::Reference),
}

/// 0 if done, and 1 if refused.
fn status(done: bool) -> ExitCode {
    if done { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// From `KEY=VALUE`, or a key alone.
fn labels(flags: &[String]) -> Labels {
    let pairs = flags.iter().map(|label| label.split_once('=').unwrap_or((label, "")));
    pairs.map(|(key, value)| (key.into(), value.into())).collect()
}
