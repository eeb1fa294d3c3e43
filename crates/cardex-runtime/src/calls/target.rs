//! Which entry a name means, and how it is reached.

use std::sync::Arc;

use cardex_a2a::{Endpoint, Error, Protocol, Result};
use cardex_catalog::{EntryName, Reader, VersionEntry, VersionExpression, VersionPath};
use cardex_formats::{ArtifactType, Description, Interface, KeyKind, syntax};
use serde_json::Value;

use super::{Hosted, Pipeline};

#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub endpoint: Endpoint<'a>,
    pub streams: bool,
}

impl<'a> Target<'a> {
    /// The first interface of a card that we speak.
    pub fn of(card: &'a Description) -> Result<Self> {
        let endpoint = |interface: &'a Interface| {
            let protocol = Protocol::find(&interface.protocol_binding, &interface.protocol_version)?;
            Some(Endpoint { url: &interface.url, protocol, tenant: interface.tenant.as_deref().unwrap_or_default() })
        };
        let endpoint = card.interfaces.iter().find_map(endpoint).ok_or_else(|| {
            let known = Protocol::ALL.map(|protocol| protocol.to_string()).join(", ");
            Error::unsupported(format!("its card lists no interface of these kinds: {known}"))
        })?;
        Ok(Self { endpoint, streams: Self::streams(card) })
    }

    pub fn streams(agent: &Description) -> bool {
        agent.values(KeyKind::Capability).any(|capability| capability == "streaming")
    }
}

impl Pipeline {
    /// The agent that a name means for this reader, whether it has a card or is hosted.
    pub fn resolve<'a>(&self, reader: Reader<'a>, name: &EntryName) -> cardex_catalog::Result<&'a Arc<VersionEntry>> {
        resolve_as(ArtifactType::AgentCard, reader, name).or_else(|absent| {
            let own_type = reader.artifact(&name.group, &name.artifact)?.scope.artifact_type;
            resolve_as(self.host_of(own_type).ok_or(absent)?.artifact_type(), reader, name)
        })
    }

    /// The agent's own card, in the shape of A2A 1.0.
    pub async fn card(&self, entry: &Arc<VersionEntry>) -> cardex_catalog::Result<Value> {
        if let Some(hosted) = self.host_of(entry.scope.artifact_type) {
            return hosted.card(entry).await;
        }
        let bytes = self.catalog.content(entry).await?;
        let read = syntax::text(&bytes).and_then(|text| syntax::json_or_yaml(&text)).ok().filter(Value::is_object);
        let unreadable = || cardex_catalog::Error::bad_request(format!("the card of {} is no object", entry.name()));
        let mut card = read.ok_or_else(unreadable)?;
        cardex_a2a::card::upgrade(&mut card);
        Ok(card)
    }

    pub(super) fn host_of(&self, artifact_type: ArtifactType) -> Option<&Arc<dyn Hosted>> {
        self.hosted.get().filter(|hosted| hosted.artifact_type() == artifact_type)
    }
}

/// The pinned version, or else the latest.
pub(super) fn resolve_as<'a>(
    artifact_type: ArtifactType,
    reader: Reader<'a>,
    name: &EntryName,
) -> cardex_catalog::Result<&'a Arc<VersionEntry>> {
    let EntryName { group, artifact, version } = name.clone();
    reader.discovered(
        artifact_type,
        &VersionPath { group, artifact, version: version.unwrap_or(VersionExpression::LATEST) },
    )
}
