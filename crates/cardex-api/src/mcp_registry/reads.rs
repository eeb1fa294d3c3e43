//! Lists servers and their versions.

use cardex_catalog::query::{Release, ServerQuery};
use cardex_catalog::records::{Millis, Number};
use cardex_catalog::{Error, Result};
use serde::Serialize;

use super::items;
use super::{addressed, is_version};
use crate::http::{Call, Detached, Response, reply};
use crate::listings::Time;
use crate::written::{self, Json};

#[derive(Serialize)]
struct List {
    servers: Vec<Json>,
    metadata: Metadata,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Metadata {
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

struct Wanted {
    search: Option<String>,
    version: Option<String>,
    updated_since: Option<Millis>,
    with_deleted: bool,
    /// The numbers of the first artifact and version. They stay right whatever is published or deleted meanwhile.
    from: (Number, u32),
    limit: usize,
}

pub(super) async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let updated_since = query.text("updated_since").map(|text| Time::parse("updated_since", text)).transpose()?;
    let wanted = Wanted {
        search: query.text("search").map(Into::into),
        version: query.text("version").map(Into::into),
        with_deleted: query.flag("include_deleted")? || updated_since.is_some(),
        updated_since: updated_since.map(|time| time.0),
        from: query.text("cursor").map_or(Ok((0, 0)), cursor)?,
        limit: query.amount("limit", 30, 1..=100)?,
    };
    let may_scan = wanted.search.as_deref().is_some_and(is_vague)
        || wanted.updated_since.is_some()
        || wanted.version.as_ref().is_some_and(|version| version != "latest");
    call.detach_if(may_scan, |call| page(call, wanted)).await
}

pub(super) async fn versions(call: &Call<'_>) -> Result<Response> {
    let (server, releases) = addressed(call, call.reader(), call.query().flag("include_deleted")?)?;
    list_of(items::all(call.app, &server, &releases).await?, None)
}

pub(super) async fn version(call: &Call<'_>) -> Result<Response> {
    let (server, releases) = addressed(call, call.reader(), call.query().flag("include_deleted")?)?;
    reply::json(&items::one(call.app, &server, releases[0]).await?)
}

async fn page(call: Detached, wanted: Wanted) -> Result<Response> {
    let reader = call.reader();
    let query = ServerQuery {
        search: wanted.search.as_deref(),
        changed_since: wanted.updated_since,
        with_retired: wanted.with_deleted,
        from: wanted.from.0,
    };
    let mut found = Vec::with_capacity(wanted.limit + 1);
    reader.servers(&query, |server| {
        // Only the first server can have releases before the cursor.
        let is_behind = |release: &Release| (release.entry.version.artifact, release.entry.version.order) < wanted.from;
        let start = if found.is_empty() { server.releases.partition_point(is_behind) } else { 0 };
        let releases = server.releases[start..].iter().filter(|release| {
            (wanted.with_deleted || !release.is_deleted)
                && wanted.updated_since.is_none_or(|since| release.updated_on >= since)
                && wanted.version.as_ref().is_none_or(|version| is_version(release, version))
        });
        found.extend(releases.take(wanted.limit + 1 - found.len()).map(|release| (server.clone(), release)));
        found.len() <= wanted.limit
    });
    let next = found.get(wanted.limit).map(|(_, release)| &release.entry.version);
    let mut items = Vec::with_capacity(wanted.limit);
    for (server, release) in found.iter().take(wanted.limit) {
        items.push(items::one(&call.app, server, release).await?);
    }
    list_of(items, next.map(|version| format!("{}.{}", version.artifact, version.order)))
}

/// Whether it may be in every derived name, or ends without a word that an index knows.
fn is_vague(search: &str) -> bool {
    let own = search.rsplit('/').next().unwrap_or(search).as_bytes();
    search.len() <= "cardex.".len() || !own.windows(3).any(|run| run.iter().all(u8::is_ascii_alphabetic))
}

fn list_of(servers: Vec<Json>, next_cursor: Option<String>) -> Result<Response> {
    let room = written::room_for(&servers);
    reply::json_of_size(room, &List { metadata: Metadata { count: servers.len(), next_cursor }, servers })
}

fn cursor(text: &str) -> Result<(Number, u32)> {
    let numbers = text.split_once('.').and_then(|(artifact, order)| artifact.parse().ok().zip(order.parse().ok()));
    numbers.ok_or_else(|| Error::bad_request("the cursor is not one that this registry gave out"))
}
