//! How each source's last sync went.

use crate::connection::{Insert, Value, places};
use crate::{Result, Store};

const IDS_PER_QUERY: usize = 500;

/// One source's status, which is opaque here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceStatusRow {
    pub source: String,
    /// In milliseconds since 1970. A row never gives way to an older one.
    pub checked_on: i64,
    pub status: String,
}

impl Store {
    /// Those of `sources` that have one; `None` asks for all.
    pub fn source_statuses(&self, sources: Option<&[String]>) -> Result<Vec<SourceStatusRow>> {
        let select = |condition: &str, parameters: &[Value]| {
            let sql = format!("SELECT source, checked_on, status FROM cardex_source_status {condition}");
            self.activity.query_all(&sql, parameters, |row| {
                let (source, status) = (row.text(0)?.into(), row.text(2)?.into());
                Ok(SourceStatusRow { source, checked_on: row.integer(1)?, status })
            })
        };
        let Some(sources) = sources else { return select("", &[]) };
        let mut rows = Vec::new();
        for some in sources.chunks(IDS_PER_QUERY) {
            let (condition, parameters) = among(some);
            rows.extend(select(&condition, &parameters)?);
        }
        Ok(rows)
    }

    /// Each source appears once.
    pub fn put_source_statuses(&self, rows: &[SourceStatusRow]) -> Result<()> {
        let insert = Insert {
            table: "cardex_source_status",
            columns: &["source", "checked_on", "status"],
            on_conflict: "ON CONFLICT (source) DO UPDATE SET checked_on = excluded.checked_on, status = excluded.status
                WHERE cardex_source_status.checked_on <= excluded.checked_on",
        };
        let values =
            rows.iter().map(|row| [Value::Text(&row.source), Value::Integer(row.checked_on), Value::Text(&row.status)]);
        let values: Vec<_> = values.flatten().collect();
        self.activity.transaction(|connection| connection.insert(&insert, &values))
    }

    pub fn forget_source_statuses(&self, sources: &[String]) -> Result<()> {
        sources.chunks(IDS_PER_QUERY).map(among).try_for_each(|(condition, parameters)| {
            let sql = format!("DELETE FROM cardex_source_status {condition}");
            self.activity.execute(&sql, &parameters).map(drop)
        })
    }
}

fn among(sources: &[String]) -> (String, Vec<Value<'_>>) {
    let places = places(sources.len());
    (format!("WHERE source IN ({places})"), sources.iter().map(|source| Value::Text(source)).collect())
}
