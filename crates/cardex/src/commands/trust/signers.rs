//! `cardex trust`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::trust::signatures::{SignerList, TrustedSigner};
use cardex_catalog::trust::Requirements;
use serde_json::json;

use super::public_keys;
use crate::client::{self, Connection, NATIVE};
use crate::output;

/// Says whose signatures count, and which groups require a signature or an approval.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardex trust add platform --keys jwks.json\n  cardex trust require production --signature --approval"
)]
pub struct Trust {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Trusts keys or origins under a name, in place of what it had. It takes an admin.
    Add(Add),
    /// Lists the trusted signers.
    List(Connection),
    /// Stops trusting a signer. It takes an admin.
    Remove {
        /// The signer's name
        name: String,
        #[command(flatten)]
        connection: Connection,
    },
    /// Shows what a group requires, and with flags changes it.
    Require(Require),
}

#[derive(clap::Args)]
struct Add {
    /// What to call the signer
    name: String,
    /// A JWKS, a JWK, or a public key in PEM
    #[arg(long, value_name = "FILE", required_unless_present = "origins")]
    keys: Option<PathBuf>,
    /// Trusts any key set that a signature's jku names at this origin; may be repeated
    #[arg(long = "origin", value_name = "URL")]
    origins: Vec<String>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
struct Require {
    /// The group
    group: String,
    /// A new version stays a draft until someone other than its author approves it
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    approval: Option<bool>,
    /// An Agent Card takes the signature of a trusted signer
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    signature: Option<bool>,
    #[command(flatten)]
    connection: Connection,
}

impl Trust {
    pub fn run(self) -> Result<ExitCode> {
        match self.action {
            Action::Add(add) => add.run(),
            Action::List(connection) => list(&connection),
            Action::Remove { name, connection } => remove(&name, &connection),
            Action::Require(require) => require.run(),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Add {
    fn run(self) -> Result<()> {
        let keys = self.keys.as_deref().map(public_keys).transpose()?.unwrap_or_default();
        let (client, signer) = (self.connection.client()?, json!({"keys": keys, "origins": self.origins}));
        client.send(client.put(&path(&self.name)).json(&signer))?;
        if self.connection.json {
            return output::json(&TrustedSigner { name: self.name, keys, origins: self.origins });
        }
        let (keys, origins) = (output::counted(keys.len(), "key"), output::counted(self.origins.len(), "origin"));
        output::line(format_args!("Trusting {}, with {keys} and {origins}.", self.name))
    }
}

impl Require {
    fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let path = format!("{NATIVE}/groups/{}/requirements", client::segment(&self.group));
        let old: Requirements = client.json(client.get(&path))?;
        let (approval, signature) = (self.approval.unwrap_or(old.approval), self.signature.unwrap_or(old.signature));
        let new = Requirements { approval, signature };
        if new != old {
            client.send(client.put(&path).json(&new))?;
        }
        let required = match (approval, signature) {
            _ if self.connection.json => return output::json(&new),
            (true, true) => "approval, and a trusted signature on each Agent Card",
            (true, false) => "approval",
            (false, true) => "a trusted signature on each Agent Card",
            (false, false) => "neither approval nor signatures",
        };
        output::line(format_args!("Group {} requires {required}.", self.group))
    }
}

fn list(connection: &Connection) -> Result<()> {
    let client = connection.client()?;
    let list: SignerList = client.json(client.get(&format!("{NATIVE}/signers")))?;
    let row = |signer: &TrustedSigner| {
        let keys: Vec<_> = signer.keys.iter().map(|key| key.kid.clone().unwrap_or_else(|| key.thumbprint())).collect();
        [signer.name.clone(), keys.join(","), signer.origins.join(",")]
    };
    match list.signers.len() {
        _ if connection.json => output::json(&list)?,
        0 => output::note("No signer is trusted."),
        _ => output::table(["NAME", "KEYS", "ORIGINS"], list.signers.iter().map(row))?,
    }
    Ok(())
}

fn remove(name: &str, connection: &Connection) -> Result<()> {
    let client = connection.client()?;
    client.send(client.delete(&path(name)))?;
    match connection.json {
        true => output::json(&json!({"removed": name})),
        false => output::line(format_args!("No longer trusting {name}.")),
    }
}

fn path(name: &str) -> String {
    format!("{NATIVE}/signers/{}", client::segment(name))
}
