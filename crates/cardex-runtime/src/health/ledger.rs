//! Stores what the results come to, in batches, and follows what other replicas store.

use cardex_catalog::health::{Health, HealthBoard};
use cardex_catalog::records::{Millis, Number, now};
use cardex_store::{HealthNews, HealthWrite, Result};
use foldhash::HashMap;

use super::Shared;
use super::verdict::{Streak, lapsed};
use crate::lock;

/// How often the board is searched for results that have run out, and for entries that were erased.
const SWEEP_INTERVAL: Millis = 2000;
/// Time for a heartbeat that another replica has taken to be stored.
const GRACE: Millis = 1000;

#[derive(Default)]
pub(super) struct Ledger {
    /// That of the board which the catalog shows. `None` until it has been loaded.
    revision: Option<i64>,
    swept_at: Millis,
}

impl Ledger {
    /// It blocks. Results that cannot be stored now are weighed again the next time.
    pub fn settle(&mut self, shared: &Shared) -> Result<()> {
        let fresh: Vec<_> = {
            let results = &mut *lock(&shared.results);
            results.fresh.drain().filter_map(|entry| Some((entry, results.streaks.get(&entry)?.clone()))).collect()
        };
        self.weigh(shared, &fresh)
            .inspect_err(|_| lock(&shared.results).fresh.extend(fresh.iter().map(|(entry, _)| *entry)))
    }

    fn weigh(&mut self, shared: &Shared, fresh: &[(Number, Streak)]) -> Result<()> {
        let (catalog, store, now) = (&shared.catalog, shared.catalog.store(), now());
        let mut board = HealthBoard::clone(&catalog.health_board());
        if store.is_shared() || self.revision.is_none() {
            self.revision = Some(catch_up(&mut board, store.health_since(self.revision.unwrap_or(0))?));
            catalog.show_health(board.clone());
        }
        let sweeps = (now - self.swept_at).abs() >= SWEEP_INTERVAL;
        if sweeps {
            self.swept_at = now;
            lock(&shared.results).streaks.retain(|_, streak| streak.last.expires_at > Some(now));
        }
        let changes = |board: &HealthBoard| changes(shared, board, fresh, sweeps.then_some(now));
        if changes(&board).is_empty() {
            return Ok(());
        }
        // It is decided again under the lock, since another replica may have been quicker.
        self.revision = Some(store.change_health(self.revision.unwrap_or(0), |news| {
            catch_up(&mut board, news);
            changes(&board).into_iter().map(|(entry, health)| (entry, put(&mut board, entry, health))).collect()
        })?);
        catalog.show_health(board);
        Ok(())
    }
}

/// `None` forgets an entry.
fn changes(
    shared: &Shared,
    board: &HealthBoard,
    fresh: &[(Number, Streak)],
    sweep_at: Option<Millis>,
) -> HashMap<Number, Option<Health>> {
    let (view, mut changes) = (shared.catalog.view(), HashMap::default());
    if let Some(now) = sweep_at {
        changes.extend(board.iter().filter_map(|(entry, stored)| match view.has_erased(entry) {
            true => Some((entry, None)),
            false => Some((entry, Some(lapsed(stored, now - GRACE)?))),
        }));
    }
    for (entry, streak) in fresh.iter().filter(|(entry, _)| !view.has_erased(*entry)) {
        changes.extend(streak.verdict(board.get(*entry), &shared.settings).map(|health| (*entry, Some(health))));
    }
    changes
}

fn put(board: &mut HealthBoard, entry: Number, health: Option<Health>) -> HealthWrite {
    let body = |health| serde_json::to_string(health).expect("health is plain data");
    let write = match &health {
        None => HealthWrite::Forget,
        Some(health) if health.state == board.state(entry) => HealthWrite::Refresh(body(health)),
        Some(health) => HealthWrite::Flip(body(health)),
    };
    board.set(entry, health);
    write
}

fn catch_up(board: &mut HealthBoard, news: HealthNews) -> i64 {
    if news.restarted {
        *board = HealthBoard::default();
    }
    news.rows.into_iter().for_each(|(entry, body)| board.set(entry, serde_json::from_str(&body).ok()));
    news.revision
}
