//! The PostgreSQL backend.
//!
//! It uses no named statements and no session state, so that PgBouncer in transaction mode works.

mod tls;

use std::cell::Cell;
use std::error::Error as _;
use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::connection::{Connection, Dialect, Insert, Row, Value};
use crate::{Error, Result};

/// How long the database may stay silent before the connection counts as lost.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
/// For each host, unless the URL sets `connect_timeout`.
const CONNECT_LIMIT: Duration = Duration::from_secs(5);
const ROWS_PER_INSERT: usize = 500;
/// A statement ends with the row that takes it past this, to stay far below the protocol's limit.
const BYTES_PER_INSERT: usize = 8 << 20;

// A writer that stalls while it holds the head is cut off before those who wait for it give up.
// Commits are made durable even where the server's default is not.
static DIALECT: Dialect = Dialect {
    begin_snapshot: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
    begin_write: "BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL lock_timeout = '6s';
        SET LOCAL idle_in_transaction_session_timeout = '5s';
        SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'",
    begin_migration: "BEGIN ISOLATION LEVEL READ COMMITTED;
        SET LOCAL idle_in_transaction_session_timeout = '5s';
        SELECT pg_advisory_xact_lock(hashtext('cardex migrations'))",
    for_update: "FOR UPDATE",
    scrub: "",
    // The server does not count a session as idle if it stalls in the middle of a statement or of its answer.
    evict_stalled: "SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
        WHERE relation = 'cardex_head'::regclass AND mode = 'RowShareLock' AND datname = current_database()
        AND usename = current_user AND wait_event_type = 'Client' AND state_change < now() - interval '5s'",
    list_tables: "SELECT relname::TEXT FROM pg_class
        WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        ORDER BY oid",
    list_columns: "SELECT attname::TEXT FROM pg_attribute
        WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum",
    now: "(extract(epoch FROM clock_timestamp()) * 1000)::BIGINT",
    serial_type: "BIGINT",
    bytes_type: "BYTEA",
};

/// Drives the sockets, so that callers can block on any thread.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(1).thread_name("postgres").enable_all().build();
    runtime.expect("a thread can be started")
});

pub(crate) struct Server {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Server {
    pub fn parse(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(Error::BadUrl("it must start with postgres://".into()));
        }
        let (tls_parameters, url) = tls::Parameters::take_from(url);
        let mut config: Config = url.parse().map_err(|error| Error::BadUrl(describe(&error)))?;
        if config.get_application_name().is_none() {
            config.application_name("cardex");
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_LIMIT);
        }
        let (mode, tls) = tls_parameters.connector()?;
        config.ssl_mode(mode);
        Ok(Self { config, tls })
    }

    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        let connecting = async {
            match self.config.connect(self.tls.clone()).await {
                // As libpq does, `prefer` goes on in the clear if no TLS can be agreed on.
                Err(error) if self.config.get_ssl_mode() == SslMode::Prefer && error.to_string().contains("TLS") => {
                    self.config.clone().ssl_mode(SslMode::Disable).connect(self.tls.clone()).await
                }
                outcome => outcome,
            }
        };
        let (client, socket) = within_limit(connecting)??;
        Ok(Box::new(Postgres { client, socket: RUNTIME.spawn(socket), ended: Cell::new(false) }))
    }
}

struct Postgres {
    client: Client,
    socket: JoinHandle<std::result::Result<(), tokio_postgres::Error>>,
    /// The driver reports the end of a session a moment before it counts the connection as closed.
    ended: Cell<bool>,
}

impl Postgres {
    fn wait<T>(&self, answer: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>) -> Result<T> {
        let answer = within_limit(answer)?.inspect_err(|error| {
            let severity = error.as_db_error().and_then(DbError::parsed_severity);
            self.ended.set(error.is_closed() || matches!(severity, Some(Severity::Fatal | Severity::Panic)));
        });
        Ok(answer?)
    }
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
        self.ended.get() || self.client.is_closed()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.wait(self.client.batch_execute(sql))
    }

    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64> {
        self.wait(self.client.execute_typed(sql, &typed(parameters)))
    }

    fn insert(&mut self, insert: &Insert, values: &[Value]) -> Result<()> {
        let width = insert.columns.len();
        let mut left = values;
        while !left.is_empty() {
            let (mut rows, mut bytes) = (0, 0);
            for row in left.chunks(width).take(ROWS_PER_INSERT) {
                rows += 1;
                bytes += row.iter().map(Value::size).sum::<usize>();
                if bytes > BYTES_PER_INSERT {
                    break;
                }
            }
            self.execute(&insert.sql(rows), &left[..rows * width])?;
            left = &left[rows * width..];
        }
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value], each: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let mut rows = pin!(self.wait(self.client.query_typed_raw(sql, typed(parameters)))?);
        while let Some(row) = self.wait(rows.try_next())? {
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

    fn value(&self, column: usize) -> Result<Value<'_>> {
        let value = match *self.columns()[column].type_() {
            Type::TEXT => self.try_get::<_, Option<_>>(column)?.map(Value::Text),
            Type::BYTEA => self.try_get::<_, Option<_>>(column)?.map(Value::Bytes),
            _ => self.try_get::<_, Option<_>>(column)?.map(Value::Integer),
        };
        Ok(value.unwrap_or(Value::Null))
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.code() {
            Some(&SqlState::LOCK_NOT_AVAILABLE) => Self::Busy("another process has held a lock for too long".into()),
            _ => Self::Database(describe(&error)),
        }
    }
}

fn within_limit<T>(answer: impl Future<Output = T>) -> Result<T> {
    let answer = RUNTIME.block_on(async { tokio::time::timeout(SILENCE_LIMIT, answer).await });
    answer.map_err(|_| Error::Database(format!("no answer within {} seconds", SILENCE_LIMIT.as_secs())))
}

fn typed<'a>(parameters: &'a [Value]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    let one = |value: &'a Value| -> (&'a (dyn ToSql + Sync), Type) {
        match value {
            Value::Integer(integer) => (integer, Type::INT8),
            Value::Text(text) => (text, Type::TEXT),
            Value::OptionalText(text) => (text, Type::TEXT),
            Value::Bytes(bytes) => (bytes, Type::BYTEA),
            Value::Null => (&None::<&str>, Type::UNKNOWN),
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
