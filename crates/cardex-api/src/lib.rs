//! Cardex's HTTP faces, one to a folder. Each is a thin translation onto the catalog's operations, and uses no other.

mod agent;
mod apicurio;
mod app;
mod ard;
mod audit;
mod auth;
mod background;
mod gateway;
mod google;
mod http;
mod listings;
pub mod mcp;
mod mcp_registry;
pub mod native;
mod operations;
mod relay;
mod settings;
mod skill_archives;
mod skills_index;
mod ui;
mod written;

pub use agent::AgentSettings;
pub use app::App;
pub use ard::ArdSettings;
pub use audit::AuditSettings;
pub use auth::{AuthSettings, hash_password};
pub use http::{Access, RouteInfo, Server, trace_requests};
pub use settings::{ApicurioSettings, ServerSettings, Settings};

/// The list of faces.
fn routes(settings: &Settings) -> http::Routes {
    let mut routes = http::Routes::default();
    operations::routes(&mut routes);
    auth::routes(&mut routes, settings);
    agent::routes(&mut routes, settings);
    apicurio::routes(&mut routes, settings);
    ard::routes(&mut routes, settings);
    google::routes(&mut routes);
    mcp_registry::routes(&mut routes);
    skills_index::routes(&mut routes);
    mcp::routes(&mut routes, settings);
    gateway::routes(&mut routes, settings);
    native::routes(&mut routes);
    ui::routes(&mut routes);
    routes
}
