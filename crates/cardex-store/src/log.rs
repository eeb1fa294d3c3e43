//! The ordered log of changes.

use crate::connection::{Connection, Insert, Value};
use crate::{Error, Result};

/// A point in the log. The random token tells it from the same revision of another history,
/// such as the one that follows a restore from backup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub revision: i64,
    pub token: i64,
}

/// Who changed what, and when. It is committed with the change, and so is also its audit record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogEntry {
    pub position: Position,
    /// Milliseconds since 1970.
    pub at: i64,
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
    /// What the change stream tells of it.
    pub touched: String,
}

impl Position {
    pub fn next(self) -> Self {
        Self { revision: self.revision + 1, token: rand::random() }
    }
}

/// `suffix` is empty, or the dialect's clause that locks the row.
pub(crate) fn head(connection: &mut dyn Connection, suffix: &str) -> Result<Position> {
    let sql = format!("SELECT revision, token FROM cardex_head {suffix}");
    let head =
        connection.query_one(&sql, &[], |row| Ok(Position { revision: row.integer(0)?, token: row.integer(1)? }));
    head?.ok_or_else(|| Error::Database("the table cardex_head has lost its row".into()))
}

pub(crate) fn holds(connection: &mut dyn Connection, position: Position) -> Result<bool> {
    let sql = "SELECT token FROM cardex_log WHERE revision = $1";
    Ok(connection.query_one(sql, &[Value::Integer(position.revision)], |row| row.integer(0))? == Some(position.token))
}

pub(crate) fn append(connection: &mut dyn Connection, entries: &[LogEntry]) -> Result<()> {
    let Some(last) = entries.last() else { return Ok(()) };
    let columns = &["revision", "token", "at", "actor", "action", "subject", "detail", "touched"];
    let mut values = Vec::with_capacity(entries.len() * columns.len());
    for entry in entries {
        values.extend([entry.position.revision, entry.position.token, entry.at].map(Value::Integer));
        values.extend(
            [&entry.actor, &entry.action, &entry.subject, &entry.detail, &entry.touched].map(|text| Value::Text(text)),
        );
    }
    connection.insert(&Insert { table: "cardex_log", columns, on_conflict: "" }, &values)?;
    let head = [last.position.revision, last.position.token].map(Value::Integer);
    connection.execute("UPDATE cardex_head SET revision = $1, token = $2", &head).map(drop)
}

pub(crate) fn after(connection: &mut dyn Connection, revision: i64, limit: usize) -> Result<Vec<LogEntry>> {
    let sql = "SELECT revision, token, at, actor, action, subject, detail, touched FROM cardex_log
        WHERE revision > $1 ORDER BY revision LIMIT $2";
    connection.query_all(sql, &[Value::Integer(revision), Value::Integer(limit as i64)], |row| {
        Ok(LogEntry {
            position: Position { revision: row.integer(0)?, token: row.integer(1)? },
            at: row.integer(2)?,
            actor: row.text(3)?.into(),
            action: row.text(4)?.into(),
            subject: row.text(5)?.into(),
            detail: row.text(6)?.into(),
            touched: row.text(7)?.into(),
        })
    })
}
