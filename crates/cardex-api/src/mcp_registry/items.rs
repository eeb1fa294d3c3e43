//! A release as the API words it.

use cardex_catalog::query::{NamedServer, Release};
use cardex_catalog::records::State;
use cardex_catalog::{Error, Result};
use cardex_formats::mcp_server::{Listing, Server};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::to_raw_value;

use crate::App;
use crate::listings::{self, Time};
use crate::written::{Form, Json};

/// The version label that holds the reason for its status.
pub(super) const STATUS_MESSAGE: &str = "mcp.status-message";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Active,
    Deprecated,
    Deleted,
}

#[derive(Serialize)]
struct Item<'a> {
    server: Value,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Serialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol.registry/official")]
    official: Official<'a>,
    /// The same version in the other faces.
    #[serde(rename = "cardex/entry")]
    entry: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Official<'a> {
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_message: Option<&'a String>,
    published_at: Time,
    updated_at: Time,
    is_latest: bool,
}

pub(super) async fn one(app: &App, server: &NamedServer<'_>, release: &Release) -> Result<Json> {
    let form = Form::new("mcp-registry", (&server.name, &release.version, release.is_latest, release.is_deleted));
    let write = async || to_raw_value(&item(app, server, release).await?).map_err(Error::internal);
    form.of_version(server.entry, &release.entry).get_or_make(write).await
}

/// Newest first.
pub(super) async fn all(app: &App, server: &NamedServer<'_>, releases: &[&Release]) -> Result<Vec<Json>> {
    let mut items = Vec::with_capacity(releases.len());
    for release in releases.iter().rev() {
        items.push(one(app, server, release).await?);
    }
    Ok(items)
}

async fn item<'a>(app: &App, server: &NamedServer<'_>, release: &'a Release) -> Result<Item<'a>> {
    let (version, metadata) = (&release.entry.version, &server.entry.artifact.metadata);
    let status = match version.state {
        _ if release.is_deleted => Status::Deleted,
        State::Deprecated | State::Sunset => Status::Deprecated,
        _ => Status::Active,
    };
    let official = Official {
        status,
        status_message: version.metadata.labels.get(STATUS_MESSAGE),
        published_at: Time(version.stamps.created_on),
        updated_at: Time(release.updated_on),
        is_latest: release.is_latest,
    };
    let (title, description) = (metadata.name.as_deref(), metadata.description.as_deref());
    let listing = Listing { name: &server.name, version: &release.version, title, description };
    let server = listings::server_document(app, &release.entry, listing, Server::into_server_json).await?;
    Ok(Item { server, meta: Meta { official, entry: release.entry.name().to_string() } })
}
