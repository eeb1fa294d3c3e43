//! Credentials that were checked a moment ago, so that a signature, a password or a provider is not asked each time.

use std::hash::Hash;
use std::sync::LazyLock;

use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Caller, ErrorKind, Result};
use siphasher::sip128::{Hasher128, SipHasher13};

const CAPACITY: usize = 50_000;
/// How long it is remembered that a check could not be made, so that those who waited do not each try in turn.
const OUTAGE_MILLIS: Millis = 1000;

/// A hash under a key that only this process has. It stands for a credential, which is itself not kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u128);

pub(super) struct Verified {
    pub caller: Caller,
    pub until: Millis,
}

/// Each outcome with the time until which it holds.
pub(super) struct Cache(quick_cache::sync::Cache<Fingerprint, (Result<Caller>, Millis)>);

impl Fingerprint {
    pub fn of(value: impl Hash) -> Self {
        static KEY: LazyLock<[u64; 2]> = LazyLock::new(rand::random);
        let mut hasher = SipHasher13::new_with_keys(KEY[0], KEY[1]);
        value.hash(&mut hasher);
        Self(hasher.finish128().as_u128())
    }
}

impl Verified {
    pub fn for_minutes(caller: Caller, minutes: u64) -> Self {
        Self { caller, until: in_minutes(minutes) }
    }
}

pub(super) fn in_minutes(minutes: u64) -> Millis {
    now().saturating_add_unsigned(minutes.saturating_mul(60_000))
}

impl Default for Cache {
    fn default() -> Self {
        Self(quick_cache::sync::Cache::new(CAPACITY))
    }
}

impl Cache {
    /// Requests that arrive together with one credential wait for one `check`. A refusal is not kept.
    pub async fn get<F: Future<Output = Result<Option<Verified>>>>(
        &self,
        credential: impl Hash,
        check: impl FnOnce() -> F,
    ) -> Result<Option<Caller>> {
        let key = Fingerprint::of(credential);
        match self.0.get(&key) {
            Some((outcome, until)) if now() < until => return outcome.map(Some),
            Some(_) => drop(self.0.remove(&key)),
            None => {}
        }
        // Boxed, so that the future of every request does not grow by what a check needs.
        Box::pin(async move {
            let place = match self.0.get_value_or_guard_async(&key).await {
                Ok((outcome, _)) => return outcome.map(Some),
                Err(place) => place,
            };
            let (outcome, until) = match check().await {
                Ok(Some(verified)) => (Ok(verified.caller), verified.until),
                Err(error) if error.kind == ErrorKind::Unavailable => (Err(error), now() + OUTAGE_MILLIS),
                refusal => return refusal.map(|_| None),
            };
            drop(place.insert((outcome.clone(), until)));
            outcome.map(Some)
        })
        .await
    }

    pub fn forget(&self, credential: impl Hash) {
        self.0.remove(&Fingerprint::of(credential));
    }
}
