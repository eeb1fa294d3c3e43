//! The `[agent]` section.

use serde::{Deserialize, Serialize};

/// The registry as an agent: what its own card says.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// Serves the registry's own card, `/a2a` and `/.well-known/agents`.
    pub enabled: bool,
    /// The card's name.
    pub name: String,
    /// The card's description.
    pub description: String,
    /// The card's version.
    pub version: String,
    /// The base of the addresses in the card; by default the server's own.
    pub url: Option<String>,
    /// Who runs the registry.
    pub provider_organization: String,
    /// By default the server's own address.
    pub provider_url: Option<String>,
    /// Offers streaming.
    pub streaming: bool,
    /// Offers push notifications.
    pub push_notifications: bool,
    /// For the fields that Apicurio's card has. The other interfaces state the version that they speak.
    pub protocol_version: String,
    /// The card's link to documentation.
    pub documentation_url: Option<String>,
    /// The card's icon.
    pub icon_url: Option<String>,
    /// Lists the `X-API-Key` scheme, for a proxy in front that checks it.
    pub advertise_api_key: bool,
    /// Serves a card with nothing but the fields of A2A 1.0, which clients of 0.3 cannot read.
    pub strict_card: bool,
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            name: "Cardex".into(),
            description: "A registry of AI agents, with their schemas and prompts".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            url: None,
            provider_organization: "Cardex".into(),
            provider_url: None,
            streaming: true,
            push_notifications: true,
            protocol_version: "1.0".into(),
            documentation_url: None,
            icon_url: None,
            advertise_api_key: false,
            strict_card: false,
        }
    }
}
