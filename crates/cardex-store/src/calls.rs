//! The record of calls through the gateway, many to a row, and their counts by the minute.

use crate::connection::{Insert, Value};
use crate::{AuditRecord, Result, Store};

const ROWS_PER_STEP: i64 = 1000;

/// Calls of one caller to one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRow {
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
    /// The earliest time of writing, in milliseconds since 1970.
    pub since: Option<i64>,
}

impl CallRow {
    pub fn new(at: i64, caller: String, target: String, body: String) -> Self {
        Self { id: AuditRecord::id_at(at), caller, target, body }
    }

    /// Rows that were written before this time have lower ids.
    pub fn first_id_at(at: i64) -> i64 {
        AuditRecord::first_id_at(at)
    }
}

impl Store {
    /// It is safe to repeat. No two counts may share their target, minute and band, and they come in that order.
    pub fn record_calls(&self, rows: &[CallRow], counts: &[(String, CallCount)]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let rows: Vec<_> = (rows.iter())
            .flat_map(|row| {
                [Value::Integer(row.id), Value::Text(&row.caller), Value::Text(&row.target), Value::Text(&row.body)]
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
            Insert { table: "cardex_calls", columns: &["id", "caller", "target", "body"], on_conflict: "" };
        let add_counts = Insert {
            table: "cardex_call_counts",
            columns: &["target", "minute", "band", "calls", "failed", "refused", "micros"],
            on_conflict: "ON CONFLICT (target, minute, band) DO UPDATE SET
                calls = cardex_call_counts.calls + excluded.calls, failed = cardex_call_counts.failed + excluded.failed,
                refused = cardex_call_counts.refused + excluded.refused, micros = cardex_call_counts.micros + excluded.micros",
        };
        self.activity.transaction(|connection| {
            let sql = "SELECT id FROM cardex_calls WHERE id = $1 AND body = $2";
            if connection.query_one(sql, &[rows[0], Value::Text(&first.body)], |_| Ok(()))?.is_some() {
                return Ok(());
            }
            connection.insert(&insert_rows, &rows)?;
            connection.insert(&add_counts, &numbers)
        })
    }

    /// Rows up to an id, newest first.
    pub fn call_rows(&self, filter: &CallRowFilter, up_to: i64, limit: usize) -> Result<Vec<CallRow>> {
        let mut sql = "SELECT id, caller, target, body FROM cardex_calls WHERE id <= $1 AND id >= $2".to_owned();
        let mut values = [up_to, CallRow::first_id_at(filter.since.unwrap_or(0))].map(Value::Integer).to_vec();
        // Only what is set is written, so that the planner can choose its index.
        let conditions = [
            ("caller = ?", &filter.caller),
            ("target = ?", &filter.target),
            ("substr(target, 1, length(?)) = ?", &filter.target_prefix),
        ];
        for (condition, text) in conditions {
            if let Some(text) = text {
                values.push(Value::Text(text));
                sql += &format!(" AND {}", condition.replace('?', &format!("${}", values.len())));
            }
        }
        sql += &format!(" ORDER BY id DESC LIMIT {limit}");
        self.activity.run(|connection| {
            connection.query_all(&sql, &values, |row| {
                Ok(CallRow {
                    id: row.integer(0)?,
                    caller: row.text(1)?.into(),
                    target: row.text(2)?.into(),
                    body: row.text(3)?.into(),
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

    /// Removes some of the rows from before a time, and all such counts. Returns how many rows.
    pub fn forget_calls(&self, before: i64) -> Result<u64> {
        self.activity.run(|connection| {
            connection
                .execute("DELETE FROM cardex_call_counts WHERE minute < $1", &[Value::Integer(before / 60_000)])?;
            let sql =
                "DELETE FROM cardex_calls WHERE id IN (SELECT id FROM cardex_calls WHERE id < $1 ORDER BY id LIMIT $2)";
            connection.execute(sql, &[CallRow::first_id_at(before), ROWS_PER_STEP].map(Value::Integer))
        })
    }
}
