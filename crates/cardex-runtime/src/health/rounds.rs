//! Probes the entries that have opted in, each in its turn, on one replica.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::health::Evidence;
use cardex_catalog::records::{Number, now};
use foldhash::HashMap;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::Monitor;
use super::probe::Probe;
use crate::Stop;
use crate::leases::try_leased;
use crate::outbound::Outbound;

const TICK: Duration = Duration::from_millis(500);
/// With the default timeout, this keeps up with 3,000 entries that hang.
const PROBES_AT_ONCE: usize = 512;

impl Monitor {
    /// Runs until the server stops. While nothing has opted in, it asks for no lease.
    pub async fn probe(self, outbound: Outbound, stop: Stop) {
        let (catalog, probe) = (&self.0.catalog, Arc::new(Probe::new(outbound, self.0.settings.timeout())));
        while !stop.is_requested() {
            if catalog.view().probed().next().is_some()
                && let Err(error) = try_leased(catalog.store(), &stop, "health", |_| self.make_rounds(&probe)).await
            {
                tracing::debug!(%error, "cannot ask for the lease on probes");
            }
            stop.unless_requested(sleep(2 * TICK)).await;
        }
    }

    /// Ends when nothing is left to probe. Dropping it ends the probes under way.
    async fn make_rounds(&self, probe: &Arc<Probe>) {
        let (catalog, interval) = (&self.0.catalog, self.0.settings.interval());
        let (mut due, mut running) = (HashMap::<Number, Instant>::default(), JoinSet::new());
        loop {
            while running.try_join_next().is_some() {}
            let (view, board, started) = (catalog.view(), catalog.health_board(), Instant::now());
            let mut waiting = Vec::new();
            for entry in view.probed() {
                // A new entry is probed at once. After a restart, the others are spread over one interval.
                let is_known = || board.get(entry.artifact.number).is_some();
                let first = || if is_known() { started + interval.mul_f64(rand::random()) } else { started };
                let at = *due.entry(entry.artifact.number).or_insert_with(first);
                waiting.extend((at <= started).then_some((at, entry)));
            }
            due.retain(|_, at| *at + 10 * interval > started);
            if view.probed().next().is_none() {
                return;
            }
            waiting.sort_unstable_by_key(|(at, _)| *at);
            for (_, entry) in waiting {
                if running.len() >= PROBES_AT_ONCE {
                    running.join_next().await;
                }
                let number = entry.artifact.number;
                due.insert(number, Instant::now() + interval.mul_f64(rand::random_range(0.9..1.1)));
                if board.get(number).is_some_and(|health| health.is_heartbeat_at(now())) {
                    continue;
                }
                let (monitor, probe, entry) = (self.clone(), probe.clone(), entry.clone());
                running.spawn(async move {
                    if let Some(observation) = probe.run(&entry).await {
                        monitor.note(number, observation.into_health(Evidence::Probe, interval, now()));
                    }
                });
            }
            sleep(TICK).await;
        }
    }
}
