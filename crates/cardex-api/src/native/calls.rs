//! The record of calls through the gateway, and each entry's figures over time.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::openapi::Api;

/// The reply of `GET /groups/{groupId}/entries/{artifactId}/traffic?minutes=60&points=60`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Traffic {
    pub step_seconds: u32,
    /// One for each step, oldest first.
    pub points: Vec<TrafficPoint>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrafficPoint {
    /// The start of the step.
    pub time: String,
    pub calls: u64,
    /// Those in which the target failed or gave an error.
    pub errors: u64,
    /// Those that the gateway did not let through.
    pub refused: u64,
    /// Of the calls that were let through, to within a fifth; absent if there were none.
    pub median_ms: Option<f64>,
    pub p95_ms: Option<f64>,
}

pub(super) fn routes(_: &mut Api) {}
