//! What every request shares.

use std::sync::Arc;

use cardex_catalog::{Catalog, Result};
use cardex_runtime::Stop;
use cardex_runtime::outbound::Outbound;

use crate::Settings;
use crate::http::{Budgets, Metrics, RouteInfo, Routes};

pub struct App {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) settings: Settings,
    pub outbound: Outbound,
    pub(crate) routes: Routes,
    pub(crate) metrics: Metrics,
    pub(crate) budgets: Budgets,
    /// Requested when a shutdown begins. Streams and background work end on it.
    pub(crate) stop: Stop,
}

impl App {
    pub fn new(catalog: Arc<Catalog>, settings: Settings) -> Result<Self> {
        let outbound = Outbound::new(&settings.outbound, settings.server.listen.ip().is_loopback())?;
        Ok(Self {
            routes: crate::routes(&settings),
            metrics: Metrics::new(),
            budgets: Budgets::new(&settings.overload),
            stop: Stop::default(),
            outbound,
            catalog,
            settings,
        })
    }

    /// Everything that it serves.
    pub fn routes(&self) -> impl Iterator<Item = &RouteInfo> {
        self.routes.iter().map(|route| &route.info)
    }
}
