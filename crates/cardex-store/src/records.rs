//! Reads the records that a follower lacks.

use crate::connection::{Connection, Row, Value};
use crate::{Error, Position, Result, log};

#[derive(Clone, Copy, Debug)]
pub struct RecordRow<'a> {
    pub kind: &'a str,
    pub key: &'a str,
    /// `None` if the record was removed.
    pub body: Option<&'a str>,
}

/// Where a read of records has brought the follower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub position: Position,
    /// The rows were all records, not changes: the follower's position is not in this history, so it starts afresh.
    pub restarted: bool,
}

/// The caller's transaction must keep `head` from moving.
pub(crate) fn since(
    connection: &mut dyn Connection,
    known: Position,
    head: Position,
    each: &mut dyn FnMut(RecordRow),
) -> Result<Progress> {
    if known == head {
        return Ok(Progress { position: head, restarted: false });
    }
    let mut hand_over = |row: &dyn Row| {
        each(RecordRow { kind: row.text(0)?, key: row.text(1)?, body: row.optional_text(2)? });
        Ok(())
    };
    let restarted = !log::holds(connection, known)?;
    if restarted {
        require_whole(connection, head)?;
        connection.query("SELECT kind, key, body FROM cardex_records WHERE body IS NOT NULL", &[], &mut hand_over)?;
    } else {
        let sql = "SELECT kind, key, body FROM cardex_records WHERE revision > $1";
        connection.query(sql, &[Value::Integer(known.revision)], &mut hand_over)?;
    }
    Ok(Progress { position: head, restarted })
}

/// A restore fills the tables one by one. A follower that took the head without its records would never get them.
fn require_whole(connection: &mut dyn Connection, head: Position) -> Result<()> {
    let has_records = connection.query_one("SELECT revision FROM cardex_records LIMIT 1", &[], |_| Ok(()))?.is_some();
    if head.revision == 0 || (has_records && log::holds(connection, head)?) {
        return Ok(());
    }
    Err(Error::Database("its tables do not agree with each other; a restore may be under way".into()))
}
