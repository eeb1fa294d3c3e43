//! The audit trail: the catalog's changes, merged with the requests that were recorded.

use std::cmp::Reverse;

use cardex_catalog::{Error, Result};
use cardex_runtime::leases::in_store;
use cardex_store::{AuditFilter, AuditRecord};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::{millis, time};
use super::openapi::Api;
use crate::http::{Access, Call, Response, reply};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuditPage {
    /// Newest first.
    pub events: Vec<AuditEvent>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AuditEvent {
    pub time: String,
    /// Empty for one who was not signed in.
    pub caller: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
    /// The revision that a change made.
    pub revision: Option<i64>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/audit", Access::Admin, list)
        .named("listAuditEvents", "Lists who changed what, and who was refused")
        .query::<String>("caller", "The caller's name")
        .query::<String>("entry", "GROUP, GROUP/ID or GROUP/ID@VERSION")
        .query::<String>("action", "Such as version.create, all of version, refused or read")
        .query::<String>("since", "The earliest time, in RFC 3339")
        .query::<String>("until", "The time before which, in RFC 3339")
        .query::<u32>("limit", "At most 1000; by default 100")
        .query::<String>("cursor", "The last page's next")
        .returns::<AuditPage>();
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let text = |name| query.text(name).map(|text| text.replace('\0', "\u{fffd}"));
    let moment = |name| query.text(name).map(|text| millis(name, text)).transpose();
    let (actor, subject, action) = (text("caller"), text("entry"), text("action"));
    let filter = AuditFilter { actor, subject, action, since: moment("since")?, until: moment("until")? };
    let limit = query.amount("limit", 100, 1..=1000)?;
    let before = query.text("cursor").map_or(Ok([i64::MAX; 2]), cursor)?;

    call.app.audit.flush(call.app).await?;
    let lists = in_store(call.catalog().store(), move |store| {
        Ok([store.changes(&filter, before[0], limit + 1)?, store.requests(&filter, before[1], limit + 1)?])
    });
    reply::json(&merged(lists.await?, before, limit))
}

/// Each list is taken in its own order, so that the cursor skips nothing even where clocks disagree.
fn merged(lists: [Vec<AuditRecord>; 2], mut before: [i64; 2], limit: usize) -> AuditPage {
    let mut lists = lists.map(|list| list.into_iter().peekable());
    let mut events = Vec::new();
    loop {
        let heads = lists.iter_mut().enumerate().filter_map(|(index, list)| Some((Reverse(list.peek()?.at), index)));
        let Some((index, record)) = heads.min().and_then(|(_, index)| Some((index, lists[index].next()?))) else {
            return AuditPage { events, next: None };
        };
        if events.len() == limit {
            return AuditPage { events, next: Some(format!("{}.{}", before[0], before[1])) };
        }
        let AuditRecord { id, at, actor, action, subject, detail } = record;
        before[index] = id;
        let revision = (index == 0).then_some(id);
        events.push(AuditEvent { time: time(at), caller: actor, action, subject, detail, revision });
    }
}

fn cursor(text: &str) -> Result<[i64; 2]> {
    let parsed =
        text.split_once('.').and_then(|(changes, requests)| Some([changes.parse().ok()?, requests.parse().ok()?]));
    parsed.ok_or_else(|| Error::bad_request("the cursor is not one that a page gave"))
}
