//! Whoever an operation is done for.

use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

/// It holds no credential, so work that outlives a request may store it. What it may do is decided anew against each
/// view, so a key that is revoked or expired, or a role mapping or grant that is removed, stops counting at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    /// Empty for a caller who is not signed in, and on a server without authentication.
    pub name: CompactString,
    pub(super) proof: Proof,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Proof {
    Anonymous,
    Unrestricted,
    /// The id of an API key.
    Key(CompactString),
    Identity(Arc<Identity>),
}

/// What a sign-in said of a user or a workload.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    pub display_name: Option<String>,
    pub role: Option<Role>,
    /// Its groups at the identity provider.
    pub teams: Vec<CompactString>,
    /// Whether role mappings count for it.
    pub mapped: bool,
    /// The OAuth client, whose role mapping counts where the name has none.
    pub client: Option<CompactString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    Developer,
    Admin,
}

impl Caller {
    /// Every caller of a server without authentication, and the server itself.
    pub const UNRESTRICTED: Self = Self { name: CompactString::const_new(""), proof: Proof::Unrestricted };
    pub const ANONYMOUS: Self = Self { name: CompactString::const_new(""), proof: Proof::Anonymous };

    pub fn signed_in(name: &str, identity: Identity) -> Self {
        Self { name: name.into(), proof: Proof::Identity(Arc::new(identity)) }
    }

    pub fn user(name: &str, role: Option<Role>) -> Self {
        Self::signed_in(name, Identity { role, ..Identity::default() })
    }

    pub fn is_anonymous(&self) -> bool {
        matches!(self.proof, Proof::Anonymous)
    }

    pub fn identity(&self) -> Option<&Identity> {
        match &self.proof {
            Proof::Identity(identity) => Some(identity),
            _ => None,
        }
    }
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reader => "reader",
            Self::Developer => "developer",
            Self::Admin => "admin",
        }
    }
}
