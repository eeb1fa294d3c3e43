//! `cardex watch`.

use std::io::{BufRead, BufReader, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use cardex_api::native::ProblemDetails;
use cardex_catalog::EntryName;
use cardex_catalog::changes::{Cursor, Event};
use reqwest::blocking::Response;
use reqwest::header::ACCEPT;

use crate::client::{self, Client, Connection, NATIVE};
use crate::output;

const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Prints changes as they happen, and goes on where it was if the connection breaks.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex watch --group support --after 0 --json")]
pub struct Watch {
    /// Starts after this revision or cursor; 0 is the very start [default: now]
    #[arg(long, value_name = "REVISION")]
    after: Option<Cursor>,
    /// Only entries in this group; may be repeated
    #[arg(long)]
    group: Vec<String>,
    /// Only entries of this type; may be repeated
    #[arg(long = "type", value_name = "TYPE")]
    types: Vec<String>,
    /// Ends after this many changes
    #[arg(long, value_name = "NUMBER")]
    count: Option<u64>,
    #[command(flatten)]
    connection: Connection,
}

impl Watch {
    pub fn run(mut self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let mut stream = self.connect(&client)?;
        while !self.print(stream)? {
            output::note("The connection was lost; trying again.");
            stream = self.reconnect(&client)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn connect(&self, client: &Client) -> Result<Response> {
        let named = |name, values: &[String]| values.iter().map(|value| (name, value.clone())).collect::<Vec<_>>();
        let after = self.after.map(|after| after.to_string());
        let query = [named("group", &self.group), named("type", &self.types), named("after", after.as_slice())];
        let request = client.get(&format!("{NATIVE}/changes")).query(&query.concat());
        client.send(request.header(ACCEPT, "text/event-stream"))
    }

    fn reconnect(&self, client: &Client) -> Result<Response> {
        loop {
            std::thread::sleep(RETRY_PAUSE);
            match self.connect(client) {
                Err(error) if client::may_pass(&error) => {}
                outcome => return outcome,
            }
        }
    }

    /// Returns whether enough changes were printed, or else the stream has ended.
    fn print(&mut self, stream: Response) -> Result<bool> {
        let (mut lines, mut fields) = (BufReader::new(stream).lines().map_while(Result::ok), Vec::new());
        while self.count != Some(0) {
            match lines.next() {
                None => return Ok(false),
                // Only the empty line shows that an event has come whole.
                Some(line) if line.is_empty() => self.take(&std::mem::take(&mut fields))?,
                Some(line) => fields.push(line),
            }
        }
        Ok(true)
    }

    fn take(&mut self, fields: &[String]) -> Result<()> {
        let field = |name| fields.iter().find_map(|line| line.strip_prefix(name));
        match (field("event: "), field("data: ")) {
            (Some("error"), Some(data)) => match serde_json::from_str(data)? {
                ProblemDetails { status: 500.., detail, .. } => output::note(detail),
                ProblemDetails { detail, .. } => bail!(detail),
            },
            (_, Some(data)) => {
                self.show(&serde_json::from_str(data)?)?;
                self.count = self.count.map(|count| count - 1);
            }
            (_, None) => {}
        }
        self.after = field("id: ").map(str::parse).transpose()?.or(self.after);
        Ok(())
    }

    fn show(&self, event: &Event) -> Result<()> {
        if self.connection.json {
            return Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(event)?)?);
        }
        let line = |what: &str, subject: &str| {
            output::line(format_args!("{} {} {what:<8} {subject}", event.revision, event.at))
        };
        for entry in &event.entries {
            let name = EntryName::new(&entry.group_id, &entry.artifact_id, entry.version.as_ref());
            line(&output::word(entry.change), &name.to_string())?;
        }
        match &event.audit {
            Some(audit) if event.entries.is_empty() => line(&audit.action, &audit.subject),
            _ if event.resync => line("resync", "any entry may have come or gone"),
            _ => Ok(()),
        }
    }
}
