//! Removes what is past its time, a little in each call, so that nothing else waits long.

use crate::connection::Value;
use crate::{Position, Result, Store, Transaction};

const ROWS_PER_STEP: i64 = 2000;
const CONTENTS_PER_STEP: i64 = 100;

impl Store {
    /// Removes some of the oldest log entries from before `cutoff`, and returns how many.
    /// The last of them stays, so that whoever has read up to it can go on.
    pub fn prune_log(&self, cutoff: i64) -> Result<u64> {
        // Holding the head keeps out a writer that is catching up, which could otherwise miss a removal.
        let mut connection = self.begin()?.connection;
        let sql = "SELECT revision, at FROM cardex_log ORDER BY revision LIMIT $1";
        let oldest = connection
            .query_all(sql, &[Value::Integer(ROWS_PER_STEP)], |row| Ok((row.integer(0)?, row.integer(1)?)))?;
        let kept = oldest.iter().take_while(|(_, at)| *at < cutoff).last().map_or(0, |(revision, _)| *revision);
        let removed = connection.execute("DELETE FROM cardex_log WHERE revision < $1", &[Value::Integer(kept)])?;
        if let Some((first, _)) = oldest.first() {
            // A follower that is further behind than the log goes back loads afresh, and needs no word of removals.
            let sql = "DELETE FROM cardex_records WHERE revision >= $1 AND revision < $2 AND body IS NULL";
            connection.execute(sql, &[*first, kept].map(Value::Integer))?;
        }
        connection.end("COMMIT")?;
        Ok(removed)
    }

    /// Settles some content that was staged before `cutoff`: it is erased unless `is_used`, which speaks for `known`.
    /// Returns how much was settled, or `None` if the log has moved on, so that `is_used` cannot be trusted.
    pub fn settle_staged(
        &self,
        cutoff: i64,
        known: Position,
        is_used: impl Fn([u8; 32]) -> bool,
    ) -> Result<Option<u64>> {
        let sql = "SELECT digest FROM cardex_contents WHERE staged_at < $1 LIMIT $2";
        let digests = self
            .readers
            .query_all(sql, &[cutoff, CONTENTS_PER_STEP].map(Value::Integer), |row| Ok(row.bytes(0)?.to_vec()))?;
        if digests.is_empty() {
            return Ok(Some(0));
        }
        let Transaction { mut connection, head } = self.begin()?;
        for digest in digests.iter().filter(|_| head == known) {
            let sql = match digest[..].try_into().is_ok_and(&is_used) {
                true => "UPDATE cardex_contents SET staged_at = NULL WHERE digest = $1",
                false => "DELETE FROM cardex_contents WHERE digest = $1",
            };
            connection.execute(sql, &[Value::Bytes(digest)])?;
        }
        connection.end("COMMIT")?;
        Ok((head == known).then_some(digests.len() as u64))
    }
}
