//! `cardex health`.

use std::process::ExitCode;

use anyhow::Result;
use cardex_api::native::trust::health::{EntryHealth, HealthList};
use cardex_catalog::EntryName;
use cardex_catalog::health::Health as Status;
use serde_json::json;

use crate::client::{self, Client, Connection, NATIVE};
use crate::{moments, output};

/// Shows which entries are up and which are down, or one entry's changes of state.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardex health --down\n  cardex health support/translator\n  cardex health support/translator --heartbeat 90"
)]
pub struct Health {
    /// GROUP/ID; without it, all that are checked
    entry: Option<EntryName>,
    /// First says that the entry is up, and is down unless this is said again within SECONDS
    #[arg(long, value_name = "SECONDS", requires = "entry")]
    heartbeat: Option<u32>,
    /// Only this group
    #[arg(long, short, conflicts_with = "entry")]
    group: Option<String>,
    /// Only those that are down
    #[arg(long, conflicts_with = "entry")]
    down: bool,
    /// How many to show
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=500))]
    limit: u32,
    /// How many to skip
    #[arg(long, default_value_t = 0)]
    offset: u32,
    #[command(flatten)]
    connection: Connection,
}

impl Health {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        self.entry.as_ref().map_or_else(|| self.list(&client), |entry| self.show(&client, entry))?;
        Ok(ExitCode::SUCCESS)
    }

    fn list(&self, client: &Client) -> Result<()> {
        let request = client
            .get(&format!("{NATIVE}/health"))
            .query(&[("group", self.group.as_deref()), ("healthy", self.down.then_some("false"))])
            .query(&[("offset", self.offset), ("limit", self.limit)]);
        let list: HealthList = client.json(request)?;
        if self.connection.json {
            return output::json(&list);
        }
        if list.up + list.down == 0 {
            output::note("Nothing is checked. Publish an entry by its URL, or with --label cardex.health=probe.");
            return Ok(());
        }
        table(list.entries.iter().filter_map(|each| Some((&*each.entry, each.last.as_ref()?))))?;
        let more = if list.entries.len() < list.count { "; --offset and --limit show more" } else { "" };
        output::note(format_args!("{} up, {} down{more}.", list.up, list.down));
        Ok(())
    }

    fn show(&self, client: &Client, entry: &EntryName) -> Result<()> {
        let path = client::entry_path(entry);
        if let Some(seconds) = self.heartbeat {
            let request = client.post(&format!("{path}/heartbeat"));
            client.send(request.json(&json!({"ttlSeconds": seconds})))?;
        }
        let health: EntryHealth = client.json(client.get(&format!("{path}/health")))?;
        match &health.last {
            _ if self.connection.json => output::json(&health),
            None => output::line(format_args!("Nothing checks {}.", health.entry)),
            Some(last) => {
                let earlier = health.history.iter().flatten().skip(1);
                table([last].into_iter().chain(earlier).map(|status| (&*health.entry, status)))
            }
        }
    }
}

fn table<'a>(rows: impl Iterator<Item = (&'a str, &'a Status)>) -> Result<()> {
    let row = |(entry, status): (&str, &Status)| {
        let latency = status.latency_ms.map(|latency| format!("{latency} ms")).unwrap_or_default();
        let (by, why) = (output::word(status.by), status.reason.clone().unwrap_or_default());
        [entry.into(), status.state.name().into(), moments::shown(status.since), latency, by, why]
    };
    output::table(["ENTRY", "STATE", "SINCE", "LATENCY", "BY", "WHY"], rows.map(row))
}
