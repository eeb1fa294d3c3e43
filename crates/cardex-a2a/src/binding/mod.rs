//! How requests, results and errors are written on each binding, in both directions.

pub(crate) mod frames;
pub(crate) mod grpc;
pub(crate) mod json_rpc;
mod protobuf;
pub(crate) mod rest;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Params;

pub(crate) const JSON: &str = "application/json";

/// JSON on its way to a type. It stays text unless it has to be rewritten first.
pub(crate) enum Json<'a> {
    Text(&'a [u8]),
    Tree(Value),
}

/// The parameters as they are sent.
#[derive(Serialize)]
pub(crate) struct Addressed<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    pub tenant: &'a str,
    #[serde(flatten)]
    pub params: &'a Params,
}

impl Json<'_> {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, String> {
        let read = match self {
            Self::Text(text) => serde_json::from_slice(text),
            Self::Tree(tree) => T::deserialize(tree),
        };
        // Tracking the path is slow, so it is done only to name the field at fault.
        read.map_err(|error| match self.tree().map(|tree| serde_path_to_error::deserialize::<_, T>(&tree)) {
            Ok(Err(located)) if located.path().iter().len() > 0 => located.to_string(),
            _ => error.to_string(),
        })
    }

    pub fn into_tree(self) -> Result<Value, String> {
        match self {
            Self::Tree(tree) => Ok(tree),
            Self::Text(_) => self.tree().map_err(|error| error.to_string()),
        }
    }

    fn tree(&self) -> serde_json::Result<Value> {
        match self {
            Self::Text(text) => serde_json::from_slice(text),
            Self::Tree(tree) => Ok(tree.clone()),
        }
    }
}

pub(crate) fn to_tree(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("the model is JSON")
}

pub(crate) fn to_text(value: &impl Serialize) -> Vec<u8> {
    let mut text = Vec::with_capacity(512);
    serde_json::to_writer(&mut text, value).expect("the model is JSON");
    text
}
