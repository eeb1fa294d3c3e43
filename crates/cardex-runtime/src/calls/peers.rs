//! What this process has learned of each target by calling it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use cardex_catalog::records::now;
use cardex_catalog::{ArtifactId, GroupId, Scope};
use foldhash::HashMap;

use super::GatewaySettings;
use super::metrics::Figures;

#[derive(Default)]
pub(super) struct Peers {
    known: RwLock<HashMap<(GroupId, ArtifactId), Arc<Peer>>>,
    turns: AtomicU64,
}

#[derive(Default)]
pub(super) struct Peer {
    /// `GROUP/ID`.
    pub name: Arc<str>,
    pub figures: Mutex<Figures>,
    /// Calls that wait for its reply, or whose stream is open.
    in_hand: AtomicU32,
    last_turn: AtomicU64,
    failures_in_a_row: AtomicU32,
    /// Until this time it is chosen only if no other is left.
    rests_until: AtomicI64,
}

/// A call that the peer has in hand, until this is dropped.
pub(super) struct InHand(Arc<Peer>);

impl Peers {
    pub fn of(&self, scope: &Scope) -> Arc<Peer> {
        let key = (scope.group.clone(), scope.id.clone());
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned();
        known.unwrap_or_else(|| {
            let new = || Arc::new(Peer { name: scope.name().to_string().into(), ..Peer::default() });
            self.known.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert_with(new).clone()
        })
    }

    pub fn all(&self) -> Vec<((GroupId, ArtifactId), Arc<Peer>)> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).clone().into_iter().collect()
    }

    /// One that has been failing rests again meanwhile, so that a single call finds out whether it is back.
    pub fn hand_to(&self, peer: &Arc<Peer>, settings: &GatewaySettings) -> InHand {
        peer.last_turn.store(self.turns.fetch_add(1, Relaxed) + 1, Relaxed);
        peer.in_hand.fetch_add(1, Relaxed);
        peer.rest_if_failing(settings);
        InHand(peer.clone())
    }
}

impl Peer {
    pub fn is_resting(&self) -> bool {
        let until = self.rests_until.load(Relaxed);
        until != 0 && until > now()
    }

    /// The lower, the sooner it is chosen: the least busy first, and equals in turn.
    pub fn load(&self) -> (u32, u64) {
        (self.in_hand.load(Relaxed), self.last_turn.load(Relaxed))
    }

    pub fn answered(&self) {
        self.failures_in_a_row.store(0, Relaxed);
        self.rests_until.store(0, Relaxed);
    }

    pub fn failed(&self, settings: &GatewaySettings) {
        self.failures_in_a_row.fetch_add(1, Relaxed);
        self.rest_if_failing(settings);
    }

    fn rest_if_failing(&self, settings: &GatewaySettings) {
        if self.failures_in_a_row.load(Relaxed) >= settings.failures_before_rest.max(1) {
            self.rests_until.store(now() + i64::from(settings.rest_seconds) * 1000, Relaxed);
        }
    }
}

impl Drop for InHand {
    fn drop(&mut self) {
        self.0.in_hand.fetch_sub(1, Relaxed);
    }
}
