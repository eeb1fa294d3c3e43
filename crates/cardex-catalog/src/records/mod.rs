//! What is stored. Each record is a JSON document; a field added later needs a default.

mod artifact;
mod edit;
mod metadata;
mod tables;
mod version;

pub use artifact::{Artifact, Branch, Group};
pub(crate) use edit::Edit;
pub use metadata::{Labels, Metadata, MetadataUpdate, Millis, Stamps, now};
pub(crate) use tables::{Counters, GlobalRules, Row, SINGLE_ROW, Table, TableEdit, Tables, is_exported};
pub use version::{Comment, Content, Reference, State, Version};

/// A record's place in the order of creation, and its bit in every bitmap. It is never used again.
pub type Number = u32;

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
