//! Prometheus metrics. Labels hold route patterns, never ids, so they are bounded and tell nothing of the catalog.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use http::StatusCode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::routes::Route;
use crate::App;

const STATUS_CLASSES: [&str; 5] = ["1xx", "2xx", "3xx", "4xx", "5xx"];

/// Read when they are asked for: each one's name, help and value.
type Reading = (&'static str, &'static str, fn(&App) -> i64);
const GAUGES: [Reading; 7] = [
    ("catalog_revision", "The last change that this process has seen", |app| app.catalog.revision()),
    ("catalog_unconfirmed_seconds", "Time since the view was last known to be up to date", |app| {
        app.catalog.unconfirmed_for(Instant::now()).as_secs() as i64
    }),
    ("http_requests_in_progress", "Requests that have no reply yet", |app| app.budgets.requests.used() as i64),
    ("http_body_bytes", "Memory for large request bodies", |app| app.budgets.body_bytes.used() as i64),
    ("entries_up", "Entries that are known to be up", |app| app.catalog.view().health_count(true) as i64),
    ("entries_down", "Entries that are known to be down", |app| app.catalog.view().health_count(false) as i64),
    ("change_watchers", "Open change streams", |app| app.budgets.watchers.used() as i64),
];

type Labels = [(&'static str, String); 3];

pub(crate) struct Metrics {
    registry: Registry,
    durations: Family<Labels, Histogram, fn() -> Histogram>,
    unrouted: RouteMetrics,
    gauges: [Gauge; GAUGES.len()],
    pub connections: Gauge,
}

/// A route's histogram for each class of status, so that a request looks nothing up.
#[derive(Default)]
pub(crate) struct RouteMetrics([OnceLock<Histogram>; STATUS_CLASSES.len()]);

impl Metrics {
    pub fn new() -> Self {
        let buckets: fn() -> Histogram = || Histogram::new(exponential_buckets(0.000_025, 4.0, 10));
        let (durations, connections) = (Family::new_with_constructor(buckets), Gauge::default());
        let mut registry = Registry::with_prefix("cardex");
        registry.register("http_request_duration_seconds", "Time until the reply starts", durations.clone());
        registry.register("http_connections", "Open connections", connections.clone());
        let gauges = GAUGES.map(|(name, help, _)| {
            let gauge = Gauge::default();
            registry.register(name, help, gauge.clone());
            gauge
        });
        Self { registry, durations, unrouted: RouteMetrics::default(), gauges, connections }
    }

    pub(super) fn observe(&self, route: Option<&Route>, status: StatusCode, took: Duration) {
        let class = usize::from(status.as_u16() / 100 - 1).min(STATUS_CLASSES.len() - 1);
        let histogram = route.map_or(&self.unrouted, |route| &route.metrics).0[class].get_or_init(|| {
            let (method, path) = route.map_or(("", ""), |route| (route.info.method.as_str(), &route.info.path));
            let labels = [("method", method), ("route", path), ("status", STATUS_CLASSES[class])];
            self.durations.get_or_create_owned(&labels.map(|(name, value)| (name, value.to_owned())))
        });
        histogram.observe(took.as_secs_f64());
    }

    pub fn encode(&self, app: &App) -> Result<String, std::fmt::Error> {
        for (gauge, (_, _, read)) in self.gauges.iter().zip(GAUGES) {
            gauge.set(read(app));
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}
