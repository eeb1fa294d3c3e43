//! What each operation takes. The comments are the descriptions that people and models read.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cardex_catalog::records::Reference;
use cardex_catalog::rules::Upload;
use cardex_catalog::{EntryName, Error, Result, VersionExpression, VersionPath};
use cardex_formats::{ArtifactType, syntax};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, Value};

/// Finds agents, MCP servers, tools, skills, prompts, schemas and APIs in the registry, best match first. Say in plain words what is needed; all filters must hold. Each hit has an `entry` to pass to `get`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Search {
    /// What is needed, in plain words. Without it, the newest entries come first.
    pub query: Option<String>,
    /// Only entries of this type.
    pub artifact_type: Option<TypeName>,
    /// Only entries in this group.
    pub group: Option<String>,
    /// Ids of skills that an agent must have.
    pub skills: Option<Vec<String>>,
    /// Names of tools that a server must have.
    pub tools: Option<Vec<String>>,
    /// Tags that an entry must have.
    pub tags: Option<Vec<String>>,
    /// Capabilities that an agent must have, such as `streaming`, or must lack, such as `streaming:false`.
    pub capabilities: Option<Vec<String>>,
    /// Media types, or major types such as `image`, that an agent must take.
    pub input_modes: Option<Vec<String>>,
    /// Media types, or major types, that an agent must give.
    pub output_modes: Option<Vec<String>>,
    /// True for only those that are known to be up, and false for those that are down.
    pub healthy: Option<bool>,
    /// True for only the agents whose card a trusted signer has signed.
    pub signed: Option<bool>,
    /// Also counts all matches by these: `type`, `group`, `skill`, `tool`, `tag`, `capability`, `inputMode`, `outputMode`.
    pub facets: Option<Vec<String>>,
    /// How many hits to skip.
    pub offset: Option<usize>,
    /// How many hits to give: 10 by default, and 500 at most.
    pub limit: Option<usize>,
}

/// Reads one entry of the registry: its document, state and labels, and which versions it has.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Get {
    /// `GROUP/ID` for the latest version, or `GROUP/ID@VERSION`.
    pub entry: String,
}

/// Lists the versions of an entry, newest first.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Versions {
    /// `GROUP/ID`.
    pub entry: String,
    /// How many versions to skip.
    pub offset: Option<usize>,
    /// How many versions to give: 20 by default, and 500 at most.
    pub limit: Option<usize>,
}

/// Checks a document against the specification of its type, and lists each problem with its line. It knows Agent Cards, MCP servers and tools, skills, prompt templates, JSON Schema, Avro, Protobuf, OpenAPI, AsyncAPI, GraphQL, Thrift, WSDL and XSD. Nothing is stored.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Validate {
    pub content: Content,
    /// By default it is told from the document.
    pub artifact_type: Option<TypeName>,
    /// The stored documents that it refers to, each as `NAME=GROUP/ID@VERSION`.
    pub references: Option<Vec<String>>,
}

/// Lists what changed from an older document to a newer one, and says whether that breaks its users. Give the older as `entry` or `olderContent`, and the newer as `content` or `newerEntry`. Nothing is stored.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Compare {
    /// The older document, if it is stored: `GROUP/ID` for the latest version, or `GROUP/ID@VERSION`.
    pub entry: Option<String>,
    /// The text of the older document, if it is not stored.
    pub older_content: Option<Content>,
    /// The text of the newer document, if it is not stored.
    pub content: Option<Content>,
    /// The newer document, if it is stored.
    pub newer_entry: Option<String>,
    /// `BACKWARD`, the default, asks whether the newer can replace the older; `FORWARD` the reverse; `FULL` both.
    pub level: Option<Level>,
    /// By default that of the entry, or else it is told from the older document.
    pub artifact_type: Option<TypeName>,
    /// The stored documents that the given texts refer to, each as `NAME=GROUP/ID@VERSION`.
    pub references: Option<Vec<String>>,
}

/// Fills a stored prompt template with values, which are checked against its variables, and gives the text.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Render {
    /// A `PROMPT_TEMPLATE`: `GROUP/ID` for the latest version, or `GROUP/ID@VERSION`.
    pub entry: String,
    /// The value of each variable, by name.
    pub variables: Option<Map<String, Value>>,
}

/// Stores a document as the latest version of its entry, which is created if need be. Earlier versions stay, and the same document again changes nothing. The registry's rules may refuse an invalid or incompatible one.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Publish {
    pub content: Content,
    /// Where to store it: `GROUP/ID`, or `GROUP/ID@VERSION` to name the version. By default both come from the document.
    pub entry: Option<String>,
    /// The group, if `entry` is not given; `default` by default.
    pub group: Option<String>,
    /// By default that of the entry, or else it is told from the document.
    pub artifact_type: Option<TypeName>,
    /// The media type to serve it with. By default it is told from the document.
    pub media_type: Option<String>,
    /// Labels to set on the entry.
    pub labels: Option<BTreeMap<String, String>>,
    /// The stored documents that it refers to, each as `NAME=GROUP/ID@VERSION`.
    pub references: Option<Vec<String>>,
    /// Runs every check and rule, and stores nothing.
    pub dry_run: Option<bool>,
}

/// Takes an entry out of discovery. Its history stays and publishing it again revives it, unless the registry is set to erase.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Delete {
    /// `GROUP/ID`.
    pub entry: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Level {
    Backward,
    Forward,
    Full,
}

/// The text of the document. Give a binary one, such as a skill's ZIP, as `data:;base64,…`.
// A JSON document may also be given as itself.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Content(#[schemars(with = "String")] Value);

/// An artifact type in any case.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct TypeName(pub ArtifactType);

impl TryFrom<String> for TypeName {
    type Error = cardex_formats::UnknownArtifactType;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse().map(Self)
    }
}

impl JsonSchema for TypeName {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "ArtifactType".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": ArtifactType::ALL})
    }
}

impl Content {
    const BINARY: &str = "data:;base64,";

    /// Bytes as they are written in arguments and answers.
    pub(super) fn write(bytes: &[u8]) -> String {
        match str::from_utf8(bytes) {
            Ok(text) if !text.starts_with(Self::BINARY) => text.to_owned(),
            _ => format!("{}{}", Self::BINARY, BASE64_STANDARD.encode(bytes)),
        }
    }

    pub(super) fn upload(self, references: Option<&[String]>) -> Result<Upload> {
        let bytes = match self.0 {
            Value::String(text) => match text.strip_prefix(Self::BINARY) {
                Some(encoded) => BASE64_STANDARD
                    .decode(encoded)
                    .map_err(|error| Error::bad_request(format!("the content is not valid base64: {error}")))?,
                None => text.into_bytes(),
            },
            document => syntax::indented(&document).trim_end().into(),
        };
        let media_type = match bytes.trim_ascii_start() {
            [b'{' | b'[', ..] => "application/json",
            [b'<', ..] => "application/xml",
            [b'P', b'K', 3, 4, ..] => "application/zip",
            _ => "text/plain",
        };
        let references = references.into_iter().flatten().map(|text| reference(text)).collect::<Result<_>>()?;
        Ok(Upload { bytes: bytes.into(), media_type: media_type.into(), references })
    }
}

/// Reads `NAME=GROUP/ID@VERSION`.
pub fn reference(text: &str) -> Result<Reference> {
    let malformed = || Error::bad_request("a reference is NAME=GROUP/ID@VERSION");
    let (name, target) = text.split_once('=').ok_or_else(malformed)?;
    let EntryName { group, artifact, version } = target.parse()?;
    let Some(VersionExpression::Version(version)) = version else { return Err(malformed()) };
    Ok(Reference { group_id: group.named().cloned(), artifact_id: artifact, version: Some(version), name: name.into() })
}

/// The version that `GROUP/ID[@VERSION]` names.
pub(super) fn version_path(entry: &str) -> Result<VersionPath> {
    entry.parse::<EntryName>().map(Into::into)
}

pub(super) fn page_size(limit: Option<usize>, default: usize) -> usize {
    limit.unwrap_or(default).clamp(1, 500)
}
