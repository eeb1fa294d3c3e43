//! Which agent a name means, and how it is reached.

use std::sync::Arc;

use cardex_a2a::{Endpoint, Error, Protocol, Result};
use cardex_catalog::{EntryName, Reader, VersionEntry, VersionExpression, VersionPath};
use cardex_formats::{ArtifactType, Description, Interface, KeyKind};

#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub endpoint: Endpoint<'a>,
    pub streams: bool,
}

impl<'a> Target<'a> {
    /// The card that a name means for this reader: its pinned version, or else the latest.
    pub fn resolve(reader: Reader<'a>, name: &EntryName) -> cardex_catalog::Result<&'a Arc<VersionEntry>> {
        let EntryName { group, artifact, version } = name.clone();
        let path = VersionPath { group, artifact, version: version.unwrap_or(VersionExpression::LATEST) };
        reader.discovered(ArtifactType::AgentCard, &path)
    }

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
        Ok(Self { endpoint, streams: card.values(KeyKind::Capability).any(|capability| capability == "streaming") })
    }
}
