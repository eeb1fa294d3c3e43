//! How far search has got with its model.

use std::sync::PoisonError;

use super::SearchIndex;
use crate::query::Discovery;
use crate::{Catalog, Reader, Result};

/// Search ranks by words alone in every state but `Ready`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ModelState {
    #[default]
    Off,
    /// It is being downloaded or loaded.
    Loading,
    /// Its files are at hand, and it is loaded once it is needed.
    Standby,
    Ready,
    /// With the cause, which may name files and addresses of the operator's.
    Failed(String),
}

pub struct Status {
    pub model: ModelState,
    /// The entries that the caller can find.
    pub entries: usize,
    /// How many of them have their vectors.
    pub embedded: usize,
}

impl SearchIndex {
    /// Ends once anyone has searched or asked for the status, in this process or, as stored vectors show, before it.
    pub async fn until_used(&self) -> Result<()> {
        let store = self.store.clone();
        if !tokio::task::spawn_blocking(move || store.has_vectors()).await?? {
            self.asked.notified().await;
        }
        Ok(())
    }

    pub fn set_model_state(&self, state: ModelState) {
        *self.model_state.lock().unwrap_or_else(PoisonError::into_inner) = state;
    }
}

impl Catalog {
    pub async fn search_status(&self, reader: Reader<'_>) -> Result<Status> {
        self.search_index().asked.notify_one();
        let visible = reader.discoverable(&Discovery::default());
        let status = move |search: &SearchIndex| {
            let model = search.model_state.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let embedded = search.model.get().map_or(0, |_| {
                let backlog = &search.current().backlog;
                let waiting = backlog.unchecked.iter().chain(&backlog.missing);
                visible.len() - waiting.filter(|number| visible.contains(**number)).count()
            });
            Status { model, entries: visible.len(), embedded }
        };
        self.search_index().in_turn(status).await
    }
}
