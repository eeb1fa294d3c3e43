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

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cardex_store::pem;
pub use stop::Stop;

/// Nothing that this crate guards can be left half done by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
