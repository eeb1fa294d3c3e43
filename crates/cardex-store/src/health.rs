//! How entries are doing, in an order of revisions that every replica follows.

use crate::connection::{Connection, Insert, Value};
use crate::{Result, Store};

/// How many changes of state are kept for each entry.
pub const HEALTH_HISTORY: i64 = 100;

/// What was written after some revision.
pub struct HealthNews {
    pub revision: i64,
    /// The database went back in time, so `rows` is all there is.
    pub restarted: bool,
    pub rows: Vec<(u32, String)>,
}

pub enum HealthWrite {
    /// The same state as before.
    Refresh(String),
    /// Another state, which goes into the history too.
    Flip(String),
    Forget,
}

impl Store {
    pub fn health_since(&self, known: i64) -> Result<HealthNews> {
        self.activity.run(|connection| {
            let head = connection.query_one("SELECT revision FROM cardex_health_head", &[], |row| row.integer(0))?;
            news(connection, known, head.unwrap_or(0))
        })
    }

    /// Hands `decide` what came after `known`, and stores its answer before anyone else can write.
    /// Returns the revision of that.
    pub fn change_health(&self, known: i64, decide: impl FnOnce(HealthNews) -> Vec<(u32, HealthWrite)>) -> Result<i64> {
        self.activity.transaction(|connection| {
            let sql = "INSERT INTO cardex_health_head (id, revision) VALUES (1, 1)
                ON CONFLICT (id) DO UPDATE SET revision = cardex_health_head.revision + 1 RETURNING revision";
            let revision = connection.query_one(sql, &[], |row| row.integer(0))?.unwrap_or(1);
            let writes = decide(news(connection, known, revision - 1)?);
            write(connection, revision, &writes).map(|()| revision)
        })
    }

    /// Newest first.
    pub fn health_history(&self, entry: u32) -> Result<Vec<String>> {
        let sql = "SELECT body FROM cardex_health_history WHERE entry = $1 ORDER BY revision DESC";
        self.activity.query_all(sql, &[Value::Integer(entry.into())], |row| Ok(row.text(0)?.into()))
    }
}

fn news(connection: &mut dyn Connection, known: i64, revision: i64) -> Result<HealthNews> {
    let mut news = HealthNews { revision, restarted: revision < known, rows: Vec::new() };
    if revision != known {
        let sql = "SELECT entry, body FROM cardex_health WHERE revision > $1";
        let after = Value::Integer(if news.restarted { 0 } else { known });
        news.rows = connection.query_all(sql, &[after], |row| Ok((row.integer(0)? as u32, row.text(1)?.into())))?;
    }
    Ok(news)
}

fn write(connection: &mut dyn Connection, revision: i64, writes: &[(u32, HealthWrite)]) -> Result<()> {
    let (mut current, mut history) = (Vec::new(), Vec::new());
    for (entry, write) in writes {
        let entry = Value::Integer((*entry).into());
        let row = |body| [entry, Value::Integer(revision), Value::Text(body)];
        match write {
            HealthWrite::Refresh(body) => current.extend(row(body)),
            HealthWrite::Flip(body) => {
                current.extend(row(body));
                history.extend(row(body));
            }
            HealthWrite::Forget => {
                connection.execute("DELETE FROM cardex_health WHERE entry = $1", &[entry])?;
                connection.execute("DELETE FROM cardex_health_history WHERE entry = $1", &[entry])?;
            }
        }
    }
    let columns = &["entry", "revision", "body"];
    if !current.is_empty() {
        let on_conflict = "ON CONFLICT (entry) DO UPDATE SET revision = excluded.revision, body = excluded.body";
        connection.insert(&Insert { table: "cardex_health", columns, on_conflict }, &current)?;
    }
    if !history.is_empty() {
        connection.insert(&Insert { table: "cardex_health_history", columns, on_conflict: "" }, &history)?;
        let sql = format!(
            "DELETE FROM cardex_health_history WHERE entry IN (SELECT entry FROM cardex_health WHERE revision = $1)
            AND revision <= (SELECT kept.revision FROM cardex_health_history AS kept
                WHERE kept.entry = cardex_health_history.entry
                ORDER BY kept.revision DESC LIMIT 1 OFFSET {HEALTH_HISTORY})"
        );
        connection.execute(&sql, &[Value::Integer(revision)])?;
    }
    Ok(())
}
