//! Reads the record of calls back, and a target's figures over time. Access is the caller's to check.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::records::now;
use cardex_catalog::{EntryName, Error, GroupId, Result};
use cardex_store::{CallCount, CallRow, CallRowFilter, Store};

use super::CallRecord;
use super::ledger::stored_name;
use crate::calls::Pipeline;
use crate::leases::in_store;

const ROWS_PER_READ: usize = 100;
/// A page ends early once this much has been looked through.
const SCAN_BYTES: usize = 32 << 20;

/// All that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct CallFilter {
    pub caller: Option<String>,
    pub targets: Targets,
    /// In milliseconds since 1970.
    pub since: Option<i64>,
    pub until: Option<i64>,
}

#[derive(Clone, Debug, Default)]
pub enum Targets {
    #[default]
    All,
    Group(GroupId),
    Entry(EntryName),
}

/// The place of a record: its time, and the id of its row. The default is after the newest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct CallCursor(i64, i64);

#[derive(Debug)]
pub struct RecordedCall {
    pub cursor: CallCursor,
    pub caller: Arc<str>,
    /// `GROUP/ID`, or `GROUP/` if no agent was chosen for a skill.
    pub target: Arc<str>,
    pub record: CallRecord,
}

#[derive(Debug, Default)]
pub struct RecordedCalls {
    /// Newest first.
    pub calls: Vec<RecordedCall>,
    pub next: Option<CallCursor>,
}

/// A target's calls in one step of time.
#[derive(Debug)]
pub struct Span {
    /// In milliseconds since 1970.
    pub start: i64,
    /// From the quickest band to the slowest.
    bands: Vec<CallCount>,
}

impl Pipeline {
    /// Up to `limit` of those from a place backwards that are `wanted`.
    pub async fn recorded_calls(
        &self,
        filter: CallFilter,
        wanted: impl Fn(&CallRecord) -> bool + Send + 'static,
        from: CallCursor,
        limit: usize,
    ) -> Result<RecordedCalls> {
        self.store_calls().await?;
        in_store(self.catalog.store(), move |store| scan(store, &filter, wanted, from, limit)).await
    }

    /// The last `count` steps of so many minutes each, oldest first. The last is still running.
    pub async fn traffic(&self, entry: &EntryName, minutes: u32, count: u32) -> Result<Vec<Span>> {
        self.store_calls().await?;
        let (target, step) = (entry.to_string(), i64::from(minutes));
        let first = (now() / 60_000 / step + 1 - i64::from(count)) * step;
        let counts = in_store(self.catalog.store(), move |store| store.call_counts(&target, first, step)).await?;
        let mut counts = counts.into_iter().peekable();
        let span = |minute| {
            let bands = std::iter::from_fn(|| counts.next_if(|count| count.minute == minute)).collect();
            Span { start: minute * 60_000, bands }
        };
        Ok((0..i64::from(count)).map(|index| first + index * step).map(span).collect())
    }
}

fn scan(
    store: &Store,
    filter: &CallFilter,
    wanted: impl Fn(&CallRecord) -> bool,
    from: CallCursor,
    limit: usize,
) -> cardex_store::Result<RecordedCalls> {
    let micros = |millis: i64| millis.saturating_mul(1000);
    let first = filter.since.map_or(0, micros);
    let from = filter.until.map_or(from, |until| from.min(CallCursor::before(micros(until))));
    let (caller, first_tick) = (filter.caller.as_deref().map(stored_name), first / CallRow::TICK_MICROS);
    let mut rows = CallRowFilter { caller, first_tick, ..Default::default() };
    match &filter.targets {
        Targets::All => {}
        Targets::Group(group) => rows.target_prefix = Some(prefix_of(group)),
        Targets::Entry(entry) => rows.target = Some(entry.to_string()),
    }
    let (mut calls, mut scanned, mut last_tick) = (Vec::new(), 0, from.0 / CallRow::TICK_MICROS);
    loop {
        let read = store.call_rows(&rows, last_tick, ROWS_PER_READ)?;
        for of_tick in read.chunk_by(|left, right| left.tick == right.tick) {
            let is_wanted =
                |call: &RecordedCall| call.cursor <= from && call.record.at >= first && wanted(&call.record);
            calls.extend(of_tick.iter().flat_map(calls_in).filter(is_wanted));
            scanned += of_tick.iter().map(|row| row.body.len()).sum::<usize>();
            last_tick = of_tick[0].tick - 1;
            if calls.len() > limit || scanned > SCAN_BYTES {
                let rest = CallCursor::before(of_tick[0].tick * CallRow::TICK_MICROS);
                return Ok(RecordedCalls::newest(calls, limit, Some(rest)));
            }
        }
        if read.len() < ROWS_PER_READ {
            return Ok(RecordedCalls::newest(calls, limit, None));
        }
    }
}

fn calls_in(row: &CallRow) -> impl Iterator<Item = RecordedCall> {
    let (caller, target) = (Arc::<str>::from(&*row.caller), Arc::<str>::from(&*row.target));
    let records = row.body.lines().filter_map(|line| serde_json::from_str::<CallRecord>(line).ok());
    records.map(move |record| RecordedCall {
        cursor: CallCursor(record.at, row.id),
        caller: caller.clone(),
        target: target.clone(),
        record,
    })
}

/// How the names of a group's entries start.
pub(super) fn prefix_of(group: &GroupId) -> String {
    format!("{}/", group.replace('/', "%2F"))
}

impl RecordedCalls {
    /// `rest` is the place of whatever is older than all of `calls`.
    fn newest(mut calls: Vec<RecordedCall>, limit: usize, rest: Option<CallCursor>) -> Self {
        calls.sort_unstable_by_key(|call| Reverse(call.cursor));
        let next = calls.get(limit).map(|call| call.cursor).or(rest);
        calls.truncate(limit);
        Self { calls, next }
    }
}

impl Span {
    pub fn total(&self, figure: impl Fn(&CallCount) -> i64) -> u64 {
        self.bands.iter().map(figure).sum::<i64>() as u64
    }

    /// The latency that this share of the calls that were let through stayed within: the mean of its band.
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        let passed = |band: &CallCount| band.calls - band.refused;
        let mut rank = (self.total(passed) as f64 * share).ceil().max(1.0) as i64;
        let band = self.bands.iter().find(|band| {
            rank -= passed(band);
            rank <= 0
        });
        band.map(|band| Duration::from_micros((band.micros / passed(band)) as u64))
    }
}

impl CallCursor {
    fn before(micros: i64) -> Self {
        Self(micros.saturating_sub(1), i64::MAX)
    }
}

impl Default for CallCursor {
    fn default() -> Self {
        Self::before(i64::MAX)
    }
}

impl fmt::Display for CallCursor {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}", self.0, self.1)
    }
}

impl FromStr for CallCursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once('.').and_then(|(time, row)| Some(Self(time.parse().ok()?, row.parse().ok()?)));
        parsed.ok_or_else(|| Error::bad_request("the cursor is not one that a page gave"))
    }
}
