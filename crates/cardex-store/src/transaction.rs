//! Writes, made while holding the head of the log.

use std::collections::BTreeMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use crate::connection::{Insert, Value};
use crate::database::Loan;
use crate::{Error, LogEntry, Position, Progress, RecordRow, Result, log, records};

const HEARTBEAT: Duration = Duration::from_millis(500);

/// Holds the head, so nobody else commits. Dropping it changes nothing.
pub struct Transaction<'a> {
    pub(crate) connection: Loan<'a>,
    pub(crate) head: Position,
}

/// Changes that are committed together.
#[derive(Debug)]
pub struct Batch<B> {
    /// One entry for each change, in order; the last becomes the head.
    pub log: Vec<LogEntry>,
    /// By kind and key.
    pub records: BTreeMap<(&'static str, String), RecordWrite>,
    /// By digest: bytes to keep, or `None` to erase them.
    pub contents: BTreeMap<[u8; 32], Option<B>>,
}

#[derive(Debug)]
pub struct RecordWrite {
    pub revision: i64,
    /// `None` removes the record.
    pub body: Option<String>,
}

impl<B> Default for Batch<B> {
    fn default() -> Self {
        Self { log: Vec::new(), records: BTreeMap::new(), contents: BTreeMap::new() }
    }
}

const PUT_RECORDS: Insert = Insert {
    table: "cardex_records",
    columns: &["kind", "key", "revision", "body"],
    on_conflict: "ON CONFLICT (kind, key) DO UPDATE SET revision = excluded.revision, body = excluded.body",
};

pub(crate) const PUT_CONTENTS: Insert =
    Insert { table: "cardex_contents", columns: &["digest", "bytes"], on_conflict: "ON CONFLICT DO NOTHING" };

impl Transaction<'_> {
    pub fn head(&self) -> Position {
        self.head
    }

    /// Like [`crate::Store::records_since`], up to the held head.
    pub fn records_since(&mut self, known: Position, each: &mut dyn FnMut(RecordRow)) -> Result<Progress> {
        records::since(&mut *self.connection, known, self.head, each)
    }

    /// Keeps the head through work that may take longer than a writer is allowed to be silent.
    /// A process that is frozen falls silent all the same, and loses the head as usual.
    pub fn while_busy<T>(&mut self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            let (_busy, done) = channel::<()>();
            // If the connection is lost, the commit says so.
            scope.spawn(move || {
                while done.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
                    && self.connection.script("SELECT 1").is_ok()
                {}
            });
            work()
        })
    }

    /// Returns once the batch is durable. An empty batch only lets go of the head.
    pub fn commit<B: AsRef<[u8]>>(mut self, batch: &Batch<B>) -> Result<()> {
        if batch.log.is_empty() {
            return self.connection.end("ROLLBACK");
        }
        let erased = self.write_contents(batch)?;
        let mut values = Vec::with_capacity(batch.records.len() * PUT_RECORDS.columns.len());
        for ((kind, key), write) in &batch.records {
            let body = Value::OptionalText(write.body.as_deref());
            values.extend([Value::Text(kind), Value::Text(key), Value::Integer(write.revision), body]);
        }
        self.connection.insert(&PUT_RECORDS, &values)?;
        log::append(&mut *self.connection, &batch.log)?;
        self.connection.script("COMMIT").map_err(|error| match error {
            Error::Database(cause) => Error::Unconfirmed(cause),
            other => other,
        })?;
        let scrub = self.connection.dialect().scrub;
        if erased && let Err(error) = self.connection.script(scrub) {
            tracing::warn!(%error, "erased content may stay in the database's journal until it is reused");
        }
        self.connection.release();
        Ok(())
    }

    /// Returns whether any content was erased.
    fn write_contents<B: AsRef<[u8]>>(&mut self, batch: &Batch<B>) -> Result<bool> {
        let (mut values, mut erased) = (Vec::new(), false);
        for (digest, bytes) in &batch.contents {
            if let Some(bytes) = bytes {
                values.extend([Value::Bytes(digest), Value::Bytes(bytes.as_ref())]);
            } else {
                self.connection.execute("DELETE FROM cardex_contents WHERE digest = $1", &[Value::Bytes(digest)])?;
                erased = true;
            }
        }
        self.connection.insert(&PUT_CONTENTS, &values)?;
        Ok(erased)
    }
}
