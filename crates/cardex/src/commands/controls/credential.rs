//! `cardex credential`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use cardex_catalog::governance::{Auth, Credential};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Flags, typed};
use crate::client::{Connection, NATIVE};
use crate::output::{self, word};

/// Has the gateway sign in to agents and MCP servers for the callers that --when names. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex credential set billing --prefix https://billing.example.com/a2a \
    --kind bearer --secret env:BILLING_TOKEN --when '\"finance\" in caller.teams'")]
pub struct Credentials {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    #[command(flatten)]
    Edit(Box<super::Action<CredentialFlags>>),
    /// Signs the tokens that say who called with a new key. The last one stays published until the next rotation.
    RotateKey(Connection),
}

#[derive(clap::Args)]
struct CredentialFlags {
    /// It is sent only to this origin, at this path or below
    #[arg(long, value_name = "URL", requires = "when")]
    prefix: String,
    /// Uses it only where a binding of this group names it; may be repeated
    #[arg(long = "bindings", value_name = "GROUP")]
    bindings: Vec<String>,
    #[command(flatten)]
    auth: AuthFlags,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "camelCase")]
struct AuthFlags {
    /// How it is obtained
    #[arg(long, value_parser = [
        "api-key", "bearer", "basic", "client-credentials", "id-token", "service-account", "workload-exchange",
        "user-exchange", "caller-token",
    ])]
    kind: String,
    /// Where the server finds the secret: env:NAME or file:PATH
    #[arg(long, value_name = "REFERENCE")]
    secret: Option<String>,
    /// For api-key and caller-token [default: X-API-Key, X-Cardex-Caller]
    #[arg(long, value_name = "NAME")]
    header: Option<String>,
    /// For basic
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// The OAuth 2 token endpoint
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
    /// The OAuth 2 client
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// Where the client's id and secret go [default: header]
    #[arg(long, value_parser = ["header", "body"])]
    client_auth: Option<String>,
    /// A scope to ask for; may be repeated
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<String>,
    /// Whom the token is for
    #[arg(long)]
    audience: Option<String>,
    /// The resource indicator of RFC 8707
    #[arg(long, value_name = "URL")]
    resource: Option<String>,
    /// Where the server finds the workload's token: env:NAME or file:PATH
    #[arg(long, value_name = "REFERENCE")]
    subject_token: Option<String>,
    /// The type of the token that is exchanged
    #[arg(long, value_name = "URN")]
    subject_token_type: Option<String>,
}

impl Credentials {
    pub fn run(self) -> Result<ExitCode> {
        let connection = match self.action {
            Action::Edit(action) => return action.run(),
            Action::RotateKey(connection) => connection,
        };
        let client = connection.client()?;
        client.send(client.post(&format!("{NATIVE}/signing-keys")))?;
        match connection.json {
            true => output::json(&client.json::<Value>(client.get(&format!("{NATIVE}/jwks.json")))?),
            false => output::line("Tokens are now signed with a new key."),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Flags for CredentialFlags {
    type Terms = Credential;
    const HEADING: &str = "SENDS";

    fn fields(self) -> Result<Value> {
        let auth: Auth = typed(json!(self.auth)).with_context(|| format!("the flags do not fit {}", self.auth.kind))?;
        Ok(json!({"prefix": self.prefix, "bindings": self.bindings, "auth": auth}))
    }

    fn summary(credential: &Credential) -> String {
        format!("{} to {}", word(&json!(credential.auth)["kind"]), credential.prefix)
    }
}
