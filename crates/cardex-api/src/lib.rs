//! Cardex's HTTP faces, one to a folder. Each is a thin translation onto the catalog's operations, and uses no other.

mod agent;
mod apicurio;
mod app;
mod auth;
mod background;
mod http;
pub mod native;
mod operations;
mod settings;

pub use app::App;
pub use auth::AuthSettings;
pub use http::{Access, RouteInfo, Server};
pub use settings::{AgentSettings, ApicurioSettings, ServerSettings, Settings};

/// The list of faces.
fn routes(settings: &Settings) -> http::Routes {
    let mut routes = http::Routes::default();
    operations::routes(&mut routes);
    agent::routes(&mut routes, settings);
    apicurio::routes(&mut routes, settings);
    native::routes(&mut routes);
    routes
}
