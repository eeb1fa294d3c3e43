//! How a source's last sync went. It changes often, so it has a table of its own and stays out of the log.

use std::collections::HashMap;

use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Error, Result};
use cardex_formats::Problem;
use cardex_store::SourceStatusRow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Sources;
use crate::leases::in_store;
use crate::skills::answers::ProblemSchema;

const HELD_LIMIT: usize = 1000;
const PROBLEM_LIMIT: usize = 10;
const CAUSE_CHARACTERS: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SyncState {
    /// It has not been read to the end yet.
    #[default]
    Pending,
    Synced,
    /// A change was refused, or an item could not be read.
    Held,
    /// It lists nothing, and so has removed nothing.
    Empty,
    Failing,
    /// Its entry was deleted, so it is not contacted.
    Paused,
}

/// An item whose entry is not as the source has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Held {
    /// What the source knows the item by.
    pub key: String,
    pub cause: String,
    /// The first faults or breaking changes, where those are the cause.
    #[schemars(with = "Vec<ProblemSchema>")]
    pub problems: Vec<Problem>,
}

/// What one pass came to.
#[derive(Default)]
pub(super) struct Outcome {
    pub error: Option<String>,
    pub held: Vec<Held>,
    pub is_empty: bool,
    pub is_paused: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Status {
    pub state: SyncState,
    pub checked_on: Millis,
    /// When it was last read without failing.
    pub synced_on: Option<Millis>,
    /// In a row.
    pub failures: u32,
    pub error: Option<String>,
    /// In order of key.
    pub held: Vec<Held>,
}

impl SyncState {
    pub const ALL: [Self; 6] = [Self::Pending, Self::Synced, Self::Held, Self::Empty, Self::Failing, Self::Paused];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Synced => "synced",
            Self::Held => "held",
            Self::Empty => "empty",
            Self::Failing => "failing",
            Self::Paused => "paused",
        }
    }
}

impl Held {
    pub(super) fn new(key: &str, Error { message, mut problems, .. }: Error) -> Self {
        problems.truncate(PROBLEM_LIMIT);
        Self { key: key.into(), cause: format!("{message:.CAUSE_CHARACTERS$}"), problems }
    }
}

impl Status {
    /// With `only`, the pass was about that item alone, and what was held of the others still is.
    pub fn after(&self, outcome: Outcome, only: Option<&str>) -> Self {
        let Outcome { error, mut held, is_empty, is_paused } = outcome;
        let checked_on = now().max(self.checked_on);
        if let Some(error) = error {
            let (failures, error) = (self.failures.saturating_add(1), Some(format!("{error:.CAUSE_CHARACTERS$}")));
            return Self { state: SyncState::Failing, checked_on, failures, error, ..self.clone() };
        }
        held.extend(self.held.iter().filter(|old| only.is_some_and(|key| key != old.key)).cloned());
        held.sort_by(|left, right| left.key.cmp(&right.key));
        held.truncate(HELD_LIMIT);
        let states =
            [(is_paused, SyncState::Paused), (!held.is_empty(), SyncState::Held), (is_empty, SyncState::Empty)];
        let state = states.into_iter().find(|(holds, _)| *holds).map_or(SyncState::Synced, |(_, state)| state);
        let synced_on = if is_paused { self.synced_on } else { Some(checked_on) };
        Self { state, checked_on, synced_on, failures: 0, error: None, held }
    }

    /// Whether it says more than that time has passed.
    pub fn is_news_after(&self, older: &Self) -> bool {
        (self.state, &self.error, &self.held) != (older.state, &older.error, &older.held)
    }
}

impl Sources {
    /// Of those that have one; `None` asks for all.
    pub(super) async fn stored_statuses(&self, ids: Option<Vec<String>>) -> Result<HashMap<String, Status>> {
        let rows = in_store(self.catalog().store(), move |store| store.source_statuses(ids.as_deref())).await?;
        Ok(rows.into_iter().filter_map(|row| Some((row.source, serde_json::from_str(&row.status).ok()?))).collect())
    }

    pub(super) async fn save(&self, statuses: impl IntoIterator<Item = (String, Status)>) -> Result<()> {
        let row = |(source, status): (String, Status)| {
            let text = serde_json::to_string(&status).expect("a status is plain data");
            SourceStatusRow { source, checked_on: status.checked_on, status: text }
        };
        let rows: Vec<_> = statuses.into_iter().map(row).collect();
        if rows.is_empty() {
            return Ok(());
        }
        in_store(self.catalog().store(), move |store| store.put_source_statuses(&rows)).await
    }
}
