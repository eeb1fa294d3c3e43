//! The SQLite backend.

use std::fs::{DirBuilder, File, TryLockError};
use std::path::Path;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ToSql, params_from_iter};

use crate::connection::{Connection, Dialect, Insert, Row, Value};
use crate::{Error, Result};

// `fullfsync` matters on macOS, whose plain fsync leaves data in the drive's cache.
// `secure_delete` is what makes erased bytes leave the file.
const SETTINGS: &str = "
    PRAGMA busy_timeout = 10000;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;";

static DIALECT: Dialect = Dialect {
    begin_snapshot: "BEGIN",
    begin_write: "BEGIN IMMEDIATE",
    begin_migration: "BEGIN IMMEDIATE",
    for_update: "",
    scrub: "PRAGMA wal_checkpoint(TRUNCATE)",
    evict_stalled: "",
    list_tables: "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY rowid",
    list_columns: "SELECT name FROM pragma_table_info($1)",
    now: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
    serial_type: "INTEGER",
    bytes_type: "BLOB",
};

/// Keeps other processes out of a folder until it is dropped.
pub(crate) struct FolderLock(File);

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing would not be enough while a program is being started, which has a copy of every open file.
        drop(self.0.unlock());
    }
}

/// Creates the folder if need be.
pub(crate) fn claim_folder(folder: &Path) -> Result<FolderLock> {
    let unusable = |cause| Error::Folder { path: folder.into(), cause };
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(unusable)?;
    let lock = File::create(folder.join("lock")).map_err(unusable)?;
    match lock.try_lock() {
        Ok(()) => Ok(FolderLock(lock)),
        Err(TryLockError::WouldBlock) => Err(Error::FolderInUse(folder.into())),
        Err(TryLockError::Error(cause)) => Err(unusable(cause)),
    }
}

pub(crate) fn connect(file: &Path) -> Result<Box<dyn Connection>> {
    let connection = rusqlite::Connection::open(file)?;
    connection.execute_batch(SETTINGS)?;
    Ok(Box::new(Sqlite(connection)))
}

struct Sqlite(rusqlite::Connection);

impl Sqlite {
    fn prepare(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        // SQLite numbers `$n` by first appearance, but takes `?n` at its word.
        Ok(self.0.prepare_cached(&sql.replace('$', "?"))?)
    }
}

impl Connection for Sqlite {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn is_closed(&self) -> bool {
        false
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        Ok(self.0.execute_batch(sql)?)
    }

    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64> {
        Ok(self.prepare(sql)?.execute(params_from_iter(parameters))? as u64)
    }

    fn insert(&mut self, insert: &Insert, values: &[Value]) -> Result<()> {
        let mut statement = self.prepare(&insert.sql(1))?;
        for row in values.chunks(insert.columns.len()) {
            statement.execute(params_from_iter(row))?;
        }
        Ok(())
    }

    fn query(&mut self, sql: &str, parameters: &[Value], each: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()> {
        let mut statement = self.prepare(sql)?;
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            each(row)?;
        }
        Ok(())
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let value = match *self {
            Value::Integer(integer) => ValueRef::Integer(integer),
            Value::Text(text) | Value::OptionalText(Some(text)) => text.into(),
            Value::OptionalText(None) | Value::Null => ValueRef::Null,
            Value::Bytes(bytes) => bytes.into(),
        };
        value.to_sql(parameter)
    }
}

impl Row for rusqlite::Row<'_> {
    fn integer(&self, column: usize) -> Result<i64> {
        Ok(self.get(column)?)
    }

    fn optional_text(&self, column: usize) -> Result<Option<&str>> {
        Ok(self.get_ref(column)?.as_str_or_null().map_err(rusqlite::Error::from)?)
    }

    fn bytes(&self, column: usize) -> Result<&[u8]> {
        Ok(self.get_ref(column)?.as_blob().map_err(rusqlite::Error::from)?)
    }

    fn value(&self, column: usize) -> Result<Value<'_>> {
        match self.get_ref(column)? {
            ValueRef::Null => Ok(Value::Null),
            ValueRef::Text(_) => self.text(column).map(Value::Text),
            ValueRef::Blob(bytes) => Ok(Value::Bytes(bytes)),
            _ => self.integer(column).map(Value::Integer),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_connection_syncs_each_commit_to_a_write_ahead_log() {
        let folder = tempfile::tempdir().unwrap();
        let mut connection = connect(&folder.path().join("test.db")).unwrap();
        let mode = connection.query_one("PRAGMA journal_mode", &[], |row| Ok(row.text(0)?.to_owned())).unwrap();
        let synchronous = connection.query_one("PRAGMA synchronous", &[], |row| row.integer(0)).unwrap();
        const FULL: i64 = 2;
        assert_eq!((mode.as_deref(), synchronous), (Some("wal"), Some(FULL)));
    }

    #[test]
    fn a_folder_is_free_once_its_lock_is_dropped_whoever_has_a_copy_of_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let lock = claim_folder(folder.path()).unwrap();
        let _copy = lock.0.try_clone().unwrap();
        drop(lock);
        claim_folder(folder.path()).unwrap();
    }

    #[test]
    fn the_bundled_sqlite_is_past_the_wal_corruption_bug() {
        assert!(rusqlite::version_number() >= 3_051_003);
    }
}
