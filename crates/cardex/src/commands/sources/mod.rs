//! `cardex sources`.

mod report;

use std::process::ExitCode;

use anyhow::Result;
use cardex_catalog::sources::{SourceKind, SourceTerms};
use cardex_catalog::{EntryName, GroupId, slug};
use cardex_formats::ArtifactType;
use cardex_runtime::sources::report::{SourceList, SourceReport, SyncState};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use report::{print_origin, print_source};

use super::{labels, status};
use crate::client::{self, Connection, NATIVE};
use crate::{moments, output};

/// Follows folders, clusters, manifests and other registries, and shows how that is going.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex sources add manifest https://partner.example --id partner --group partners")]
pub struct Sources {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Adds a source, or changes the one with that id, and syncs it.
    #[command(after_help = "Example:\n  cardex sources add folder /srv/cards --group support --interval 1m")]
    Add(Add),
    /// Lists your sources; an admin sees all.
    #[command(after_help = "Example:\n  cardex sources list --state failing")]
    List {
        /// Only those in this state
        #[arg(long, value_parser = SyncState::ALL.map(SyncState::name))]
        state: Option<String>,
        /// Only those that publish in this group
        #[arg(long, short)]
        group: Option<String>,
        #[command(flatten)]
        connection: Connection,
    },
    /// Shows a source with its entries and what is held back, or where an entry comes from.
    #[command(after_help = "Example:\n  cardex sources show support/translator")]
    Show(Subject),
    /// Syncs a source or one entry now.
    #[command(after_help = "Example:\n  cardex sources refresh support/translator")]
    Refresh(Subject),
    /// Stops following a source. Its entries stay.
    #[command(after_help = "Example:\n  cardex sources remove partner")]
    Remove {
        /// The source's id
        id: String,
        #[command(flatten)]
        connection: Connection,
    },
}

#[derive(clap::Args)]
struct Add {
    /// What is at the location; apicurio is also another Cardex
    #[arg(value_parser = kinds())]
    kind: SourceKind,
    /// A URL, a folder on the server, or a Kubernetes namespace ('*' for all)
    location: String,
    /// The source's id [default: made from the location]
    #[arg(long)]
    id: Option<String>,
    /// The group to publish in
    #[arg(long, short, default_value = "default")]
    group: GroupId,
    /// How often it is read [default: 30s, and 15m for a manifest or a registry]
    #[arg(long, value_name = "SPAN", value_parser = moments::seconds)]
    interval: Option<u32>,
    /// A label selector in Kubernetes, part of a name in an MCP Registry, or a group in Apicurio
    #[arg(long)]
    select: Option<String>,
    /// Takes only documents of this type; may be repeated
    #[arg(long = "type", value_name = "TYPE")]
    types: Vec<ArtifactType>,
    /// A label for each entry that it creates
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
    /// Where the server finds a bearer token for it: env:NAME or file:PATH. It takes an admin
    #[arg(long, value_name = "REFERENCE")]
    secret: Option<String>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(clap::Args)]
struct Subject {
    /// A source's id, or an entry as GROUP/ID
    subject: String,
    #[command(flatten)]
    connection: Connection,
}

impl Sources {
    pub fn run(self) -> Result<ExitCode> {
        match self.action {
            Action::Add(add) => add.run().map(status),
            Action::List { state, group, connection } => list(state, group, &connection).map(|()| ExitCode::SUCCESS),
            Action::Show(subject) => subject.ask(false).map(|_| ExitCode::SUCCESS),
            Action::Refresh(subject) => subject.ask(true).map(status),
            Action::Remove { id, connection } => remove(&id, &connection).map(|()| ExitCode::SUCCESS),
        }
    }
}

impl Add {
    fn run(self) -> Result<bool> {
        let Self { kind, mut location, id, group, interval, select, types, label, secret, connection } = self;
        if kind == SourceKind::Folder {
            location = std::path::absolute(&location)?.display().to_string();
        }
        let id = id.unwrap_or_else(|| default_id(kind, &location));
        let labels = labels(&label);
        let terms = SourceTerms { kind, location, group, interval_seconds: interval, select, types, labels, secret };
        let client = connection.client()?;
        print_source(&client.json(client.put(&path(&id)).json(&terms))?, &connection)
    }
}

impl Subject {
    /// Gives whether all is well.
    fn ask(&self, refreshes: bool) -> Result<bool> {
        let (client, is_entry) = (self.connection.client()?, self.subject.contains('/'));
        let base = if is_entry { client::entry_path(&self.subject.parse::<EntryName>()?) } else { path(&self.subject) };
        let request = match (refreshes, is_entry) {
            (true, _) => client.post(&format!("{base}/refresh")),
            (false, true) => client.get(&format!("{base}/origin")),
            (false, false) => client.get(&base),
        };
        match is_entry {
            true => print_origin(&client.json(request)?, &self.connection),
            false => print_source(&client.json(request)?, &self.connection),
        }
    }
}

fn list(state: Option<String>, group: Option<String>, connection: &Connection) -> Result<()> {
    let (client, mut all) = (connection.client()?, SourceList { count: 0, sources: Vec::new() });
    loop {
        let request = client.get(&format!("{NATIVE}/sources")).query(&[("state", &state), ("group", &group)]);
        let page: SourceList = client.json(request.query(&[("limit", 1000), ("offset", all.count)]))?;
        all.count += page.sources.len();
        let is_last = page.sources.is_empty() || all.count >= page.count;
        all.sources.extend(page.sources);
        if is_last {
            break;
        }
    }
    if connection.json {
        return output::json(&all);
    }
    let row = |SourceReport { id, terms, entry_count, sync, .. }| {
        let (kind, state, synced) =
            (terms.kind.name().into(), sync.state.name().into(), sync.synced_on.unwrap_or_default());
        [id, kind, terms.location, terms.group.to_string(), entry_count.to_string(), state, synced]
    };
    output::table(["ID", "KIND", "LOCATION", "GROUP", "ENTRIES", "STATE", "SYNCED"], all.sources.into_iter().map(row))
}

fn remove(id: &str, connection: &Connection) -> Result<()> {
    let client = connection.client()?;
    client.send(client.delete(&path(id)))?;
    match connection.json {
        true => output::json(&serde_json::json!({"id": id, "outcome": "removed"})),
        false => output::line(format_args!("Removed the source {id}. Its entries stay.")),
    }
}

fn path(id: &str) -> String {
    format!("{NATIVE}/sources/{}", client::segment(id))
}

/// The end of the location, which is what tells folders apart.
fn default_id(kind: SourceKind, location: &str) -> String {
    let place = location.split_once("://").map_or(location, |(_, rest)| rest.split('?').next().unwrap_or(rest));
    let name = slug(&if kind == SourceKind::Kubernetes { format!("kubernetes {place}") } else { place.into() });
    name[name.len().saturating_sub(64)..].trim_start_matches('-').into()
}

fn kinds() -> impl TypedValueParser<Value = SourceKind> {
    PossibleValuesParser::new(SourceKind::ALL.map(SourceKind::name)).try_map(|name| serde_json::from_value(name.into()))
}
