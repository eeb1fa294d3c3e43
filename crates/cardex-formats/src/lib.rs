//! Reads, validates and compares documents, with one module for each artifact type.
//!
//! Everything here is a pure function of the bytes that it is handed: nothing opens a file or a URL.

mod agent_card;
mod api;
mod artifact_type;
mod asyncapi;
mod avro;
mod comparison;
pub mod condition;
mod description;
mod distinct;
mod document;
mod endpoint;
mod format;
mod graphql;
mod idl;
mod index_keys;
pub mod inspection;
mod json_schema;
mod manifest;
pub mod mcp_server;
pub mod mcp_tool;
mod model_schema;
mod openapi;
mod packed;
mod parts;
mod problem;
pub mod prompt_template;
mod protobuf;
mod published;
mod shorten;
pub mod signature;
pub mod skill;
mod stored;
pub mod syntax;
mod thrift;
pub mod workflow;
mod wsdl;
mod xml;
mod xsd;

pub use artifact_type::{ArtifactType, UnknownArtifactType};
pub use comparison::{Bump, Change, Comparison};
pub use description::{DESCRIBER, Description, Interface, Link};
pub use document::{Document, REFERENCE_LIMIT, Referenced, name_references};
pub use format::Analysis;
pub(crate) use index_keys::Key;
pub use index_keys::{IndexKeys, KeyKind};
pub use openapi::embedded_agent_card;
pub use parts::{Part, Parts};
pub use problem::{Position, Problem, Unreadable};
pub use published::published_schema;
