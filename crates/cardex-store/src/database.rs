//! A database of either kind, with a bounded pool of connections.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::connection::{Connection, Row, Value};
use crate::{Error, Result, postgres, sqlite};

/// How long to wait for a connection when all are lent.
const WAIT_LIMIT: Duration = Duration::from_secs(20);

pub(crate) enum Backend {
    Sqlite(PathBuf),
    Postgres(Box<postgres::Server>),
}

pub(crate) struct Database {
    backend: Backend,
    pool: Mutex<Pool>,
    returned: Condvar,
}

struct Pool {
    idle: Vec<Box<dyn Connection>>,
    /// How many more connections may be lent.
    free: usize,
}

/// A lent connection. Unless it is handed back with [`Loan::release`] it is closed, which rolls back what it began.
pub(crate) struct Loan<'a> {
    connection: Box<dyn Connection>,
    permit: Permit<'a>,
}

struct Permit<'a>(&'a Database);

impl Database {
    pub fn new(backend: Backend, connections: usize) -> Self {
        Self { backend, pool: Mutex::new(Pool { idle: Vec::new(), free: connections }), returned: Condvar::new() }
    }

    /// Lends a connection after running `first` on it, which must be safe to repeat:
    /// a pooled connection may have died unnoticed, and then a new one is tried.
    pub fn lend<T>(&self, mut first: impl FnMut(&mut dyn Connection) -> Result<T>) -> Result<(Loan<'_>, T)> {
        let pool = self.returned.wait_timeout_while(self.pool(), WAIT_LIMIT, |pool| pool.free == 0);
        let (mut pool, waited) = pool.unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            return Err(Error::Busy(format!("no connection came free within {} seconds", WAIT_LIMIT.as_secs())));
        }
        pool.free -= 1;
        pool.idle.retain(|connection| !connection.is_closed());
        let pooled = pool.idle.pop();
        drop(pool);
        let permit = Permit(self);
        if let Some(mut connection) = pooled {
            match first(&mut *connection) {
                Ok(value) => return Ok((Loan { connection, permit }, value)),
                Err(error @ Error::Database(_)) if !connection.is_closed() => {
                    // If this one fell silent the others have too, and each would take as long to show it.
                    self.pool().idle.clear();
                    return Err(error);
                }
                Err(error) if !connection.is_closed() => return Err(error),
                Err(_) => {}
            }
        }
        let mut connection = match &self.backend {
            Backend::Sqlite(file) => sqlite::connect(file)?,
            Backend::Postgres(server) => server.connect()?,
        };
        let value = first(&mut *connection)?;
        Ok((Loan { connection, permit }, value))
    }

    /// Runs work that is safe to repeat.
    pub fn run<T>(&self, work: impl FnMut(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let (loan, value) = self.lend(work)?;
        loan.release();
        Ok(value)
    }

    /// Like [`Self::run`], but only where that waits for neither a network nor a connection.
    pub fn run_at_once<T>(&self, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Option<T> {
        let mut pool = Some(self.pool()).filter(|pool| pool.free > 0 && matches!(self.backend, Backend::Sqlite(_)))?;
        let mut loan = Loan { connection: pool.idle.pop()?, permit: Permit(self) };
        pool.free -= 1;
        drop(pool);
        work(&mut *loan).ok().inspect(|_| loan.release())
    }

    /// Runs one statement that is safe to repeat, and returns the number of rows changed.
    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.run(|connection| connection.execute(sql, parameters))
    }

    pub fn query_all<T>(
        &self,
        sql: &str,
        parameters: &[Value],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.run(|connection| connection.query_all(sql, parameters, &read))
    }

    pub fn query_one<T>(
        &self,
        sql: &str,
        parameters: &[Value],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query_all(sql, parameters, read)?.pop())
    }

    /// Runs `work` in one transaction, which is rolled back if it fails.
    pub fn transaction<T>(&self, work: impl FnOnce(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let (mut loan, ()) = self.lend(|connection| connection.script(connection.dialect().begin_write))?;
        let value = work(&mut *loan)?;
        loan.end("COMMIT").map(|()| value)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loan<'_> {
    pub fn release(self) {
        self.permit.0.pool().idle.push(self.connection);
    }

    /// Ends its transaction with `COMMIT` or `ROLLBACK`, and hands it back.
    pub fn end(mut self, sql: &str) -> Result<()> {
        self.script(sql).map(|()| self.release())
    }
}

impl Deref for Loan<'_> {
    type Target = dyn Connection;

    fn deref(&self) -> &Self::Target {
        &*self.connection
    }
}

impl DerefMut for Loan<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.connection
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.pool().free += 1;
        self.0.returned.notify_one();
    }
}
