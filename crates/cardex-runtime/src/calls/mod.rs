//! The one way to call an agent: resolve it, check access, and send in its own binding and version.

mod context;
mod egress;
mod errors;
mod hosted;
mod seal;
mod settings;
mod target;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cardex_a2a::{Error, ErrorKind, Outcome, Params, Reply, Request, Result};
use cardex_catalog::query::{Discovery, Paging};
use cardex_catalog::{Action, Caller, Catalog, EntryName, GroupId, Resource, VersionExpression, VersionPath};
use cardex_formats::ArtifactType;
pub use context::{CallContext, CallError};
pub use egress::Egress;
pub use errors::in_protocol;
use futures_util::{StreamExt, TryStreamExt, stream};
pub use hosted::Hosted;
use http::{HeaderMap, HeaderName};
use seal::Seal;
pub use settings::GatewaySettings;
pub use target::Target;

use crate::Stop;
use crate::outbound::Outbound;

const REPLY_LIMIT: Duration = Duration::from_secs(300);
/// Counts the registries that a call has passed, so that one which comes round again is cut.
pub const HOPS_HEADER: HeaderName = HeaderName::from_static("x-cardex-hops");
const HOP_LIMIT: u32 = 8;

pub struct Pipeline {
    catalog: Arc<Catalog>,
    egress: Egress,
    hosted: OnceLock<Arc<dyn Hosted>>,
    stop: Stop,
}

impl Pipeline {
    pub fn new(catalog: Arc<Catalog>, outbound: Outbound, _settings: &GatewaySettings, stop: Stop) -> Arc<Self> {
        Arc::new(Self { catalog, egress: Egress::new(outbound), hosted: OnceLock::new(), stop })
    }

    /// Set once, at the start. What is hosted should hold this pipeline by a `Weak`.
    pub fn host(&self, hosted: Arc<dyn Hosted>) {
        assert!(self.hosted.set(hosted).is_ok(), "there is one kind of hosted agent");
    }

    /// Stores the record of calls until the server stops.
    pub async fn tend(self: Arc<Self>) {
        self.stop.requested().await;
    }

    /// The agents in these groups that match and that the caller may call, in the order in which to try them:
    /// those that are healthy and not failing come first, and take turns. The query's type and group are ignored.
    pub fn candidates(&self, caller: &Caller, groups: &[GroupId], query: &Discovery) -> Vec<EntryName> {
        let view = self.catalog.view();
        let reader = view.reader(caller);
        let types: Vec<_> =
            self.hosted.get().map(|it| it.artifact_type()).into_iter().chain([ArtifactType::AgentCard]).collect();
        let within = |group: &GroupId| {
            let query =
                Discovery { artifact_type: None, any_of_types: &types, group: Some(group.clone()), ..query.clone() };
            reader.discover(&query, &Paging::ALL).items
        };
        let usable =
            groups.iter().flat_map(within).filter(|it| reader.may(Action::Call, Resource::Artifact(&it.scope)));
        usable.map(|entry| entry.scope.name()).collect()
    }

    /// Calls a registered agent. The ids in the reply hold for this caller and agent, on any replica and after a restart.
    /// An agent that cannot stream answers a streaming send with one event.
    pub async fn call(
        self: &Arc<Self>,
        context: &CallContext,
        name: &EntryName,
        mut request: Request,
    ) -> Result<Reply, CallError> {
        let (view, caller) = (self.catalog.view(), &context.caller);
        let reader = view.reader(caller);
        let refused = |error| CallError::unsent(in_protocol(error));
        let own_type = reader.artifact(&name.group, &name.artifact).map_err(refused)?.scope.artifact_type;
        let hosted = self.hosted.get().filter(|hosted| hosted.artifact_type() == own_type);
        let EntryName { group, artifact, version } = name.clone();
        let path = VersionPath { group, artifact, version: version.unwrap_or(VersionExpression::LATEST) };
        let entry = reader.discovered(hosted.map_or(ArtifactType::AgentCard, |_| own_type), &path).map_err(refused)?;
        reader.require(Action::Call, Resource::Artifact(&entry.scope)).map_err(refused)?;
        if context.hops >= HOP_LIMIT {
            return Err(CallError::unsent(Error::unsupported(format!(
                "the call to {name} has passed a registry {HOP_LIMIT} times"
            ))));
        }
        if let Some(hosted) = hosted {
            let context = CallContext { hops: context.hops + 1, ..context.clone() };
            return hosted.handle(entry, &context, request).await.map_err(CallError::sent);
        }
        // Without authentication all callers are one, and the agent's ids pass as they are.
        let seal = match *caller == Caller::UNRESTRICTED {
            true => None,
            false => Some(Seal::new(&self.catalog.seal_key().await.map_err(refused)?, &caller.name, name)),
        };
        seal.iter().try_for_each(|seal| seal.open(&mut request.params)).map_err(CallError::unsent)?;
        let headers = HeaderMap::from_iter([(HOPS_HEADER, (context.hops + 1).into())]);
        let sent = async { self.egress.ask(Target::of(&entry.version.content.description)?, request, headers).await };
        let mut reply = sent.await.map_err(|error| CallError {
            may_have_acted: error.kind != ErrorKind::Unreachable,
            error: errors::naming(name, error),
        })?;
        if let Some(seal) = seal {
            reply.outcome = seal.close(reply.outcome);
        }
        if let Outcome::Stream(events) = reply.outcome {
            let name = name.clone();
            reply.outcome = Outcome::Stream(events.map_err(move |error| errors::naming(&name, error)).boxed());
        }
        Ok(reply)
    }
}

impl Egress {
    /// The last stage alone. An agent that cannot stream is asked to answer whole, which becomes a stream of one event.
    pub async fn ask(&self, target: Target<'_>, mut request: Request, headers: HeaderMap) -> Result<Reply> {
        let wants_stream = request.params.operation().streams();
        request.params = match request.params {
            Params::Stream(send) if !target.streams => Params::Send(send),
            params => params,
        };
        let reply = tokio::time::timeout(REPLY_LIMIT, cardex_a2a::call(self, target.endpoint, &request, headers));
        let late = |_| Error::new(ErrorKind::TimedOut, format!("no reply came in {} seconds", REPLY_LIMIT.as_secs()));
        let mut reply = reply.await.map_err(late)??;
        reply.outcome = match reply.outcome {
            Outcome::Sent(event) if wants_stream => Outcome::Stream(stream::iter([Ok(event)]).boxed()),
            outcome => outcome,
        };
        Ok(reply)
    }
}
