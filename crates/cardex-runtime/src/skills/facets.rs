//! Counts all the matches of a search by the values that they can be filtered by.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use cardex_catalog::query::Ranking;
use cardex_catalog::{Error, Result, VersionEntry};
use cardex_formats::KeyKind;
use foldhash::HashMap;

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

#[derive(Clone, Copy, PartialEq)]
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
    Ok(tokio::task::spawn_blocking(move || counted(facets, &matches)).await?)
}

/// All in one pass, since reaching an entry and reading its keys is most of the work.
fn counted(facets: BTreeMap<String, Facet>, matches: &[Arc<VersionEntry>]) -> BTreeMap<String, Vec<Bucket>> {
    let mut tallies: Vec<_> = facets.values().map(|facet| (*facet, HashMap::<&str, usize>::default())).collect();
    let needs_keys = facets.values().any(|facet| matches!(facet, Facet::Key(_)));
    let mut add = |facet, value| {
        if let Some((_, counts)) = tallies.iter_mut().find(|(wanted, _)| *wanted == facet) {
            *counts.entry(value).or_default() += 1;
        }
    };
    for latest in matches {
        add(Facet::Type, latest.scope.artifact_type.name());
        add(Facet::Group, &latest.scope.group);
        if needs_keys {
            latest.version.content.description.keys.iter().for_each(|(kind, value)| add(Facet::Key(kind), value));
        }
    }
    facets.into_keys().zip(tallies).map(|(name, (_, counts))| (name, commonest(counts))).collect()
}

fn commonest(counts: HashMap<&str, usize>) -> Vec<Bucket> {
    let mut counts: Vec<_> = counts.into_iter().map(|(value, count)| (Reverse(count), value)).collect();
    if counts.len() > BUCKETS {
        counts.select_nth_unstable(BUCKETS);
        counts.truncate(BUCKETS);
    }
    counts.sort_unstable();
    counts.into_iter().map(|(Reverse(count), value)| Bucket { value: value.into(), count }).collect()
}
