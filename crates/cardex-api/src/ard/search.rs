//! Ranked search.

use std::cmp::Reverse;
use std::collections::HashSet;

use cardex_catalog::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::entries::{Entry, Site};
use super::filter::{Filter, Query};
use super::{federation, offset_of, token_for};
use crate::http::{Call, Detached, Response, reply};

/// How far the results of several registries can be paged.
const MERGED_LIMIT: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    query: Query,
    federation: Option<Federation>,
    page_size: Option<i64>,
    page_token: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Federation {
    #[default]
    Auto,
    Referrals,
    None,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results<'a, Found> {
    results: Vec<Found>,
    #[serde(skip_serializing_if = "Option::is_none")]
    referrals: Option<Vec<Entry<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page_token: Option<String>,
}

#[derive(Serialize)]
struct Hit<'a> {
    #[serde(flatten)]
    entry: Entry<'a>,
    score: u8,
    source: &'a str,
}

pub(super) async fn search(call: &Call<'_>) -> Result<Response> {
    let request: Request = call.json().await?;
    if request.query.text.as_ref().is_none_or(|text| text.trim().is_empty()) {
        return Err(Error::bad_request("query.text is required; to browse without one, use GET agents"));
    }
    let filter = request.query.filter()?;
    call.detach_if(filter.may_be_slow(), |call| answer(call, request, filter)).await
}

async fn answer(call: Detached, request: Request, filter: Filter) -> Result<Response> {
    let (site, offset) = (Site::of(&call), offset_of(request.page_token.as_deref())?);
    let size = request.page_size.filter(|size| *size > 0).map_or(10, |size| size.min(100) as usize);
    let candidates = filter.candidates(call.reader(), &site, &filter.types(&site));
    let ranking = call.app.catalog.rank(request.query.words(), candidates).await?;
    let hits = |offset, size| {
        ranking.page(offset, size).into_iter().filter_map(|ranked| {
            let score = (ranked.score() * 100.0).round() as u8;
            Some(Hit { entry: site.brief(ranked.entry)?, score, source: site.base_url })
        })
    };
    let (mode, upstreams, end) = (request.federation.unwrap_or_default(), federation::upstreams(&call), offset + size);
    if mode != Federation::Auto || upstreams.is_empty() {
        let referrals = || upstreams.iter().map(|upstream| federation::referral(&site, upstream)).collect();
        return reply::json(&Results {
            results: hits(offset, size).collect(),
            referrals: (mode == Federation::Referrals).then(referrals),
            page_token: token_for(end, ranking.count()),
        });
    }
    if offset >= MERGED_LIMIT {
        return Err(Error::bad_request(format!(
            "a federated search ends at {MERGED_LIMIT} results; use 'none' for more"
        )));
    }
    // Each page is cut from the merged best of all, and one more shows whether another page follows.
    let mut merged: Vec<_> = hits(0, end + 1).map(|hit| json!(hit)).collect();
    merged.extend(federation::results(&call, &request.query, end + 1).await);
    // Before sorting, or an upstream could put its own address in an entry's place by a higher score.
    let mut seen = HashSet::new();
    merged.retain(|result| seen.insert(result["identifier"].to_string()));
    merged.sort_by_key(|result| Reverse(result["score"].as_u64()));
    let page_token = token_for(end, merged.len().min(MERGED_LIMIT));
    reply::json(&Results { results: merged.into_iter().skip(offset).take(size).collect(), referrals: None, page_token })
}
