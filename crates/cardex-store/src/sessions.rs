//! Browsers that are signed in.

use crate::connection::Value;
use crate::{Result, Store};

impl Store {
    /// Also removes those that have ended by `now`.
    pub fn put_session(&self, digest: &[u8; 32], body: &str, expires_at: i64, now: i64) -> Result<()> {
        self.activity.transaction(|connection| {
            connection.execute("DELETE FROM cardex_sessions WHERE expires_at <= $1", &[Value::Integer(now)])?;
            let sql = "INSERT INTO cardex_sessions (digest, body, expires_at) VALUES ($1, $2, $3)";
            connection.execute(sql, &[Value::Bytes(digest), Value::Text(body), Value::Integer(expires_at)]).map(drop)
        })
    }

    /// Its body and its end, unless that is past.
    pub fn session(&self, digest: &[u8; 32], now: i64) -> Result<Option<(String, i64)>> {
        let sql = "SELECT body, expires_at FROM cardex_sessions WHERE digest = $1 AND expires_at > $2";
        let parameters = [Value::Bytes(digest), Value::Integer(now)];
        self.activity.query_one(sql, &parameters, |row| Ok((row.text(0)?.into(), row.integer(1)?)))
    }

    pub fn remove_session(&self, digest: &[u8; 32]) -> Result<()> {
        let sql = "DELETE FROM cardex_sessions WHERE digest = $1";
        self.activity.execute(sql, &[Value::Bytes(digest)]).map(drop)
    }
}
