//! Cardex's own API, for what no other contract covers. The public types are its bodies, which the CLI shares.

pub mod access;
pub mod audit;
pub mod calls;
pub mod changes;
pub mod entries;
mod event_stream;
pub mod governance;
mod inspect;
pub mod lifecycle;
mod openapi;
pub mod search;
mod sources;
pub mod trust;
mod webhooks;
pub mod workflows;

pub use crate::http::reply::ProblemDetails;
use crate::http::{Routes, reply};
use openapi::Api;

const BASE: &str = "/api/v1";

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
