//! Turns single results into an entry's health. It is pure: the time is handed in.

use std::time::Duration;

use cardex_catalog::health::{Evidence, Health, HealthState};
use cardex_catalog::records::Millis;
use reqwest::StatusCode;

use super::HealthSettings;
use crate::outbound::Failure;

/// How often a result that changes nothing is stored all the same, for its latency and to show that checks go on.
pub(super) const REFRESH: Millis = 300_000;
/// How many checks may fail to happen before their last result stops counting.
const MISSED_CHECKS: Millis = 3;
const REASON_CHARACTERS: usize = 300;

/// What one check found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Observation {
    pub state: HealthState,
    pub latency: Option<Duration>,
    /// Whoever may read the entry is shown it.
    pub reason: Option<String>,
}

/// The last result for an entry, and how many like it came in a row.
#[derive(Clone, Debug)]
pub(super) struct Streak {
    /// What the entry's health is if this result is believed.
    pub last: Health,
    pub length: u32,
}

impl Observation {
    pub fn up(latency: Duration) -> Self {
        Self { state: HealthState::Healthy, latency: Some(latency), reason: None }
    }

    pub fn down(reason: impl ToString) -> Self {
        Self { state: HealthState::Down, latency: None, reason: Some(reason.to_string()) }
    }

    /// A reply of 2xx or 304 is healthy, 401 and 403 need credentials, and 429 is up but busy.
    pub fn of_status(status: StatusCode, latency: Duration) -> Self {
        let state = match status.as_u16() {
            200..300 | 304 | 429 => return Self::up(latency),
            401 | 403 => HealthState::NeedsCredentials,
            _ => HealthState::Down,
        };
        Self { state, latency: Some(latency), reason: Some(Failure::Status(status).to_string()) }
    }

    pub fn of_failure(failure: &Failure, latency: Duration) -> Self {
        match failure {
            Failure::Status(status) => Self::of_status(*status, latency),
            failure => Self::down(failure),
        }
    }

    /// `period` is the time until the next check, or a heartbeat's time to live.
    pub(super) fn into_health(self, by: Evidence, period: Duration, now: Millis) -> Health {
        let period = period.as_millis() as Millis;
        let lifetime = if by == Evidence::Heartbeat { period } else { REFRESH + MISSED_CHECKS * period };
        Health {
            state: self.state,
            since: now,
            reason: self.reason.map(|reason| reason.chars().take(REASON_CHARACTERS).collect()),
            latency_ms: self.latency.map(|latency| latency.as_millis() as u32),
            by,
            checked_at: now,
            expires_at: Some(now + lifetime),
        }
    }
}

impl Streak {
    pub fn after(before: Option<&Self>, result: Health) -> Self {
        match before.filter(|before| before.last.state.is_up() == result.state.is_up()) {
            Some(before) => {
                Self { last: Health { since: before.last.since, ..result }, length: before.length.saturating_add(1) }
            }
            None => Self { last: result, length: 1 },
        }
    }

    /// What to store in place of `stored`, if anything.
    pub fn verdict(&self, stored: Option<&Health>, settings: &HealthSettings) -> Option<Health> {
        let last = &self.last;
        let Some(stored) = stored.filter(|stored| stored.state != HealthState::Unknown) else {
            return Some(Health { since: last.checked_at, ..last.clone() });
        };
        let is_heartbeat = last.by == Evidence::Heartbeat;
        let heartbeat_holds = stored.is_heartbeat_at(last.checked_at);
        if last.checked_at < stored.checked_at || (heartbeat_holds && !is_heartbeat) {
            return None;
        }
        let is_stale = last.checked_at - stored.checked_at >= REFRESH;
        if last.state == stored.state {
            return (is_heartbeat || is_stale).then(|| Health { since: stored.since, ..last.clone() });
        }
        let needed = if last.state.is_up() { settings.up_after } else { settings.down_after };
        if is_heartbeat || self.length >= needed {
            // A change between the two ways of being up starts now, whenever the answers did.
            let since = if last.state.is_up() == stored.state.is_up() { last.checked_at } else { last.since };
            return Some(Health { since: since.max(stored.since), ..last.clone() });
        }
        // Checks go on, so what is stored must not run out while they are counted.
        is_stale.then(|| Health { checked_at: last.checked_at, expires_at: last.expires_at, ..stored.clone() })
    }
}

/// What takes the place of a result that was not renewed in time.
pub(super) fn lapsed(stored: &Health, now: Millis) -> Option<Health> {
    let expiry = stored.expires_at.filter(|expiry| *expiry <= now)?;
    let seconds = (expiry - stored.checked_at) / 1000;
    let (state, reason) = match stored.by {
        Evidence::Heartbeat if stored.state == HealthState::Down => (HealthState::Down, stored.reason.clone()),
        Evidence::Heartbeat => (HealthState::Down, Some(format!("no heartbeat came within {seconds} s"))),
        _ => (HealthState::Unknown, Some("it is no longer checked".into())),
    };
    let since = if state == stored.state { stored.since } else { expiry };
    Some(Health { state, since, reason, latency_ms: None, expires_at: None, ..*stored })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PERIOD: Duration = Duration::from_secs(30);

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..Default::default() })]

        #[test]
        fn it_flips_exactly_after_enough_results_in_a_row(results in prop::collection::vec(any::<bool>(), 1..80)) {
            let (mut streak, mut stored, mut expected) = (None, None::<Health>, results[0]);
            for (turn, &is_up) in results.iter().enumerate() {
                let now = turn as Millis * PERIOD.as_millis() as Millis;
                prop_assert!(stored.as_ref().and_then(|stored| lapsed(stored, now)).is_none());
                let observation = if is_up { Observation::up(Duration::ZERO) } else { Observation::down("no") };
                let next = Streak::after(streak.as_ref(), observation.into_health(Evidence::Probe, PERIOD, now));
                stored = next.verdict(stored.as_ref(), &HealthSettings::default()).or(stored);
                streak = Some(next);

                let in_a_row = results[..=turn].iter().rev().take_while(|earlier| **earlier == is_up).count();
                expected = if in_a_row >= if is_up { 2 } else { 3 } { is_up } else { expected };
                prop_assert_eq!(stored.as_ref().unwrap().state.is_up(), expected);
            }
            prop_assert_eq!(lapsed(&stored.unwrap(), Millis::MAX).unwrap().state, HealthState::Unknown);
        }
    }

    #[test]
    fn a_result_that_changes_nothing_is_stored_rarely_and_yields_to_a_heartbeat() {
        let result =
            |observation: Observation, by, now| Streak { last: observation.into_health(by, PERIOD, now), length: 9 };
        let (up, settings) = (Observation::up(Duration::ZERO), HealthSettings::default());
        let stored = result(up.clone(), Evidence::Probe, 0).last;
        assert_eq!(result(up.clone(), Evidence::Probe, REFRESH - 1).verdict(Some(&stored), &settings), None);
        assert_eq!(result(up.clone(), Evidence::Probe, REFRESH).verdict(Some(&stored), &settings).unwrap().since, 0);

        let beat = result(up, Evidence::Heartbeat, 0).last;
        let failure_at = |now| result(Observation::down("no"), Evidence::Probe, now).verdict(Some(&beat), &settings);
        assert!(failure_at(29_000).is_none() && failure_at(31_000).is_some());
    }
}
