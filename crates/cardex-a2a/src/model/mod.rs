//! The objects of A2A 1.0. As in protobuf, an empty string or list is the same as an absent one.

#[macro_use]
mod object;
mod message;
mod params;
mod task;

pub use message::{Artifact, Message, Part, Role};
pub use params::{
    PushAuthentication, PushConfig, PushPage, PushQuery, SendConfiguration, SendRequest, TaskFilter, TaskPage,
    TaskQuery,
};
pub use task::{ArtifactUpdate, Event, Status, StatusUpdate, Task, TaskState};

pub type Object = serde_json::Map<String, serde_json::Value>;

/// A random UUID, which nobody can guess.
pub fn new_id() -> String {
    uuid::Builder::from_random_bytes(rand::random()).into_uuid().to_string()
}
