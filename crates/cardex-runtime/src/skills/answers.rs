//! What each operation gives, as data. Cardex's own API gives the same.

use std::collections::BTreeMap;

use cardex_catalog::commands::{Deletion, Outcome};
use cardex_catalog::health::HealthState;
use cardex_catalog::records::{Labels, State};
use cardex_catalog::trust::SignatureState;
use cardex_formats::{ArtifactType, Bump, Change, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// It serialises as the data alone, and displays as readable text.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Found(Found),
    Entry(Entry),
    History(History),
    Validated(Validated),
    Compared(Compared),
    Rendered(Rendered),
    Published(Published),
    Deleted(Deleted),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Found<H = Hit> {
    /// How many match in all.
    pub count: usize,
    pub hits: Vec<H>,
    /// Whether meaning counted. If not, the hits are ranked by words alone.
    pub semantic: bool,
    /// For each facet that was asked for, its 20 commonest values among all that match.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facets: BTreeMap<String, Vec<Bucket>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Bucket {
    pub value: String,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Hit {
    /// `GROUP/ID`.
    pub entry: String,
    pub group_id: String,
    pub artifact_id: String,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    /// The latest.
    pub version: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub skills: Vec<String>,
    /// Where an agent prefers to be reached.
    pub url: Option<String>,
    pub health: HealthState,
    pub signature: SignatureState,
    /// From 0 to 1; 0 where no words were given.
    pub score: f32,
    /// The id of the skill or tool that matched best, unless the entry's own text matched better.
    pub matched: Option<String>,
}

impl Hit {
    /// What is known of its health and its signature, in a word or two each.
    pub fn marks(&self) -> Vec<&'static str> {
        let health = (self.health != HealthState::Unknown).then(|| self.health.name());
        let signature = match self.signature {
            SignatureState::Verified => Some("signed"),
            SignatureState::Invalid => Some("invalid signature"),
            SignatureState::Untrusted | SignatureState::Unsigned => None,
        };
        health.into_iter().chain(signature).collect()
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(flatten)]
    pub version: Version,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    pub name: Option<String>,
    pub description: Option<String>,
    pub labels: Labels,
    /// The entry's 20 newest versions, newest first.
    pub versions: Vec<String>,
    /// Whether it was deleted, and is kept only as history.
    pub retired: bool,
    pub health: HealthState,
    /// That of this version.
    pub signature: SignatureState,
    pub media_type: String,
    /// In bytes.
    pub size: u64,
    /// The text of the document, or `data:;base64,…` for a binary one. Null if it is over 1 MiB.
    pub content: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct History {
    /// How many versions there are in all.
    pub count: usize,
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    /// `GROUP/ID@VERSION`.
    pub entry: String,
    pub version: String,
    /// `ENABLED`, `DEPRECATED`, `DISABLED`, `SUNSET` or `DRAFT`.
    #[schemars(with = "String")]
    pub state: State,
    /// As in RFC 3339.
    pub created_on: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Validated {
    pub valid: bool,
    /// Null if it could not be told.
    #[schemars(with = "Option<String>")]
    pub artifact_type: Option<ArtifactType>,
    /// The edition of the language, such as `3.1` for OpenAPI.
    pub dialect: Option<String>,
    #[schemars(with = "Vec<ProblemSchema>")]
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Rendered {
    /// The template that was filled, as `GROUP/ID@VERSION`.
    pub entry: String,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Published {
    /// `GROUP/ID@VERSION`.
    pub entry: String,
    pub group_id: String,
    pub artifact_id: String,
    pub version: String,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    /// `created`, `updated`, `revived` or `unchanged`.
    #[schemars(with = "String")]
    pub outcome: Outcome,
    /// Faults that no rule in force refuses.
    #[schemars(with = "Vec<ProblemSchema>")]
    pub warnings: Vec<Problem>,
    /// Whether this only says what would have happened.
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Compared {
    /// The version that was compared with, as `GROUP/ID@VERSION`.
    pub against: String,
    /// Whether its users can go on with the new document.
    pub compatible: bool,
    /// `none`, `patch`, `minor` or `major`.
    #[schemars(with = "String")]
    pub bump: Bump,
    #[schemars(with = "Vec<ChangeSchema>")]
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Deleted {
    /// `GROUP/ID`.
    pub entry: String,
    /// `retired`, or `erased` where `catalog.erase_artifacts` is on.
    #[schemars(with = "String")]
    pub outcome: Deletion,
}

#[derive(JsonSchema)]
#[schemars(rename = "Problem")]
pub struct ProblemSchema {
    /// A JSON pointer, or the name of an element in other languages.
    pub path: String,
    pub message: String,
}

#[derive(JsonSchema)]
#[schemars(rename = "Change")]
pub struct ChangeSchema {
    pub path: String,
    pub message: String,
    pub breaking: bool,
    pub bump: String,
}
