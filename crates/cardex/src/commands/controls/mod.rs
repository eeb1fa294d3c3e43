//! `cardex policy`, `quota`, `inspection` and `credential`, which list, set and remove alike.

mod credential;
mod inspection;
mod policy;
mod quota;

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::governance::Controls;
use cardex_catalog::governance::Terms;
pub use credential::Credentials;
pub use inspection::Inspections;
pub use policy::Policies;
pub use quota::Quotas;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::{self, Connection, NATIVE};
use crate::output;

/// The flags that state one kind of control.
trait Flags: clap::Args {
    type Terms: Terms;
    /// Of the column that [`Self::summary`] fills.
    const HEADING: &str;

    /// Its own fields, as the API takes them. One that is null is left out.
    fn fields(self) -> Result<Value>;
    fn summary(terms: &Self::Terms) -> String;
}

#[derive(clap::Subcommand)]
enum Action<F: Flags> {
    /// Lists them.
    List(Connection),
    /// Creates or replaces one.
    Set {
        /// Letters, digits, hyphens, underscores and full stops
        id: String,
        #[command(flatten)]
        flags: F,
        #[command(flatten)]
        reach: Reach,
        #[command(flatten)]
        connection: Connection,
    },
    /// Removes one.
    Remove {
        /// As `list` shows it
        id: String,
        #[command(flatten)]
        connection: Connection,
    },
}

/// Which calls a control is for.
#[derive(clap::Args, Serialize)]
struct Reach {
    /// Only for these entries, where either half may be *; may be repeated [default: every entry]
    #[arg(long = "target", value_name = "GROUP/ID")]
    targets: Vec<String>,
    /// Only for calls that meet this condition over caller, target, labels, skill, tool and operation
    #[arg(long, value_name = "CEL")]
    when: Option<String>,
    /// What it is for
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
}

impl<F: Flags> Action<F> {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::List(connection) => Self::list(&connection),
            Self::Set { id, flags, reach, connection } => Self::set(&id, terms(flags, &reach)?, &connection),
            Self::Remove { id, connection } => Self::remove(&id, &connection),
        }?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(connection: &Connection) -> Result<()> {
        let client = connection.client()?;
        let all: Controls<F::Terms> = client.json(client.get(&format!("{NATIVE}/{}", F::Terms::PLURAL)))?;
        let row = |(id, terms): (&String, &F::Terms)| {
            let targets = if terms.targets().is_empty() { "*".into() } else { terms.targets().join(",") };
            [id.clone(), F::summary(terms), targets, terms.when().unwrap_or_default().into()]
        };
        match all.len() {
            _ if connection.json => output::json(&all)?,
            0 => output::note(format_args!("There are no {}.", F::Terms::PLURAL)),
            _ => output::table(["ID", F::HEADING, "TARGETS", "WHEN"], all.iter().map(row))?,
        }
        Ok(())
    }

    fn set(id: &str, terms: F::Terms, connection: &Connection) -> Result<()> {
        let client = connection.client()?;
        client.send(client.put(&Self::path(id)).json(&terms))?;
        if connection.json { output::json(&terms) } else { output::line(format_args!("Set {} {id}.", F::Terms::NOUN)) }
    }

    fn remove(id: &str, connection: &Connection) -> Result<()> {
        let client = connection.client()?;
        client.send(client.delete(&Self::path(id)))?;
        match connection.json {
            true => output::json(&json!({"removed": id})),
            false => output::line(format_args!("Removed {} {id}.", F::Terms::NOUN)),
        }
    }

    fn path(id: &str) -> String {
        format!("{NATIVE}/{}/{}", F::Terms::PLURAL, client::segment(id))
    }
}

fn terms<F: Flags>(flags: F, reach: &Reach) -> Result<F::Terms> {
    let mut fields = flags.fields()?;
    for (name, value) in json!(reach).as_object().into_iter().flatten() {
        fields[name] = value.clone();
    }
    typed(fields)
}

fn typed<T: DeserializeOwned>(mut fields: Value) -> Result<T> {
    if let Some(fields) = fields.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    }
    Ok(serde_path_to_error::deserialize(fields)?)
}
