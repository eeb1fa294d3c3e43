//! The little that the store asks of a database, so that each statement is written once.

use crate::Result;

/// A parameter of a statement, which refers to it as `$1`, `$2` and so on.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Integer(i64),
    Text(&'a str),
    OptionalText(Option<&'a str>),
    Bytes(&'a [u8]),
    /// For a column of any type.
    Null,
}

pub(crate) trait Row {
    fn integer(&self, column: usize) -> Result<i64>;
    fn optional_text(&self, column: usize) -> Result<Option<&str>>;
    fn bytes(&self, column: usize) -> Result<&[u8]>;
    /// A column of any type.
    fn value(&self, column: usize) -> Result<Value<'_>>;

    fn text(&self, column: usize) -> Result<&str> {
        Ok(self.optional_text(column)?.unwrap_or_default())
    }
}

/// An `INSERT` of any number of rows.
pub(crate) struct Insert<'a> {
    pub table: &'a str,
    pub columns: &'a [&'a str],
    /// An `ON CONFLICT` clause, or nothing.
    pub on_conflict: &'a str,
}

/// Where the two databases' SQL differs.
pub(crate) struct Dialect {
    /// Starts a transaction whose reads all see one moment.
    pub begin_snapshot: &'static str,
    pub begin_write: &'static str,
    /// Starts a transaction that excludes every other process's migrations.
    pub begin_migration: &'static str,
    /// Ends a `SELECT` so that it locks its rows.
    pub for_update: &'static str,
    /// Clears what erased data left behind in the database's own files, where that is in our hands.
    pub scrub: &'static str,
    /// Ends the sessions that hold the head while their process has stalled.
    pub evict_stalled: &'static str,
    /// Selects the names of the tables, in order of creation.
    pub list_tables: &'static str,
    /// Selects the names of the columns of the table `$1`.
    pub list_columns: &'static str,
    /// The database's clock, in milliseconds since 1970.
    pub now: &'static str,
    pub serial_type: &'static str,
    pub bytes_type: &'static str,
}

pub(crate) trait Connection: Send {
    fn dialect(&self) -> &'static Dialect;

    fn is_closed(&self) -> bool;

    /// Runs statements that take no parameters.
    fn script(&mut self, sql: &str) -> Result<()>;

    /// Returns the number of rows changed.
    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64>;

    /// `values` holds the rows one after another.
    fn insert(&mut self, insert: &Insert, values: &[Value]) -> Result<()>;

    /// Streams the rows, so that a whole table is never held twice.
    fn query(&mut self, sql: &str, parameters: &[Value], each: &mut dyn FnMut(&dyn Row) -> Result<()>) -> Result<()>;
}

impl dyn Connection + '_ {
    pub fn query_all<T>(
        &mut self,
        sql: &str,
        parameters: &[Value],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.query(sql, parameters, &mut |row| read(row).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    pub fn query_one<T>(
        &mut self,
        sql: &str,
        parameters: &[Value],
        read: impl Fn(&dyn Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query_all(sql, parameters, read)?.pop())
    }
}

impl Value<'_> {
    /// In bytes, roughly.
    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) | Self::OptionalText(Some(text)) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            _ => size_of::<i64>(),
        }
    }
}

impl Insert<'_> {
    /// The statement for `rows` rows.
    pub fn sql(&self, rows: usize) -> String {
        let width = self.columns.len();
        let row = |row: usize| (1..=width).map(|column| format!("${}", row * width + column)).collect::<Vec<_>>();
        let values: Vec<_> = (0..rows).map(|index| format!("({})", row(index).join(", "))).collect();
        let Self { table, columns, on_conflict } = self;
        format!("INSERT INTO {table} ({}) VALUES {} {on_conflict}", columns.join(", "), values.join(", "))
    }
}

/// `$1, $2` and so on.
pub(crate) fn places(count: usize) -> String {
    Vec::from_iter((1..=count).map(|place| format!("${place}"))).join(", ")
}
