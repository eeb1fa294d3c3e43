//! How entries are doing, as queries see it. It changes too often for the log, so it stands beside the view.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::{IdSet, Slots, Term};
use crate::records::{Millis, Number};
use crate::{ArtifactEntry, Catalog, Reader, View, Visibility};

/// On an artifact: `probe` opts in to probes, and `off` out of all checks but heartbeats.
const HEALTH_LABEL: &str = "cardex.health";

/// What an entry's label asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HealthChecks {
    /// The fetches of a source that follows it, if there is one.
    Syncs,
    Probes,
    Off,
}

/// From the best to call to the worst, so that sorting puts the healthy first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum HealthState {
    Healthy,
    /// It answers, and asks for credentials, which probes never carry.
    NeedsCredentials,
    /// Nothing checks it.
    #[default]
    Unknown,
    Down,
}

/// Where a result came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Probe,
    /// The fetch by which a source follows the entry.
    Sync,
    Heartbeat,
}

/// Times are in milliseconds since 1970.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub state: HealthState,
    /// When it entered that state.
    pub since: Millis,
    /// Why it is not healthy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub latency_ms: Option<u32>,
    pub by: Evidence,
    pub checked_at: Millis,
    /// When this stops counting unless it is renewed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Millis>,
}

/// The health of every entry that has one, by the number of its artifact. Clones share their structure.
#[derive(Clone, Default)]
pub struct HealthBoard {
    entries: Slots<Arc<Health>>,
    up: IdSet,
    down: IdSet,
}

impl HealthState {
    /// What `healthy=true` finds.
    pub fn is_up(self) -> bool {
        matches!(self, Self::Healthy | Self::NeedsCredentials)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::NeedsCredentials => "needs-credentials",
            Self::Unknown => "unknown",
            Self::Down => "down",
        }
    }
}

impl Health {
    /// Whether it is a heartbeat that has not run out by then.
    pub fn is_heartbeat_at(&self, time: Millis) -> bool {
        self.by == Evidence::Heartbeat && self.expires_at > Some(time)
    }
}

impl ArtifactEntry {
    pub fn health_checks(&self) -> HealthChecks {
        match self.artifact.metadata.labels.get(HEALTH_LABEL).map(String::as_str) {
            Some("probe") => HealthChecks::Probes,
            Some("off") => HealthChecks::Off,
            _ => HealthChecks::Syncs,
        }
    }
}

impl HealthBoard {
    pub fn get(&self, entry: Number) -> Option<&Health> {
        self.entries.get(entry).map(|health| &**health)
    }

    pub fn state(&self, entry: Number) -> HealthState {
        self.get(entry).map_or(HealthState::Unknown, |health| health.state)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Number, &Health)> {
        self.entries.iter().map(|(entry, health)| (entry, &**health))
    }

    pub fn set(&mut self, entry: Number, health: Option<Health>) {
        let state = health.as_ref().map_or(HealthState::Unknown, |health| health.state);
        for (set, belongs) in [(&mut self.up, state.is_up()), (&mut self.down, state == HealthState::Down)] {
            match (set.contains(entry), belongs) {
                (false, true) => set.insert(entry),
                (true, false) => set.remove(entry),
                _ => {}
            }
        }
        *self.entries.slot(entry) = health.map(Arc::new);
    }

    /// Those that are known to be up, or known to be down.
    pub(crate) fn known(&self, up: bool) -> &IdSet {
        if up { &self.up } else { &self.down }
    }
}

impl Reader<'_> {
    /// It takes no lock and allocates nothing.
    pub fn health_state(&self, entry: &ArtifactEntry) -> HealthState {
        self.view.health.load().state(entry.artifact.number)
    }

    pub fn health(&self, entry: &ArtifactEntry) -> Option<Health> {
        self.view.health.load().get(entry.artifact.number).cloned()
    }
}

/// These are for the job that keeps the board, and check no access.
impl View {
    pub fn probed(&self) -> impl Iterator<Item = &Arc<ArtifactEntry>> {
        self.artifacts.having(Term::Probed)
    }

    /// How many are known to be up, or down. It leaves out those that are private or deleted.
    pub fn health_count(&self, up: bool) -> usize {
        let (board, shelf) = (self.health.load(), &self.artifacts);
        let mut required = [board.known(up), shelf.with(Term::Live), shelf.with(Term::Shown(Visibility::Entitled))];
        IdSet::intersection(&mut required, &[]).len()
    }

    pub fn health_checks(&self, artifact: Number) -> HealthChecks {
        self.artifacts.get(artifact).map_or(HealthChecks::Off, |entry| entry.health_checks())
    }

    /// Whether there was an artifact of this number, and it has been erased.
    pub fn has_erased(&self, artifact: Number) -> bool {
        artifact <= self.counters().artifact && self.artifacts.get(artifact).is_none()
    }
}

impl Catalog {
    /// For the job that keeps it up to date. It checks no access.
    pub fn health_board(&self) -> Arc<HealthBoard> {
        self.view().health.load_full()
    }

    pub fn show_health(&self, board: HealthBoard) {
        self.view().health.store(Arc::new(board));
    }
}
