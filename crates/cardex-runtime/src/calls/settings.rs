//! The `[gateway]` section of `cardex.toml`.

use serde::{Deserialize, Serialize};

/// Calls to registered agents and MCP servers.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GatewaySettings {
    /// How long an agent may take to answer, or to start a stream.
    pub reply_seconds: u64,
    /// The failures in a row after which a skill's address stops choosing an agent.
    pub failures_before_rest: u32,
    /// How long it then waits before it tries that agent again.
    pub rest_seconds: u32,
    /// How long the address holds that an agent is given for push notifications.
    pub push_seconds: u32,
    /// Days for which the record of each call is kept; 0 is for ever.
    pub keep_days: u32,
    /// The tenant of a gRPC call that names none, such as `agents/support/translator`. By default it is for the registry itself.
    pub default_tenant: Option<String>,
}

impl Default for GatewaySettings {
    fn default() -> Self {
        Self {
            reply_seconds: 300,
            failures_before_rest: 3,
            rest_seconds: 10,
            push_seconds: 30 * 86_400,
            keep_days: 30,
            default_tenant: None,
        }
    }
}
