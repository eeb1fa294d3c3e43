//! Runs a job on one replica at a time.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::Result;
use cardex_store::{Lease, Store};
use tokio::time::{Instant, sleep, timeout_at};

use crate::Stop;

/// How long the job of a process that died stays undone.
const TERM: Duration = Duration::from_secs(10);
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);

/// Calls the store off the request threads.
pub async fn in_store<T: Send + 'static>(
    store: &Arc<Store>,
    work: impl FnOnce(&Store) -> cardex_store::Result<T> + Send + 'static,
) -> Result<T> {
    let store = store.clone();
    Ok(tokio::task::spawn_blocking(move || work(&store)).await??)
}

/// Runs `job` if nobody else holds the lease `name`, which is renewed meanwhile and given up afterwards.
/// `None` means that it was held, or that the job was dropped because the lease was lost or the server is stopping.
pub async fn try_leased<F: Future>(
    store: &Arc<Store>,
    stop: &Stop,
    name: &str,
    job: impl FnOnce(Lease) -> F,
) -> Result<Option<F::Output>> {
    let (name, expiry) = (name.to_owned(), Instant::now() + TERM);
    let Some(lease) = in_store(store, move |store| store.acquire_lease(&name, TERM)).await? else { return Ok(None) };
    let output = tokio::select! {
        output = stop.unless_requested(job(lease.clone())) => output,
        () = keep(store, &lease, expiry) => None,
    };
    // If this fails, the term runs out by itself.
    drop(in_store(store, move |store| store.renew_lease(&lease, Duration::ZERO)).await);
    Ok(output)
}

/// Keeps `job` running on one of the replicas that call this, until the server stops.
pub async fn lead<F: Future<Output = ()>>(store: &Arc<Store>, stop: &Stop, name: &str, job: impl Fn(Lease) -> F) {
    while !stop.is_requested() {
        if let Err(error) = try_leased(store, stop, name, &job).await {
            tracing::debug!(%error, lease = name, "cannot ask for a lease");
        }
        stop.unless_requested(sleep(RENEWAL_INTERVAL)).await;
    }
}

/// Ends when the lease is lost, or may be.
async fn keep(store: &Arc<Store>, lease: &Lease, mut expiry: Instant) {
    loop {
        sleep(RENEWAL_INTERVAL).await;
        let (asked, lease) = (Instant::now(), lease.clone());
        match timeout_at(expiry, in_store(store, move |store| Ok(store.renew_lease(&lease, TERM)))).await {
            Ok(Ok(Ok(()))) => expiry = asked + TERM,
            Ok(Ok(Err(cardex_store::Error::LeaseLost(_)))) => return,
            _ if Instant::now() + RENEWAL_INTERVAL >= expiry => return,
            _ => {}
        }
    }
}
