//! Lists a caller's tasks, newest status first.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use cardex_a2a::{Error, Result, TaskFilter, TaskPage, TaskState};
use cardex_store::TaskSearch;
use jiff::Timestamp;

use super::record::owner;
use super::{Session, is_fit};

const DEFAULT_PAGE: u32 = 50;
const PAGE_LIMIT: u32 = 100;
/// A page ends early once it has read this much.
const PAGE_BYTES: usize = 8 << 20;

impl Session<'_> {
    pub(super) async fn list(&self, filter: TaskFilter) -> Result<TaskPage> {
        self.require_sign_in("listing tasks")?;
        let page_size = filter.page_size.unwrap_or(DEFAULT_PAGE);
        if !(1..=PAGE_LIMIT).contains(&page_size) {
            return Err(Error::invalid(format!("pageSize must be from 1 to {PAGE_LIMIT}")));
        }
        let search = TaskSearch { limit: i64::from(page_size) + 1, ..self.search(&filter)? };
        let (found, total) = self.tasks.in_store(move |store| store.find_tasks(&search)).await?;
        let (mut page, mut bytes) = (TaskPage { page_size, total_size: total as u32, ..TaskPage::default() }, 0);
        for (index, (at, id)) in found.iter().enumerate() {
            if let Some(record) = self.tasks.load(id).await? {
                let mut task = record.task.with_history(filter.history_length);
                task.artifacts.retain(|_| filter.include_artifacts);
                page.tasks.push(task);
                bytes += record.bytes;
            }
            if index + 1 < found.len() && (index + 1 == page_size as usize || bytes > PAGE_BYTES) {
                page.next_page_token = page_token(*at, id);
                break;
            }
        }
        Ok(page)
    }

    fn search(&self, filter: &TaskFilter) -> Result<TaskSearch> {
        if !is_fit(&filter.context_id) {
            return Err(Error::invalid("contextId is over 256 bytes long, or holds a NUL"));
        }
        let since = match filter.status_timestamp_after.as_str() {
            "" => Timestamp::UNIX_EPOCH,
            text => text.parse().map_err(|_| Error::invalid("statusTimestampAfter is no RFC 3339 time"))?,
        };
        let after = match filter.page_token.as_str() {
            "" => None,
            token => Some(read_token(token)?),
        };
        Ok(TaskSearch {
            agent: self.agent.into(),
            owner: owner(self.caller),
            context: filter.context_id.clone(),
            state: if filter.status == TaskState::Unspecified { "" } else { filter.status.name() }.into(),
            since: since.as_millisecond() + i64::from(since.subsec_nanosecond() % 1_000_000 > 0),
            after,
            limit: 0,
        })
    }
}

pub(super) fn page_token(status_at: i64, id: &str) -> String {
    URL_SAFE_NO_PAD.encode(format!("{status_at} {id}"))
}

pub(super) fn read_token(token: &str) -> Result<(i64, String)> {
    let read = || {
        let text = String::from_utf8(URL_SAFE_NO_PAD.decode(token).ok()?).ok()?;
        let (at, id) = text.split_once(' ').filter(|(_, id)| is_fit(id))?;
        Some((at.parse().ok()?, id.into()))
    };
    read().ok_or_else(|| Error::invalid("pageToken is not one that was given out"))
}
