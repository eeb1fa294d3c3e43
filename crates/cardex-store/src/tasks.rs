//! Keeps tasks as rows to find them by, each with an ordered list of opaque events.

use std::time::Duration;

use crate::connection::Value::{Integer, OptionalText, Text};
use crate::connection::{Connection, Insert, Value, places};
use crate::{Result, Store};

/// How long a task stays held without [`Store::hold_tasks`].
pub const TASK_HOLD: Duration = Duration::from_secs(10);
/// Lists of ids are padded to this, so that one prepared statement serves them all.
const IDS_AT_ONCE: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct TaskRow {
    pub id: String,
    pub agent: String,
    pub owner: String,
    pub context: String,
    pub state: String,
    pub status_at: i64,
    /// The number of its events.
    pub length: i64,
}

pub struct StoredTask {
    pub row: TaskRow,
    pub memo: String,
    pub push: String,
    pub events: Vec<String>,
}

pub struct TaskWrite {
    /// As it is afterwards.
    pub row: TaskRow,
    pub events: Vec<String>,
    /// Whether the writer goes on working on it.
    pub held: bool,
    /// `None` keeps what is stored.
    pub memo: Option<String>,
    pub push: Option<String>,
}

/// An empty text matches every task.
#[derive(Default)]
pub struct TaskSearch {
    pub agent: String,
    pub owner: String,
    pub context: String,
    pub state: String,
    pub since: i64,
    /// The `status_at` and id of the last task of the page before.
    pub after: Option<(i64, String)>,
    pub limit: i64,
}

impl Store {
    /// Makes all writes in one transaction. For each, the task's `push`, or `None` if another writer came first.
    pub fn write_tasks(&self, writes: &[TaskWrite]) -> Result<Vec<Option<String>>> {
        // Rows are locked in order of id, so that two processes cannot wait for each other.
        let mut order: Vec<_> = (0..writes.len()).collect();
        order.sort_by_key(|index| &writes[*index].row.id);
        self.activity.transaction(|connection| {
            let mut outcomes = vec![None; writes.len()];
            let mut events = Vec::new();
            for index in order {
                let write = &writes[index];
                outcomes[index] = write_row(connection, write)?;
                let numbered = (write.row.length - write.events.len() as i64..).zip(&write.events);
                let won = numbered.filter(|_| outcomes[index].is_some());
                events.extend(won.flat_map(|(place, body)| [Text(&write.row.id), Integer(place), Text(body)]));
            }
            let insert = Insert { table: "cardex_task_events", columns: &["task", "place", "body"], on_conflict: "" };
            connection.insert(&insert, &events)?;
            Ok(outcomes)
        })
    }

    pub fn task(&self, id: &str) -> Result<Option<StoredTask>> {
        let sql = "SELECT agent, owner, context, state, status_at, length, memo, push FROM cardex_tasks WHERE id = $1";
        self.activity.run(|connection| {
            let found = connection.query_one(sql, &[Text(id)], |row| {
                let text = |column| row.text(column).map(str::to_owned);
                let (agent, owner, context, state) = (text(0)?, text(1)?, text(2)?, text(3)?);
                let (status_at, length) = (row.integer(4)?, row.integer(5)?);
                Ok((TaskRow { id: id.into(), agent, owner, context, state, status_at, length }, text(6)?, text(7)?))
            })?;
            let Some((row, memo, push)) = found else { return Ok(None) };
            let events = events(connection, id, 0, row.length)?;
            // It may have been pruned between the two reads.
            Ok((!events.is_empty()).then_some(StoredTask { row, memo, push, events }))
        })
    }

    /// The events from place `start` up to `end`.
    pub fn task_events(&self, id: &str, start: i64, end: i64) -> Result<Vec<String>> {
        self.activity.run(|connection| events(connection, id, start, end))
    }

    /// The `status_at` and id of a page of tasks, newest first, and how many there are on all pages.
    pub fn find_tasks(&self, search: &TaskSearch) -> Result<(Vec<(i64, String)>, i64)> {
        let context = if search.context.is_empty() { "$3 = ''" } else { "context = $3" };
        let matching = format!(
            "FROM cardex_tasks WHERE agent = $1 AND owner = $2 AND {context} AND ($4 = '' OR state = $4) AND status_at >= $5"
        );
        let page = format!(
            "SELECT status_at, id {matching} AND (status_at, id) < ($6, $7) ORDER BY status_at DESC, id DESC LIMIT $8"
        );
        let TaskSearch { agent, owner, context, state, since, after, limit } = search;
        let (at, id) = after.as_ref().map_or((i64::MAX, ""), |(at, id)| (*at, id));
        let values = [
            Text(agent),
            Text(owner),
            Text(context),
            Text(state),
            Integer(*since),
            Integer(at),
            Text(id),
            Integer(*limit),
        ];
        self.activity.run(|connection| {
            let page = connection.query_all(&page, &values, |row| Ok((row.integer(0)?, row.text(1)?.into())))?;
            let count =
                connection.query_one(&format!("SELECT count(*) {matching}"), &values[..5], |row| row.integer(0))?;
            Ok((page, count.unwrap_or_default()))
        })
    }

    /// A page of tasks, newest first, each with its memo. With `is_prefix`, the agent's name need only start so.
    pub fn task_memos(&self, search: &TaskSearch, is_prefix: bool) -> Result<Vec<(TaskRow, String)>> {
        let agent = if is_prefix { "substr(agent, 1, length($1)) = $1" } else { "agent = $1" };
        let owner = if search.owner.is_empty() { "$2 = ''" } else { "owner = $2" };
        let sql = format!(
            "SELECT id, agent, owner, context, state, status_at, length, memo
            FROM cardex_tasks WHERE {agent} AND {owner} AND ($3 = '' OR state = $3) AND (status_at, id) < ($4, $5)
            ORDER BY status_at DESC, id DESC LIMIT $6"
        );
        let (at, id) = search.after.as_ref().map_or((i64::MAX, ""), |(at, id)| (*at, id));
        let TaskSearch { agent, owner, state, limit, .. } = search;
        let values = [Text(agent), Text(owner), Text(state), Integer(at), Text(id), Integer(*limit)];
        self.activity.run(|connection| {
            connection.query_all(&sql, &values, |row| {
                let text = |column| row.text(column).map(str::to_owned);
                let (id, agent, owner, context, state) = (text(0)?, text(1)?, text(2)?, text(3)?, text(4)?);
                let (status_at, length) = (row.integer(5)?, row.integer(6)?);
                Ok((TaskRow { id, agent, owner, context, state, status_at, length }, text(7)?))
            })
        })
    }

    /// Whether `push` was still `known`, and so was replaced.
    pub fn replace_task_push(&self, id: &str, known: &str, push: &str) -> Result<bool> {
        let sql = "UPDATE cardex_tasks SET push = $1 WHERE id = $2 AND push = $3";
        self.activity.run(|connection| Ok(connection.execute(sql, &[Text(push), Text(id), Text(known)])? > 0))
    }

    /// The number of events of each of these tasks that exists.
    pub fn task_lengths(&self, ids: &[String]) -> Result<Vec<(String, i64)>> {
        let places = places(IDS_AT_ONCE);
        let sql = format!("SELECT id, length FROM cardex_tasks WHERE id IN ({places})");
        self.activity.run(|connection| {
            let mut lengths = Vec::new();
            for ids in ids.chunks(IDS_AT_ONCE) {
                let values: Vec<_> = ids.iter().cycle().take(IDS_AT_ONCE).map(|id| Text(id)).collect();
                lengths.extend(connection.query_all(&sql, &values, |row| Ok((row.text(0)?.into(), row.integer(1)?)))?);
            }
            Ok(lengths)
        })
    }

    /// Says that this process still works on these tasks.
    pub fn hold_tasks(&self, mut ids: Vec<String>) -> Result<()> {
        ids.sort_unstable();
        self.activity.transaction(|connection| {
            let sql = format!(
                "UPDATE cardex_tasks SET held_until = {} WHERE id = $1 AND held_until > 0",
                hold_end(connection)
            );
            ids.iter().try_for_each(|id| connection.execute(&sql, &[Text(id)]).map(drop))
        })
    }

    /// Lets the hold on a task run out now, unless another writer has been at it.
    pub fn release_task(&self, id: &str, length: i64) -> Result<()> {
        let sql = "UPDATE cardex_tasks SET held_until = 1 WHERE id = $1 AND length = $2 AND held_until > 0";
        self.activity.run(|connection| connection.execute(sql, &[Text(id), Integer(length)]).map(drop))
    }

    /// Lets every hold run out now.
    pub fn release_tasks(&self) -> Result<()> {
        let sql = "UPDATE cardex_tasks SET held_until = 1 WHERE held_until > 0";
        self.activity.run(|connection| connection.execute(sql, &[]).map(drop))
    }

    /// Some of the tasks whose process is gone, each with the number of its events.
    pub fn abandoned_tasks(&self) -> Result<Vec<(String, i64)>> {
        self.activity.run(|connection| {
            let now = connection.dialect().now;
            let sql =
                format!("SELECT id, length FROM cardex_tasks WHERE held_until > 0 AND held_until < {now} LIMIT 1000");
            connection.query_all(&sql, &[], |row| Ok((row.text(0)?.into(), row.integer(1)?)))
        })
    }

    /// Removes up to `limit` tasks that nobody works on and whose status is older than `before`, and counts them.
    /// `owner` limits it to the tasks of one.
    pub fn prune_tasks(&self, owner: Option<&str>, before: i64, limit: i64) -> Result<usize> {
        let sql = "DELETE FROM cardex_tasks WHERE held_until = 0 AND status_at < $1 AND id IN (SELECT id FROM cardex_tasks
            WHERE held_until = 0 AND status_at < $1 AND owner = COALESCE($2, owner) ORDER BY status_at LIMIT $3) RETURNING id";
        self.activity.transaction(|connection| {
            let values = [Integer(before), OptionalText(owner), Integer(limit)];
            let ids = connection.query_all(sql, &values, |row| Ok(row.text(0)?.to_owned()))?;
            for id in &ids {
                connection.execute("DELETE FROM cardex_task_events WHERE task = $1", &[Text(id)])?;
            }
            Ok(ids.len())
        })
    }
}

fn write_row(connection: &mut dyn Connection, write: &TaskWrite) -> Result<Option<String>> {
    let TaskRow { id, agent, owner, context, state, status_at, length } = &write.row;
    let held_until = if write.held { hold_end(connection) } else { "0".into() };
    let (memo, push) = (OptionalText(write.memo.as_deref()), OptionalText(write.push.as_deref()));
    let mut values: Vec<Value> =
        vec![Text(id), Text(owner), Text(state), Integer(*status_at), Integer(*length), memo, push];
    let sql = match length - write.events.len() as i64 {
        0 => {
            values.extend([Text(agent), Text(context)]);
            format!(
                "INSERT INTO cardex_tasks (id, owner, state, status_at, length, memo, push, agent, context, held_until)
                VALUES ($1, $2, $3, $4, $5, COALESCE($6, ''), COALESCE($7, ''), $8, $9, {held_until}) RETURNING push"
            )
        }
        known => {
            values.push(Integer(known));
            format!(
                "UPDATE cardex_tasks SET owner = $2, state = $3, status_at = $4, length = $5, memo = COALESCE($6, memo),
                push = COALESCE($7, push), held_until = {held_until} WHERE id = $1 AND length = $8 RETURNING push"
            )
        }
    };
    connection.query_one(&sql, &values, |row| Ok(row.text(0)?.into()))
}

fn events(connection: &mut dyn Connection, id: &str, start: i64, end: i64) -> Result<Vec<String>> {
    let sql = "SELECT body FROM cardex_task_events WHERE task = $1 AND place >= $2 AND place < $3 ORDER BY place";
    connection.query_all(sql, &[Text(id), Integer(start), Integer(end)], |row| Ok(row.text(0)?.into()))
}

fn hold_end(connection: &dyn Connection) -> String {
    format!("{} + {}", connection.dialect().now, TASK_HOLD.as_millis())
}
