//! Lists one caller's tasks. The agent would list everyone's, so the record of calls says which to ask it for.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use cardex_a2a::{
    Error, ErrorKind, Operation, Outcome, Params, Reply, Result, Task, TaskFilter, TaskPage, TaskQuery, TaskState,
};
use cardex_catalog::{EntryName, GroupId};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::audit::{CallCursor, CallFilter, CallRecord, Targets, Trail};
use super::link::Link;
use super::seal::{Route, Seal};
use super::{CallContext, Pipeline, in_protocol};

/// How many of a caller's latest messages are looked through.
const MESSAGE_LIMIT: usize = 10_000;
const PAGE_SIZES: std::ops::RangeInclusive<u32> = 1..=100;
const USUAL_PAGE_SIZE: u32 = 50;
const FETCHES_AT_ONCE: usize = 8;

/// The part of a caller's tasks that one page covers.
struct Window {
    /// The agents' own ids, by agent.
    ids: BTreeMap<String, Vec<String>>,
    /// How many tasks are known outside it.
    others: usize,
    next_page_token: String,
    after: Option<Timestamp>,
}

impl Pipeline {
    pub(super) async fn list_agents_tasks(
        &self,
        mut link: Link,
        context: &CallContext,
        filter: TaskFilter,
    ) -> Result<Reply> {
        let targets = Targets::Entry(link.passage.entry.scope.name());
        let window = self.window(Route::Agent, context, targets, &filter).await;
        let mut window = window.map_err(|error| link.passage.trail.refuse(error))?;
        let ids = window.ids.pop_first().unwrap_or_default().1;
        Ok(window.page(link.fetch(context, ids, &filter).await?, &filter))
    }

    /// The tasks of an agent that cannot be asked just now are left out.
    pub(super) async fn list_skills_tasks(
        self: &Arc<Self>,
        context: &CallContext,
        group: &GroupId,
        filter: TaskFilter,
    ) -> Result<Reply> {
        let operation = Operation::ListTasks.name();
        let window = self.window(Route::Skill, context, Targets::Group(group.clone()), &filter).await;
        let mut window = window.map_err(|error| Trail::refuse_in(self, context, group, operation, error))?;
        if window.ids.is_empty() {
            Trail::begin_in(self, context, group, operation)?.answered();
        }
        let mut tasks = Vec::new();
        for (agent, ids) in std::mem::take(&mut window.ids) {
            let name = agent.parse().map_err(in_protocol)?;
            let fetched = async {
                let link = Link::open(self, Route::Skill, context, &name, operation).await?;
                link.fetch(context, ids, &filter).await
            };
            match fetched.await {
                Err(error) if error.kind == ErrorKind::RateLimited => return Err(error),
                fetched => tasks.extend(fetched.unwrap_or_default()),
            }
        }
        Ok(window.page(tasks, &filter))
    }

    async fn window(
        &self,
        route: Route,
        context: &CallContext,
        targets: Targets,
        filter: &TaskFilter,
    ) -> Result<Window> {
        let size = filter.page_size.unwrap_or(USUAL_PAGE_SIZE);
        if !PAGE_SIZES.contains(&size) {
            return Err(Error::invalid(format!("pageSize is from 1 to {}", PAGE_SIZES.end())));
        }
        let after = Some(&filter.status_timestamp_after).filter(|text| !text.is_empty()).map(|text| text.parse());
        let after = after.transpose().map_err(|_| Error::invalid("statusTimestampAfter is no time in RFC 3339"))?;
        // A token keeps the place of the first page's newest message, so that later ones shift nothing.
        let token =
            filter.page_token.split_once('-').and_then(|(from, skip)| Some((from.parse().ok()?, skip.parse().ok()?)));
        let (from, skip): (CallCursor, usize) = match token {
            Some(token) => token,
            None if filter.page_token.is_empty() => Default::default(),
            None => return Err(Error::invalid("pageToken is not one that a page gave")),
        };
        let skill = context.skill.clone().filter(|_| route == Route::Skill);
        let is_message = move |record: &CallRecord| {
            let is_send = [Operation::Send, Operation::Stream].iter().any(|send| send.name() == record.operation);
            is_send && !record.task.is_empty() && skill.as_ref().is_none_or(|skill| *skill == record.skill)
        };
        let whose = CallFilter { caller: Some(context.caller.name.to_string()), targets, ..CallFilter::default() };
        let messages = self.recorded_calls(whose, is_message, from, MESSAGE_LIMIT).await.map_err(in_protocol)?.calls;

        let (keys, from) = (self.keys().await?, messages.first().map(|newest| newest.cursor));
        let is_in_context = |agent: EntryName, own: &str| {
            let mut id = own.to_owned();
            Seal::new(&keys, route, context, &agent.group, &agent.artifact).close_context(&mut id);
            id == filter.context_id
        };
        let mut seen = HashSet::new();
        let wanted = messages.iter().filter(|call| {
            filter.context_id.is_empty()
                || call.target.parse().is_ok_and(|agent| is_in_context(agent, &call.record.context))
        });
        let known = wanted.filter(|call| seen.insert((&call.target, &call.record.task)));
        let (known, mut ids) = (Vec::from_iter(known), BTreeMap::<_, Vec<_>>::new());
        let covered = &known[skip.min(known.len())..skip.saturating_add(size as usize).min(known.len())];
        covered.iter().for_each(|call| ids.entry(call.target.to_string()).or_default().push(call.record.task.clone()));
        let end = skip.saturating_add(covered.len());
        let next_page_token =
            from.filter(|_| end < known.len()).map(|from| format!("{from}-{end}")).unwrap_or_default();
        Ok(Window { ids, others: known.len() - covered.len(), next_page_token, after })
    }
}

impl Link {
    /// Those that the agent still has, as the caller may see them.
    async fn fetch(mut self, context: &CallContext, ids: Vec<String>, filter: &TaskFilter) -> Result<Vec<Task>> {
        let headers = self.depart(context).await?;
        let get = |id| {
            let query = TaskQuery { id, history_length: filter.history_length, ..TaskQuery::default() };
            self.send(context, Params::GetTask(query).into(), headers.clone())
        };
        let answers: Vec<_> = stream::iter(ids).map(get).buffered(FETCHES_AT_ONCE).collect().await;
        let task = |answer: Result<Reply>| match answer.map(|reply| reply.outcome) {
            Ok(Outcome::Task(task)) if filter.include_artifacts => Some(Ok(task)),
            Ok(Outcome::Task(task)) => Some(Ok(Task { artifacts: Vec::new(), ..task })),
            Err(error) if error.kind != ErrorKind::TaskNotFound => Some(Err(error)),
            _ => None,
        };
        let tasks = answers.into_iter().filter_map(task).collect::<Result<_>>();
        let answer = tasks.map(|tasks| Outcome::Tasks(TaskPage { tasks, ..TaskPage::default() }).into());
        match self.finish(answer).await?.outcome {
            Outcome::Tasks(page) => Ok(page.tasks),
            _ => Ok(Vec::new()),
        }
    }
}

impl Window {
    fn page(self, mut tasks: Vec<Task>, filter: &TaskFilter) -> Reply {
        let changed = |task: &Task| task.status.timestamp.parse::<Timestamp>().ok();
        tasks.retain(|task| {
            [TaskState::Unspecified, task.status.state].contains(&filter.status) && changed(task) >= self.after
        });
        tasks.sort_by_key(|task| std::cmp::Reverse(changed(task)));
        let (page_size, total_size) = (filter.page_size.unwrap_or(USUAL_PAGE_SIZE), (self.others + tasks.len()) as u32);
        let page =
            TaskPage { tasks, next_page_token: self.next_page_token, page_size, total_size, ..TaskPage::default() };
        Outcome::Tasks(page).into()
    }
}
