//! Searches by metadata, and by content.

use cardex_catalog::query::{LabelFilter, Paging, Search};
use cardex_catalog::records::State;
use cardex_catalog::{Digest, Error, Result};
use cardex_formats::Document;
use http::Method;
use http::header::CONTENT_TYPE;

use super::params::{self, SortKeys};
use super::replies::{self, GroupJson, VersionJson};
use crate::http::{Access, Call, Face, Query, Response};

const PAGE_LIMIT: usize = 1000;

const STATES: &[(&str, State)] = &[
    ("ENABLED", State::Enabled),
    ("DEPRECATED", State::Deprecated),
    ("DISABLED", State::Disabled),
    ("SUNSET", State::Sunset),
    ("DRAFT", State::Draft),
];

pub(super) fn routes(face: &mut Face) {
    face.get("/search/groups", Access::Read, groups);
    for method in [Method::GET, Method::POST] {
        face.add(method.clone(), "/search/artifacts", Access::Read, artifacts);
        face.add(method, "/search/versions", Access::Read, versions);
    }
}

async fn groups(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let page = call.reader().search_groups(&search(call, &query).await?, &paging(&query, params::GROUP_ORDERS)?)?;
    replies::list(&query, "groups", page, GroupJson::of)
}

async fn artifacts(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let page = call.reader().search_artifacts(&search(call, &query).await?, &paging(&query, params::ARTIFACT_ORDERS)?);
    replies::artifacts(&query, page)
}

async fn versions(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let mut search = search(call, &query).await?;
    if let Some(words) = query.text("content") {
        search.content = Some(call.catalog().content_holding(words).await?);
    }
    let page = call.reader().search_versions(&search, &paging(&query, params::VERSION_ORDERS)?);
    replies::list(&query, "versions", page, VersionJson::of)
}

fn paging(query: &Query, orders: SortKeys) -> Result<Paging> {
    params::paging(query, orders).map(|paging| Paging { limit: paging.limit.min(PAGE_LIMIT), ..paging })
}

async fn search<'a>(call: &Call<'_>, query: &'a Query<'_>) -> Result<Search<'a>> {
    let structure = query.all("structure").map(|key| Ok(LabelFilter::structure(key)));
    let mut search = Search {
        group: query.text("groupId"),
        artifact: query.text("artifactId"),
        artifact_type: query.parsed("artifactType")?,
        name: query.text("name"),
        description: query.text("description"),
        labels: query.all("labels").map(LabelFilter::label).chain(structure).collect::<Result<_>>()?,
        version: query.text("version"),
        state: query.choice("state", STATES)?,
        global_id: query.integer("globalId")?,
        content_id: query.integer("contentId")?,
        hash: None,
        canonical_hash: None,
        content: None,
    };
    if call.head.method == Method::POST {
        let hash = posted_hash(call, query, &search).await?;
        *if query.flag("canonical")? { &mut search.canonical_hash } else { &mut search.hash } = Some(hash);
    }
    Ok(search)
}

async fn posted_hash(call: &Call<'_>, query: &Query<'_>, search: &Search<'_>) -> Result<Digest> {
    let bytes = call.bytes().await?;
    if bytes.is_empty() {
        return Err(Error::bad_request("the content to search for is empty"));
    }
    let canonical_type = match (query.flag("canonical")?, search.artifact_type) {
        (true, None) => return Err(Error::bad_request("canonical=true needs artifactType")),
        (canonical, artifact_type) => artifact_type.filter(|_| canonical),
    };
    let media_type = call.header(CONTENT_TYPE).unwrap_or_default().to_owned();
    let hash = move || {
        let canonical =
            canonical_type.and_then(|known| known.analyze(&Document::new(&bytes, &media_type)).ok()?.canonical);
        Digest::of(&[canonical.as_deref().unwrap_or(&bytes)])
    };
    Ok(tokio::task::spawn_blocking(hash).await?)
}
