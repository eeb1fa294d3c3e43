//! Prometheus metrics for each target. One that the scraper may not see is counted without its name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::Reader;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;

use super::Pipeline;
use super::audit::CallOutcome;
use crate::lock;

/// In seconds. The encoder writes the last as infinity.
const BOUNDS: [f64; 11] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, f64::MAX];

#[derive(Debug, Default)]
pub(super) struct Figures {
    outcomes: [u64; CallOutcome::FINAL.len()],
    buckets: [u64; BOUNDS.len()],
    seconds: f64,
}

#[derive(Debug, Default)]
struct Snapshot(BTreeMap<Arc<str>, Figures>);

impl Figures {
    pub fn count(&mut self, outcome: CallOutcome, latency: Duration) {
        self.outcomes[outcome as usize] += 1;
        if outcome != CallOutcome::Refused {
            self.buckets[BOUNDS.partition_point(|bound| *bound < latency.as_secs_f64())] += 1;
            self.seconds += latency.as_secs_f64();
        }
    }

    fn add(&mut self, other: &Self) {
        let ours = self.outcomes.iter_mut().chain(&mut self.buckets);
        ours.zip(other.outcomes.iter().chain(&other.buckets)).for_each(|(ours, theirs)| *ours += theirs);
        self.seconds += other.seconds;
    }
}

impl Pipeline {
    /// In OpenMetrics, without the line that ends a page.
    pub fn metrics(&self, reader: Reader) -> Result<String, fmt::Error> {
        let mut snapshot = Snapshot::default();
        for ((group, id), peer) in self.peers.all() {
            let name = reader.artifact(&group, &id).map(|_| peer.name.clone()).unwrap_or_default();
            snapshot.0.entry(name).or_default().add(&lock(&peer.figures));
        }
        let (mut registry, mut page) = (Registry::with_prefix("cardex"), String::new());
        registry.register_collector(Box::new(snapshot));
        text::encode_registry(&mut page, &registry).map(|()| page)
    }
}

impl Collector for Snapshot {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        let mut calls = encoder.encode_descriptor("calls", "Calls through the gateway", None, MetricType::Counter)?;
        for (target, figures) in &self.0 {
            for (outcome, count) in CallOutcome::FINAL.iter().zip(figures.outcomes) {
                let labels = [("target", &**target), ("outcome", outcome.name())];
                calls.encode_family(&labels)?.encode_counter::<NoLabelSet, _, u64>(&count, None)?;
            }
        }
        let help = "Time until the target's reply starts";
        let mut durations = encoder.encode_descriptor("call_duration_seconds", help, None, MetricType::Histogram)?;
        for (target, Figures { buckets, seconds, .. }) in &self.0 {
            let (count, buckets) = (buckets.iter().sum(), Vec::from_iter(BOUNDS.into_iter().zip(*buckets)));
            let labels = [("target", &**target)];
            durations.encode_family(&labels)?.encode_histogram::<NoLabelSet>(*seconds, count, &buckets, None)?;
        }
        Ok(())
    }
}
