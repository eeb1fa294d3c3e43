//! The JSON that stands for an agent in a page of results, written once so that a page only joins bytes.

use std::sync::Arc;

use cardex_formats::{ArtifactType, Interface, KeyKind};
use serde::Serialize;

use crate::GroupId;
use crate::records::{Artifact, Millis, Version};

/// An agent as an item of `/.well-known/agents`. It is empty for anything else.
#[derive(Debug, Default)]
pub struct Summary {
    /// All of the JSON, or all up to the text of `shared`.
    json: Box<[u8]>,
    /// The card's description, which can be most of a card, is not held twice if it needs no escaping.
    shared: Option<Arc<str>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AgentSummary<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group_id: Option<&'a GroupId>,
    artifact_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    version: &'a str,
    owner: &'a str,
    created_on: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    supported_interfaces: &'a [Interface],
    skills: Vec<&'a str>,
    capabilities: Capabilities,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    streaming: bool,
    push_notifications: bool,
}

/// What follows the last text in an object.
const CLOSING: &[u8] = br#""}"#;

impl Summary {
    pub fn size(&self) -> usize {
        self.json.len() + self.shared.as_ref().map_or(0, |text| text.len() + CLOSING.len())
    }

    pub fn write_to(&self, page: &mut Vec<u8>) {
        page.extend_from_slice(&self.json);
        if let Some(text) = &self.shared {
            page.extend_from_slice(text.as_bytes());
            page.extend_from_slice(CLOSING);
        }
    }

    pub(super) fn of(artifact: &Artifact, latest: &Version) -> Self {
        if artifact.artifact_type != ArtifactType::AgentCard {
            return Self::default();
        }
        Self::reached_at(artifact, latest, &latest.content.description.interfaces)
    }

    /// For an agent whose address depends on the request, as a workflow's does.
    pub fn reached_at(artifact: &Artifact, latest: &Version, interfaces: &[Interface]) -> Self {
        let card = &latest.content.description;
        let can = |capability| card.values(KeyKind::Capability).any(|enabled| enabled == capability);
        let is_plain = |text: &Arc<str>| text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\');
        let shared = card.text.clone().filter(|text| artifact.metadata.description.is_none() && is_plain(text));
        let summary = AgentSummary {
            group_id: artifact.group.named(),
            artifact_id: &artifact.id,
            name: artifact.metadata.name.as_deref().or(card.name.as_deref()),
            description: shared
                .as_ref()
                .map(|_| "")
                .or(artifact.metadata.description.as_deref())
                .or(card.text.as_deref()),
            version: &latest.id,
            owner: &artifact.stamps.owner,
            created_on: artifact.stamps.created_on,
            url: interfaces.first().map(|interface| &*interface.url),
            supported_interfaces: interfaces,
            skills: card.values(KeyKind::Skill).collect(),
            capabilities: Capabilities { streaming: can("streaming"), push_notifications: can("pushNotifications") },
        };
        let mut json = Vec::with_capacity(1024);
        serde_json::to_writer(&mut json, &summary).expect("a summary is plain data");
        let end = json.len() - shared.as_ref().map_or(0, |_| CLOSING.len());
        Self { json: json[..end].into(), shared }
    }
}
