//! What `cardex audit` and `cardex calls` share: each reads a record, newest first.

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::client::{Connection, NATIVE, Page};
use crate::{moments, output};

const PAGE_LIMIT: usize = 1000;

#[derive(clap::Args)]
pub struct Trail {
    /// The name of a user or a key
    #[arg(long)]
    caller: Option<String>,
    /// A span such as 2h or 7d, a date, or a time
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    since: Option<String>,
    /// Likewise
    #[arg(long, value_name = "WHEN", value_parser = moments::ago)]
    until: Option<String>,
    /// The most to list
    #[arg(long, default_value_t = 100)]
    limit: usize,
    #[command(flatten)]
    connection: Connection,
}

impl Trail {
    /// `noun` is what the API at `path` calls its items.
    pub fn print<T: Serialize + DeserializeOwned, const COLUMNS: usize>(
        self,
        (path, noun): (&str, &str),
        filters: &[(&str, Option<String>)],
        heading: [&str; COLUMNS],
        row: fn(T) -> [String; COLUMNS],
    ) -> Result<()> {
        let client = self.connection.client()?;
        let shared = [("caller", self.caller), ("since", self.since), ("until", self.until)];
        let Page { items, next } = client.pages(self.limit, |cursor, lacking| {
            let request = client.get(&format!("{NATIVE}/{path}")).query(filters).query(&shared);
            request.query(&[("cursor", cursor)]).query(&[("limit", lacking.min(PAGE_LIMIT))])
        })?;
        if self.connection.json {
            return output::json(&serde_json::json!({noun: items, "next": next}));
        }
        output::table(heading, items.into_iter().map(row))?;
        if next.is_some() {
            output::note(format_args!("There are older {noun}; raise --limit to see them."));
        }
        Ok(())
    }
}
