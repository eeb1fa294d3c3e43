//! Ranked search.

use cardex_catalog::{Error, Result};
use serde::{Deserialize, Serialize};

use super::entries::{Entry, Site};
use super::filter::{Filter, Query};
use super::{offset_of, token_for};
use crate::http::{Call, Detached, Response, reply};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    query: Query,
    federation: Option<Federation>,
    page_size: Option<i64>,
    page_token: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Federation {
    Auto,
    Referrals,
    None,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Results<'a> {
    results: Vec<Hit<'a>>,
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
    call.detach_if(filter.scans(), |call| answer(call, request, filter)).await
}

async fn answer(call: Detached, request: Request, filter: Filter) -> Result<Response> {
    let (site, offset) = (Site::of(&call), offset_of(request.page_token.as_deref())?);
    let size = request.page_size.filter(|size| *size > 0).map_or(10, |size| size.min(100) as usize);
    let candidates = filter.candidates(call.reader(), &site, &filter.types(&site));
    let ranking = call.app.catalog.rank(request.query.words(), candidates).await?;
    let hits = ranking.page(offset, size).into_iter().filter_map(|ranked| {
        Some(Hit {
            entry: site.brief(ranked.entry)?,
            score: (ranked.score * 100.0).round() as u8,
            source: site.base_url,
        })
    });
    reply::json(&Results {
        results: hits.collect(),
        referrals: (request.federation == Some(Federation::Referrals)).then(Vec::new),
        page_token: token_for(offset + size, ranking.count()),
    })
}
