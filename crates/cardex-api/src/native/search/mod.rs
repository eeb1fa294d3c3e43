//! Finds entries of any type by what they do, and by filters.

mod status;

use cardex_catalog::{Error, Result};
use cardex_runtime::skills::Match;
pub use cardex_runtime::skills::answers::{Found, Hit};
use cardex_runtime::skills::arguments::{Search, TypeName};
use http::Method;
use serde_json::value::to_raw_value;

use super::Api;
use crate::http::{Access, Call, Response, reply};
use crate::written::{self, Form, Json};

const FILTERS: [(&str, &str); 5] = [
    ("skill", "The id of a skill that it has."),
    ("tool", "The name of a tool that it has."),
    ("tag", "A tag that it has."),
    ("inputMode", "A media type, or a major type such as `image`, that it takes."),
    ("outputMode", "A media type, or a major type, that it gives."),
];

pub(super) fn routes(api: &mut Api) {
    let operation = api
        .add(Method::GET, "/search", Access::Visible, search)
        .named("search", "Finds entries, the most relevant first. All filters must hold.")
        .query::<String>("q", "A name, some words or a whole request. Without it, the newest come first.")
        .query::<String>("type", "An artifact type.")
        .query::<String>("group", "A group.")
        .query::<Vec<String>>("capability", "A capability that it has, or with `:false` one that it lacks.")
        .query::<bool>("healthy", "Known to be up, or known to be down. What nobody checks is neither.")
        .query::<bool>("signed", "Whether a trusted signer has signed its latest version.")
        .query::<Vec<String>>("facet", "Also counts all matches by the values of this filter.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "20 by default, and 500 at most.");
    FILTERS
        .iter()
        .fold(operation, |operation, (name, help)| operation.query::<Vec<String>>(name, help))
        .returns::<Found>();
    status::routes(api);
}

async fn search(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let all = |name| Some(query.all(name).map(str::to_owned).collect());
    let search = Search {
        query: query.text("q").map(Into::into),
        artifact_type: query.parsed("type")?.map(TypeName),
        group: query.text("group").map(Into::into),
        skills: all("skill"),
        tools: all("tool"),
        facets: all("facet"),
        tags: all("tag"),
        capabilities: all("capability"),
        input_modes: all("inputMode"),
        output_modes: all("outputMode"),
        healthy: query.boolean("healthy")?,
        signed: query.boolean("signed")?,
        offset: Some(query.amount("offset", 0, 0..=usize::MAX)?),
        limit: Some(query.amount("limit", 20, 1..=500)?),
    };
    let found = cardex_runtime::skills::search(call.catalog(), call.reader(), &search, written_hit).await?;
    reply::json_of_size(written::room_for(&found.hits), &found)
}

/// A score belongs to one query, so only a hit without one is worth keeping.
fn written_hit(found: Match) -> Result<Json> {
    if found.score > 0.0 {
        return to_raw_value(&Hit::from(found)).map(Json::from).map_err(Error::internal);
    }
    Form::new("hit", (found.health as u8, found.signature as u8)).of(found.entry).get_or_write(|| Hit::from(found))
}
