//! The keys and origins whose signatures count.

use serde::{Deserialize, Serialize};

use crate::View;
use crate::index::IdSet;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signer {
    pub origins: Vec<String>,
}

impl View {
    /// The artifacts whose latest version has the signature of a signer that is trusted now.
    pub(crate) fn signed_artifacts(&self) -> IdSet {
        IdSet::Empty
    }
}
