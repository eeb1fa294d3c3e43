//! Shares out quotas among processes. Each draws before it spends, so together they never pass a limit.

use std::time::Duration;

use crate::connection::Value::{Integer, Text};
use crate::connection::{Connection, Insert};
use crate::{Result, Store};

/// How long the places of a process that died stay taken.
const TERM_MILLIS: i64 = 10_000;
/// A holder that was only cut off finds its places again within this time.
const KEPT_MILLIS: i64 = 86_400_000;

const PLACES: Insert = Insert {
    table: "cardex_quota_places",
    columns: &["name", "holder", "places"],
    on_conflict: "ON CONFLICT (name, holder) DO UPDATE SET places = excluded.places",
};

/// A share of one window's calls.
#[derive(Clone, Copy, Debug)]
pub struct DrawnCalls {
    pub calls: u32,
    /// Until the window ends.
    pub remaining: Duration,
}

impl Store {
    /// Takes up to `wanted` of the `limit` calls of a window, which opens with the first draw.
    pub fn draw_calls(&self, name: &str, wanted: u32, limit: u32, window: Duration) -> Result<DrawnCalls> {
        self.activity.transaction(|connection| {
            let (drawn, ends_at, now) = lock(connection, name)?;
            let (drawn, ends_at) = if ends_at > now { (drawn, ends_at) } else { (0, now + window.as_millis() as i64) };
            let calls = (i64::from(limit) - drawn).clamp(0, wanted.into());
            let sql = "UPDATE cardex_quota_windows SET drawn = $2, ends_at = $3 WHERE name = $1";
            connection.execute(sql, &[Text(name), Integer(drawn + calls), Integer(ends_at)])?;
            Ok(DrawnCalls { calls: calls as u32, remaining: Duration::from_millis((ends_at - now) as u64) })
        })
    }

    /// Makes the holder's places `wanted`, or as many as the other holders leave of `limit`, and returns their number.
    pub fn draw_places(&self, name: &str, holder: i64, wanted: u32, limit: u32) -> Result<u32> {
        self.activity.transaction(|connection| {
            let (_, _, now) = lock(connection, name)?;
            let sql = "SELECT places FROM cardex_quota_places JOIN cardex_quota_holders USING (holder)
                WHERE name = $1 AND holder <> $2 AND expires_at > $3";
            let others =
                connection.query_all(sql, &[Text(name), Integer(holder), Integer(now)], |row| row.integer(0))?;
            let places = (i64::from(limit) - others.iter().sum::<i64>()).clamp(0, wanted.into());
            connection.insert(&PLACES, &[Text(name), Integer(holder), Integer(places)])?;
            renew(connection, holder).map(|()| places as u32)
        })
    }

    /// Records how many places the holder keeps in these quotas, and starts its term again.
    pub fn keep_places(&self, holder: i64, kept: &[(String, u32)]) -> Result<()> {
        let values: Vec<_> =
            kept.iter().flat_map(|(name, places)| [Text(name), Integer(holder), Integer((*places).into())]).collect();
        self.activity.transaction(|connection| {
            connection.insert(&PLACES, &values)?;
            renew(connection, holder)
        })
    }

    /// Removes the rows that no longer count.
    pub fn sweep_quotas(&self) -> Result<()> {
        self.activity.run(|connection| {
            let now = connection.dialect().now;
            let statements = [
                format!("DELETE FROM cardex_quota_windows WHERE ends_at < {now}"),
                format!("DELETE FROM cardex_quota_holders WHERE expires_at < {now} - {KEPT_MILLIS}"),
                "DELETE FROM cardex_quota_places WHERE places = 0 OR holder NOT IN (SELECT holder FROM cardex_quota_holders)"
                    .into(),
            ];
            statements.iter().try_for_each(|sql| connection.execute(sql, &[]).map(drop))
        })
    }
}

/// Locks a quota's row, and gives what is drawn of its window, when that ends, and the time now.
fn lock(connection: &mut dyn Connection, name: &str) -> Result<(i64, i64, i64)> {
    let sql = format!(
        "INSERT INTO cardex_quota_windows (name, drawn, ends_at) VALUES ($1, 0, 0)
        ON CONFLICT (name) DO UPDATE SET drawn = cardex_quota_windows.drawn RETURNING drawn, ends_at, {}",
        connection.dialect().now
    );
    let row =
        connection.query_one(&sql, &[Text(name)], |row| Ok((row.integer(0)?, row.integer(1)?, row.integer(2)?)))?;
    Ok(row.expect("an upsert returns its row"))
}

fn renew(connection: &mut dyn Connection, holder: i64) -> Result<()> {
    let sql = format!(
        "INSERT INTO cardex_quota_holders (holder, expires_at) VALUES ($1, {} + {TERM_MILLIS})
        ON CONFLICT (holder) DO UPDATE SET expires_at = excluded.expires_at",
        connection.dialect().now
    );
    connection.execute(&sql, &[Integer(holder)]).map(drop)
}
