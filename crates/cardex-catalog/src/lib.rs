//! The catalog: artifacts with versions, in groups.
//!
//! SQL keeps it and memory answers for it. Reads go through a [`Reader`], which is an immutable [`View`] as one
//! [`Caller`] may see it. Writes are methods of [`Catalog`], decided one at a time by the writer.

pub mod access;
pub mod archive;
mod aside;
mod bindings;
mod catalog;
mod change;
pub mod changes;
pub mod commands;
mod comparing;
mod contents;
mod current;
mod error;
pub mod escaping;
pub mod governance;
pub mod health;
mod ids;
mod index;
mod naming;
pub mod query;
mod reader;
pub mod records;
pub mod references;
pub mod rules;
pub mod search;
mod settings;
pub mod sources;
pub mod trust;
mod validating;
mod view;
pub mod workflows;
mod writer;

pub use access::{Action, Caller, Resource, Role, Visibility};
pub use aside::aside_if;
pub use bindings::{Binding, BindingTerms};
pub use catalog::Catalog;
pub use error::{Error, ErrorKind, Result, Thing};
pub use ids::{ArtifactId, BranchId, Digest, EntryName, GroupId, VersionExpression, VersionId};
pub use naming::slug;
pub use reader::{ContentKey, Reader, VersionPath};
pub use settings::{Limits, Settings, Switch};
pub use validating::Validation;
pub use view::{ArtifactEntry, Scope, Summary, VersionEntry, View};
