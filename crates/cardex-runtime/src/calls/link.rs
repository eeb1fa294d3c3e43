//! An admitted call to one agent, from its request to its reply.

use std::sync::Arc;

use cardex_a2a::{Event, Outcome, Params, Reply, Request, Result};
use cardex_catalog::{Caller, EntryName};
use http::HeaderMap;

use super::errors::{in_time, was_unsent};
use super::passage::{Errand, Passage};
use super::seal::{Route, Seal};
use super::{CallContext, CallError, Hosted, Pipeline, Target};

pub(super) struct Link {
    pub passage: Passage,
    pub route: Route,
    pub seal: Option<Seal>,
    pub hosted: Option<Arc<dyn Hosted>>,
}

impl Link {
    pub async fn open(
        pipeline: &Arc<Pipeline>,
        route: Route,
        context: &CallContext,
        name: &EntryName,
        operation: &str,
    ) -> Result<Self> {
        let errand = Errand { target: name, operation, tool: "" };
        let mut passage =
            Passage::admit(pipeline, context, errand, |reader| pipeline.resolve(reader, name).cloned()).await?;
        let hosted = pipeline.host_of(passage.entry.scope.artifact_type).cloned();
        // What is hosted tells callers apart by itself, and without authentication all callers are one.
        let seal = if route == Route::Agent && (hosted.is_some() || context.caller == Caller::UNRESTRICTED) {
            None
        } else {
            let keys = pipeline.keys().await.map_err(|error| passage.trail.refuse(error))?;
            Some(Seal::new(&keys, route, context, &name.group, &name.artifact))
        };
        Ok(Self { passage, route, seal, hosted })
    }

    pub async fn exchange(mut self, context: &CallContext, mut request: Request) -> Result<Reply, CallError> {
        self.prepare(context, &mut request.params).await.map_err(CallError::unsent)?;
        let headers = self.depart(context).await.map_err(CallError::unsent)?;
        let answer = self.send(context, request, headers).await;
        self.finish(answer).await
    }

    /// Gives the headers to send with.
    pub async fn depart(&mut self, context: &CallContext) -> Result<HeaderMap> {
        let (mut headers, entry) = (HeaderMap::new(), self.passage.entry.clone());
        if self.hosted.is_none() {
            let target = Target::of(&entry.version.content.description).map_err(|error| self.passage.unfit(error))?;
            headers = self.passage.headers(context, &target.endpoint.base()).await?;
        }
        self.passage.hand_over();
        Ok(headers)
    }

    pub async fn send(&self, context: &CallContext, request: Request, headers: HeaderMap) -> Result<Reply> {
        let (pipeline, entry) = (&self.passage.trail.pipeline, &self.passage.entry);
        if let Some(hosted) = &self.hosted {
            return hosted.handle(entry, &CallContext { hops: context.hops + 1, ..context.clone() }, request).await;
        }
        let target = Target::of(&entry.version.content.description)?;
        in_time(pipeline.settings.reply_seconds, pipeline.egress.ask(target, request, headers)).await
    }

    /// Makes the agent's answer into the caller's.
    pub async fn finish(mut self, answer: Result<Reply>) -> Result<Reply, CallError> {
        let Reply { mut outcome, extensions } = match answer {
            Ok(reply) => reply,
            Err(error) => {
                let may_have_acted = self.hosted.is_some() || !was_unsent(&error);
                return Err(CallError { may_have_acted, error: Box::pin(self.passage.failed(error)).await });
            }
        };
        if let Outcome::Stream(events) = outcome {
            self.passage.trail.answered();
            return Ok(Reply { outcome: Outcome::Stream(self.relay(events)), extensions });
        }
        self.passage.answered();
        match &mut outcome {
            Outcome::Sent(event) => self.note_ids(event),
            Outcome::Task(task) => self.passage.trail.name_task(&task.id, &task.context_id),
            _ => {}
        }
        self.passage.inspect_reply(&mut outcome).await.map_err(CallError::sent)?;
        self.restore_webhooks(&mut outcome);
        self.seal.iter().for_each(|seal| seal.close(&mut outcome));
        Ok(Reply { outcome, extensions })
    }

    pub fn note_ids(&mut self, event: &Event) {
        let (task, context) = event.ids();
        self.passage.trail.name_task(task, context);
    }

    async fn prepare(&mut self, context: &CallContext, params: &mut Params) -> Result<()> {
        self.seal.iter().try_for_each(|seal| seal.open(params)).map_err(|error| self.passage.trail.refuse(error))?;
        self.passage.inspect_request(params).await?;
        match super::push::webhook_in(params) {
            Some(config) => {
                Box::pin(self.divert(context, config)).await.map_err(|error| self.passage.trail.refuse(error))
            }
            None => Ok(()),
        }
    }
}
