//! Opens the catalog's database, and reads from it.

use std::path::PathBuf;

use crate::database::{Backend, Database};
use crate::sqlite::FolderLock;
use crate::{Error, LogEntry, Position, Progress, RecordRow, Result, Transaction};
use crate::{log, migrations, postgres, records};

const POOL_SIZE: usize = 4;
pub(crate) const CATALOG_FILE: &str = "catalog.db";
pub(crate) const ACTIVITY_FILE: &str = "activity.db";

/// Where the data lives. It has no `Debug`, since a URL may hold a password.
#[derive(Clone)]
pub enum Location {
    /// SQLite files in this folder, for one process.
    Folder(PathBuf),
    /// A PostgreSQL URL, for any number of processes.
    Postgres(String),
}

pub struct Store {
    /// The writer and follower has a connection to itself, so that readers never hold it up.
    pub(crate) writer: Database,
    pub(crate) readers: Database,
    /// For the tables of [`migrations::ACTIVITY`].
    pub(crate) activity: Database,
    folder_lock: Option<FolderLock>,
}

impl Location {
    pub(crate) fn database(&self, sqlite_file: &str, connections: usize) -> Result<Database> {
        let backend = match self {
            Self::Folder(folder) => Backend::Sqlite(folder.join(sqlite_file)),
            Self::Postgres(url) => Backend::Postgres(Box::new(postgres::Server::parse(url)?)),
        };
        Ok(Database::new(backend, connections))
    }
}

impl Store {
    /// Opens the database, creating or migrating it as needed.
    pub fn open(location: &Location) -> Result<Self> {
        let store = Self {
            writer: location.database(CATALOG_FILE, 1)?,
            readers: location.database(CATALOG_FILE, POOL_SIZE)?,
            activity: location.database(ACTIVITY_FILE, POOL_SIZE)?,
            folder_lock: location.claim()?,
        };
        store.writer.run(|connection| migrations::migrate(connection, migrations::CATALOG))?;
        store.activity.run(|connection| migrations::migrate(connection, migrations::ACTIVITY))?;
        Ok(store)
    }

    /// Whether other processes may write too, so that the log has to be followed.
    pub fn is_shared(&self) -> bool {
        self.folder_lock.is_none()
    }

    /// Hands over, as of one moment and in no order, each record that changed after `known`.
    pub fn records_since(&self, known: Position, each: &mut dyn FnMut(RecordRow)) -> Result<Progress> {
        let (mut connection, mut head) = self.writer.lend(|connection| log::head(connection, ""))?;
        let mut progress = Progress { position: head, restarted: false };
        if head != known {
            let begin = connection.dialect().begin_snapshot;
            connection.script(begin)?;
            head = log::head(&mut *connection, "")?;
            progress = records::since(&mut *connection, known, head, each)?;
            connection.script("COMMIT")?;
        }
        connection.release();
        Ok(progress)
    }

    /// Waits for the head of the log, and holds it.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        match self.wait_for_head() {
            Err(Error::Busy(_)) => {
                self.readers.run(|connection| connection.script(connection.dialect().evict_stalled))?;
                self.wait_for_head()
            }
            outcome => outcome,
        }
    }

    fn wait_for_head(&self) -> Result<Transaction<'_>> {
        let (connection, head) = self.writer.lend(|connection| {
            let dialect = connection.dialect();
            connection.script(dialect.begin_write)?;
            log::head(connection, dialect.for_update)
        })?;
        Ok(Transaction { connection, head })
    }

    /// Whether a change was committed. It waits for the head first, so that no commit is still under way.
    pub fn holds(&self, position: Position) -> Result<bool> {
        let mut connection = self.begin()?.connection;
        let held = log::holds(&mut *connection, position)?;
        connection.end("ROLLBACK").map(|()| held)
    }

    /// Up to `limit` log entries after `revision`, in order.
    pub fn log_after(&self, revision: i64, limit: usize) -> Result<Vec<LogEntry>> {
        self.readers.run(|connection| log::after(connection, revision, limit))
    }
}
