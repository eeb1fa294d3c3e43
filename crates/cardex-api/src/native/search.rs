//! Finds entries of any type by words and filters.

use cardex_catalog::query::Discovery;
use cardex_catalog::{ArtifactEntry, Result};
use cardex_formats::{ArtifactType, KeyKind};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Api;
use crate::http::{Access, Call, Response, reply};

const FILTERS: [(&str, KeyKind, &str); 4] = [
    ("skill", KeyKind::Skill, "The id of a skill that it has."),
    ("tag", KeyKind::Tag, "A tag that it has."),
    ("inputMode", KeyKind::InputMode, "A media type, or a major type such as `image`, that it takes."),
    ("outputMode", KeyKind::OutputMode, "A media type, or a major type, that it gives."),
];

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    /// How many match in all.
    pub count: usize,
    pub hits: Vec<Hit>,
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
}

pub(super) fn routes(api: &mut Api) {
    let operation = api
        .add(Method::GET, "/search", Access::Visible, search)
        .named("search", "Finds entries. All filters must hold.")
        .query::<String>("q", "Words, each of which is in a name, description, skill or tag.")
        .query::<String>("type", "An artifact type.")
        .query::<String>("group", "A group.")
        .query::<Vec<String>>("capability", "A capability that it has, or with `:false` one that it lacks.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "20 by default, and 500 at most.");
    FILTERS
        .iter()
        .fold(operation, |operation, (name, _, help)| operation.query::<Vec<String>>(name, help))
        .returns::<Found>();
}

async fn search(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let mut filters =
        Discovery { artifact_type: query.parsed("type")?, group: query.parsed("group")?, ..Discovery::default() };
    for (parameter, kind, _) in FILTERS {
        filters.with.extend(query.all(parameter).map(|value| (kind, value)));
    }
    query.all("capability").for_each(|filter| filters.add_capability(filter));
    let (offset, limit) = (query.amount("offset", 0, 0..=usize::MAX)?, query.amount("limit", 20, 1..=500)?);
    let ranking =
        call.app.catalog.rank(query.text("q").unwrap_or_default(), call.reader().candidates(&filters)).await?;
    let hits = ranking.page(offset, limit).iter().filter_map(|hit| Hit::of(hit.entry)).collect();
    reply::json(&Found { count: ranking.count(), hits })
}

impl Hit {
    fn of(entry: &ArtifactEntry) -> Option<Self> {
        let (scope, latest) = (&entry.scope, &entry.latest.as_ref()?.version);
        let description = &latest.content.description;
        Some(Self {
            entry: scope.name().to_string(),
            group_id: scope.group.to_string(),
            artifact_id: scope.id.to_string(),
            artifact_type: scope.artifact_type,
            version: latest.id.to_string(),
            name: entry.display_name().map(Into::into),
            description: entry.display_description().map(Into::into),
            skills: description.values(KeyKind::Skill).map(Into::into).collect(),
            url: description.interfaces.first().map(|interface| interface.url.to_string()),
        })
    }
}
