//! Registers by URL, manages sources, and tells where an entry comes from.

use cardex_catalog::Result;
use cardex_catalog::sources::{SourceKind, SourceTerms};
use cardex_runtime::sources::report::{OriginReport, Selection, SourceList, SourceReport, SyncState};
use cardex_runtime::sources::{Registered, Registration};
use http::Method;

use super::Api;
use super::entries::ENTRY;
use crate::http::{Access, Call, Response, reply};

const SOURCE: &str = "/sources/{sourceId}";

pub(super) fn routes(api: &mut Api) {
    api.add(Method::POST, "/groups/{groupId}/registrations", Access::Write, register)
        .named("register", "Finds the agent or MCP server at a URL, publishes it, and follows it from now on.")
        .takes::<Registration>()
        .returns::<Registered>();
    api.add(Method::GET, "/sources", Access::Read, list)
        .named("listSources", "Lists the caller's sources by id; an admin sees all.")
        .query::<SourceKind>("kind", "Only sources of this kind.")
        .query::<String>("group", "Only those that publish in this group.")
        .query::<SyncState>("state", "Only those in this state.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "100 by default, and at most 1,000.")
        .returns::<SourceList>();
    api.add(Method::GET, SOURCE, Access::Read, show)
        .named("getSource", "Shows a source with its entries, and what is held back.")
        .query::<u32>("limit", "How many of each to list; by default all. Setting and refreshing a source take it too.")
        .returns::<SourceReport>();
    api.add(Method::PUT, SOURCE, Access::Write, set)
        .named("setSource", "Adds or changes a source, and waits up to 25 seconds for its first sync.")
        .takes::<SourceTerms>()
        .returns::<SourceReport>();
    api.add(Method::DELETE, SOURCE, Access::Write, remove)
        .named("removeSource", "Stops following a source. Its entries stay.")
        .returns_nothing();
    api.add(Method::POST, &format!("{SOURCE}/refresh"), Access::Write, refresh)
        .named("refreshSource", "Syncs a source now, and waits up to 25 seconds for that.")
        .returns::<SourceReport>();
    api.add(Method::GET, &format!("{ENTRY}/origin"), Access::Visible, origin)
        .named("getOrigin", "Shows an entry's source and its last sync. An entry that has no source gives 404.")
        .returns::<OriginReport>();
    api.add(Method::POST, &format!("{ENTRY}/refresh"), Access::Write, refresh_entry)
        .named("refreshEntry", "Reads an entry from its source now.")
        .returns::<OriginReport>();
}

async fn register(call: &Call<'_>) -> Result<Response> {
    reply::json(&call.app.sources.register(&call.caller, call.param("groupId")?, call.json().await?).await?)
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let wanted = Selection {
        kind: query.choice("kind", &SourceKind::ALL.map(|kind| (kind.name(), kind)))?,
        group: query.parsed("group")?,
        state: query.choice("state", &SyncState::ALL.map(|state| (state.name(), state)))?,
        offset: query.amount("offset", 0, 0..=u32::MAX as usize)?,
        limit: query.amount("limit", 100, 0..=1000)?,
    };
    reply::json(&call.app.sources.list(&call.caller, wanted).await?)
}

async fn show(call: &Call<'_>) -> Result<Response> {
    let limit = call.query().amount("limit", usize::MAX, 0..=usize::MAX)?;
    reply::json(&call.app.sources.show(&call.caller, &call.text_param("sourceId")?, limit).await?)
}

async fn set(call: &Call<'_>) -> Result<Response> {
    call.app.sources.set(&call.caller, call.text_param("sourceId")?.into(), call.json().await?).await?;
    show(call).await
}

async fn remove(call: &Call<'_>) -> Result<Response> {
    call.catalog().remove_source(&call.caller, call.text_param("sourceId")?.into()).await?;
    reply::no_content()
}

async fn refresh(call: &Call<'_>) -> Result<Response> {
    call.app.sources.refresh(&call.caller, call.text_param("sourceId")?.into()).await?;
    show(call).await
}

async fn origin(call: &Call<'_>) -> Result<Response> {
    let (group, artifact) = call.artifact_path()?;
    reply::json(&call.app.sources.origin(&call.caller, &group, &artifact).await?)
}

async fn refresh_entry(call: &Call<'_>) -> Result<Response> {
    let (group, artifact) = call.artifact_path()?;
    call.app.sources.refresh_entry(&call.caller, &group, &artifact).await?;
    origin(call).await
}
