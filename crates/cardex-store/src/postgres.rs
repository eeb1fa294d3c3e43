//! The PostgreSQL backend.
//!
//! It uses no named statements and no session state, so that PgBouncer in transaction mode works.

use std::error::Error as _;
use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, NoTls};

use crate::connection::{Connection, Dialect, Insert, Row, Value};
use crate::{Error, Result};

/// How long the database may stay silent before the connection counts as lost.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const ROWS_PER_INSERT: usize = 500;

// A writer that stalls while it holds the head is cut off before those who wait for it give up.
// Commits are made durable even where the server's default is not.
static DIALECT: Dialect = Dialect {
    begin_snapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = '10s';
        SET LOCAL idle_in_transaction_session_timeout = '5s';
        SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
    begin_migration: "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('cardex migrations'))",
    for_update: "FOR UPDATE",
    scrub: "",
    now: "(extract(epoch FROM clock_timestamp()) * 1000)::BIGINT",
    serial_type: "BIGINT",
    bytes_type: "BYTEA",
};

/// Drives the sockets, so that callers can block on any thread.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("postgres").enable_all().build();
    runtime.expect("a thread can be started")
});

pub(crate) struct Server(Config);

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(Error::BadUrl("it must start with postgres://".into()));
        }
        let mut config: Config = url.parse().map_err(|error| Error::BadUrl(describe(&error)))?;
        if config.get_application_name().is_none() {
            config.application_name("cardex");
        }
        Ok(Self(config))
    }

    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        let (client, socket) = wait(self.0.connect(NoTls))?;
        Ok(Box::new(Postgres { client, socket: RUNTIME.spawn(socket) }))
    }
}

struct Postgres {
    client: Client,
    socket: JoinHandle<std::result::Result<(), tokio_postgres::Error>>,
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // A silent server would otherwise keep the socket, and any lock, for ever.
        self.socket.abort();
    }
}

impl Connection for Postgres {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn is_closed(&self) -> bool {
        self.client.is_closed()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        wait(self.client.batch_execute(sql))
    }

    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64> {
        wait(self.client.execute_typed(sql, &typed(parameters)))
    }

    fn insert(&mut self, insert: &Insert, values: &[Value]) -> Result<()> {
        let width = insert.columns.len();
        for rows in values.chunks(ROWS_PER_INSERT * width) {
            self.execute(&insert.sql(rows.len() / width), rows)?;
        }
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value], each: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let mut rows = pin!(wait(self.client.query_typed_raw(sql, typed(parameters)))?);
        while let Some(row) = wait(rows.try_next())? {
            each(&row)?;
        }
        Ok(())
    }
}

impl Row for tokio_postgres::Row {
    fn integer(&self, column: usize) -> Result<i64> {
        Ok(self.try_get(column)?)
    }

    fn optional_text(&self, column: usize) -> Result<Option<&str>> {
        Ok(self.try_get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<&[u8]> {
        Ok(self.try_get(column)?)
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Database(describe(&error))
    }
}

fn wait<T>(answer: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>) -> Result<T> {
    match RUNTIME.block_on(async { tokio::time::timeout(SILENCE_LIMIT, answer).await }) {
        Ok(answer) => Ok(answer?),
        Err(_) => Err(Error::Database(format!("no answer within {} seconds", SILENCE_LIMIT.as_secs()))),
    }
}

fn typed<'a>(parameters: &'a [Value]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    let one = |value: &'a Value| -> (&'a (dyn ToSql + Sync), Type) {
        match value {
            Value::Integer(integer) => (integer, Type::INT8),
            Value::Text(text) => (text, Type::TEXT),
            Value::OptionalText(text) => (text, Type::TEXT),
            Value::Bytes(bytes) => (bytes, Type::BYTEA),
        }
    };
    parameters.iter().map(one).collect()
}

/// The driver's own message is only a category, such as "db error".
fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(reported), _) => reported.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}
