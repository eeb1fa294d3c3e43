//! What acts on the outside world. It knows the catalog, and no face.

pub mod calls;
pub mod files;
pub mod finder;
pub mod governance;
pub mod health;
pub mod key_sets;
pub mod kubernetes;
pub mod leases;
pub mod mcp_client;
pub mod outbound;
pub mod receipts;
pub mod retention;
pub mod search;
pub mod secret;
pub mod skills;
pub mod sources;
mod stop;
pub mod tasks;
pub mod webhooks;
pub mod workflows;

pub use cardex_store::pem;
pub use stop::Stop;
