//! Reads the records that a follower lacks.

use crate::connection::{Connection, Row, Value};
use crate::{Position, Result, log};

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
        connection.query("SELECT kind, key, body FROM cardex_records WHERE body IS NOT NULL", &[], &mut hand_over)?;
    } else {
        let sql = "SELECT kind, key, body FROM cardex_records WHERE revision > $1";
        connection.query(sql, &[Value::Integer(known.revision)], &mut hand_over)?;
    }
    Ok(Progress { position: head, restarted })
}
