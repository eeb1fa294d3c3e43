//! Counts all the matches of a search by the values that they can be filtered by.

use std::collections::BTreeMap;

use cardex_catalog::query::Ranking;
use cardex_catalog::search::{Counts, Facet};
use cardex_catalog::{Catalog, Error, Result};

use super::answers::Bucket;

const BUCKETS: usize = 20;

pub(super) fn named(name: &str) -> Result<(String, Facet)> {
    Facet::ALL.iter().find(|(known, _)| *known == name).map(|(_, facet)| (name.into(), *facet)).ok_or_else(|| {
        let known = Facet::ALL.map(|(known, _)| known).join(", ");
        Error::bad_request(format!("there is no facet '{name}'; there are {known}"))
    })
}

pub(super) async fn count(
    catalog: &Catalog,
    facets: BTreeMap<String, Facet>,
    ranking: &Ranking<'_>,
) -> Result<BTreeMap<String, Vec<Bucket>>> {
    if facets.is_empty() {
        return Ok(BTreeMap::new());
    }
    let counts = catalog.count_by(ranking, facets.values().copied().collect(), BUCKETS).await?;
    let buckets =
        |counts: Counts| counts.into_iter().map(|(value, count)| Bucket { value: value.into(), count }).collect();
    Ok(facets.into_keys().zip(counts.into_iter().map(buckets)).collect())
}
