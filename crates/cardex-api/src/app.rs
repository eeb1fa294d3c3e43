//! What every request shares.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cardex_catalog::Catalog;

use crate::Settings;
use crate::http::{Metrics, RouteInfo, Routes};

pub struct App {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) settings: Settings,
    pub(crate) routes: Routes,
    pub(crate) metrics: Metrics,
    pub(crate) stopping: AtomicBool,
}

impl App {
    pub fn new(catalog: Arc<Catalog>, settings: Settings) -> Self {
        Self { routes: crate::routes(&settings), metrics: Metrics::new(), stopping: false.into(), catalog, settings }
    }

    /// Everything that it serves.
    pub fn routes(&self) -> impl Iterator<Item = &RouteInfo> {
        self.routes.iter().map(|route| &route.info)
    }
}
