//! Counts what a search would find, by facet.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashMap;

use cardex_catalog::query::Discovery;
use cardex_catalog::{ArtifactEntry, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::entries::{self, Site};
use super::filter::{Filter, Query};
use crate::http::{Call, Detached, Response, reply};

const MAX_FACETS: usize = 16;
const MAX_BUCKETS: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    query: Option<Query>,
    result_type: ResultType,
}

#[derive(Deserialize)]
struct ResultType {
    facets: Vec<Facet>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Facet {
    field: Field,
    limit: Option<usize>,
    min_count: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Field {
    Type,
    Publisher,
    Capabilities,
    Tags,
}

pub(super) async fn explore(call: &Call<'_>) -> Result<Response> {
    let request: Request = call.json().await?;
    if !(1..=MAX_FACETS).contains(&request.result_type.facets.len()) {
        return Err(Error::bad_request(format!("resultType.facets takes 1 to {MAX_FACETS} facets")));
    }
    let query = request.query.unwrap_or_default();
    let (filter, facets) = (query.filter()?, request.result_type.facets);
    let reads_entries = facets.iter().any(|facet| !matches!(facet.field, Field::Type));
    call.detach_if(reads_entries || filter.may_be_slow(), |call| answer(call, query, filter, facets)).await
}

async fn answer(call: Detached, query: Query, filter: Filter, wanted: Vec<Facet>) -> Result<Response> {
    let (reader, site) = (call.reader(), Site::of(&call));
    let types = filter.types(&site);
    let found = call.app.catalog.rank(query.words(), filter.candidates(reader, &site, &types)).await?.found();
    let mut facets = Map::new();
    for facet in &wanted {
        let counts = match facet.field {
            Field::Publisher if site.has_imports => {
                sum(found.starting_at(0).map(|entry| (site.publisher_of(entry).into(), 1)))
            }
            Field::Publisher => HashMap::from([(Cow::from(&site.publisher), found.count())]),
            Field::Type => sum(types.iter().map(|each| {
                let of_type = reader.candidates(&Discovery { artifact_type: Some(*each), ..Discovery::default() });
                (entries::media_type(*each).into(), found.count() - found.clone().except(&of_type).count())
            })),
            Field::Capabilities => tally(found.starting_at(0), entries::capabilities),
            Field::Tags => tally(found.starting_at(0), entries::tags),
        };
        facets.insert(json!(facet.field).as_str().unwrap_or_default().into(), facet.buckets(counts));
    }
    reply::json(&json!({"resultType": "facets", "facets": facets}))
}

fn tally<'a, Values: Iterator<Item: Into<Cow<'a, str>>>>(
    found: impl Iterator<Item = &'a ArtifactEntry>,
    values: impl Fn(&'a ArtifactEntry) -> Values,
) -> HashMap<Cow<'a, str>, usize> {
    sum(found.flat_map(values).map(|value| (value.into(), 1)))
}

fn sum<'a>(counts: impl Iterator<Item = (Cow<'a, str>, usize)>) -> HashMap<Cow<'a, str>, usize> {
    let mut sums = HashMap::new();
    counts.for_each(|(value, count)| *sums.entry(value).or_default() += count);
    sums
}

impl Facet {
    /// The largest first. Those under `minCount` vanish, and those past the limit are summed.
    fn buckets(&self, counts: HashMap<Cow<str>, usize>) -> Value {
        let large_enough = counts.into_iter().filter(|(_, count)| *count >= self.min_count.unwrap_or(1).max(1));
        let mut counts: Vec<_> = large_enough.map(|(value, count)| (Reverse(count), value)).collect();
        counts.sort_unstable();
        let (shown, others) = counts.split_at(self.limit.unwrap_or(20).min(MAX_BUCKETS).min(counts.len()));
        let buckets: Vec<_> = shown.iter().map(|(count, value)| json!({"value": value, "count": count.0})).collect();
        json!({"buckets": buckets, "otherCount": others.iter().map(|(count, _)| count.0).sum::<usize>()})
    }
}
