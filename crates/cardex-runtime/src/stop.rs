//! Tells streams and background work that the server is stopping.

use tokio::sync::watch;

/// Clones share one state.
#[derive(Clone, Default)]
pub struct Stop(watch::Sender<bool>);

impl Stop {
    pub fn request(&self) {
        self.0.send_replace(true);
    }

    pub fn is_requested(&self) -> bool {
        *self.0.borrow()
    }

    /// Ends once a stop is requested, and at once if it has been.
    pub fn requested(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut state = self.0.subscribe();
        async move { drop(state.wait_for(|requested| *requested).await) }
    }

    /// Runs `work`, but drops it and gives `None` if a stop is requested first.
    pub async fn unless_requested<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.requested() => None,
            output = work => Some(output),
        }
    }
}
