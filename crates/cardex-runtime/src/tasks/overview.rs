//! Tasks across agents and callers. Whoever asks has decided who may see them.

use cardex_a2a::{Events, Result, Task, TaskState};
use cardex_catalog::Caller;
use cardex_store::TaskSearch;
use futures_util::StreamExt;
use serde_json::Value;

use super::follow::Watch;
use super::list::{page_token, read_token};
use super::record::{Memo, Record, from_text, owner};
use super::{Tasks, not_found};

pub struct Held {
    pub agent: String,
    /// Who sent its last message.
    pub caller: Caller,
    pub task: Task,
}

pub struct Overview<'a> {
    pub agent: String,
    /// Every agent whose name starts so counts.
    pub is_prefix: bool,
    /// `None` is anyone.
    pub caller: Option<&'a Caller>,
    pub state: Option<TaskState>,
    pub after: Option<&'a str>,
    pub limit: usize,
}

pub struct Listed {
    pub id: String,
    /// The executor's own.
    pub notes: Value,
    pub caller: String,
    pub state: TaskState,
    pub status_at: i64,
}

impl Tasks {
    pub async fn held(&self, id: &str) -> Result<Option<Held>> {
        let record = self.load(id).await?;
        Ok(record.map(|record| Held { agent: record.row.agent, caller: record.memo.caller, task: record.task }))
    }

    /// The task as it stands, then its updates until it has ended, or `caller` has lost access.
    pub async fn follow(&self, caller: &Caller, id: &str) -> Result<Events> {
        let watch = Watch::new(self, id);
        let Record { task, row, .. } = self.load(id).await?.ok_or_else(|| not_found(id))?;
        let count = if task.status.state.is_terminal() { 1 } else { usize::MAX };
        Ok(self.events(caller, task, watch.after(row.length), TaskState::is_terminal).take(count).boxed())
    }

    /// A page, newest status first, and the token of the next. It reads no event.
    pub async fn overview(&self, overview: Overview<'_>) -> Result<(Vec<Listed>, Option<String>)> {
        let Overview { agent, is_prefix, caller, state, after, limit } = overview;
        let search = TaskSearch {
            agent,
            owner: caller.map(owner).unwrap_or_default(),
            state: state.map(|state| state.name().into()).unwrap_or_default(),
            after: after.map(read_token).transpose()?,
            limit: limit as i64 + 1,
            ..TaskSearch::default()
        };
        let mut found = self.in_store(move |store| store.task_memos(&search, is_prefix)).await?;
        let has_more = found.len() > limit;
        found.truncate(limit);
        let next = found.last().filter(|_| has_more).map(|(row, _)| page_token(row.status_at, &row.id));
        let listed = found.into_iter().map(|(row, memo)| {
            let (Memo { caller, notes }, state) = (from_text(&memo)?, from_text(&format!("\"{}\"", row.state))?);
            Ok(Listed { id: row.id, notes, caller: caller.name.into(), state, status_at: row.status_at })
        });
        Ok((listed.collect::<Result<_>>()?, next))
    }
}
