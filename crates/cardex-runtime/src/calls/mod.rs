//! The one way to call an agent: resolve it, check access, and send in its own binding and version.

mod egress;
mod errors;
mod seal;
mod target;

use std::time::Duration;

use cardex_a2a::{Error, ErrorKind, Outcome, Params, Reply, Request, Result};
use cardex_catalog::{Action, Caller, Catalog, EntryName, Resource};
pub use egress::Egress;
pub use errors::in_protocol;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderName};
use seal::Seal;
pub use target::Target;

use crate::outbound::Outbound;

/// How long an agent may take to answer, or to start a stream.
const REPLY_LIMIT: Duration = Duration::from_secs(300);
/// Counts the registries that a call has passed, so that one which comes round again is cut.
pub const HOPS_HEADER: HeaderName = HeaderName::from_static("x-cardex-hops");
const HOP_LIMIT: u32 = 8;

pub struct Pipeline {
    egress: Egress,
}

impl Pipeline {
    pub fn new(outbound: Outbound) -> Self {
        Self { egress: Egress::new(outbound) }
    }

    /// Calls a registered agent for a caller. `hops` is the [`HOPS_HEADER`] of the request that led here.
    pub async fn call(
        &self,
        catalog: &Catalog,
        caller: &Caller,
        name: &EntryName,
        mut request: Request,
        hops: u32,
    ) -> Result<Reply> {
        let view = catalog.view();
        let reader = view.reader(caller);
        let entry = Target::resolve(reader, name).map_err(in_protocol)?;
        reader.require(Action::Call, Resource::Artifact(&entry.scope)).map_err(in_protocol)?;
        if hops >= HOP_LIMIT {
            return Err(Error::unsupported(format!("the call to {name} has passed a registry {HOP_LIMIT} times")));
        }
        // Without authentication all callers are one, and the agent's ids pass as they are.
        let seal = match *caller == Caller::UNRESTRICTED {
            true => None,
            false => Some(Seal::new(&catalog.seal_key().await.map_err(in_protocol)?, &caller.name, name)),
        };
        seal.iter().try_for_each(|seal| seal.open(&mut request.params))?;
        let headers = HeaderMap::from_iter([(HOPS_HEADER, (hops + 1).into())]);
        let sent = async { self.send(Target::of(&entry.version.content.description)?, request, headers).await };
        let mut reply = sent.await.map_err(|error| errors::naming(name, error))?;
        if let Some(seal) = seal {
            reply.outcome = seal.close(reply.outcome);
        }
        if let Outcome::Stream(events) = reply.outcome {
            let name = name.clone();
            reply.outcome = Outcome::Stream(events.map_err(move |error| errors::naming(&name, error)).boxed());
        }
        Ok(reply)
    }

    /// The last stage alone. An agent that cannot stream is asked to answer whole, which becomes a stream of one event.
    pub async fn send(&self, target: Target<'_>, mut request: Request, headers: HeaderMap) -> Result<Reply> {
        let wants_stream = request.params.operation().streams();
        request.params = match request.params {
            Params::Stream(send) if !target.streams => Params::Send(send),
            params => params,
        };
        let reply =
            tokio::time::timeout(REPLY_LIMIT, cardex_a2a::call(&self.egress, target.endpoint, &request, headers));
        let late = |_| Error::new(ErrorKind::TimedOut, format!("no reply came in {} seconds", REPLY_LIMIT.as_secs()));
        let mut reply = reply.await.map_err(late)??;
        reply.outcome = match reply.outcome {
            Outcome::Sent(event) if wants_stream => Outcome::Stream(stream::iter([Ok(event)]).boxed()),
            outcome => outcome,
        };
        Ok(reply)
    }
}
