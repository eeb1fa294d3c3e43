//! A count of calls in a window, which opens with its first call.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Ledger;
use crate::lock;

/// A replica draws at most this fraction of a limit at once, so that is all that it can leave unused.
const SHARES: u32 = 16;
/// Draws that follow each other within this time grow.
const BUSY: Duration = Duration::from_millis(250);
/// A window that is longer is kept in the store even by a lone process, so that a restart does not reopen it.
const FORGETTABLE: Duration = Duration::from_secs(60);

pub(super) struct Rate {
    name: String,
    pub limit: u32,
    pub window: Duration,
    state: Mutex<State>,
    drawing: tokio::sync::Mutex<()>,
}

struct State {
    ends: Instant,
    /// In this window, by this process.
    drawn: u32,
    spent: u32,
    /// Nothing more is to be had in this window.
    is_dry: bool,
    last_draw: (Instant, u32),
}

impl Rate {
    pub fn new(name: String, limit: u32, window: Duration) -> Self {
        let now = Instant::now();
        let state = State { ends: now, drawn: 0, spent: 0, is_dry: false, last_draw: (now, 0) };
        Self { name, limit, window, state: state.into(), drawing: Default::default() }
    }

    /// The error is the time to wait.
    pub async fn take(self: &Arc<Self>, ledger: &Arc<Ledger>) -> Result<(), Duration> {
        match self.take_drawn() {
            Some(outcome) => outcome,
            // In a task of its own, so that a caller who goes away loses nothing that was drawn.
            None => tokio::spawn(self.clone().draw(ledger.clone())).await.unwrap_or(Err(Duration::ZERO)),
        }
    }

    pub fn refund(&self) {
        let mut state = lock(&self.state);
        state.spent = state.spent.saturating_sub(1);
    }

    pub fn is_open(&self) -> bool {
        Instant::now() < lock(&self.state).ends
    }

    /// `None` if it takes a draw to tell.
    fn take_drawn(&self) -> Option<Result<(), Duration>> {
        let now = Instant::now();
        let mut state = lock(&self.state);
        (now < state.ends && (state.spent < state.drawn || state.is_dry)).then(|| state.spend(now))
    }

    async fn draw(self: Arc<Self>, ledger: Arc<Ledger>) -> Result<(), Duration> {
        let _alone = self.drawing.lock().await;
        if let Some(outcome) = self.take_drawn() {
            return outcome;
        }
        let (name, limit, window, asked) = (self.name.clone(), self.limit, self.window, Instant::now());
        let (then, size) = lock(&self.state).last_draw;
        let (wanted, share) = if ledger.store.is_shared() || window > FORGETTABLE {
            let wanted = if asked - then < BUSY { size * 2 } else { size / 2 }.clamp(1, (limit / SHARES).max(1));
            (wanted, ledger.ask(move |store| store.draw_calls(&name, wanted, limit, window)).await)
        } else {
            (limit, None)
        };

        let mut state = lock(&self.state);
        if asked >= state.ends {
            (state.ends, state.drawn, state.spent) = (asked + window, 0, 0);
        }
        if let Some(share) = share {
            // Counted from the asking, so that no call of one window is spent in the next.
            state.ends = asked + share.remaining;
        }
        let granted = share.map_or(wanted, |share| share.calls).min(limit - state.drawn);
        state.drawn += granted;
        state.is_dry = granted < wanted || state.drawn == limit;
        state.last_draw = (Instant::now(), wanted);
        state.spend(asked)
    }
}

impl State {
    fn spend(&mut self, now: Instant) -> Result<(), Duration> {
        if self.spent >= self.drawn {
            return Err(self.ends - now);
        }
        self.spent += 1;
        Ok(())
    }
}
