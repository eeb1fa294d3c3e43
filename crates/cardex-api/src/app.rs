//! What every request shares.

use std::sync::Arc;

use cardex_catalog::{Catalog, Result};
use cardex_runtime::Stop;
use cardex_runtime::calls::Pipeline;
use cardex_runtime::governance::Names;
use cardex_runtime::health::Monitor;
use cardex_runtime::outbound::Outbound;
use cardex_runtime::sources::{Sources, Surroundings};
use cardex_runtime::tasks::{Executor, Tasks};
use cardex_runtime::webhooks::Webhooks;
use cardex_runtime::workflows::Workflows;

use crate::Settings;
use crate::audit::Recorder;
use crate::auth::{Auth, Mechanism};
use crate::http::{Budgets, Metrics, RouteInfo, Routes};

pub struct App {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) settings: Settings,
    pub outbound: Outbound,
    pub health: Monitor,
    pub(crate) sources: Sources,
    pub(crate) auth: Auth,
    pub(crate) audit: Recorder,
    pub(crate) pipeline: Arc<Pipeline>,
    pub(crate) tasks: Tasks,
    pub(crate) workflows: Workflows,
    /// Does the work of the registry's own agent.
    pub executor: Arc<dyn Executor>,
    pub(crate) routes: Routes,
    pub(crate) metrics: Metrics,
    pub(crate) budgets: Budgets,
    /// Requested when a shutdown begins. Streams and background work end on it.
    pub(crate) stop: Stop,
}

impl App {
    pub fn new(catalog: Arc<Catalog>, mut settings: Settings) -> Result<Self> {
        // Beyond loopback, running open has to be asked for.
        settings.auth.api_keys |=
            !(settings.server.listen.ip().is_loopback() || settings.server.open || settings.auth.is_on());
        let outbound = Outbound::new(&settings.outbound, settings.server.listen.ip().is_loopback())?;
        let stop = Stop::default();
        catalog.fetch_key_sets_with(cardex_runtime::key_sets::through(outbound.clone()));
        let health = Monitor::new(catalog.clone(), settings.health.clone());
        let sources = Sources::new(Surroundings {
            catalog: catalog.clone(),
            outbound: outbound.clone(),
            health: health.clone(),
            cluster: settings.cluster_access(),
            publisher: crate::ard::publisher(
                &settings,
                settings.server.public_url.as_ref().map_or("", url::Url::as_str),
            ),
            settings: settings.sources.clone(),
            stop: stop.clone(),
        });
        let issuer = settings.server.public_url.as_ref().map_or("cardex", |url| url.as_str().trim_end_matches('/'));
        let names = Names { issuer: issuer.into(), urn: crate::google::urn };
        let pipeline = Pipeline::new(catalog.clone(), outbound.clone(), &settings.gateway, names, stop.clone());
        let tasks = Tasks::new(catalog.clone(), outbound.clone(), stop.clone());
        Ok(Self {
            routes: crate::routes(&settings),
            metrics: Metrics::new(),
            budgets: Budgets::new(&settings.overload),
            auth: Auth::new(&settings)?,
            audit: Recorder::default(),
            workflows: Workflows::new(catalog.clone(), &pipeline, tasks.clone(), stop.clone()),
            pipeline,
            tasks,
            executor: Arc::new(crate::agent::Skills(catalog.clone())),
            health,
            sources,
            stop,
            outbound,
            catalog,
            settings,
        })
    }

    /// A new admin key, where nobody could sign in otherwise. Only the first start gets one.
    pub async fn first_key(&self) -> Result<Option<String>> {
        let auth = &self.settings.auth;
        if auth.mechanisms() == [Mechanism::ApiKey] && auth.admin_key.is_none() {
            self.catalog.create_first_key().await
        } else {
            Ok(None)
        }
    }

    pub(crate) fn webhooks(&self) -> Webhooks {
        Webhooks { catalog: self.catalog.clone(), outbound: self.outbound.clone() }
    }

    /// Everything that it serves.
    pub fn routes(&self) -> impl Iterator<Item = &RouteInfo> {
        self.routes.iter().map(|route| &route.info)
    }
}
