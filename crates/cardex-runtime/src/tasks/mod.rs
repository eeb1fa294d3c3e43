//! Stored A2A tasks. They belong to their caller, and any replica can read, follow and cancel them.
//!
//! An [`Executor`] does an agent's work, one [`Turn`] for each message. [`Session`] answers every operation for it.

mod batch;
mod follow;
mod list;
mod overview;
mod push;
mod record;
mod send;
mod session;
mod turn;
mod upkeep;

use std::sync::Arc;

use cardex_a2a::{Error, ErrorKind, Result};
use cardex_catalog::Catalog;
use cardex_store::Store;
pub use overview::{Held, Listed, Overview};
pub(crate) use record::size_of;
pub use session::Session;
pub use turn::{Executor, Turn};

use crate::Stop;
use crate::calls::in_protocol;
use crate::outbound::Outbound;

/// The tasks of every agent that runs in this server. Clones share one state.
#[derive(Clone)]
pub struct Tasks(Arc<Shared>);

struct Shared {
    catalog: Arc<Catalog>,
    outbound: Outbound,
    stop: Stop,
    writes: Arc<batch::Batches>,
    watched: follow::Watched,
    deliveries: push::Deliveries,
}

impl Tasks {
    /// [`Self::tend`] has to run beside it.
    pub fn new(catalog: Arc<Catalog>, outbound: Outbound, stop: Stop) -> Self {
        let (writes, watched, deliveries) = Default::default();
        Self(Arc::new(Shared { catalog, outbound, stop, writes, watched, deliveries }))
    }

    async fn in_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> cardex_store::Result<T> + Send + 'static,
    ) -> Result<T> {
        crate::leases::in_store(self.0.catalog.store(), work).await.map_err(in_protocol)
    }
}

fn internal(cause: impl std::fmt::Display) -> Error {
    in_protocol(cardex_catalog::Error::internal(cause))
}

fn not_found(id: &str) -> Error {
    Error::new(ErrorKind::TaskNotFound, format!("there is no task '{id:.80}'"))
}

/// Ids go into indexes, and PostgreSQL takes no NUL in text.
fn is_fit(id: &str) -> bool {
    id.len() <= 256 && !id.contains('\0')
}
