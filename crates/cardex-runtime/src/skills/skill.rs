//! The five skills that the registry's Agent Card advertises.

use std::str::FromStr;

use cardex_catalog::{Error, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skill {
    SchemaValidation,
    SchemaSearch,
    ArtifactManagement,
    CompatibilityCheck,
    AgentDiscovery,
}

impl Skill {
    pub const ALL: [Self; 5] = [
        Self::SchemaValidation,
        Self::SchemaSearch,
        Self::ArtifactManagement,
        Self::CompatibilityCheck,
        Self::AgentDiscovery,
    ];

    pub fn id(self) -> &'static str {
        match self {
            Self::SchemaValidation => "schema-validation",
            Self::SchemaSearch => "schema-search",
            Self::ArtifactManagement => "artifact-management",
            Self::CompatibilityCheck => "compatibility-check",
            Self::AgentDiscovery => "agent-discovery",
        }
    }

    /// Texts that it understands.
    pub fn examples(self) -> &'static [&'static str] {
        match self {
            Self::SchemaValidation => &[r#"validate {"type": "record", "name": "Order", "fields": []}"#],
            Self::SchemaSearch => &["order events", "payments API"],
            Self::ArtifactManagement => &["get support/translator", "versions support/translator"],
            Self::CompatibilityCheck => &["compare support/translator@1.0.0 with support/translator@2.0.0"],
            Self::AgentDiscovery => &["translate a contract into German"],
        }
    }

    pub(super) fn searches(self) -> bool {
        matches!(self, Self::SchemaSearch | Self::AgentDiscovery)
    }
}

impl FromStr for Skill {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|skill| skill.id() == id).ok_or_else(|| {
            Error::bad_request(format!("'{id:.80}' is not a skill; use {}", Self::ALL.map(Self::id).join(", ")))
        })
    }
}
