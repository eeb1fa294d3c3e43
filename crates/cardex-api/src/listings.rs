//! How an entry is written in the open catalogs, where more than one of them needs it.

pub(crate) use cardex_catalog::escaping::segment;
use cardex_catalog::records::Millis;
use cardex_catalog::{Error, Result, VersionEntry};
use cardex_formats::mcp_server::{Listing, Server};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::App;
use crate::http::body::off_thread_if_large;

/// A time, written as RFC 3339 has it.
pub(crate) struct Time(pub Millis);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&jiff::Timestamp::from_millisecond(self.0).map_err(serde::ser::Error::custom)?)
    }
}

impl Time {
    /// Also takes a date alone, for its start in UTC.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        // An unescaped `+` in a query arrives as a space.
        let text = if text.len() == 10 { format!("{text}T00:00:00Z") } else { text.replace(' ', "+") };
        let time = text.parse::<jiff::Timestamp>().map(|time| Self(time.as_millisecond()));
        time.map_err(|_| Error::bad_request(format!("{name} must be a time such as 2026-01-31T12:00:00Z")))
    }
}

/// Where a version of a skill is downloaded, below the base URL.
pub(crate) fn skill_archive(skill: &VersionEntry) -> String {
    let (group, id, version) = (segment(&skill.scope.group), segment(&skill.scope.id), segment(&skill.version.id));
    format!("/.well-known/agent-skills/{group}/{id}/{version}/skill.zip")
}

/// A version of an MCP server, in the form that `write` gives it.
pub(crate) async fn server_document(
    app: &App,
    entry: &VersionEntry,
    listing: Listing<'_>,
    write: fn(Server, Listing) -> Value,
) -> Result<Value> {
    Ok(write(server(app, entry).await?, listing))
}

pub(crate) async fn server(app: &App, entry: &VersionEntry) -> Result<Server> {
    // The validity level NONE lets in what cannot be read, and that must not fail a whole page.
    off_thread_if_large(app.catalog.content(entry).await?, |bytes| Ok(Server::read(bytes).unwrap_or_default())).await
}
