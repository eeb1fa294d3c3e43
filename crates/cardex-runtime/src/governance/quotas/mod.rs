//! Counts calls against quotas. A replica draws its share from the database before it spends, and spends from memory.

mod places;
mod rate;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use cardex_catalog::ErrorKind;
use cardex_catalog::governance::{Per, Quota};
use cardex_store::Store;
pub(super) use places::Place;
use places::Places;
use rate::Rate;
use serde_json::json;

use super::rulebook::Rule;
use super::{Facts, Refusal, Stage};
use crate::leases::in_store;
use crate::lock;

/// How often idle places are given back.
const TICK: Duration = Duration::from_millis(100);
/// Well within the term for which the store honours a holder.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
const SWEEP_INTERVAL: Duration = Duration::from_secs(60);
const STORE_LIMIT: Duration = Duration::from_secs(3);
/// After a failure of the store, each replica counts alone for this long.
const OUTAGE: Duration = Duration::from_secs(5);
/// They end or serve a call that is under way, which may itself hold the last place.
const NEED_NO_PLACE: [&str; 5] = ["CancelTask", "PushNotification", "notifications/cancelled", "response", "close"];

pub(super) struct Ledger {
    store: Arc<Store>,
    /// This process, among those that share the store.
    holder: i64,
    rates: Mutex<HashMap<String, Arc<Rate>>>,
    places: Mutex<HashMap<String, Arc<Places>>>,
    away_until: Mutex<Instant>,
}

/// What one quota asks of a call.
pub(super) struct Charge {
    id: Arc<str>,
    rate: Option<Arc<Rate>>,
    places: Option<Arc<Places>>,
}

/// The counts that one call has been charged to, so that it is charged once however many agents it tries.
#[derive(Clone, Default)]
pub struct Tab(Arc<Mutex<Vec<Arc<Rate>>>>);

impl Charge {
    fn owed(&self, tab: Option<&Tab>) -> Option<&Arc<Rate>> {
        let is_paid = |rate| tab.is_some_and(|tab| lock(&tab.0).iter().any(|paid| Arc::ptr_eq(paid, rate)));
        self.rate.as_ref().filter(|rate| !is_paid(rate))
    }
}

impl Ledger {
    pub fn new(store: Arc<Store>) -> Self {
        let (rates, places) = Default::default();
        Self { store, holder: rand::random(), rates, places, away_until: Instant::now().into() }
    }

    pub fn charge(&self, rule: &Rule<Quota>, facts: Facts) -> Charge {
        let Quota { per, calls, seconds, concurrent, .. } = rule.terms;
        let caller = matches!(per, Per::Caller | Per::Pair).then_some(&facts.caller.name);
        let target = matches!(per, Per::Target | Per::Pair).then(|| facts.target.scope.name().to_string());
        // A count belongs to its limit, so a new limit starts a new one.
        let name = |limit: &[u32]| json!([rule.id, limit, caller, target]).to_string();
        let rate = calls.map(|calls| {
            let new = |name: &String| Arc::new(Rate::new(name.clone(), calls, Duration::from_secs(seconds.into())));
            lock(&self.rates).entry(name(&[calls, seconds])).or_insert_with_key(new).clone()
        });
        let places = concurrent.filter(|_| !NEED_NO_PLACE.contains(&facts.operation)).map(|limit| {
            let new = |name: &String| Arc::new(Places::new(name.clone(), limit, self.store.is_shared()));
            lock(&self.places).entry(name(&[limit])).or_insert_with_key(new).clone()
        });
        Charge { id: rule.id.clone(), rate, places }
    }

    /// A call that one quota refuses counts against none.
    pub async fn spend(self: &Arc<Self>, charges: &[Charge], tab: Option<&Tab>) -> Result<Vec<Place>, Refusal> {
        let mut taken = Vec::new();
        for Charge { id, places, .. } in charges {
            let Some(places) = places else { continue };
            let full = || exceeded(id, Duration::ZERO, format_args!("{} at once", places.limit));
            taken.push(places.take(self).await.ok_or_else(full)?);
        }
        for (index, charge) in charges.iter().enumerate() {
            let Some(rate) = charge.owed(tab) else { continue };
            if let Err(wait) = rate.take(self).await {
                charges[..index].iter().filter_map(|charge| charge.owed(tab)).for_each(|rate| rate.refund());
                return Err(exceeded(&charge.id, wait, format_args!("{} in {} s", rate.limit, rate.window.as_secs())));
            }
        }
        if let Some(tab) = tab {
            lock(&tab.0).extend(charges.iter().filter_map(|charge| charge.rate.clone()));
        }
        Ok(taken)
    }

    pub async fn tend(&self) {
        let (mut renewed, mut swept) = (Instant::now(), Instant::now());
        loop {
            tokio::time::sleep(if self.store.is_shared() { TICK } else { SWEEP_INTERVAL }).await;
            let held: Vec<_> = lock(&self.places).values().filter(|places| places.is_drawn()).cloned().collect();
            let is_due = renewed.elapsed() >= RENEWAL_INTERVAL;
            if places::give_back(self, &held, is_due).await {
                renewed = Instant::now();
            }
            if swept.elapsed() >= SWEEP_INTERVAL {
                swept = Instant::now();
                self.sweep().await;
            }
        }
    }

    /// Forgets the counts that no plan or call refers to, and that are at rest.
    async fn sweep(&self) {
        let is_unused = lock(&self.rates).is_empty() && lock(&self.places).is_empty();
        lock(&self.rates).retain(|_, rate| Arc::strong_count(rate) > 1 || rate.is_open());
        lock(&self.places).retain(|_, places| Arc::strong_count(places) > 1 || places.is_drawn());
        if !is_unused {
            drop(in_store(&self.store, Store::sweep_quotas).await);
        }
    }

    /// `None` while the store is away.
    async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Store) -> cardex_store::Result<T> + Send + 'static,
    ) -> Option<T> {
        if Instant::now() < *lock(&self.away_until) {
            return None;
        }
        let answer = tokio::time::timeout(STORE_LIMIT, in_store(&self.store, work)).await.ok().and_then(Result::ok);
        if answer.is_none() {
            tracing::warn!("the database does not answer, so this replica counts its quotas alone");
            *lock(&self.away_until) = Instant::now() + OUTAGE;
        }
        answer
    }
}

fn exceeded(id: &Arc<str>, wait: Duration, limit: std::fmt::Arguments) -> Refusal {
    let seconds = (wait.as_secs_f64().ceil() as u32).max(1);
    let what = format_args!("limits calls to {limit}; try again in {seconds} s");
    Refusal::new(Stage::Quota, id, ErrorKind::RateLimited { seconds }, what)
}
