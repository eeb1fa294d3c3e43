//! One call's way through access and governance, whatever protocol it speaks.

use std::sync::Arc;

use cardex_a2a::{Error, ErrorKind, Result};
use cardex_catalog::{Action, Caller, EntryName, Reader, Resource, VersionEntry};
use http::HeaderMap;

use super::audit::{CallOutcome, Trail};
use super::errors::{is_failure, naming, was_unsent};
use super::peers::{InHand, Peer};
use super::{CallContext, HOPS_HEADER, Pipeline, TRACEPARENT_HEADER, TRACESTATE_HEADER, in_protocol};
use crate::governance::{Admission, Content, Facts, Refusal};

const HOP_LIMIT: u32 = 8;

/// A call that has been admitted. It is recorded when this is dropped.
pub(super) struct Passage {
    pub trail: Trail,
    pub entry: Arc<VersionEntry>,
    pub admission: Admission,
    peer: Arc<Peer>,
    in_hand: Option<InHand>,
}

/// What is asked of a target.
#[derive(Clone, Copy)]
pub(super) struct Errand<'a> {
    pub target: &'a EntryName,
    pub operation: &'a str,
    pub tool: &'a str,
}

impl Passage {
    /// Resolves the target, and asks the caller's rights, the policies and the quotas. A refusal is recorded.
    pub async fn admit(
        pipeline: &Arc<Pipeline>,
        context: &CallContext,
        errand: Errand<'_>,
        resolve: impl Fn(Reader) -> cardex_catalog::Result<Arc<VersionEntry>>,
    ) -> Result<Self> {
        let (mut trail, server) = (Trail::begin(pipeline, context, errand)?, Caller::UNRESTRICTED);
        let caller = if context.calls_off { &server } else { &context.caller };
        let (view, entry) = pipeline.catalog.look_up(|view| resolve(view.reader(caller))).await;
        let (reader, entry) = (view.reader(caller), entry.map_err(|error| trail.refuse(in_protocol(error)))?);
        let peer = pipeline.peers.of(&entry.scope);
        trail.found(&peer, &entry);
        reader
            .require(Action::Call, Resource::Artifact(&entry.scope))
            .map_err(|error| trail.refuse(in_protocol(error)))?;
        if context.hops >= HOP_LIMIT {
            let message = format!("the call to {} has passed a registry {HOP_LIMIT} times", errand.target);
            return Err(trail.refuse(Error::unsupported(message)));
        }
        let (skill, Errand { operation, tool, .. }) = (context.skill.as_deref().unwrap_or_default(), errand);
        let facts = Facts { caller: &context.caller, target: &entry, operation, skill, tool };
        let admitted = pipeline.governance.admit(&view, facts, context.tab.as_ref()).await;
        let admission = admitted.map_err(|refusal| trail.refuse_by_rule(refusal))?;
        Ok(Self { trail, entry, admission, peer, in_hand: None })
    }

    pub async fn inspect_request(&mut self, request: &mut impl Content) -> Result<()> {
        if self.admission.inspects_requests() {
            let inspected = Box::pin(self.admission.inspect_request(request)).await;
            self.governed(inspected)?;
        }
        Ok(())
    }

    pub async fn inspect_reply(&mut self, reply: &mut impl Content) -> Result<()> {
        if self.admission.inspects_replies() {
            let inspected = Box::pin(self.admission.inspect_reply(reply)).await;
            self.governed(inspected)?;
        }
        Ok(())
    }

    /// The headers of a request to `url`: the count of hops, the trace and the credentials.
    pub async fn headers(&mut self, context: &CallContext, url: &str) -> Result<HeaderMap> {
        let mut headers = HeaderMap::with_capacity(12);
        headers.insert(HOPS_HEADER, (context.hops + 1).into());
        if let Some(parent) = &context.traceparent {
            headers.insert(TRACEPARENT_HEADER, parent.clone());
            headers.extend(context.tracestate.clone().map(|state| (TRACESTATE_HEADER, state)));
        }
        let token = context.token.as_ref().and_then(|token| token.to_str().ok());
        let attached = self.admission.attach(url, token, &mut headers).await;
        self.governed(attached).map(|()| headers)
    }

    /// From now on the target has the call in hand.
    pub fn hand_over(&mut self) {
        let pipeline = &self.trail.pipeline;
        self.in_hand = Some(pipeline.peers.hand_to(&self.peer, &pipeline.settings));
    }

    pub fn answered(&mut self) {
        self.served();
        self.trail.answered();
    }

    /// The target works. Of a stream, only its end shows that.
    pub fn served(&self) {
        self.peer.answered();
    }

    /// Takes note of the target's error, and returns it as the caller may see it.
    pub async fn failed(&mut self, mut error: Error) -> Error {
        // A target that turns our credentials down is of no more use than one that is broken.
        if is_failure(&error) || error.kind == ErrorKind::Unauthenticated {
            self.peer.failed(&self.trail.pipeline.settings);
            self.trail.end(CallOutcome::Failed, error.kind.reason());
        } else {
            self.answered();
            self.trail.end(CallOutcome::Error, error.kind.reason());
        }
        if error.kind == ErrorKind::Unauthenticated {
            self.admission.credentials_refused();
        }
        super::push::conceal_tickets(&mut error);
        // Any other kind of error can come as a reply, in the target's words.
        if !was_unsent(&error)
            && let Err(refusal) = self.inspect_reply(&mut error).await
        {
            return refusal;
        }
        naming(&self.peer.name, error)
    }

    /// A refusal because of what the target is, such as one that cannot be reached in any way that we know.
    pub fn unfit(&mut self, error: Error) -> Error {
        self.trail.refuse(naming(&self.peer.name, error))
    }

    pub fn governed<T>(&mut self, result: Result<T, Refusal>) -> Result<T> {
        result.map_err(|refusal| self.trail.refuse_by_rule(refusal))
    }

    /// Whether the policies would allow this caller some other call to the target.
    pub fn allows(&self, operation: &str, tool: &str) -> bool {
        let Trail { pipeline, caller, record, .. } = &self.trail;
        let facts = Facts { caller, target: &self.entry, operation, skill: &record.skill, tool };
        pipeline.governance.allows(&pipeline.catalog.view(), facts)
    }

    /// For each step of a stream, which may outlive the caller's rights.
    pub fn confirm(&mut self) -> Result<()> {
        let (view, scope, record) = (self.trail.pipeline.catalog.view(), &self.entry.scope, &self.trail.record);
        let reader = view.reader(&self.trail.caller);
        let current = reader.artifact(&scope.group, &scope.id);
        if current.is_ok_and(|entry| reader.may(Action::Call, Resource::Artifact(&entry.scope)))
            && self.allows(&record.operation, &record.tool)
        {
            return Ok(());
        }
        let message = format!("the right to call {} has been withdrawn", self.peer.name);
        Err(self.trail.refuse(Error::new(ErrorKind::Forbidden, message)))
    }

    /// Records a stream as soon as it runs, since a crash would lose a record that waited for its end.
    pub fn opened(&mut self) {
        self.trail.report(self.admission.report());
        self.trail.opened();
    }
}

impl Drop for Passage {
    fn drop(&mut self) {
        self.trail.report(self.admission.report());
    }
}
