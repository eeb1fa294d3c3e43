//! The audit trail: the log of changes, and a table of requests beside it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI64, Ordering};

use crate::connection::{Connection, Insert, Value};
use crate::{Result, Store};

const SERIAL_BITS: u32 = 20;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuditRecord {
    /// A change's revision, or a request's time with a serial number in the lowest bits.
    pub id: i64,
    /// Milliseconds since 1970.
    pub at: i64,
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
}

/// All that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct AuditFilter {
    pub actor: Option<String>,
    /// The subject, or its start up to a `/` or an `@`.
    pub subject: Option<String>,
    /// The action, or its start up to a dot.
    pub action: Option<String>,
    pub since: Option<i64>,
    pub until: Option<i64>,
}

impl AuditRecord {
    pub fn request(at: i64, actor: &str, action: &str, subject: String, detail: String) -> Self {
        Self { id: Self::id_at(at), at, actor: actor.into(), action: action.into(), subject, detail }
    }

    /// Each process numbers from a random start, so that replicas need not agree on ids.
    fn id_at(at: i64) -> i64 {
        static NEXT: LazyLock<AtomicI64> = LazyLock::new(|| i64::from(rand::random::<u32>()).into());
        Self::first_id_at(at) | NEXT.fetch_add(1, Ordering::Relaxed) & ((1 << SERIAL_BITS) - 1)
    }

    fn first_id_at(at: i64) -> i64 {
        at.max(0).saturating_mul(1 << SERIAL_BITS)
    }
}

impl Store {
    /// Log entries before a revision, newest first.
    pub fn changes(&self, filter: &AuditFilter, before: i64, limit: usize) -> Result<Vec<AuditRecord>> {
        self.readers.run(|connection| select(connection, ("cardex_log", "revision"), filter, before, limit))
    }

    /// Recorded requests before an id, newest first.
    pub fn requests(&self, filter: &AuditFilter, before: i64, limit: usize) -> Result<Vec<AuditRecord>> {
        self.activity.run(|connection| select(connection, ("cardex_requests", "id"), filter, before, limit))
    }

    /// It is safe to repeat.
    pub fn record_requests(&self, records: &[AuditRecord]) -> Result<()> {
        if records.is_empty() {
            return Ok(());
        }
        let columns = &["id", "at", "actor", "action", "subject", "detail"];
        let mut values = Vec::with_capacity(records.len() * columns.len());
        for record in records {
            values.extend([record.id, record.at].map(Value::Integer));
            values
                .extend([&record.actor, &record.action, &record.subject, &record.detail].map(|text| Value::Text(text)));
        }
        let insert = Insert { table: "cardex_requests", columns, on_conflict: "ON CONFLICT DO NOTHING" };
        self.activity.transaction(|connection| connection.insert(&insert, &values))
    }

    pub fn forget_requests(&self, before: i64) -> Result<()> {
        let sql = "DELETE FROM cardex_requests WHERE id < $1";
        self.activity.execute(sql, &[Value::Integer(AuditRecord::first_id_at(before))]).map(drop)
    }
}

fn select(
    connection: &mut dyn Connection,
    (table, id): (&str, &str),
    filter: &AuditFilter,
    before: i64,
    limit: usize,
) -> Result<Vec<AuditRecord>> {
    // `LIKE` would need escaping, and ignores case on SQLite only.
    let sql = format!(
        "SELECT {id}, at, actor, action, subject, detail FROM {table}
        WHERE {id} < $1 AND at >= $2 AND at < $3
            AND ($4 = '' OR actor = $4)
            AND ($5 = '' OR substr(subject, 1, length($5) + 1) IN ($5, $5 || '/', $5 || '@'))
            AND ($6 = '' OR substr(action, 1, length($6) + 1) IN ($6, $6 || '.'))
        ORDER BY {id} DESC LIMIT $7"
    );
    let numbers = [before, filter.since.unwrap_or(i64::MIN), filter.until.unwrap_or(i64::MAX)].map(Value::Integer);
    let texts =
        [&filter.actor, &filter.subject, &filter.action].map(|text| Value::Text(text.as_deref().unwrap_or_default()));
    connection.query_all(&sql, &[&numbers[..], &texts, &[Value::Integer(limit as i64)]].concat(), |row| {
        Ok(AuditRecord {
            id: row.integer(0)?,
            at: row.integer(1)?,
            actor: row.text(2)?.into(),
            action: row.text(3)?.into(),
            subject: row.text(4)?.into(),
            detail: row.text(5)?.into(),
        })
    })
}
