//! Other registries that a search may go on to. Only those that the operator lists are ever asked.

use std::time::Duration;

use cardex_catalog::{Action, Error, Resource, Result};
use futures_util::future::join_all;
use http::Method;
use serde_json::{Value, json};
use url::Url;

use super::entries::{Entry, REGISTRY, Site};
use super::filter::Query;
use crate::http::Detached;

const REPLY_BYTES: usize = 4 << 20;
/// The most that ARD gives in one page, and so the most that one upstream contributes.
const RESULT_LIMIT: usize = 100;

/// The upstreams for this caller. One who may not read here gets none: an upstream may trust whoever reaches it.
pub(super) fn upstreams(call: &Detached) -> &[Url] {
    let listed = &call.app.settings.ard.upstreams;
    if listed.is_empty() || call.reader().may(Action::Read, Resource::Registry) { listed } else { &[] }
}

pub(super) fn referral(site: &Site, upstream: &Url) -> Entry<'static> {
    let name = base(upstream).split_once("://").map_or("", |(_, rest)| rest);
    Entry {
        identifier: site.identifier("upstream", name),
        display_name: upstream.host_str().unwrap_or_default().to_owned().into(),
        r#type: REGISTRY,
        url: format!("{}/search", base(upstream)),
        ..Entry::default()
    }
}

/// The best `count` of each upstream. One that fails or is slow gives none.
pub(super) async fn results(call: &Detached, query: &Query, count: usize) -> Vec<Value> {
    let ask = |upstream| async move {
        let failed =
            |error: &Error| tracing::warn!(upstream = base(upstream), %error, "an ARD upstream gave no results");
        ask(call, upstream, query, count.min(RESULT_LIMIT)).await.inspect_err(failed).unwrap_or_default()
    };
    join_all(upstreams(call).iter().map(ask)).await.into_iter().flatten().collect()
}

async fn ask(call: &Detached, upstream: &Url, query: &Query, count: usize) -> Result<Vec<Value>> {
    let (outbound, url) = (&call.app.outbound, format!("{}/search", base(upstream)).parse().map_err(Error::internal)?);
    // With `none`, registries that list one another do not ask in a circle.
    let request =
        outbound.request(Method::POST, &url)?.json(&json!({"query": query, "federation": "none", "pageSize": count}));
    let time_limit = Duration::from_secs(call.app.settings.ard.upstream_seconds);
    let body = outbound.fetch(request.timeout(time_limit), REPLY_BYTES).await?.success()?;
    let mut reply: Value = serde_json::from_slice(&body).unwrap_or_default();
    let Some(Value::Array(results)) = reply.get_mut("results").map(Value::take) else {
        return Err(Error::bad_request("the reply has no list of results"));
    };
    let complete = |mut result: Value| {
        result["score"] = (result["score"].as_f64().unwrap_or(0.0).clamp(0.0, 100.0).round() as u8).into();
        if !result["source"].is_string() {
            result["source"] = base(upstream).into();
        }
        result
    };
    Ok(results.into_iter().filter(|result| result["identifier"].is_string()).take(count).map(complete).collect())
}

/// The drafts write an upstream's address with and without `/search`.
fn base(upstream: &Url) -> &str {
    upstream[..url::Position::AfterPath].trim_end_matches('/').trim_end_matches("/search")
}
