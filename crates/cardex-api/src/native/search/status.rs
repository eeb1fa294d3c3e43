//! Says whether search has its model, and how many entries have their vectors.

use cardex_catalog::search::ModelState;
use cardex_catalog::{Action, Resource, Result};
use http::Method;
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Access, Call, Response, reply};
use crate::native::Api;

#[derive(Serialize, JsonSchema)]
struct SearchStatus {
    /// `off`, `loading`, `standby` (until there is an entry), `ready` or `failed`.
    state: &'static str,
    /// Whether the model takes part in ranking. If not, search ranks by words alone.
    semantic: bool,
    /// The setting `search.model`, for an admin.
    model: Option<String>,
    /// Why the model cannot be used, for an admin.
    problem: Option<String>,
    /// The entries that the caller can find.
    entries: usize,
    /// How many of them have their vectors. The others are found by their words.
    embedded: usize,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/search/status", Access::Visible, status)
        .named("searchStatus", "Says how search ranks at present.")
        .returns::<SearchStatus>();
}

async fn status(call: &Call<'_>) -> Result<Response> {
    let status = call.catalog().search_status(call.reader()).await?;
    let is_admin = call.reader().may(Action::Administer, Resource::Registry);
    let semantic = status.model == ModelState::Ready;
    let (state, problem) = match status.model {
        ModelState::Off => ("off", None),
        ModelState::Loading => ("loading", None),
        ModelState::Standby => ("standby", None),
        ModelState::Ready => ("ready", None),
        ModelState::Failed(problem) => ("failed", Some(problem)),
    };
    reply::json(&SearchStatus {
        state,
        semantic,
        model: is_admin.then(|| call.app.settings.search.model.clone()),
        problem: problem.filter(|_| is_admin),
        entries: status.entries,
        embedded: status.embedded,
    })
}
