//! Copies all stored data from one database to another of either kind. The databases list their own tables.

use std::collections::BTreeMap;

use crate::connection::{Connection, Insert, Row, Value};
use crate::database::Database;
use crate::store::{ACTIVITY_FILE, CATALOG_FILE};
use crate::{Error, Location, Result, log, migrations, sqlite};

const ROWS_PER_WRITE: usize = 2000;
const BYTES_PER_WRITE: usize = 8 << 20;

/// What a copy holds.
#[derive(Debug, Default)]
pub struct Copied {
    pub revision: i64,
    /// The number of rows in each table.
    pub rows: BTreeMap<String, u64>,
}

/// A value that outlives the row that it was read from.
enum Cell {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Location {
    /// Copies the data as of one moment, in the format that it has. Servers may go on using it meanwhile.
    /// The target must hold no catalog yet, and gets it last, so a copy that failed can be run again.
    pub fn copy_to(&self, target: &Location) -> Result<Copied> {
        self.require_data()?;
        let _lock = target.claim()?;
        let mut parts = Vec::new();
        for (file, schemas) in [(CATALOG_FILE, migrations::CATALOG), (ACTIVITY_FILE, migrations::ACTIVITY)] {
            let (from, to) = (self.database(file, 1)?, target.database(file, 1)?);
            let formats = from.run(migrations::formats)?;
            to.run(|connection| {
                if file == CATALOG_FILE && tables(connection)?.iter().any(|table| table == "cardex_head") {
                    require_empty(connection)?;
                }
                migrations::migrate_to(connection, schemas, &formats)
            })?;
            parts.push((from, to));
        }
        // Activity goes first, so that nothing in it is ahead of the catalog. Within PostgreSQL all goes at once.
        let at_once = matches!((self, target), (Location::Postgres(_), Location::Postgres(_)));
        let mut copied = Copied::default();
        for (from, to) in parts.iter().take(if at_once { 1 } else { 2 }).rev() {
            copy_part(from, to, &mut copied)?;
        }
        for (from, _) in &parts {
            if let Some(table) = from.run(tables)?.iter().find(|table| !copied.rows.contains_key(*table)) {
                return Err(Error::CannotCopy(format!("this Cardex does not know the table {table}; use a newer one")));
            }
        }
        Ok(copied)
    }

    /// Like [`Self::copy_to`], but no server may be using a source folder, since its later writes would be left behind.
    pub fn hand_over_to(&self, target: &Location) -> Result<Copied> {
        self.require_data()?;
        let _lock = self.claim()?;
        self.copy_to(target)
    }

    fn require_data(&self) -> Result<()> {
        let (found, place) = match self {
            Self::Folder(folder) => (folder.join(CATALOG_FILE).is_file(), folder.display().to_string()),
            Self::Postgres(_) => (!self.database(CATALOG_FILE, 1)?.run(tables)?.is_empty(), "the database".into()),
        };
        if found { Ok(()) } else { Err(Error::CannotCopy(format!("there is no catalog in {place}"))) }
    }

    pub(crate) fn claim(&self) -> Result<Option<sqlite::FolderLock>> {
        match self {
            Self::Folder(folder) => sqlite::claim_folder(folder).map(Some),
            Self::Postgres(_) => Ok(None),
        }
    }
}

/// Copies the tables that both sides have, in one transaction on each.
fn copy_part(from: &Database, to: &Database, copied: &mut Copied) -> Result<()> {
    let (mut source, ()) = from.lend(|connection| connection.script(connection.dialect().begin_snapshot))?;
    let offered = tables(&mut *source)?;
    to.transaction(|target| {
        for table in tables(target)?.into_iter().filter(|table| offered.contains(table)) {
            if table == "cardex_head" {
                require_empty(target)?;
                copied.revision = log::head(&mut *source, "")?.revision;
            }
            let rows = copy_table(&mut *source, target, &table)?;
            copied.rows.insert(table, rows);
        }
        Ok(())
    })
}

fn copy_table(source: &mut dyn Connection, target: &mut dyn Connection, table: &str) -> Result<u64> {
    let listing = source.dialect().list_columns;
    let names = source.query_all(listing, &[Value::Text(table)], |row| Ok(format!("\"{}\"", row.text(0)?)))?;
    let columns: Vec<_> = names.iter().map(String::as_str).collect();
    target.script(&format!("DELETE FROM {table}"))?;
    let mut write = |cells: &mut Vec<Cell>| {
        let values: Vec<_> = cells.iter().map(Cell::value).collect();
        target.insert(&Insert { table, columns: &columns, on_conflict: "" }, &values).map(|()| cells.clear())
    };
    let (mut cells, mut bytes, mut rows) = (Vec::new(), 0, 0);
    source.query(&format!("SELECT {} FROM {table}", columns.join(", ")), &[], &mut |row: &dyn Row| {
        for column in 0..columns.len() {
            let value = row.value(column)?;
            bytes += value.size();
            cells.push(Cell::of(value));
        }
        rows += 1;
        if bytes >= BYTES_PER_WRITE || cells.len() >= ROWS_PER_WRITE * columns.len() {
            bytes = 0;
            write(&mut cells)?;
        }
        Ok(())
    })?;
    write(&mut cells).map(|()| rows)
}

/// In order of creation. Each side keeps its own list of formats.
fn tables(connection: &mut dyn Connection) -> Result<Vec<String>> {
    let mut tables = connection.query_all(connection.dialect().list_tables, &[], |row| Ok(row.text(0)?.to_owned()))?;
    tables.retain(|table| table.starts_with("cardex_") && table != "cardex_format");
    Ok(tables)
}

fn require_empty(target: &mut dyn Connection) -> Result<()> {
    let for_update = target.dialect().for_update;
    match log::head(target, for_update)?.revision {
        0 => Ok(()),
        revision => Err(Error::CannotCopy(format!("the target already holds a catalog, at revision {revision}"))),
    }
}

impl Cell {
    fn of(value: Value) -> Self {
        match value {
            Value::Integer(integer) => Self::Integer(integer),
            Value::Text(text) | Value::OptionalText(Some(text)) => Self::Text(text.into()),
            Value::Bytes(bytes) => Self::Bytes(bytes.into()),
            Value::Null | Value::OptionalText(None) => Self::Null,
        }
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Text(text) => Value::Text(text),
            Self::Bytes(bytes) => Value::Bytes(bytes),
        }
    }
}
