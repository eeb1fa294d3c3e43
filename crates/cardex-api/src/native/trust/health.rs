//! Shows how entries are doing, and takes their heartbeats.

use cardex_catalog::health::{Health, HealthState};
use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::{Action, ArtifactEntry, Resource, Result};
use cardex_formats::ArtifactType;
use cardex_runtime::health::Observation;
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::{Access, Call, Response, reply};
use crate::native::Api;
use crate::native::entries::ENTRY;

const DEFAULT_LIFE_SECONDS: u32 = 90;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntryHealth {
    /// `GROUP/ID`.
    pub entry: String,
    #[schemars(with = "String")]
    pub artifact_type: ArtifactType,
    pub state: HealthState,
    /// Null if it was never checked.
    pub last: Option<Health>,
    /// Its last 100 changes of state, newest first. A list leaves them out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<Vec<Health>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct HealthList {
    /// How many match in all.
    pub count: usize,
    /// How many are up and down, whatever `healthy` asks for.
    pub up: usize,
    pub down: usize,
    pub entries: Vec<EntryHealth>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Heartbeat {
    /// Unless another comes within this time, the entry is down. 90 by default, and a day at most.
    ttl_seconds: Option<u32>,
    /// False says that it is down, as when it shuts down.
    healthy: Option<bool>,
    /// Why it is down.
    reason: Option<String>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/health", Access::Visible, list)
        .named("listHealth", "Lists the entries that are known to be up or down, those that are down first.")
        .query::<String>("group", "A group.")
        .query::<bool>("healthy", "Only those that are up, or only those that are down.")
        .query::<u32>("offset", "How many to skip.")
        .query::<u32>("limit", "100 by default, and 500 at most.")
        .returns::<HealthList>();
    api.add(Method::GET, &format!("{ENTRY}/health"), Access::Visible, one)
        .named("health", "Says how an entry is doing, and how that has changed.")
        .returns::<EntryHealth>();
    api.add(Method::POST, &format!("{ENTRY}/heartbeat"), Access::Write, heartbeat)
        .named("heartbeat", "Says that an entry is up, for a time. The body may be left out.")
        .takes::<Heartbeat>()
        .returns_nothing();
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let (query, reader) = (call.query(), call.reader());
    let (group, wanted) = (query.parsed("group")?, query.boolean("healthy")?);
    let (mut offset, limit) = (query.amount("offset", 0, 0..=usize::MAX)?, query.amount("limit", 100, 1..=500)?);
    let mut list = HealthList { count: 0, up: 0, down: 0, entries: Vec::new() };
    for healthy in [false, true] {
        let is_listed = wanted.is_none_or(|wanted| wanted == healthy);
        let room = if is_listed { limit - list.entries.len() } else { 0 };
        let filters = Discovery { group: Option::clone(&group), healthy: Some(healthy), ..Discovery::default() };
        let page = reader.discover(&filters, &Paging::newest_first(offset, room));
        *(if healthy { &mut list.up } else { &mut list.down }) = page.count;
        if is_listed {
            list.count += page.count;
            offset = offset.saturating_sub(page.count);
            list.entries.extend(page.items.into_iter().map(|entry| EntryHealth::of(call, entry)));
        }
    }
    reply::json(&list)
}

async fn one(call: &Call<'_>) -> Result<Response> {
    let (group, id) = call.artifact_path()?;
    let entry = call.reader().artifact(&group, &id)?;
    let history = Some(call.app.health.history(entry).await?);
    reply::json(&EntryHealth { history, ..EntryHealth::of(call, entry) })
}

async fn heartbeat(call: &Call<'_>) -> Result<Response> {
    let (group, id) = call.artifact_path()?;
    let entry = call.reader().artifact(&group, &id)?;
    call.reader().require(Action::Write, Resource::Artifact(&entry.scope))?;
    let Heartbeat { ttl_seconds, healthy, reason } = call.json_or_default().await?;
    let observation = match healthy {
        Some(false) => Observation::down(reason.as_deref().unwrap_or("it says so itself")),
        _ => Observation { state: HealthState::Healthy, latency: None, reason: None },
    };
    call.app.health.heartbeat(entry, observation, ttl_seconds.unwrap_or(DEFAULT_LIFE_SECONDS)).await?;
    reply::no_content()
}

impl EntryHealth {
    fn of(call: &Call, entry: &ArtifactEntry) -> Self {
        let last = call.app.health.status(entry);
        let state = last.as_ref().map(|last| last.state).unwrap_or_default();
        Self {
            entry: entry.scope.name().to_string(),
            artifact_type: entry.scope.artifact_type,
            state,
            last,
            history: None,
        }
    }
}
