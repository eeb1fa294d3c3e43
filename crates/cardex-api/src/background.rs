//! The list of what runs beside the requests.

use std::sync::Arc;

use tokio::task::JoinSet;

use crate::App;

/// Each task must end once `app.stop` is requested. A shutdown waits for it, up to `server.shutdown_seconds`.
pub(crate) fn start(app: &Arc<App>) -> JoinSet<()> {
    // One `tasks.spawn(…)` for each feature.
    let mut tasks = JoinSet::new();
    tasks.spawn(crate::audit::keep(app.clone()));
    let workflows = app.workflows.clone();
    tasks.spawn(app.tasks.clone().tend(move |agent| workflows.resume(agent)));
    tasks.spawn(app.pipeline.clone().tend());
    tasks.spawn(cardex_runtime::key_sets::follow(app.catalog.clone(), app.stop.clone()));
    tasks.spawn(app.health.clone().probe(app.outbound.clone(), app.stop.clone()));
    tasks.spawn(app.health.clone().keep(app.stop.clone()));
    tasks.spawn(app.sources.clone().follow());
    tasks.spawn(app.webhooks().deliver(app.stop.clone()));
    tasks.spawn(app.settings.retention.clone().enforce(app.catalog.clone(), app.stop.clone()));
    tasks.spawn(cardex_runtime::search::run(&app.catalog, &app.settings.search, &app.outbound, &app.stop));
    tasks
}
