//! Does a write at most once for each id that a client gives it, on whichever replica the repeat arrives.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Error, ErrorKind, Result};
pub use cardex_store::Receipt;
use cardex_store::Store;

use crate::leases::in_store;

const KEPT_FOR: Millis = 24 * 60 * 60 * 1000;
const SWEEP_INTERVAL: Millis = 60 * 1000;

/// Runs `write`, which may change the receipt's target, and returns its output with the stored receipt.
/// If `may_repeat` and the id has a receipt already, it returns only that.
///
/// The caller runs this as a task of its own: a client that hangs up must not leave the receipt open.
pub async fn once<T>(
    store: &Arc<Store>,
    mut receipt: Receipt,
    may_repeat: bool,
    write: impl Future<Output = Result<(Option<String>, T)>>,
) -> Result<(Receipt, Option<T>)> {
    if may_repeat && let Some(earlier) = claim(store, receipt.clone()).await? {
        return Ok((earlier, None));
    }
    let (target, output) = match write.await {
        Ok(written) => written,
        Err(error) => {
            // A refusal changed nothing, so the same id may be tried again.
            if may_repeat {
                drop(in_store(store, move |store| store.remove_receipt(&receipt.id)).await);
            }
            return Err(error);
        }
    };
    receipt = Receipt { target: target.unwrap_or(receipt.target), ended_at: now(), ..receipt };
    let closed = receipt.clone();
    // The write stands, so its client is told so even if it cannot be looked up later.
    if let Err(error) = in_store(store, move |store| store.put_receipt(&closed).and_then(|()| sweep(store))).await {
        tracing::warn!(%error, "cannot store the receipt of a write");
    }
    Ok((receipt, Some(output)))
}

/// The earlier receipt with this id, if there is one.
async fn claim(store: &Arc<Store>, receipt: Receipt) -> Result<Option<Receipt>> {
    let earlier = in_store(store, move |store| match store.claim_receipt(&receipt)? {
        true => Ok(None),
        false => store.receipt(&receipt.principal, &receipt.id).map(Some),
    });
    let just_failed = || Error::new(ErrorKind::Unavailable, "a request with this id has just failed; try again");
    earlier.await?.map(|earlier| earlier.ok_or_else(just_failed)).transpose()
}

fn sweep(store: &Store) -> cardex_store::Result<()> {
    static LAST_INTERVAL: AtomicI64 = AtomicI64::new(0);
    let interval = now() / SWEEP_INTERVAL;
    let is_due = LAST_INTERVAL.swap(interval, Ordering::Relaxed) != interval;
    if is_due { store.remove_receipts_before(now() - KEPT_FOR) } else { Ok(()) }
}
