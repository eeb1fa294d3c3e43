//! A release as the API words it.

use std::sync::{Arc, LazyLock};

use cardex_catalog::query::{NamedServer, Release};
use cardex_catalog::records::State;
use cardex_catalog::{Digest, Error, Result};
use cardex_formats::mcp_server::{Listing, Server};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::App;
use crate::listings::{self, Time};

/// The version label that holds the reason for its status.
pub(super) const STATUS_MESSAGE: &str = "mcp.status-message";
const CACHE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Active,
    Deprecated,
    Deleted,
}

#[derive(Serialize)]
pub(super) struct Item<'a> {
    server: Arc<RawValue>,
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

#[derive(Clone)]
struct BySize;

impl Weighter<Digest, Arc<RawValue>> for BySize {
    fn weight(&self, _: &Digest, json: &Arc<RawValue>) -> u64 {
        json.get().len() as u64 + 128
    }
}

impl<'a> Item<'a> {
    pub async fn of(app: &App, server: &NamedServer<'_>, release: &Release<'a>) -> Result<Self> {
        let version = &release.entry.version;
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
        let meta = Meta { official, entry: release.entry.name().to_string() };
        Ok(Self { server: server_json(app, server, release).await?, meta })
    }

    pub async fn all(app: &App, server: &NamedServer<'_>, releases: &[Release<'a>]) -> Result<Vec<Self>> {
        let mut items = Vec::with_capacity(releases.len());
        for release in releases.iter().rev() {
            items.push(Self::of(app, server, release).await?);
        }
        Ok(items)
    }
}

/// It is remembered by a hash of all that it is made from, so it is never stale.
async fn server_json(app: &App, server: &NamedServer<'_>, release: &Release<'_>) -> Result<Arc<RawValue>> {
    static WRITTEN: LazyLock<Cache<Digest, Arc<RawValue>, BySize>> =
        LazyLock::new(|| Cache::with_weighter((CACHE_BYTES >> 10) as usize, CACHE_BYTES, BySize));
    let metadata = &server.entry.artifact.metadata;
    let (title, description) = (metadata.name.as_deref(), metadata.description.as_deref());
    let texts = serde_json::to_vec(&(&server.name, &release.version, title, description)).map_err(Error::internal)?;
    let key = Digest::of(&[&release.entry.version.content.blob.0, &texts]);
    if let Some(json) = WRITTEN.get(&key) {
        return Ok(json);
    }
    let listing = Listing { name: &server.name, version: &release.version, title, description };
    let document = listings::server_document(app, release.entry, listing, Server::into_server_json).await?;
    let json = Arc::from(to_raw_value(&document).map_err(Error::internal)?);
    WRITTEN.insert(key, Arc::clone(&json));
    Ok(json)
}
