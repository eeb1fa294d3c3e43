//! What a call brings with it beside its request, and how it can fail.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use cardex_a2a::{Error, Protocol};
use cardex_catalog::Caller;
use compact_str::CompactString;
use http::HeaderValue;

use crate::governance::Tab;

/// It has no `Debug`, since it may hold a token.
#[derive(Clone)]
pub struct CallContext {
    pub caller: Caller,
    /// How many registries the call has passed. Work that a call starts passes on the count that it was handed.
    pub hops: u32,
    /// For a step of a workflow: counts the outermost run and all that have been started within it.
    pub runs: Option<Arc<AtomicUsize>>,
    pub traceparent: Option<HeaderValue>,
    pub tracestate: Option<HeaderValue>,
    /// The token that the caller signed in with. It is never sent to an agent, only exchanged for another.
    pub token: Option<HeaderValue>,
    /// The skill that the agent was chosen for.
    pub skill: Option<CompactString>,
    /// Whether a message that may have been acted on may be sent to another agent.
    pub repeatable: bool,
    /// What the caller speaks, in whose version its push notifications are written.
    pub protocol: Protocol,
    /// For a call that may go to several agents.
    pub tab: Option<Tab>,
    /// It cancels a task that a run began. That must work also once the caller has lost its rights, so it takes none.
    pub calls_off: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{error}")]
pub struct CallError {
    pub error: Error,
    /// False if nothing reached the agent, so that the request is safe to send again or elsewhere.
    pub may_have_acted: bool,
}

impl CallContext {
    pub fn new(caller: Caller) -> Self {
        let (runs, traceparent, tracestate, token, skill, tab) = Default::default();
        Self {
            caller,
            hops: 0,
            runs,
            traceparent,
            tracestate,
            token,
            skill,
            repeatable: false,
            protocol: Protocol::JsonRpc,
            tab,
            calls_off: false,
        }
    }
}

impl CallError {
    pub(super) fn unsent(error: Error) -> Self {
        Self { error, may_have_acted: false }
    }

    pub(super) fn sent(error: Error) -> Self {
        Self { error, may_have_acted: true }
    }

    /// The last of several attempts answers for them all.
    pub(super) fn after(self, earlier_may_have_acted: bool) -> Self {
        Self { may_have_acted: self.may_have_acted || earlier_may_have_acted, ..self }
    }
}

impl From<CallError> for Error {
    fn from(failed: CallError) -> Self {
        failed.error
    }
}
