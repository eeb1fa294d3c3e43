//! Keeps track of how agents and MCP servers are doing.
//!
//! Any replica may have results: from its probes, from the fetches of its sources, or from heartbeats. It counts them in
//! memory, and stores a change of state at once. Every replica follows what is stored, and shows it to the catalog.

mod ledger;
mod probe;
mod rounds;
mod settings;
mod verdict;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use cardex_catalog::health::{Evidence, Health, HealthChecks};
use cardex_catalog::records::{Number, now};
use cardex_catalog::{ArtifactEntry, Catalog, Error, Result};
use foldhash::{HashMap, HashSet};
pub use settings::HealthSettings;
pub use verdict::Observation;
use verdict::Streak;

use crate::leases::in_store;
use crate::{Stop, lock};

/// The longest that a result waits to be stored, and another replica to see it.
const TICK: Duration = Duration::from_millis(500);
const LONGEST_LIFE_SECONDS: u32 = 86_400;

/// Cheap to clone.
#[derive(Clone)]
pub struct Monitor(Arc<Shared>);

struct Shared {
    catalog: Arc<Catalog>,
    settings: HealthSettings,
    results: Mutex<Results>,
    ledger: Mutex<ledger::Ledger>,
}

#[derive(Default)]
struct Results {
    streaks: HashMap<Number, Streak>,
    /// The entries with a result that has not been weighed.
    fresh: HashSet<Number>,
}

impl Monitor {
    pub fn new(catalog: Arc<Catalog>, settings: HealthSettings) -> Self {
        Self(Arc::new(Shared { catalog, settings, results: Mutex::default(), ledger: Mutex::default() }))
    }

    /// Lets a source's fetch from the agent or server itself count as a probe of the artifact with this number.
    /// `next_in` is when the next fetch is due. It only touches memory, so call it after every fetch.
    pub fn observe(&self, artifact: Number, observation: Observation, next_in: Duration) {
        if self.0.catalog.view().health_checks(artifact) == HealthChecks::Syncs {
            self.note(artifact, observation.into_health(Evidence::Sync, next_in, now()));
        }
    }

    /// Takes the entry's own word, which counts at once and for `ttl_seconds`. The caller has checked access.
    pub async fn heartbeat(&self, entry: &ArtifactEntry, observation: Observation, ttl_seconds: u32) -> Result<()> {
        if !(1..=LONGEST_LIFE_SECONDS).contains(&ttl_seconds) {
            return Err(Error::bad_request(format!("the time to live takes 1 to {LONGEST_LIFE_SECONDS} seconds")));
        }
        let (number, state) = (entry.artifact.number, observation.state);
        self.note(number, observation.into_health(Evidence::Heartbeat, Duration::from_secs(ttl_seconds.into()), now()));
        if self.0.catalog.health_board().state(number) == state { Ok(()) } else { self.settle().await }
    }

    /// What is stored, with the latency of a later result if this replica has one.
    pub fn status(&self, entry: &ArtifactEntry) -> Option<Health> {
        let number = entry.artifact.number;
        let stored = self.0.catalog.health_board().get(number)?.clone();
        let last = lock(&self.0.results).streaks.get(&number).map(|streak| streak.last.clone());
        let is_later =
            |last: &Health| (last.state, last.by) == (stored.state, stored.by) && last.checked_at > stored.checked_at;
        Some(last.filter(is_later).map(|last| Health { since: stored.since, ..last }).unwrap_or(stored))
    }

    /// Its last changes of state, newest first.
    pub async fn history(&self, entry: &ArtifactEntry) -> Result<Vec<Health>> {
        let number = entry.artifact.number;
        let rows = in_store(self.0.catalog.store(), move |store| store.health_history(number)).await?;
        Ok(rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect())
    }

    /// Stores this replica's results and follows the others', until the server stops.
    pub async fn keep(self, stop: Stop) {
        loop {
            if let Err(error) = self.settle().await {
                tracing::debug!(%error, "health cannot be stored or read");
            }
            if stop.is_requested() {
                return;
            }
            stop.unless_requested(tokio::time::sleep(TICK)).await;
        }
    }

    fn note(&self, artifact: Number, result: Health) {
        let mut results = lock(&self.0.results);
        let before = results.streaks.get(&artifact);
        // A heartbeat that waits to be stored must not give way to a probe.
        let holds = |before: &Streak| before.last.is_heartbeat_at(result.checked_at);
        if result.by == Evidence::Heartbeat || !before.is_some_and(holds) {
            let streak = Streak::after(before.filter(|before| before.last.by != Evidence::Heartbeat), result);
            results.streaks.insert(artifact, streak);
            results.fresh.insert(artifact);
        }
    }

    async fn settle(&self) -> Result<()> {
        let shared = self.0.clone();
        in_store(self.0.catalog.store(), move |_| lock(&shared.ledger).settle(&shared)).await
    }
}
