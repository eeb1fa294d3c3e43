//! The objects of A2A 1.0. As in protobuf, an empty string or list is the same as an absent one.

#[macro_use]
mod object;
mod message;
mod params;
mod task;

pub(crate) use message::decoded;
pub use message::{Artifact, Message, Part, Role};
pub(crate) use object::names;
pub use params::{
    PushAuthentication, PushConfig, PushPage, PushQuery, SendConfiguration, SendRequest, TaskFilter, TaskPage,
    TaskQuery,
};
use serde_json::Value;
pub use task::{ArtifactUpdate, Event, Status, StatusUpdate, Task, TaskState};

pub type Object = serde_json::Map<String, Value>;

/// Up to here a double holds every whole number.
const EXACT: f64 = (1u64 << 53) as f64;

/// A random UUID, which nobody can guess.
pub fn new_id() -> String {
    uuid::Builder::from_random_bytes(rand::random()).into_uuid().to_string()
}

/// Protobuf, and so the official Python SDK on every binding, holds each number as a double, and writes `5` as `5.0`.
pub fn restore_integers(tree: &mut Value) {
    match tree {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        _ => {
            if let Some(whole) = tree.as_f64().filter(|number| number.fract() == 0.0 && number.abs() <= EXACT) {
                *tree = (whole as i64).into();
            }
        }
    }
}
