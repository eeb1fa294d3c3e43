//! The job behind ranked search: it gets the model, and keeps words and vectors up with the catalog.

mod hub;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::search::ModelState;
use cardex_catalog::{Caller, Catalog, Error, ErrorKind, Result};
use cardex_search::Model;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use url::Url;

use crate::Stop;
use crate::outbound::Outbound;

const OFF: &str = "off";
/// Changes are gathered for this long.
const PAUSE: Duration = Duration::from_millis(100);
/// More changes a second than a model can follow. The job stands back from such a burst, for up to `PATIENCE`.
const BURST: f64 = 100.0;
const PATIENCE: Duration = Duration::from_secs(30);
const SMALL_CATALOG: usize = 2000;
/// After a failure the wait starts at the first, and doubles up to the second.
const RETRY: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(3600)];

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// A model's name on the hub, a folder that holds one, or `off`.
    pub model: String,
    /// Where models come from; by default `HF_ENDPOINT`, or else Hugging Face.
    #[schemars(with = "Option<String>")]
    pub hub: Option<Url>,
    /// Where they are kept; by default `cardex/models` in the user's cache folder.
    pub cache: Option<PathBuf>,
}

struct Job {
    catalog: Arc<Catalog>,
    settings: SearchSettings,
    outbound: Outbound,
    stop: Stop,
    model_arrived: Notify,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self { model: hub::DEFAULT_MODEL.into(), hub: None, cache: None }
    }
}

/// Ends when a stop is requested.
pub fn run(
    catalog: &Arc<Catalog>,
    settings: &SearchSettings,
    outbound: &Outbound,
    stop: &Stop,
) -> impl Future<Output = ()> + use<> {
    let (catalog, settings, outbound, stop) = (catalog.clone(), settings.clone(), outbound.clone(), stop.clone());
    let job = Job { catalog, settings, outbound, stop, model_arrived: Notify::new() };
    let has_model = !job.settings.model.eq_ignore_ascii_case(OFF);
    job.set_state(if has_model { ModelState::Loading } else { ModelState::Off });
    async move {
        let model = async {
            if has_model {
                job.stop.unless_requested(job.get_model()).await;
            }
        };
        tokio::join!(model, job.keep_up());
    }
}

impl Job {
    async fn get_model(&self) {
        let mut wait = RETRY[0];
        while let Err(error) = self.try_model().await {
            if wait == RETRY[0] {
                tracing::warn!(%error, "search ranks by words alone until it has its model; search.model = \"off\" stops trying");
            }
            self.set_state(ModelState::Failed(error.message));
            sleep(wait).await;
            wait = RETRY[1].min(wait * 2);
        }
        tracing::info!(model = self.settings.model, "search has its model");
        self.model_arrived.notify_one();
    }

    async fn try_model(&self) -> Result<()> {
        let folder = hub::folder(&self.settings, &self.outbound).await?;
        self.set_state(ModelState::Standby);
        self.until_needed().await?;
        self.set_state(ModelState::Loading);
        let index = self.catalog.search_index().clone();
        spawn_blocking(move || index.use_model(Model::load(&folder).map_err(unavailable)?)).await?
    }

    /// A small catalog gets its vectors at once. A large one takes minutes of CPU or more, so it waits to be searched.
    async fn until_needed(&self) -> Result<()> {
        drop(self.catalog.revisions().wait_for(|revision| *revision > 0).await);
        let is_small = async {
            let start = (Instant::now(), self.catalog.revision());
            sleep(PAUSE).await;
            self.outwait_burst(start).await;
            let none = Paging::newest_first(0, 0);
            self.catalog.view().reader(&Caller::UNRESTRICTED).discover(&Discovery::default(), &none).count
                <= SMALL_CATALOG
        };
        tokio::select! {
            used = self.catalog.search_index().until_used() => used,
            true = is_small => Ok(()),
        }
    }

    /// A step is never abandoned, so that the store is free once this ends.
    async fn keep_up(&self) {
        let (mut revisions, mut last_step) = (self.catalog.revisions(), (Instant::now(), self.catalog.revision()));
        while !self.stop.is_requested() {
            self.stop.unless_requested(self.outwait_burst(last_step)).await;
            last_step = (Instant::now(), *revisions.borrow_and_update());
            let more = self.step().await;
            let next_turn = async {
                match more {
                    Ok(true) => return,
                    Ok(false) => tokio::select! {
                        _ = revisions.changed() => {}
                        () = self.model_arrived.notified() => {}
                    },
                    Err(error) => {
                        tracing::warn!(%error, "cannot give entries their vectors");
                        sleep(PATIENCE).await;
                    }
                }
                last_step = (Instant::now(), self.catalog.revision());
                sleep(PAUSE).await;
            };
            self.stop.unless_requested(next_turn).await;
        }
    }

    /// Says whether there may be more to do.
    async fn step(&self) -> Result<bool> {
        let (index, stop) = (self.catalog.search_index().clone(), self.stop.clone());
        let step = move || {
            index.follow();
            index.embed_some(&|| stop.is_requested())
        };
        spawn_blocking(step).await?
    }

    async fn outwait_burst(&self, (mut since, mut revision): (Instant, i64)) {
        let began = Instant::now();
        let is_burst = |changes: i64, time: Duration| changes as f64 > BURST * time.max(PAUSE).as_secs_f64();
        while is_burst(self.catalog.revision() - revision, since.elapsed()) && began.elapsed() < PATIENCE {
            (since, revision) = (Instant::now(), self.catalog.revision());
            sleep(PAUSE).await;
        }
    }

    fn set_state(&self, state: ModelState) {
        self.catalog.search_index().set_model_state(state);
    }
}

fn unavailable(cause: impl ToString) -> Error {
    Error::new(ErrorKind::Unavailable, cause.to_string())
}
