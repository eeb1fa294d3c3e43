//! The differences between two versions of a document.

use serde::{Deserialize, Serialize};

use crate::shorten::shorten;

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
    pub(crate) fn broke(&mut self, path: impl AsRef<str>, message: impl AsRef<str>) {
        self.push(path.as_ref(), message.as_ref(), Bump::Major);
    }

    /// Records a harmless addition.
    pub(crate) fn added(&mut self, path: impl AsRef<str>, message: impl AsRef<str>) {
        self.push(path.as_ref(), message.as_ref(), Bump::Minor);
    }

    /// Records a change of wording or metadata.
    pub(crate) fn edited(&mut self, path: impl AsRef<str>, message: impl AsRef<str>) {
        self.push(path.as_ref(), message.as_ref(), Bump::Patch);
    }

    /// Records any change. A very long path or message loses its middle.
    pub(crate) fn push(&mut self, path: &str, message: &str, bump: Bump) {
        let (path, message) = (shorten(path).into(), shorten(message).into());
        self.changes.push(Change { path, message, breaking: bump == Bump::Major, bump });
    }
}
