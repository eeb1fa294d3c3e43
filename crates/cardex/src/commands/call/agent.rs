//! The agent that is called: a registered one behind the registry's pipeline, or one whose card is at a URL.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use cardex_a2a::{Endpoint, ErrorKind, Outcome, Params, Protocol};
use cardex_catalog::EntryName;
use cardex_formats::{ArtifactType, Description, Document};
use cardex_runtime::calls::{Egress, Target};
use cardex_runtime::finder::{Finder, Found};
use cardex_runtime::outbound::{Outbound, OutboundSettings};
use reqwest::Url;
use reqwest::header::HeaderMap;

use crate::client::{Client, HOW_TO_SIGN_IN, segment};

const CARD_LIMIT: Duration = Duration::from_secs(30);
/// The registry has a shorter limit of its own.
const REPLY_LIMIT: Duration = Duration::from_secs(3600);

pub enum Address {
    /// The path of an agent or a skill in the registry.
    Relayed(String),
    Url(Url),
}

pub struct Agent {
    egress: Egress,
    way: Way,
    headers: HeaderMap,
}

enum Way {
    /// The registry's address for the agent.
    Relayed(Url),
    Direct(Description),
}

impl Address {
    pub fn of_agent(text: &str) -> Result<Self> {
        Ok(if text.contains("://") { Self::Url(text.parse()?) } else { Self::Relayed(relay_path(&text.parse()?)) })
    }

    pub fn of_skill(text: &str) -> Result<Self> {
        let (group, skill) = text.split_once('/').context("a skill is named GROUP/SKILL")?;
        Ok(Self::Relayed(format!("/gateway/skills/{}/{}", segment(&group.replace("%2F", "/")), segment(skill))))
    }
}

impl Agent {
    pub async fn at(address: &Address, registry: &Client, mut headers: HeaderMap) -> Result<Self> {
        let outbound = Outbound::new(&OutboundSettings::default(), true)?;
        let path = if let Address::Relayed(path) = address { path } else { "" };
        let to_registry = registry.post(path).build()?;
        let way = match address {
            Address::Relayed(_) => Way::Relayed(to_registry.url().clone()),
            Address::Url(url) => Way::Direct(card(&outbound, url, &headers).await?),
        };
        // The registry's token goes to the registry alone.
        if way.target()?.endpoint.url.parse().is_ok_and(|url: Url| url.origin() == to_registry.url().origin()) {
            headers.extend(to_registry.headers().clone());
        }
        Ok(Self { egress: Egress::new(outbound), way, headers })
    }

    pub async fn send(&self, params: Params) -> Result<Outcome> {
        let target = self.way.target()?;
        let asked = tokio::time::timeout(REPLY_LIMIT, self.egress.ask(target, params.into(), self.headers.clone()));
        let error = match asked.await.context("the agent's reply did not begin within an hour")? {
            Ok(reply) => return Ok(reply.outcome),
            Err(error) => error,
        };
        match (error.kind, &self.way) {
            (ErrorKind::Unauthenticated, Way::Relayed(_)) => bail!("{error}; {HOW_TO_SIGN_IN}"),
            (ErrorKind::Unauthenticated, _) => bail!("{error}; give the agent's credentials with --header"),
            // An error that came as a reply has details, and names the agent already.
            (ErrorKind::Unreachable, _) if error.details.is_empty() => bail!("{}: {error}", target.endpoint.url),
            _ => Err(error.into()),
        }
    }
}

impl Way {
    fn target(&self) -> Result<Target<'_>> {
        match self {
            Self::Relayed(url) => Ok(Target {
                endpoint: Endpoint { url: url.as_str(), protocol: Protocol::JsonRpc, tenant: "" },
                streams: true,
            }),
            Self::Direct(card) => Target::of(card).context("the agent cannot be called"),
        }
    }
}

fn relay_path(EntryName { group, artifact, version }: &EntryName) -> String {
    let pin = version.as_ref().map(|version| format!("/versions/{}", segment(&version.to_string())));
    format!("/gateway/agents/{}/{}{}", segment(group), segment(artifact), pin.unwrap_or_default())
}

async fn card(outbound: &Outbound, url: &Url, headers: &HeaderMap) -> Result<Description> {
    let finder = Finder { outbound, headers, time_limit: CARD_LIMIT };
    let Found { place, download, .. } = finder.find(url, Some(ArtifactType::AgentCard)).await?;
    let read = ArtifactType::AgentCard.analyze(&Document::new(&download.bytes, "application/json"));
    Ok(read.with_context(|| format!("{} is no Agent Card", place.address()))?.description)
}
