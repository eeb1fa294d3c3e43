//! What a group requires of a version before it serves it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Requirements {
    /// A new version stays a draft until someone other than its author approves it.
    pub approval: bool,
    /// An Agent Card takes the signature of a trusted signer.
    pub signature: bool,
}
