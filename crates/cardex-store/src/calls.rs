//! The record of calls through the gateway, many to a row, and their counts by the minute.

use crate::connection::{Insert, Value};
use crate::{Result, Store};

const ROWS_PER_STEP: i64 = 1000;

/// Calls of one caller to one target that ended within one tick.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRow {
    pub tick: i64,
    pub id: i64,
    pub caller: String,
    pub target: String,
    pub body: String,
}

/// The calls of one span of time that took about equally long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallCount {
    /// Since 1970.
    pub minute: i64,
    pub band: i64,
    pub calls: i64,
    pub failed: i64,
    pub refused: i64,
    pub micros: i64,
}

/// All that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct CallRowFilter {
    pub caller: Option<String>,
    pub target: Option<String>,
    /// The start of the target.
    pub target_prefix: Option<String>,
    pub first_tick: i64,
}

impl CallRow {
    pub const TICK_MICROS: i64 = 100_000;

    pub fn new(tick: i64, caller: String, target: String, body: String) -> Self {
        Self { tick, id: rand::random::<i64>() & i64::MAX, caller, target, body }
    }
}

impl Store {
    /// It is safe to repeat. No two counts may share their target, minute and band, and they come in that order.
    pub fn record_calls(&self, rows: &[CallRow], counts: &[(String, CallCount)]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> = (rows.iter())
            .flat_map(|CallRow { tick, id, caller, target, body }| {
                [
                    Value::Integer(*tick),
                    Value::Integer(*id),
                    Value::Text(caller),
                    Value::Text(target),
                    Value::Text(body),
                ]
            })
            .collect();
        let mut numbers = Vec::with_capacity(counts.len() * 7);
        for (target, count) in counts {
            numbers.push(Value::Text(target));
            numbers.extend(
                [count.minute, count.band, count.calls, count.failed, count.refused, count.micros].map(Value::Integer),
            );
        }
        let insert_rows =
            Insert { table: "cardex_calls", columns: &["tick", "id", "caller", "target", "body"], on_conflict: "" };
        let add_counts = Insert {
            table: "cardex_call_counts",
            columns: &["target", "minute", "band", "calls", "failed", "refused", "micros"],
            on_conflict: "ON CONFLICT (target, minute, band) DO UPDATE SET
                calls = cardex_call_counts.calls + excluded.calls, failed = cardex_call_counts.failed + excluded.failed,
                refused = cardex_call_counts.refused + excluded.refused, micros = cardex_call_counts.micros + excluded.micros",
        };
        self.activity.transaction(|connection| {
            let sql = "SELECT id FROM cardex_calls WHERE tick = $1 AND id = $2";
            if connection.query_one(sql, &rows[..2], |_| Ok(()))?.is_some() {
                return Ok(());
            }
            connection.insert(&insert_rows, &rows)?;
            connection.insert(&add_counts, &numbers)
        })
    }

    /// The rows of whole ticks up to `last_tick`, newest first: at least `count` of them, if there are so many.
    pub fn call_rows(&self, filter: &CallRowFilter, last_tick: i64, count: usize) -> Result<Vec<CallRow>> {
        let mut wanted = "FROM cardex_calls WHERE tick <= $1".to_owned();
        let mut values = [last_tick, filter.first_tick].map(Value::Integer).to_vec();
        // Only what is set is written, so that the planner can choose its index.
        let conditions = [
            ("caller = ?", &filter.caller),
            ("target = ?", &filter.target),
            ("substr(target, 1, length(?)) = ?", &filter.target_prefix),
        ];
        for (condition, text) in conditions {
            if let Some(text) = text {
                values.push(Value::Text(text));
                wanted += &format!(" AND {}", condition.replace('?', &format!("${}", values.len())));
            }
        }
        let oldest = format!("SELECT tick {wanted} AND tick >= $2 ORDER BY tick DESC LIMIT 1 OFFSET {count}");
        let sql = format!(
            "SELECT tick, id, caller, target, body {wanted} AND tick >= coalesce(({oldest}), $2) ORDER BY tick DESC"
        );
        self.activity.run(|connection| {
            connection.query_all(&sql, &values, |row| {
                Ok(CallRow {
                    tick: row.integer(0)?,
                    id: row.integer(1)?,
                    caller: row.text(2)?.into(),
                    target: row.text(3)?.into(),
                    body: row.text(4)?.into(),
                })
            })
        })
    }

    /// A target's counts from a minute on, added up for each `step` minutes, in order of minute and band.
    pub fn call_counts(&self, target: &str, from: i64, step: i64) -> Result<Vec<CallCount>> {
        let sql = "SELECT minute - (minute - $2) % $3, band, CAST(sum(calls) AS BIGINT), CAST(sum(failed) AS BIGINT),
                CAST(sum(refused) AS BIGINT), CAST(sum(micros) AS BIGINT)
            FROM cardex_call_counts WHERE target = $1 AND minute >= $2 GROUP BY 1, 2 ORDER BY 1, 2";
        self.activity.run(|connection| {
            connection.query_all(sql, &[Value::Text(target), Value::Integer(from), Value::Integer(step)], |row| {
                let [minute, band, calls, failed, refused, micros] =
                    [0, 1, 2, 3, 4, 5].map(|column| row.integer(column));
                Ok(CallCount {
                    minute: minute?,
                    band: band?,
                    calls: calls?,
                    failed: failed?,
                    refused: refused?,
                    micros: micros?,
                })
            })
        })
    }

    /// Removes some of the rows from before a time in milliseconds, and all such counts. Returns how many rows.
    pub fn forget_calls(&self, before: i64) -> Result<u64> {
        self.activity.run(|connection| {
            connection
                .execute("DELETE FROM cardex_call_counts WHERE minute < $1", &[Value::Integer(before / 60_000)])?;
            let sql = "DELETE FROM cardex_calls
                WHERE tick IN (SELECT tick FROM cardex_calls WHERE tick < $1 ORDER BY tick LIMIT $2)";
            connection.execute(sql, &[before / (CallRow::TICK_MICROS / 1000), ROWS_PER_STEP].map(Value::Integer))
        })
    }
}
