//! Cardex's own API, for what no other contract covers. The public types are its bodies, which the CLI shares.

pub mod access;
pub mod audit;
pub mod calls;
pub mod changes;
pub mod entries;
pub mod governance;
mod inspect;
pub mod lifecycle;
mod openapi;
pub mod search;
mod sources;
pub mod trust;
mod webhooks;
pub mod workflows;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::{Routes, reply};
use openapi::Api;

const BASE: &str = "/api/v1";

/// The body of every error.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProblemDetails {
    pub status: u16,
    pub title: String,
    /// Names the cause.
    pub detail: String,
    /// Each fault in the content, where that is the cause.
    #[serde(default)]
    #[schemars(with = "Vec<entries::ProblemSchema>")]
    pub problems: Vec<cardex_formats::Problem>,
}

pub(crate) fn routes(routes: &mut Routes) {
    let mut api = Api::new(routes.face(BASE, reply::problem));
    access::routes(&mut api);
    audit::routes(&mut api);
    calls::routes(&mut api);
    changes::routes(&mut api);
    entries::routes(&mut api);
    governance::routes(&mut api);
    inspect::routes(&mut api);
    lifecycle::routes(&mut api);
    search::routes(&mut api);
    trust::routes(&mut api);
    sources::routes(&mut api);
    webhooks::routes(&mut api);
    workflows::routes(&mut api);
    api.finish();
}
