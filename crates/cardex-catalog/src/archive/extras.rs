//! What Apicurio's entries have no place for. It is found by subtraction, so a new field or table needs no code here.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::malformed;
use crate::records::{Artifact, Group, Version};
use crate::{ArtifactId, GroupId, Result};

/// Entries whose names start so hold lists of [`Extra`].
pub const PREFIX: &str = "cardex/records-";

pub type Fields = Map<String, Value>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Extra {
    Group(GroupId, Fields),
    Artifact(GroupId, ArtifactId, Fields),
    /// By global id.
    Version(i64, Fields),
    /// A version whose media type differs from that of the first with the same content.
    MediaType(i64, String),
    /// A table, a key, and the row as it is stored.
    Row(String, String, String),
}

pub trait Record: Serialize + DeserializeOwned {
    /// The fields that Apicurio's entries carry, or that an import makes anew.
    const COVERED: &[&str];

    /// `None` if there are none.
    fn extra_fields(&self) -> Option<Fields> {
        let mut fields = fields_of(self);
        fields.retain(|name, _| !Self::COVERED.contains(&&**name));
        (!fields.is_empty()).then_some(fields)
    }

    fn restore(&mut self, extra: Fields) -> Result<()> {
        let mut fields = fields_of(self);
        fields.extend(extra.into_iter().filter(|(name, _)| !Self::COVERED.contains(&&**name)));
        *self = serde_json::from_value(fields.into()).map_err(|error| malformed(format_args!("{PREFIX}*: {error}")))?;
        Ok(())
    }
}

impl Record for Group {
    const COVERED: &[&str] = &["number", "id", "metadata", "rules", "stamps"];
}

impl Record for Artifact {
    const COVERED: &[&str] = &["number", "group", "id", "type", "metadata", "rules", "branches", "stamps"];
}

impl Record for Version {
    const COVERED: &[&str] = &[
        "number",
        "artifact",
        "id",
        "global_id",
        "order",
        "state",
        "branches",
        "metadata",
        "comments",
        "stamps",
        "content",
    ];
}

fn fields_of(record: &impl Serialize) -> Fields {
    match serde_json::to_value(record) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("a record is a plain struct"),
    }
}
