//! Lets one process at a time do a named job. Time is the database's, so the processes' clocks need not agree.

use std::time::Duration;

use crate::connection::{Connection, Value};
use crate::{Error, Result, Store};

/// A holder can stall and lose its lease unawares, so what it writes goes through `Store::fenced`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lease {
    pub name: String,
    /// Rises with each new holder.
    pub fence: i64,
    /// Random, since a database that was restored gives out a fencing number again.
    holder: i64,
}

impl Store {
    /// `None` while another holder's term runs.
    pub fn acquire_lease(&self, name: &str, term: Duration) -> Result<Option<Lease>> {
        let holder = rand::random();
        self.activity.run(|connection| {
            let now = connection.dialect().now;
            let sql = format!(
                "INSERT INTO cardex_leases (name, fence, holder, expires_at) VALUES ($1, 1, $2, {now} + $3)
                ON CONFLICT (name) DO UPDATE SET fence = cardex_leases.fence + 1, holder = $2, expires_at = {now} + $3
                WHERE cardex_leases.expires_at <= {now} OR cardex_leases.holder = $2 RETURNING fence"
            );
            let parameters = [Value::Text(name), Value::Integer(holder), Value::Integer(term.as_millis() as i64)];
            connection
                .query_one(&sql, &parameters, |row| Ok(Lease { name: name.into(), fence: row.integer(0)?, holder }))
        })
    }

    /// Starts the term again, or with a term of zero gives the lease up. Fails with [`Error::LeaseLost`].
    pub fn renew_lease(&self, lease: &Lease, term: Duration) -> Result<()> {
        self.activity.run(|connection| {
            let expiry = format!("{} + {}", connection.dialect().now, term.as_millis());
            lease.touch(connection, &expiry)
        })
    }

    /// Runs `work` on the activity tables in one transaction, unless the lease has had another holder since.
    pub(crate) fn fenced<T>(&self, lease: &Lease, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Result<T> {
        self.activity.transaction(|connection| {
            // The update locks the row, so nobody takes the lease over before the commit.
            lease.touch(connection, "expires_at")?;
            work(connection)
        })
    }

    /// Forgets the lease of a job that is over for good.
    pub fn remove_lease(&self, lease: &Lease) -> Result<()> {
        let sql = "DELETE FROM cardex_leases WHERE name = $1";
        self.fenced(lease, |connection| connection.execute(sql, &[Value::Text(&lease.name)]).map(drop))
    }
}

impl Lease {
    fn touch(&self, connection: &mut dyn Connection, expiry: &str) -> Result<()> {
        let sql =
            format!("UPDATE cardex_leases SET expires_at = {expiry} WHERE name = $1 AND fence = $2 AND holder = $3");
        match connection
            .execute(&sql, &[Value::Text(&self.name), Value::Integer(self.fence), Value::Integer(self.holder)])?
        {
            0 => Err(Error::LeaseLost(self.name.clone())),
            _ => Ok(()),
        }
    }
}
