//! What agents and their callers say to each other.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use serde_json::Value;

use super::object::defaults;
use super::{Object, new_id};
use crate::{Error, Result};

enumeration!(Role {
    Unspecified = "ROLE_UNSPECIFIED",
    User = "ROLE_USER",
    Agent = "ROLE_AGENT",
});

object! {
    /// It has one of `text`, `raw`, `url` and `data`.
    Part, without "defaults" {
        text: Option<String>,
        /// A file's bytes in base64; see [`Part::bytes`].
        raw: Option<String>,
        url: Option<String>,
        data: Option<Value> = Some(Value::Null),
        metadata: Option<Object>,
        filename: String,
        media_type: String,
    }
}

object! {
    Message, without "defaults" {
        message_id: String,
        context_id: String,
        task_id: String,
        role: Role,
        parts: Vec<Part>,
        metadata: Option<Object>,
        extensions: Vec<String>,
        reference_task_ids: Vec<String>,
    }
}

object! {
    /// A result of a task.
    Artifact, without "defaults" {
        artifact_id: String,
        name: String,
        description: String,
        parts: Vec<Part>,
        metadata: Option<Object>,
        extensions: Vec<String>,
    }
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::default() }
    }

    pub fn data(data: Value) -> Self {
        Self { data: Some(data), ..Self::default() }
    }

    pub fn file(filename: impl Into<String>, bytes: &[u8]) -> Self {
        Self { raw: Some(STANDARD.encode(bytes)), filename: filename.into(), ..Self::default() }
    }

    /// The bytes of a file that is in the part itself.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>> {
        let decode = |raw| decoded(raw).ok_or_else(|| Error::invalid("a file part's bytes are not base64"));
        self.raw.as_deref().map(decode).transpose()
    }

    fn has_one_content(&self) -> bool {
        let given = [self.text.is_some(), self.raw.is_some(), self.url.is_some(), self.data.is_some()];
        given.into_iter().filter(|given| *given).count() == 1
    }
}

impl Message {
    pub fn new(role: Role, parts: Vec<Part>) -> Self {
        Self { message_id: new_id(), role, parts, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let fault = match self.parts.iter().position(|part| !part.has_one_content()) {
            _ if *self == Self::default() => "message is missing".into(),
            _ if self.message_id.is_empty() => "message.messageId is missing".into(),
            _ if self.role == Role::Unspecified => "message.role is missing".into(),
            _ if self.parts.is_empty() => "message.parts is empty".into(),
            Some(index) => format!("message.parts[{index}] needs exactly one of text, raw, url and data"),
            None => return Ok(()),
        };
        Err(Error::invalid(fault))
    }
}

impl Artifact {
    pub fn new(name: impl Into<String>, parts: Vec<Part>) -> Self {
        Self { artifact_id: new_id(), name: name.into(), parts, ..Self::default() }
    }
}

/// ProtoJSON allows either alphabet of base64, with or without padding.
pub(crate) fn decoded(raw: &str) -> Option<Vec<u8>> {
    let raw = raw.trim_end_matches('=');
    STANDARD_NO_PAD.decode(raw).or_else(|_| URL_SAFE_NO_PAD.decode(raw)).ok()
}
