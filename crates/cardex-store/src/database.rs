//! A database of either kind, with a bounded pool of connections.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::connection::Connection;
use crate::{Result, postgres, sqlite};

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

/// A lent connection. Unless it is handed back with [`Lease::release`] it is closed, which rolls back what it began.
pub(crate) struct Lease<'a> {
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
    pub fn lease<T>(&self, mut first: impl FnMut(&mut dyn Connection) -> Result<T>) -> Result<(Lease<'_>, T)> {
        let pool = self.returned.wait_while(self.pool(), |pool| pool.free == 0);
        let mut pool = pool.unwrap_or_else(PoisonError::into_inner);
        pool.free -= 1;
        pool.idle.retain(|connection| !connection.is_closed());
        let pooled = pool.idle.pop();
        drop(pool);
        let permit = Permit(self);
        if let Some(mut connection) = pooled {
            match first(&mut *connection) {
                Ok(value) => return Ok((Lease { connection, permit }, value)),
                Err(error) if !connection.is_closed() => return Err(error),
                Err(_) => {}
            }
        }
        let mut connection = match &self.backend {
            Backend::Sqlite(file) => sqlite::connect(file)?,
            Backend::Postgres(server) => server.connect()?,
        };
        let value = first(&mut *connection)?;
        Ok((Lease { connection, permit }, value))
    }

    /// Runs work that is safe to repeat.
    pub fn run<T>(&self, work: impl FnMut(&mut dyn Connection) -> Result<T>) -> Result<T> {
        let (lease, value) = self.lease(work)?;
        lease.release();
        Ok(value)
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Lease<'_> {
    pub fn release(self) {
        self.permit.0.pool().idle.push(self.connection);
    }
}

impl Deref for Lease<'_> {
    type Target = dyn Connection;

    fn deref(&self) -> &Self::Target {
        &*self.connection
    }
}

impl DerefMut for Lease<'_> {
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
