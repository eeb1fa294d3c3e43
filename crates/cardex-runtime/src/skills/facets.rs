//! Counts all the matches of a search by the values that they can be filtered by.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use cardex_catalog::query::Ranking;
use cardex_catalog::{Error, Result, VersionEntry};
use cardex_formats::KeyKind;

use super::answers::Bucket;

const BUCKETS: usize = 20;
const FACETS: [(&str, Facet); 8] = [
    ("type", Facet::Type),
    ("group", Facet::Group),
    ("skill", Facet::Key(KeyKind::Skill)),
    ("tool", Facet::Key(KeyKind::Tool)),
    ("tag", Facet::Key(KeyKind::Tag)),
    ("capability", Facet::Key(KeyKind::Capability)),
    ("inputMode", Facet::Key(KeyKind::InputMode)),
    ("outputMode", Facet::Key(KeyKind::OutputMode)),
];

#[derive(Clone, Copy)]
pub(super) enum Facet {
    Type,
    Group,
    Key(KeyKind),
}

pub(super) fn named(name: &str) -> Result<(String, Facet)> {
    FACETS.iter().find(|(known, _)| *known == name).map(|(_, facet)| (name.into(), *facet)).ok_or_else(|| {
        let known = FACETS.map(|(known, _)| known).join(", ");
        Error::bad_request(format!("there is no facet '{name}'; there are {known}"))
    })
}

pub(super) async fn count(
    facets: BTreeMap<String, Facet>,
    ranking: &Ranking<'_>,
) -> Result<BTreeMap<String, Vec<Bucket>>> {
    if facets.is_empty() {
        return Ok(BTreeMap::new());
    }
    let matches: Vec<_> = ranking.entries().filter_map(|entry| entry.latest.clone()).collect();
    let count = move || facets.into_iter().map(|(name, facet)| (name, buckets(facet, &matches))).collect();
    Ok(tokio::task::spawn_blocking(count).await?)
}

fn buckets(facet: Facet, matches: &[Arc<VersionEntry>]) -> Vec<Bucket> {
    let mut counts = HashMap::<&str, usize>::new();
    let mut add = |value| *counts.entry(value).or_default() += 1;
    for latest in matches {
        match facet {
            Facet::Type => add(latest.scope.artifact_type.name()),
            Facet::Group => add(&latest.scope.group),
            Facet::Key(kind) => latest.version.content.description.values(kind).for_each(&mut add),
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by_key(|(value, count)| (Reverse(*count), *value));
    counts.into_iter().take(BUCKETS).map(|(value, count)| Bucket { value: value.into(), count }).collect()
}
