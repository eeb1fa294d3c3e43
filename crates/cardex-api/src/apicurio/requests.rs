//! The parts of request bodies that several operations share.

use std::collections::BTreeMap;

use base64::Engine;
use cardex_catalog::commands::NewVersion;
use cardex_catalog::records::{Labels, Metadata, MetadataUpdate, Reference};
use cardex_catalog::rules::Upload;
use cardex_catalog::{Error, ErrorKind, Result};
use serde::Deserialize;

/// A label's value may be null.
pub(super) type WireLabels = Option<BTreeMap<String, Option<String>>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CreateVersion {
    version: Option<String>,
    content: Option<VersionContent>,
    name: Option<String>,
    description: Option<String>,
    labels: WireLabels,
    branches: Option<Vec<String>>,
    is_draft: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct VersionContent {
    content: Option<String>,
    content_type: Option<String>,
    encoding: Option<Encoding>,
    references: Option<Vec<Reference>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Encoding {
    Base64,
}

#[derive(Deserialize)]
pub(super) struct EditableMetadata {
    name: Option<String>,
    description: Option<String>,
    labels: WireLabels,
    owner: Option<String>,
}

impl CreateVersion {
    pub fn into_version(self) -> Result<NewVersion> {
        Ok(NewVersion {
            id: non_blank(self.version).map(|version| version.parse()).transpose()?,
            upload: required(self.content, "content")?.into_upload()?,
            metadata: metadata(self.name, self.description, self.labels),
            branches: self.branches.iter().flatten().map(|branch| branch.parse()).collect::<Result<_>>()?,
            draft: self.is_draft.unwrap_or(false),
        })
    }
}

impl VersionContent {
    pub fn into_upload(self) -> Result<Upload> {
        let content = required(self.content, "content.content")?;
        let bytes = match self.encoding {
            None => content.into_bytes(),
            Some(Encoding::Base64) => {
                // Command-line encoders wrap their lines.
                let unwrapped: String = content.split_ascii_whitespace().collect();
                let decoded = base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT.decode(unwrapped);
                decoded.map_err(|error| Error::bad_request(format!("the content is not valid base64: {error}")))?
            }
        };
        let media_type = required(non_blank(self.content_type), "content.contentType")?.into();
        Ok(Upload { bytes: bytes.into(), media_type, references: self.references.unwrap_or_default() })
    }
}

impl EditableMetadata {
    /// The update, and the new owner.
    pub fn into_parts(self) -> (MetadataUpdate, Option<String>) {
        (MetadataUpdate { name: self.name, description: self.description, labels: self.labels.map(labels) }, self.owner)
    }
}

pub(super) fn metadata(name: Option<String>, description: Option<String>, wire: WireLabels) -> Metadata {
    Metadata { name, description, labels: wire.map(labels).unwrap_or_default() }
}

pub(super) fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::new(ErrorKind::MissingParameter, format!("the request lacks {name}")))
}

pub(super) fn non_blank(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

fn labels(wire: BTreeMap<String, Option<String>>) -> Labels {
    wire.into_iter().map(|(key, value)| (key, value.unwrap_or_default())).collect()
}
