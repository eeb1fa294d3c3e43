//! Finds an agent's card or an MCP server's tools from any address of it, and reads them again later.

mod conditional;
mod places;

use std::fmt;
use std::time::Duration;

use bytes::Bytes;
use cardex_formats::{ArtifactType, Document, syntax};
pub use conditional::{Download, Validators};
pub use places::Place;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use url::Url;

use crate::mcp_client::{McpClient, Offer};
use crate::outbound::{Failure, Outbound};

/// The most bytes in a card.
pub const DOCUMENT_BYTES: usize = 4 << 20;

#[derive(Clone, Copy)]
pub struct Finder<'a> {
    pub outbound: &'a Outbound,
    /// Sent with each request, and not beyond a redirect to another origin.
    pub headers: &'a HeaderMap,
    /// For each place.
    pub time_limit: Duration,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub place: Place,
    pub artifact_type: ArtifactType,
    pub download: Download,
}

/// Each place that was tried, and what came of it. There is at least one.
#[derive(Clone, Debug)]
pub struct NotFound(pub Vec<(Place, Failure)>);

impl Finder<'_> {
    /// `url` is a base, an endpoint, or the document's own address. `wanted` narrows the search to one type.
    pub async fn find(&self, url: &Url, wanted: Option<ArtifactType>) -> Result<Found, NotFound> {
        let mut attempts = Vec::new();
        for mut place in Place::candidates(url, wanted) {
            let failure = match self.read(&mut place, &Validators::default()).await {
                Ok(None) => continue,
                Ok(Some(download)) => match recognise(&place, &download.bytes, wanted) {
                    Ok(artifact_type) => return Ok(Found { place, artifact_type, download }),
                    Err(failure) => failure,
                },
                Err(failure) => failure,
            };
            // The other places are on the same host.
            let is_hopeless = attempts.is_empty() && (failure.is_unsent() || matches!(failure, Failure::TimedOut));
            attempts.push((place, failure));
            if is_hopeless {
                break;
            }
        }
        Err(NotFound(attempts))
    }

    /// What is there now, or `None` if that is what gave `known`. An MCP server's generation is noted in `place`.
    pub async fn read(&self, place: &mut Place, known: &Validators) -> Result<Option<Download>, Failure> {
        match place {
            Place::Document(url) => self.get(url, known, DOCUMENT_BYTES).await,
            Place::Mcp(url, generation) => {
                let Self { outbound, headers, time_limit } = *self;
                // Boxed, since its state is large and most reads are of cards.
                let offer = Box::pin(McpClient { outbound, url, headers, time_limit }.list_tools(*generation)).await?;
                *generation = Some(offer.generation);
                Ok(Some(Download { bytes: server_document(url, offer), ..Download::default() }))
            }
        }
    }
}

/// The type of what was read. It keeps a sign-in page, or an error that came with 200, from being taken for a card.
pub fn recognise(place: &Place, bytes: &[u8], wanted: Option<ArtifactType>) -> Result<ArtifactType, Failure> {
    if matches!(place, Place::Mcp(..)) {
        return Ok(ArtifactType::McpServer);
    }
    let wanted = wanted.or(place.is_well_known().then_some(ArtifactType::AgentCard));
    let json = syntax::text(bytes).and_then(|text| syntax::json(&text)).ok();
    let is_named = json.as_ref().is_some_and(|json| json["name"].is_string());
    // An HTML page may be well-formed XML.
    let detected = ArtifactType::detect(&Document::new(bytes, "application/json"));
    match (wanted, detected.filter(|detected| *detected != ArtifactType::Xml || wanted == Some(*detected))) {
        (Some(ArtifactType::AgentCard), _) if is_named => Ok(ArtifactType::AgentCard),
        (wanted, Some(detected)) if wanted.is_none_or(|wanted| wanted == detected) => Ok(detected),
        _ if json.is_none() => Err(Failure::Unexpected("the reply is not JSON".into())),
        (Some(wanted), _) => Err(Failure::Unexpected(format!("the reply is no {wanted}"))),
        (None, _) => Err(Failure::Unexpected("the reply is of no type that Cardex knows".into())),
    }
}

/// The tools are sorted, so that a server that lists them in any order makes no new version by that.
fn server_document(url: &Url, Offer { info, instructions, mut tools, .. }: Offer) -> Bytes {
    tools.sort_by(|left, right| left["name"].as_str().cmp(&right["name"].as_str()));
    let text = |name: &str| info[name].as_str().filter(|text| !text.is_empty());
    let mut document = json!({
        "name": text("name").or(url.host_str()),
        "title": text("title"),
        "description": text("description").or(instructions.as_deref()),
        "version": text("version"),
        "websiteUrl": text("websiteUrl"),
        "interfaces": [{"url": url[..url::Position::AfterPath], "protocolBinding": "JSONRPC"}],
        "tools": Value::Array(tools),
    });
    document.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    syntax::indented(&document).into()
}

impl NotFound {
    /// The failure that says most: a demand for credentials, or else the first.
    pub fn cause(&self) -> Option<&Failure> {
        let failures = || self.0.iter().map(|(_, failure)| failure);
        let wants_credentials = |failure: &&_| matches!(failure, Failure::Status(s) if matches!(s.as_u16(), 401 | 403));
        failures().find(wants_credentials).or_else(|| failures().next())
    }
}

impl fmt::Display for NotFound {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let attempts: Vec<_> = self.0.iter().map(|(place, failure)| format!("{place}: {failure}")).collect();
        write!(formatter, "no Agent Card or MCP server was found; tried {}", attempts.join("; "))
    }
}

impl std::error::Error for NotFound {}
