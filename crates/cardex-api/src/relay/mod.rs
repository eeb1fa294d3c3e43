//! Hands a request to the call pipeline, for every face by which an agent can be called.

mod address;
mod card;

pub(crate) use address::Address;
pub(crate) use card::{card, interfaces, workflow_card};
use cardex_a2a::{Outcome, Protocol, Reply, Request};
use cardex_runtime::calls::{CallContext, HOPS_HEADER, TRACEPARENT_HEADER, TRACESTATE_HEADER, in_protocol};
use http::{HeaderName, HeaderValue};

use crate::http::Call;

/// With the value `true`, it lets a skill's address send a message again that may have been acted on.
const REPEATABLE_HEADER: HeaderName = HeaderName::from_static("x-cardex-repeatable");

pub(crate) struct Relay<'a> {
    pub call: &'a Call<'a>,
    /// `None` on gRPC, where the request's tenant is the address.
    pub address: Option<Address>,
}

impl cardex_a2a::Handler for Relay<'_> {
    async fn handle(&self, request: Request, protocol: Protocol) -> cardex_a2a::Result<Reply> {
        let (call, pipeline, by_tenant) = (self.call, &self.call.app.pipeline, self.address.is_none());
        let by_tenant =
            by_tenant.then(|| Address::of_tenant(tenant(call, &request))).transpose().map_err(in_protocol)?;
        let address = self.address.as_ref().or(by_tenant.as_ref()).expect("it is one or the other");
        let mut context = CallContext { protocol, ..context(call) };
        let mut reply = match address {
            Address::Agent(name) => pipeline.call(&context, name, request).await?,
            Address::Skill(group, skill) => {
                context.skill = Some(skill.into());
                Box::pin(pipeline.call_skill(&context, group, request)).await?
            }
        };
        if let Outcome::Card(card) = &mut reply.outcome {
            card::point_at(call.app, &call.base_url(), address, card);
        }
        Ok(reply)
    }
}

/// Empty if a gRPC request is for the registry itself.
pub(crate) fn tenant<'a>(call: &'a Call, request: &'a Request) -> &'a str {
    let default = call.app.settings.gateway.default_tenant.as_deref();
    default.filter(|_| request.tenant.is_empty()).unwrap_or(&request.tenant)
}

pub(crate) fn context(call: &Call) -> CallContext {
    let headers = &call.head.headers;
    CallContext {
        hops: call.header(HOPS_HEADER).and_then(|hops| hops.parse().ok()).unwrap_or(0),
        traceparent: headers.get(TRACEPARENT_HEADER).filter(|parent| is_traceparent(parent)).cloned(),
        tracestate: headers.get(TRACESTATE_HEADER).filter(|state| state.len() <= 512).cloned(),
        token: call.app.auth.exchangeable_token(call),
        repeatable: call.header(REPEATABLE_HEADER).is_some_and(|value| value.eq_ignore_ascii_case("true")),
        ..CallContext::new(call.caller.clone())
    }
}

/// Four fields of hexadecimal digits, as W3C Trace Context has them.
fn is_traceparent(value: &HeaderValue) -> bool {
    let fields = value.as_bytes().split(|byte| *byte == b'-');
    fields.map(|field| field.iter().all(u8::is_ascii_hexdigit).then_some(field.len())).eq([2, 32, 16, 2].map(Some))
}
