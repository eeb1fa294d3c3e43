//! The new state of one record, and its stored form.

use std::sync::Arc;

use cardex_store::RecordRow;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Artifact, Group, Number, TableEdit, Version};
use crate::{Error, ErrorKind, Result};

/// `None` removes the record.
pub(crate) enum Edit {
    Group(Number, Option<Arc<Group>>),
    Artifact(Number, Option<Arc<Artifact>>),
    Version(Number, Option<Arc<Version>>),
    Table(TableEdit),
}

impl Edit {
    /// The kind, key and body to store.
    pub fn encode(&self) -> (&'static str, String, Option<String>) {
        match self {
            Self::Group(number, group) => ("groups", number.to_string(), encode(group)),
            Self::Artifact(number, artifact) => ("artifacts", number.to_string(), encode(artifact)),
            Self::Version(number, version) => ("versions", number.to_string(), encode(version)),
            Self::Table(edit) => edit.encode(),
        }
    }

    pub fn decode(RecordRow { kind, key, body }: RecordRow) -> Result<Self> {
        let number = || key.parse::<Number>().map_err(|error| error.to_string());
        let edit = || match kind {
            "groups" => Ok(Self::Group(number()?, decode(body)?)),
            "artifacts" => Ok(Self::Artifact(number()?, decode(body)?)),
            "versions" => Ok(Self::Version(number()?, parse(body)?.map(Version::compacted).map(Arc::new))),
            _ => TableEdit::decode(kind, key, body).map(Self::Table),
        };
        edit().map_err(|cause| {
            Error::new(ErrorKind::Unavailable, format!("the stored record {kind}/{key} cannot be read: {cause}"))
        })
    }
}

pub(super) fn encode<T: Serialize>(record: &Option<Arc<T>>) -> Option<String> {
    record.as_ref().map(|record| serde_json::to_string(record).expect("records are plain data"))
}

pub(super) fn decode<T: DeserializeOwned>(body: Option<&str>) -> Result<Option<Arc<T>>, String> {
    Ok(parse(body)?.map(Arc::new))
}

fn parse<T: DeserializeOwned>(body: Option<&str>) -> Result<Option<T>, String> {
    body.map(serde_json::from_str).transpose().map_err(|error| error.to_string())
}
