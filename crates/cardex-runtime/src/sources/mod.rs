//! Keeps entries as their sources have them.
//!
//! Each kind of source only makes a *listing* of items. One *pass* then reads each item, publishes what has changed as
//! the source's owner, and deprecates what has left. One replica runs the passes that are due; any runs one on request.

mod follow;
mod item;
mod listing;
mod naming;
mod pass;
mod reading;
mod register;
pub mod report;
mod settle;
mod status;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use cardex_catalog::records::Number;
use cardex_catalog::sources::{Source, SourceTerms};
use cardex_catalog::{Action, ArtifactId, Caller, Catalog, Error, GroupId, Resource, Result};
use cardex_formats::ArtifactType;
use follow::Slot;
use pass::Trigger;
pub use register::{Registered, Registration};
use serde::{Deserialize, Serialize};

use crate::Stop;
use crate::health::{Monitor, Observation};
use crate::kubernetes::ClusterAccess;
use crate::outbound::Outbound;

/// How long a request waits for the pass that it started. The pass goes on after that.
const PATIENCE: Duration = Duration::from_secs(25);

/// How sources are read.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SourceSettings {
    /// The shortest interval, in seconds, that a source may ask for.
    pub shortest_interval_seconds: u32,
    /// Seconds that a source waits for one card, or for the tools of one MCP server.
    pub timeout_seconds: u32,
}

/// What sources work with.
pub struct Surroundings {
    pub catalog: Arc<Catalog>,
    pub outbound: Outbound,
    /// It is told of each read from an agent or an MCP server itself, which so needs no probe.
    pub health: Monitor,
    pub cluster: ClusterAccess,
    /// The domain in this registry's own `urn:air` identifiers.
    pub publisher: String,
    pub settings: SourceSettings,
    pub stop: Stop,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Sources(Arc<Shared>);

struct Shared {
    around: Surroundings,
    /// The sources that this replica follows, or is reading on request.
    slots: Mutex<HashMap<String, Weak<Slot>>>,
}

impl Default for SourceSettings {
    fn default() -> Self {
        Self { shortest_interval_seconds: 5, timeout_seconds: 10 }
    }
}

impl SourceSettings {
    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.max(1).into())
    }
}

impl Surroundings {
    fn still_has(&self, id: &str, source: &Source) -> bool {
        self.catalog.view().reader(&Caller::UNRESTRICTED).source(id).is_ok_and(|now| now == source)
    }

    fn tell_health(&self, artifact: Number, artifact_type: ArtifactType, seen: Observation, next_in: Duration) {
        if matches!(artifact_type, ArtifactType::AgentCard | ArtifactType::McpServer) {
            self.health.observe(artifact, seen, next_in);
        }
    }
}

impl Sources {
    pub fn new(around: Surroundings) -> Self {
        Self(Arc::new(Shared { around, slots: Mutex::default() }))
    }

    /// Adds or changes a source and reads it at once, which also brings back entries of it that were deleted.
    /// Terms that could never work are refused.
    pub async fn set(&self, caller: &Caller, id: String, terms: SourceTerms) -> Result<()> {
        self.admit(caller, &id, &terms).await?;
        self.catalog().set_source(caller, id.clone(), terms).await?;
        self.sync_now(id, Trigger::Set).await
    }

    pub async fn refresh(&self, caller: &Caller, id: String) -> Result<()> {
        self.catalog().view().reader(caller).source(&id)?;
        self.sync_now(id, Trigger::Refresh(None)).await
    }

    /// Whoever may change an entry may have it read again, though its source is another's.
    pub async fn refresh_entry(&self, caller: &Caller, group: &GroupId, artifact: &ArtifactId) -> Result<()> {
        let (id, key) = {
            let view = self.catalog().view();
            let reader = view.reader(caller);
            let entry = reader.artifact(group, artifact)?;
            reader.require(Action::Write, Resource::Artifact(&entry.scope))?;
            let origin = report::origin_of(reader, entry)?;
            (origin.source_id.to_owned(), origin.key.to_owned())
        };
        self.sync_now(id, Trigger::Refresh(Some(key))).await
    }

    async fn admit(&self, caller: &Caller, id: &str, terms: &SourceTerms) -> Result<()> {
        self.catalog().view().reader(caller).may_set_source(id, terms)?;
        let shortest = self.0.around.settings.shortest_interval_seconds;
        if terms.interval_seconds.is_some_and(|seconds| seconds < shortest) {
            let message = format!("the interval is under sources.shortest_interval_seconds, which is {shortest}");
            return Err(Error::bad_request(message));
        }
        listing::check_location(terms, &self.0.around.outbound)?;
        reading::credentials(terms).await.map(drop)
    }

    async fn sync_now(&self, id: String, trigger: Trigger) -> Result<()> {
        let sources = self.clone();
        let task =
            tokio::spawn(
                async move { sources.0.around.stop.unless_requested(sources.sync_and_save(&id, trigger)).await },
            );
        match tokio::time::timeout(PATIENCE, task).await {
            Ok(outcome) => outcome?.unwrap_or(Ok(())),
            Err(_) => Ok(()),
        }
    }

    fn catalog(&self) -> &Arc<Catalog> {
        &self.0.around.catalog
    }
}
