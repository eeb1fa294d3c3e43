//! What all faces share: the listener, the route table, and reading requests and writing replies.

pub(crate) mod a2a;
mod any_origin;
pub(crate) mod body;
mod call;
mod cors;
mod detached;
mod dispatch;
mod freshness;
pub(crate) mod gzip;
mod impatient;
mod metrics;
mod origin;
mod overload;
mod query;
pub(crate) mod reply;
mod routes;
mod server;
mod tls;
mod trace;

pub(crate) use call::Call;
pub(crate) use detached::Detached;
pub use freshness::ReplicaSettings;
pub(crate) use metrics::Metrics;
pub(crate) use overload::Budgets;
pub use overload::OverloadSettings;
pub(crate) use query::Query;
pub use routes::{Access, RouteInfo};
pub(crate) use routes::{Face, Handler, Routes};
pub use server::Server;
pub use trace::trace_requests;

pub(crate) type Response = http::Response<axum::body::Body>;
