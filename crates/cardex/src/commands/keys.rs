//! `cardex keys`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::access::{self, Key, KeyRequest};
use cardex_catalog::Role;
use cardex_catalog::access::KEY_PREFIX;

use crate::client::{self, Connection, NATIVE};
use crate::{input, moments, output};

/// Creates, lists and revokes API keys. It takes an admin.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex keys create deploy --role developer --group payments --expires 90d")]
pub struct Keys {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Creates a key and prints it, this once.
    Create(Create),
    /// Lists the keys, without their secrets.
    List(Connection),
    /// Revokes a key.
    Revoke {
        /// The key's id, or the key itself
        id: String,
        #[command(flatten)]
        connection: Connection,
    },
    /// Asks for a password, or reads one from standard input, and prints its hash for a local user in cardex.toml.
    HashPassword,
}

#[derive(clap::Args)]
struct Create {
    /// Whom the key signs in. Keys with one name own the same entries and hold the same grants
    name: String,
    /// With none, it holds only what is granted to its name
    #[arg(long, default_value = "reader", value_parser = ["none", "reader", "developer", "admin"])]
    role: String,
    /// Limits it to a group; may be repeated
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<String>,
    /// A span such as 90d or 12h, a date, or a time [default: never]
    #[arg(long, value_name = "WHEN", value_parser = moments::ahead)]
    expires: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

impl Keys {
    pub fn run(self) -> Result<ExitCode> {
        match self.action {
            Action::Create(create) => create.run(),
            Action::List(connection) => list(&connection),
            Action::Revoke { id, connection } => revoke(&id, &connection),
            Action::HashPassword => output::line(cardex_api::hash_password(&input::secret("Password")?)?),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Create {
    fn run(self) -> Result<()> {
        let client = self.connection.client()?;
        let role = [Role::Reader, Role::Developer, Role::Admin].into_iter().find(|role| role.name() == self.role);
        let request = KeyRequest { name: self.name, role, groups: self.groups, expires_on: self.expires };
        let key: Key = client.json(client.post(&format!("{NATIVE}/keys")).json(&request))?;
        if self.connection.json {
            return output::json(&key);
        }
        output::note(format_args!("Created key {} for {}. It cannot be shown again.", key.id, key.name));
        output::line(key.secret.unwrap_or_default())
    }
}

fn list(connection: &Connection) -> Result<()> {
    let client = connection.client()?;
    let list: access::Keys = client.json(client.get(&format!("{NATIVE}/keys")))?;
    if connection.json {
        return output::json(&list);
    }
    let row = |key: Key| {
        let role = key.role.map_or("none", Role::name).into();
        [key.id, key.name, role, key.groups.join(","), key.state, key.expires_on.unwrap_or_default()]
    };
    output::table(["ID", "NAME", "ROLE", "GROUPS", "STATE", "EXPIRES"], list.keys.into_iter().map(row))
}

fn revoke(id: &str, connection: &Connection) -> Result<()> {
    // A secret stays out of the path, which is logged.
    let id = id.strip_prefix(KEY_PREFIX).and_then(|rest| rest.split('_').next()).unwrap_or(id);
    let client = connection.client()?;
    let key: Key = client.json(client.delete(&format!("{NATIVE}/keys/{}", client::segment(id))))?;
    if connection.json { output::json(&key) } else { output::line(format_args!("Revoked key {id} of {}.", key.name)) }
}
