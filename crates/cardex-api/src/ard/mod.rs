//! AI Catalog manifests, and the API of Agentic Resource Discovery.

mod entries;
mod explore;
mod federation;
mod filter;
mod list;
mod manifest;
mod search;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cardex_catalog::{Error, ErrorKind, Result};
pub(crate) use entries::publisher;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Settings;
use crate::http::{Access, Response, Routes, reply};

/// The AI Catalog manifests and ARD.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArdSettings {
    /// Serves search, explore and list.
    pub enabled: bool,
    /// Serves `ai-catalog.json` and `ard.json`.
    pub manifests: bool,
    /// The domain in every identifier; by default the host that the server goes by.
    pub publisher_domain: Option<String>,
    /// The name that manifests give their host.
    pub host_name: String,
    /// The version that manifests state.
    pub spec_version: String,
    /// The most entries in one manifest. It links to further manifests for the rest.
    pub manifest_entries: std::num::NonZeroUsize,
    /// The ARD base URLs of the registries that a federated search goes on to, or refers to.
    #[schemars(with = "Vec<String>")]
    pub upstreams: Vec<url::Url>,
    /// How long a federated search waits for an upstream.
    pub upstream_seconds: u64,
}

impl Default for ArdSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            manifests: true,
            publisher_domain: None,
            host_name: "Cardex".into(),
            spec_version: "1.0".into(),
            manifest_entries: 10_000.try_into().expect("it is not zero"),
            upstreams: Vec::new(),
            upstream_seconds: 3,
        }
    }
}

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    let ArdSettings { enabled, manifests, .. } = settings.ard;
    // Apicurio's SDKs look for these routes under its API's base.
    for (base, api) in
        [("/.well-known", "/.well-known/ard"), ("/apis/registry/v3/well-known", "/apis/registry/v3/well-known/ard")]
    {
        let face = &mut routes.face(base, render);
        if manifests {
            face.get_from_any_origin("/ai-catalog.json", manifest::ai_catalog);
            face.get_from_any_origin("/ard.json", manifest::ai_catalog);
        }
        if manifests || enabled {
            face.get_from_any_origin("/mcp-servers/{groupId}/{artifactId}", entries::server_card);
        }
        let face = &mut routes.face(api, render);
        if enabled {
            face.post("/search", Access::Visible, search::search);
            face.post("/explore", Access::Visible, explore::explore);
            face.get("/agents", Access::Visible, list::list);
            face.get("/agents/{identifier}", Access::Visible, list::one);
        }
    }
}

/// ARD's two members, and those that Apicurio's SDKs read.
fn render(error: &Error, _: &Settings) -> Response {
    let status = reply::status(error.kind);
    let code = match error.kind {
        ErrorKind::Unauthenticated => "UNAUTHENTICATED",
        ErrorKind::Forbidden => "PERMISSION_DENIED",
        ErrorKind::NotFound(_) => "NOT_FOUND",
        _ if status == http::StatusCode::TOO_MANY_REQUESTS => "RATE_LIMIT_EXCEEDED",
        _ if status.is_client_error() => "INVALID_ARGUMENT",
        _ => "INTERNAL_ERROR",
    };
    let body = json!({"errorCode": code, "message": error.message, "status": status.as_u16(), "title": error.message});
    reply::with_status(status, reply::bytes(reply::JSON, body.to_string()))
}

/// Where a page starts. Its token is that number in Base64, as in Apicurio.
fn offset_of(token: Option<&str>) -> Result<usize> {
    let Some(token) = token.filter(|token| !token.is_empty()) else { return Ok(0) };
    let offset = STANDARD.decode(token).ok().and_then(|digits| str::from_utf8(&digits).ok()?.parse::<u32>().ok());
    offset
        .map(|offset| offset as usize)
        .ok_or_else(|| Error::bad_request("the pageToken is not one that this registry gave out"))
}

/// The token of the page that starts at `offset`, if there is one.
fn token_for(offset: usize, total: usize) -> Option<String> {
    (offset < total).then(|| STANDARD.encode(offset.to_string()))
}
