//! An index that is built when it is first asked for, and kept up to date from then on.
//!
//! Most registries use few of the possible sort orders and text searches, and should not pay for the rest.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::aside_if;

#[derive(Clone)]
pub(crate) struct OnDemand<I> {
    built: OnceLock<I>,
    /// Shared by all views. A reader may have built the index on a view that the writer has already left behind.
    wanted: Arc<AtomicBool>,
}

impl<I> Default for OnDemand<I> {
    fn default() -> Self {
        Self { built: OnceLock::new(), wanted: Arc::default() }
    }
}

impl<I> OnDemand<I> {
    pub fn get(&self, build: impl FnOnce() -> I) -> &I {
        self.built.get().unwrap_or_else(|| {
            self.wanted.store(true, Ordering::Relaxed);
            aside_if(true, || self.built.get_or_init(build))
        })
    }

    /// The index for the writer to update, if anyone has asked for it.
    pub fn in_use(&mut self, build: impl FnOnce() -> I) -> Option<&mut I> {
        if self.wanted.load(Ordering::Relaxed) {
            self.built.get_or_init(build);
        }
        self.built.get_mut()
    }
}
