//! The places in a concurrency quota. A replica holds as many as it has lately used, and gives back the rest.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::{Ledger, TICK};
use crate::lock;

/// Another replica gives an idle place back within two ticks, so a refusal waits for three.
const PATIENCE: u32 = 3;

pub(super) struct Places {
    name: String,
    pub limit: u32,
    state: Mutex<State>,
    /// Held while the store is told of a change.
    changing: tokio::sync::Mutex<()>,
}

struct State {
    held: u32,
    used: u32,
    /// The most that were used since the last tick.
    peak: u32,
    /// What the store has down for this replica, if that is known.
    recorded: Option<u32>,
    is_shared: bool,
    full_until: Instant,
}

/// Dropping it frees the place.
pub(in crate::governance) struct Place(Arc<Places>);

impl Places {
    pub fn new(name: String, limit: u32, is_shared: bool) -> Self {
        let held = if is_shared { 0 } else { limit };
        let state = State { held, used: 0, peak: 0, recorded: Some(0), is_shared, full_until: Instant::now() };
        Self { name, limit, state: state.into(), changing: Default::default() }
    }

    pub async fn take(self: &Arc<Self>, ledger: &Arc<Ledger>) -> Option<Place> {
        match self.take_held() {
            Some(outcome) => outcome,
            // In a task of its own, so that a caller who goes away leaves no draw half done.
            None => tokio::spawn(self.clone().draw(ledger.clone())).await.ok()?,
        }
    }

    /// Whether it has anything to renew or to give back.
    pub fn is_drawn(&self) -> bool {
        let state = lock(&self.state);
        state.is_shared && (state.held > 0 || state.recorded != Some(0))
    }

    /// `None` if it takes a draw to tell.
    fn take_held(self: &Arc<Self>) -> Option<Option<Place>> {
        let mut state = lock(&self.state);
        if state.used < state.held {
            state.used += 1;
            state.peak = state.peak.max(state.used);
            return Some(Some(Place(self.clone())));
        }
        (state.used >= self.limit || Instant::now() < state.full_until).then_some(None)
    }

    async fn draw(self: Arc<Self>, ledger: Arc<Ledger>) -> Option<Place> {
        let _alone = self.changing.lock().await;
        for attempt in 0..=PATIENCE {
            if attempt > 0 {
                tokio::time::sleep(TICK).await;
            }
            if let Some(outcome) = self.take_held() {
                return outcome;
            }
            let (name, holder, limit, held) = (self.name.clone(), ledger.holder, self.limit, lock(&self.state).held);
            let wanted = held.saturating_add(1 + held / 2);
            let granted = ledger.ask(move |store| store.draw_places(&name, holder, wanted, limit)).await;
            {
                let mut state = lock(&self.state);
                (state.held, state.recorded) = (granted.unwrap_or(limit), granted);
            }
            if let Some(outcome) = self.take_held() {
                return outcome;
            }
        }
        lock(&self.state).full_until = Instant::now() + TICK;
        None
    }
}

/// Gives back what was idle for a tick, and says whether that renewed the term of the rest.
pub(super) async fn give_back(ledger: &Ledger, held: &[Arc<Places>], must_renew: bool) -> bool {
    let mut changed = Vec::new();
    for places in held {
        let Ok(alone) = places.changing.try_lock() else { continue };
        let mut state = lock(&places.state);
        (state.held, state.peak) = (state.peak, state.used);
        if state.recorded != Some(state.held) {
            changed.push((places, state.held, alone));
        }
    }
    if changed.is_empty() && (held.is_empty() || !must_renew) {
        return false;
    }
    let kept: Vec<_> = changed.iter().map(|(places, kept, _)| (places.name.clone(), *kept)).collect();
    let holder = ledger.holder;
    let is_stored = ledger.ask(move |store| store.keep_places(holder, &kept)).await.is_some();
    for (places, kept, _alone) in changed {
        lock(&places.state).recorded = is_stored.then_some(kept);
    }
    is_stored
}

impl Drop for Place {
    fn drop(&mut self) {
        lock(&self.0.state).used -= 1;
    }
}
