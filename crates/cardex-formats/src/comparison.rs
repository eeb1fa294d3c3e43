//! The differences between two versions of a document.

use serde::{Deserialize, Serialize};

/// What changed from an older document to a newer one, judged for those who use the older.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub message: String,
    /// Whether BACKWARD refuses it. A change that the checker cannot judge is breaking, and its message says so.
    pub breaking: bool,
    pub bump: Bump,
}

/// The part of a semantic version that a change calls for raising.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bump {
    None,
    Patch,
    Minor,
    Major,
}

impl Comparison {
    pub fn bump(&self) -> Bump {
        self.changes.iter().map(|change| change.bump).max().unwrap_or(Bump::None)
    }

    pub fn breaks(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.breaking)
    }

    /// Records a change that can break users of the older document.
    pub(crate) fn broke(&mut self, path: impl Into<String>, message: impl Into<String>) {
        self.push(path.into(), message.into(), Bump::Major);
    }

    /// Records a harmless addition.
    pub(crate) fn added(&mut self, path: impl Into<String>, message: impl Into<String>) {
        self.push(path.into(), message.into(), Bump::Minor);
    }

    /// Records a change of wording or metadata.
    pub(crate) fn edited(&mut self, path: impl Into<String>, message: impl Into<String>) {
        self.push(path.into(), message.into(), Bump::Patch);
    }

    fn push(&mut self, path: String, message: String, bump: Bump) {
        self.changes.push(Change { path, message, breaking: bump == Bump::Major, bump });
    }
}
