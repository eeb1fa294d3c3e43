//! Browsing: entries by filter and order, or one by its identifier.

use cardex_catalog::query::{Page, Paging, SortBy};
use cardex_catalog::{ArtifactEntry, Error, Reader, Result, Thing};
use serde::Serialize;

use super::entries::Site;
use super::filter::Filter;
use super::manifest::Manifest;
use super::{offset_of, token_for};
use crate::http::{Call, Detached, Response, reply};
use crate::written::{self, Json};

/// ARD's members, and Apicurio's for the same things.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    items: &'a [Json],
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    page_token: Option<&'a str>,
    #[serde(flatten)]
    manifest: Manifest<'a, &'a [Json]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_page_token: Option<&'a str>,
}

pub(super) async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let filter = Filter::parse(query.text("filter").unwrap_or_default())?;
    let (sort_by, descending) = query.text("orderBy").map_or(Ok((None, false)), order_of)?;
    let (offset, limit) = (offset_of(query.text("pageToken"))?, query.amount("pageSize", 20, 1..=500)?);
    let paging = Paging { offset, limit, sort_by, descending };
    call.detach_if(filter.may_be_slow(), |call| answer(call, filter, paging)).await
}

pub(super) async fn one(call: &Call<'_>) -> Result<Response> {
    let identifier = call.text_param("identifier")?.into_owned();
    call.detach_if(false, |call| async move {
        let site = Site::of(&call);
        let found = site.named(&identifier);
        let listed =
            found.filter(|entry| !entry.scope.retired && site.types.contains(&entry.scope.artifact_type.found_as()));
        let missing = || Error::not_found(Thing::Artifact, format_args!("entry '{identifier:.300}'"));
        reply::json(&listed.and_then(|entry| site.entry(entry)).ok_or_else(missing)?)
    })
    .await
}

/// Agents, then MCP servers, tools and skills, each newest first.
pub(super) fn in_usual_order<'a>(
    reader: Reader<'a>,
    site: &Site,
    filter: &Filter,
    offset: usize,
    limit: usize,
) -> Page<&'a ArtifactEntry> {
    let mut all = Page { count: 0, items: Vec::new() };
    for artifact_type in filter.types(site) {
        let paging = Paging::newest_first(offset.saturating_sub(all.count), limit - all.items.len());
        let page = filter.candidates(reader, site, &[artifact_type]).page(&paging);
        all.count += page.count;
        all.items.extend(page.items);
    }
    all
}

async fn answer(call: Detached, filter: Filter, paging: Paging) -> Result<Response> {
    let (reader, site) = (call.reader(), Site::of(&call));
    let page = match paging.sort_by {
        None => in_usual_order(reader, &site, &filter, paging.offset, paging.limit),
        Some(_) => filter.candidates(reader, &site, &filter.types(&site)).page(&paging),
    };
    let (items, token) = (site.written(&page.items)?, token_for(paging.offset + paging.limit, page.count));
    reply::json_of_size(
        2 * written::room_for(&items),
        &List {
            items: &items,
            total: page.count,
            page_token: token.as_deref(),
            manifest: Manifest::new(&call.app.settings.ard, &site, &items[..]),
            next_page_token: token.as_deref(),
        },
    )
}

/// A field, and whether `desc` follows it.
fn order_of(text: &str) -> Result<(Option<SortBy>, bool)> {
    let refusal = || Error::bad_request("orderBy is displayName, createdAt or updatedAt, and then perhaps 'desc'");
    let text = text.trim().to_lowercase().replace('_', "");
    let (field, direction) = text.split_once(' ').unwrap_or((&text, "asc"));
    let order = match field {
        "displayname" | "name" => SortBy::OwnTitle,
        "createdat" => SortBy::CreatedOn,
        "updatedat" => SortBy::ModifiedOn,
        _ => return Err(refusal()),
    };
    match direction.trim() {
        "asc" => Ok((Some(order), false)),
        "desc" => Ok((Some(order), true)),
        _ => Err(refusal()),
    }
}
