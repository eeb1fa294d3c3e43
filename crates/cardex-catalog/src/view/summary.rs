//! The JSON that stands for an agent in a page of results, written once so that a page only joins bytes.

use cardex_formats::{ArtifactType, Interface, KeyKind};
use serde::Serialize;

use crate::GroupId;
use crate::records::{Artifact, Millis, Version};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AgentSummary<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    group_id: Option<&'a GroupId>,
    artifact_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    version: &'a str,
    owner: &'a str,
    created_on: Millis,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<&'a str>,
    supported_interfaces: &'a [Interface],
    skills: Vec<&'a str>,
    capabilities: Capabilities,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Capabilities {
    streaming: bool,
    push_notifications: bool,
}

/// Empty for what is not an agent.
pub(super) fn of(artifact: &Artifact, latest: &Version) -> Box<[u8]> {
    if artifact.artifact_type != ArtifactType::AgentCard {
        return Box::default();
    }
    let card = &latest.content.description;
    let can = |capability| card.values(KeyKind::Capability).any(|enabled| enabled == capability);
    let summary = AgentSummary {
        group_id: artifact.group.named(),
        artifact_id: &artifact.id,
        name: artifact.metadata.name.as_deref().or(card.name.as_deref()),
        description: artifact.metadata.description.as_deref().or(card.text.as_deref()),
        version: &latest.id,
        owner: &artifact.stamps.owner,
        created_on: artifact.stamps.created_on,
        url: card.interfaces.first().map(|interface| &*interface.url),
        supported_interfaces: &card.interfaces,
        skills: card.values(KeyKind::Skill).collect(),
        capabilities: Capabilities { streaming: can("streaming"), push_notifications: can("pushNotifications") },
    };
    let mut json = Vec::with_capacity(1024);
    serde_json::to_writer(&mut json, &summary).expect("a summary is plain data");
    json.as_slice().into()
}
