//! Keeps one header's value. However many calls need it, it is obtained once, and renewed before it expires.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::HeaderValue;

use super::minting::Mint;
use crate::lock;

/// The least time between two attempts, so that a provider in trouble is not asked for every call.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(in crate::governance) struct Slot {
    kept: Mutex<Option<Kept>>,
    minting: Arc<tokio::sync::Mutex<()>>,
}

struct Kept {
    value: Result<HeaderValue, String>,
    obtained: Instant,
    renews: Instant,
    expires: Instant,
}

impl Slot {
    /// `subject` is the user's token, where that is what is exchanged.
    pub(super) async fn value(self: &Arc<Self>, mint: &Arc<Mint>, subject: &str) -> Result<HeaderValue, String> {
        // In a task of its own, so that a caller who goes away does not take the others' token along.
        let renew = |alone| {
            let (slot, mint, subject) = (self.clone(), mint.clone(), subject.to_owned());
            tokio::spawn(async move {
                let _alone: tokio::sync::OwnedMutexGuard<()> = alone;
                slot.renew(&mint, &subject).await
            })
        };
        if let Some((value, is_due)) = self.current() {
            if is_due && let Ok(alone) = self.minting.clone().try_lock_owned() {
                renew(alone);
            }
            return value;
        }
        let alone = self.minting.clone().lock_owned().await;
        match self.current() {
            Some((value, _)) => value,
            None => renew(alone).await.map_err(|_| "the server is stopping")?,
        }
    }

    /// The target has refused the value, so it is to be obtained again.
    pub fn doubt(&self) {
        if let Some(kept) = &mut *lock(&self.kept) {
            kept.expires = kept.expires.min(kept.obtained + PAUSE);
        }
    }

    /// With whether it is time to renew it.
    fn current(&self) -> Option<(Result<HeaderValue, String>, bool)> {
        let now = Instant::now();
        lock(&self.kept).as_ref().filter(|kept| now < kept.expires).map(|kept| (kept.value.clone(), now >= kept.renews))
    }

    async fn renew(&self, mint: &Mint, subject: &str) -> Result<HeaderValue, String> {
        if let Some((value, false)) = self.current() {
            return value;
        }
        let minted = mint.obtain(subject).await;
        let (now, mut kept) = (Instant::now(), lock(&self.kept));
        let (value, life) = minted.map_or_else(|cause| (Err(cause), PAUSE), |(value, life)| (Ok(value), life));
        match &mut *kept {
            // A renewal that fails leaves the old value in use while that lasts.
            Some(old) if value.is_err() && old.value.is_ok() && now < old.expires => old.renews = now + PAUSE,
            _ if value.is_err() => *kept = Some(Kept::new(value.clone(), now, life, life)),
            // A token must still be valid when it arrives.
            _ => *kept = Some(Kept::new(value.clone(), now, life * 3 / 4, life * 9 / 10)),
        }
        value
    }
}

impl Kept {
    fn new(value: Result<HeaderValue, String>, now: Instant, renews: Duration, expires: Duration) -> Self {
        Self { value, obtained: now, renews: now + renews, expires: now + expires }
    }
}
