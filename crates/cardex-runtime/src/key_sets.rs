//! Fetches the key sets of trusted origins, and does so again now and then, so that a revoked key stops counting.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::Catalog;
use cardex_catalog::trust::KeySets;
use cardex_formats::signature::PublicKey;
use reqwest::StatusCode;
use url::Url;

use crate::Stop;
use crate::leases::lead;
use crate::outbound::{Failure, Fetched, Outbound};

const BYTE_LIMIT: usize = 256 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(5);
const INTERVAL: Duration = Duration::from_secs(600);

pub fn through(outbound: Outbound) -> KeySets {
    Box::new(move |url| Box::pin(fetch(outbound.clone(), url)))
}

/// Runs until the server stops.
pub async fn follow(catalog: Arc<Catalog>, stop: Stop) {
    let mut revisions = catalog.revisions();
    // Most registries trust nobody, and need no lease for that.
    while !catalog.view().has_signers() {
        if stop.unless_requested(revisions.changed()).await.is_none() {
            return;
        }
    }
    let rounds = |_| async {
        // The first round looks at all, since a process may have died while it checked them with a new key.
        let mut by_origin = false;
        loop {
            match catalog.check_signatures_again(by_origin).await {
                Ok(()) => by_origin = true,
                Err(error) => tracing::warn!(%error, "signatures could not be checked again"),
            }
            tokio::time::sleep(INTERVAL).await;
        }
    };
    lead(catalog.store(), &stop, "signatures", rounds).await;
}

/// A set that is gone holds no keys. Any other failure leaves it open what it holds.
async fn fetch(outbound: Outbound, url: Url) -> Result<Vec<PublicKey>, String> {
    let exchange = async {
        // This client follows no redirect to another origin, which nobody has said to trust.
        let reply = outbound.client_for(&url).await?.get(url.clone()).send().await?;
        Fetched::read(reply, BYTE_LIMIT).await?.success()
    };
    match tokio::time::timeout(TIME_LIMIT, exchange).await.unwrap_or(Err(Failure::TimedOut)) {
        Ok(body) => PublicKey::read_all(&body),
        Err(Failure::Status(StatusCode::NOT_FOUND | StatusCode::GONE)) => Ok(Vec::new()),
        Err(failure) => Err(failure.to_string()),
    }
}
