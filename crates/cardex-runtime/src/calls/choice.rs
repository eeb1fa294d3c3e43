//! Chooses among the agents that have a skill, and stays with the one that began a task or a context.

use std::sync::Arc;

use cardex_a2a::{Error, ErrorKind, Operation, Params, Reply, Request, Result};
use cardex_catalog::health::HealthState;
use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::{Action, Digest, EntryName, GroupId, Reader, Resource, VersionEntry, View};
use cardex_formats::{ArtifactType, KeyKind};

use super::audit::Trail;
use super::errors::is_failure;
use super::seal::{Route, Seal, no_such_task};
use super::{CallContext, CallError, Pipeline, Target, in_protocol};
use crate::governance::{Facts, Tab};

/// The most agents that one call tries.
const ATTEMPT_LIMIT: usize = 5;
/// Asking the policies about more would hold up the other requests of a thread.
const MANY_AGENTS: usize = 256;

impl Pipeline {
    /// The agents in these groups that match and that the caller may send a message, in the order in which to try them:
    /// those that are healthy and not failing come first, and take turns. The query's type and group are ignored.
    pub fn candidates(&self, context: &CallContext, groups: &[GroupId], query: &Discovery) -> Vec<EntryName> {
        let view = self.catalog.view();
        let mut ranked = self.ranked(view.reader(&context.caller), groups, query, None);
        let are_many = ranked.len() > MANY_AGENTS;
        let may_call = |entry: &&Arc<VersionEntry>| {
            let streams = Target::streams(&entry.version.content.description);
            self.may_call(&view, context, entry, if streams { Operation::Stream } else { Operation::Send })
        };
        cardex_catalog::aside_if(are_many, || ranked.retain(may_call));
        ranked.into_iter().map(|entry| entry.scope.name()).collect()
    }

    /// The agents behind a skill's address that the reader may see, oldest first.
    pub fn with_skill<'a>(&self, reader: Reader<'a>, group: &GroupId, skill: &str) -> Vec<&'a Arc<VersionEntry>> {
        self.matching(reader, group, &having(skill)).map(|(_, entry)| entry).collect()
    }

    /// Calls one of a group's agents that have `context.skill`.
    pub async fn call_skill(
        self: &Arc<Self>,
        context: &CallContext,
        group: &GroupId,
        request: Request,
    ) -> Result<Reply, CallError> {
        let mut chosen = self.choose(context, group, &request.params).await;
        // Another replica may have just published the first agent with this skill.
        if chosen.as_ref().is_err_and(|error| error.kind == ErrorKind::NotFound)
            && Box::pin(self.catalog.fresh_view()).await.is_ok()
        {
            chosen = Box::pin(self.choose(context, group, &request.params)).await;
        }
        let mut agents = match chosen {
            Ok(agents) => agents.into_iter(),
            Err(error) => {
                let operation = request.params.operation().name();
                return Err(CallError::unsent(Trail::refuse_in(self, context, group, operation, error)));
            }
        };
        let context = &CallContext { tab: (agents.len() != 1).then(Tab::default), ..context.clone() };
        if let Params::ListTasks(filter) = request.params {
            return Box::pin(self.list_skills_tasks(context, group, filter)).await.map_err(CallError::sent);
        }
        let (last, mut may_have_acted) = (agents.next_back().expect("there is an agent or an error"), false);
        for agent in agents {
            match Box::pin(self.call_by(Route::Skill, context, &agent, request.clone())).await {
                Err(failed) if may_try_another(context, &failed) => may_have_acted |= failed.may_have_acted,
                result => return result.map_err(|failed| failed.after(may_have_acted)),
            }
        }
        self.call_by(Route::Skill, context, &last, request).await.map_err(|failed| failed.after(may_have_acted))
    }

    /// The agents to try, in order. There is at least one, except for a list of tasks, which has its own.
    async fn choose(&self, context: &CallContext, group: &GroupId, params: &Params) -> Result<Vec<EntryName>> {
        let view = self.catalog.view();
        let reader = view.reader(&context.caller);
        reader.require(Action::Call, Resource::Registry).map_err(in_protocol)?;
        let keys = self.keys().await?;
        let owner = |id: &String| {
            let agent = Seal::claimed_agent(id)?;
            Seal::new(&keys, Route::Skill, context, group, &agent).opened(id)?;
            Some(vec![EntryName::new(group, &agent, None)])
        };
        let message = match params {
            Params::Send(send) | Params::Stream(send) => &send.message,
            Params::GetTask(query) | Params::CancelTask(query) | Params::Subscribe(query) => {
                return owner(&query.id).ok_or_else(no_such_task);
            }
            Params::CreatePush(config) => return owner(&config.task_id).ok_or_else(no_such_task),
            Params::GetPush(query) | Params::ListPush(query) | Params::DeletePush(query) => {
                return owner(&query.task_id).ok_or_else(no_such_task);
            }
            Params::ListTasks(_) => return Ok(Vec::new()),
            Params::GetExtendedCard(_) => return Err(Error::unsupported("a skill's address has no extended card")),
        };
        if let Some(task) = [&message.task_id].into_iter().chain(&message.reference_task_ids).find(|id| !id.is_empty())
        {
            return owner(task).ok_or_else(no_such_task);
        }
        if let Some(agent) = owner(&message.context_id) {
            return Ok(agent);
        }
        let skill = context.skill.as_deref().unwrap_or_default();
        let conversation = Some(&*message.context_id).filter(|id| !id.is_empty());
        let ranked = self.ranked(reader, std::slice::from_ref(group), &having(skill), conversation);
        let allowed = ranked.iter().filter(|target| self.may_call(&view, context, target, params.operation()));
        let mut allowed: Vec<_> = allowed.take(ATTEMPT_LIMIT).collect();
        if allowed.is_empty() {
            // The call to one of them is refused with the reason.
            let absent =
                || Error::new(ErrorKind::NotFound, format!("no agent in group '{group}' has the skill '{skill:.80}'"));
            allowed.push(ranked.first().ok_or_else(absent)?);
        }
        Ok(allowed.into_iter().map(|entry| entry.scope.name()).collect())
    }

    /// Whether the caller's rights and the policies allow it.
    fn may_call(&self, view: &View, context: &CallContext, target: &VersionEntry, operation: Operation) -> bool {
        let (caller, skill) = (&context.caller, context.skill.as_deref().unwrap_or_default());
        view.reader(caller).may(Action::Call, Resource::Artifact(&target.scope))
            && self.governance.allows(view, Facts { caller, target, operation: operation.name(), skill, tool: "" })
    }

    /// For a conversation that the caller named, the order among equals is the same each time and on every replica.
    fn ranked<'a>(
        &self,
        reader: Reader<'a>,
        groups: &[GroupId],
        query: &Discovery,
        conversation: Option<&str>,
    ) -> Vec<&'a Arc<VersionEntry>> {
        let mut found: Vec<_> = groups.iter().flat_map(|group| self.matching(reader, group, query)).collect();
        found.sort_by_cached_key(|(health, entry)| {
            let peer = self.peers.of(&entry.scope);
            let lot = conversation.map(|id| Digest::of(&[id.as_bytes(), &[0], peer.name.as_bytes()]).0);
            (peer.is_resting(), *health == HealthState::Down, !health.is_up(), lot, peer.load())
        });
        found.into_iter().map(|(_, entry)| entry).collect()
    }

    fn matching<'a>(
        &self,
        reader: Reader<'a>,
        group: &GroupId,
        query: &Discovery,
    ) -> impl Iterator<Item = (HealthState, &'a Arc<VersionEntry>)> + use<'a> {
        let hosted = self.hosted.get().map(|hosted| hosted.artifact_type());
        let types = [ArtifactType::AgentCard, hosted.unwrap_or(ArtifactType::AgentCard)];
        let query =
            Discovery { artifact_type: None, any_of_types: &types, group: Some(group.clone()), ..query.clone() };
        reader.discover(&query, &Paging::ALL).items.into_iter().filter_map(move |entry| {
            let latest = entry.latest.as_ref()?;
            let is_reachable =
                hosted == Some(entry.scope.artifact_type) || Target::of(&latest.version.content.description).is_ok();
            is_reachable.then(|| (reader.health_state(entry), latest))
        })
    }
}

fn having(skill: &str) -> Discovery<'_> {
    Discovery { with: vec![(KeyKind::Skill, skill)], ..Discovery::default() }
}

fn may_try_another(context: &CallContext, CallError { error, may_have_acted }: &CallError) -> bool {
    (is_failure(error) || error.kind == ErrorKind::RateLimited) && (context.repeatable || !may_have_acted)
}
