//! Who an artifact is shown to.

use cardex_formats::ArtifactType::{self, AgentCard, AgentSkill, Endpoint, McpServer, Workflow};
use serde::{Deserialize, Serialize};

use crate::Settings;
use crate::records::Artifact;

/// The artifact label that sets its visibility.
pub const VISIBILITY_LABEL: &str = "apicurio.agent.visibility";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Public,
    Entitled,
    Private,
}

impl Visibility {
    /// Whether a registry's default is for this type.
    pub fn default_covers(artifact_type: ArtifactType) -> bool {
        matches!(artifact_type, AgentCard | AgentSkill | Endpoint | McpServer | Workflow)
    }

    /// An unknown value counts as private, so that a typo hides rather than shows.
    pub(crate) fn of(artifact: &Artifact, settings: &Settings) -> Self {
        match artifact.metadata.labels.get(VISIBILITY_LABEL).map(|value| value.trim()) {
            Some(value) if value.eq_ignore_ascii_case("public") => Self::Public,
            Some(value) if value.eq_ignore_ascii_case("entitled") => Self::Entitled,
            Some(_) => Self::Private,
            None if Self::default_covers(artifact.artifact_type) => settings.default_visibility,
            None => Self::Entitled,
        }
    }
}
