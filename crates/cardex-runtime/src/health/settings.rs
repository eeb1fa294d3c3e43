//! How often entries are probed, and how quickly the results are believed.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HealthSettings {
    /// Seconds between two probes of an entry.
    pub interval_seconds: u32,
    /// Seconds that a probe waits for its answer.
    pub timeout_seconds: u32,
    /// How many failures in a row make an entry that was up count as down.
    pub down_after: u32,
    /// How many answers in a row make an entry count as up again.
    pub up_after: u32,
}

impl Default for HealthSettings {
    fn default() -> Self {
        Self { interval_seconds: 30, timeout_seconds: 5, down_after: 3, up_after: 2 }
    }
}

impl HealthSettings {
    pub fn interval(&self) -> Duration {
        Duration::from_secs(self.interval_seconds.max(1).into())
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.max(1).into())
    }
}
