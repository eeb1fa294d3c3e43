//! Keeps each entry's embeddings, so that a restart or another replica need not make them again.

use std::ops::RangeInclusive;

use crate::connection::{Insert, Value};
use crate::{Result, Store};

impl Store {
    /// What this model made for the entries in a range.
    pub fn vectors(&self, model: &str, entries: RangeInclusive<u32>) -> Result<Vec<(u32, Vec<u8>)>> {
        let sql = "SELECT entry, vectors FROM cardex_vectors WHERE entry BETWEEN $1 AND $2 AND model = $3";
        let parameters = [number(*entries.start()), number(*entries.end()), Value::Text(model)];
        self.activity.query_all(sql, &parameters, |row| Ok((row.integer(0)? as u32, row.bytes(1)?.into())))
    }

    pub fn has_vectors(&self) -> Result<bool> {
        let sql = "SELECT entry FROM cardex_vectors LIMIT 1";
        Ok(self.activity.query_one(sql, &[], |_| Ok(()))?.is_some())
    }

    /// The entries that have vectors of any model.
    pub fn entries_with_vectors(&self) -> Result<Vec<u32>> {
        let sql = "SELECT entry FROM cardex_vectors";
        self.activity.query_all(sql, &[], |row| Ok(row.integer(0)? as u32))
    }

    /// Replaces what the entries had. Give them in order, so that two replicas cannot wait for each other.
    pub fn put_vectors(&self, model: &str, entries: &[(u32, Vec<u8>)]) -> Result<()> {
        let insert = Insert {
            table: "cardex_vectors",
            columns: &["entry", "model", "vectors"],
            on_conflict: "ON CONFLICT (entry) DO UPDATE SET model = excluded.model, vectors = excluded.vectors",
        };
        let rows = entries.iter().flat_map(|(entry, bytes)| [number(*entry), Value::Text(model), Value::Bytes(bytes)]);
        self.activity.transaction(|connection| connection.insert(&insert, &rows.collect::<Vec<_>>()))
    }

    /// Give the entries in order here too.
    pub fn remove_vectors(&self, entries: &[u32]) -> Result<()> {
        let sql = "DELETE FROM cardex_vectors WHERE entry = $1";
        self.activity.transaction(|connection| {
            entries.iter().try_for_each(|entry| connection.execute(sql, &[number(*entry)]).map(drop))
        })
    }
}

fn number(entry: u32) -> Value<'static> {
    Value::Integer(entry.into())
}
