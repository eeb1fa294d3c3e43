//! The record of every call, allowed or not. It holds no payload.

mod ledger;
mod reading;
mod trail;

use compact_str::CompactString;
pub(super) use ledger::Ledger;
pub use reading::{CallCursor, CallFilter, RecordedCall, RecordedCalls, Span, Targets};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub(super) use trail::Trail;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Ok,
    /// The target answered with an error about the request.
    Error,
    /// The target was out of reach, late or broken, or its answer was rubbish.
    Failed,
    /// The gateway did not let the request or the reply through.
    Refused,
    /// The caller left before the reply.
    #[default]
    Abandoned,
    /// A stream began. Another record follows when it ends.
    Opened,
}

/// As it is stored. The caller and the target are in the row that holds it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallRecord {
    /// When it ended, in microseconds since 1970. No two calls of one process share it.
    pub at: i64,
    pub micros: u64,
    pub operation: CompactString,
    pub outcome: CallOutcome,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub version: CompactString,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub skill: CompactString,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub tool: CompactString,
    /// The code of an error, or the stage of governance that refused.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub reason: CompactString,
    /// The rule that refused, or else the policy that allowed.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub rule: CompactString,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<std::sync::Arc<str>>,
    /// The agent's own ids.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub task: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub context: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub trace: String,
}

impl CallOutcome {
    /// Those that end a call, in the order of the enum.
    pub const FINAL: [Self; 5] = [Self::Ok, Self::Error, Self::Failed, Self::Refused, Self::Abandoned];

    pub fn name(self) -> &'static str {
        ["ok", "error", "failed", "refused", "abandoned", "opened"][self as usize]
    }
}
