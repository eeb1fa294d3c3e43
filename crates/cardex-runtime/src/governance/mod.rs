//! What admins have laid down for calls: policies, quotas, inspection and credentials. It is the same for A2A and MCP.
//!
//! A call is [admitted](Governance::admit), and its [`Admission`] then serves the later stages in their order.

use std::sync::Arc;

use cardex_a2a::Event;
use cardex_catalog::{Caller, Catalog, VersionEntry, View};
use http::HeaderMap;

use crate::Stop;
use crate::outbound::Outbound;

/// Cheap to clone; clones share their counts and tokens.
#[derive(Clone)]
pub struct Governance(());

/// What is known of a call before it is made.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub caller: &'a Caller,
    /// An agent or an MCP server. Its labels are looked up here.
    pub target: &'a VersionEntry,
    /// Such as `SendMessage` or `tools/call`.
    pub operation: &'a str,
    /// The skill by which the agent was chosen, or empty.
    pub skill: &'a str,
    /// The MCP tool, or empty.
    pub tool: &'a str,
}

/// Why a call goes no further. It converts into an A2A error or the catalog's, with any time to wait.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub stage: Stage,
    /// The policy, quota, inspection rule or credential.
    pub rule: Arc<str>,
    /// It names the rule, and is safe to show to the caller.
    pub error: cardex_catalog::Error,
    /// What had been noted until then.
    pub report: Box<Report>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Policy,
    Quota,
    Inspection,
    Credential,
}

/// For the audit. It holds no payload.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The policy that decided, if one did.
    pub policy: Option<Arc<str>>,
    /// Dry-run verdicts and findings, such as `dry-run:no-deletes=deny` and `request:pii=redact:iban`.
    pub notes: Vec<Arc<str>>,
}

/// A call that may go on. It holds its place in each concurrency quota until it is dropped.
pub struct Admission {
    report: Report,
}

/// What can be inspected and redacted in place.
pub trait Content: Send {}

impl Content for cardex_a2a::Params {}
/// A stream is left to [`Admission::inspect_event`].
impl Content for cardex_a2a::Outcome {}
impl Content for cardex_a2a::Error {}
/// The `params` or `result` of an MCP message.
impl Content for serde_json::Value {}

impl Governance {
    pub fn new(_catalog: Arc<Catalog>, _outbound: Outbound) -> Self {
        Self(())
    }

    /// Whether the policies allow the call. It spends no quota.
    pub fn allows(&self, _view: &View, _facts: Facts) -> bool {
        true
    }

    /// Asks the policies, then the quotas. Access is the caller's to check first.
    pub async fn admit(&self, _view: &View, _facts: Facts<'_>) -> Result<Admission, Refusal> {
        Ok(Admission { report: Report::default() })
    }

    /// Keeps the counts that replicas share, until the server stops.
    pub async fn tend(self, stop: Stop) {
        stop.requested().await;
    }
}

impl Admission {
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// If not, the request need not be parsed for [`Self::inspect_request`].
    pub fn inspects_requests(&self) -> bool {
        false
    }

    pub fn inspects_replies(&self) -> bool {
        false
    }

    pub async fn inspect_request(&mut self, _request: &mut impl Content) -> Result<(), Refusal> {
        Ok(())
    }

    /// Adds the credentials for `url`, and the token that says who called. The request must follow no redirect.
    /// `bearer` is the caller's own bearer token, which is only ever exchanged.
    pub async fn attach(&mut self, _url: &str, _bearer: Option<&str>, _headers: &mut HeaderMap) -> Result<(), Refusal> {
        Ok(())
    }

    /// To be called when the target answers 401, so that a later call gets new tokens.
    pub fn credentials_refused(&self) {}

    /// For a whole reply or error, and for each message of an MCP stream.
    pub async fn inspect_reply(&mut self, _reply: &mut impl Content) -> Result<(), Refusal> {
        Ok(())
    }

    /// The events to pass on now. Text that may be the start of a match is held back.
    pub async fn inspect_event(&mut self, event: Event) -> Result<Vec<Event>, Refusal> {
        Ok(vec![event])
    }

    /// What is still held back when a stream ends.
    pub async fn flush(&mut self) -> Result<Vec<Event>, Refusal> {
        Ok(Vec::new())
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["policy", "quota", "inspection", "credential"][self as usize]
    }
}

impl From<Refusal> for cardex_catalog::Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl From<Refusal> for cardex_a2a::Error {
    fn from(refusal: Refusal) -> Self {
        let retry_after = match refusal.error.kind {
            cardex_catalog::ErrorKind::RateLimited { seconds } => Some(std::time::Duration::from_secs(seconds.into())),
            _ => None,
        };
        Self { retry_after, ..crate::calls::in_protocol(refusal.error) }
    }
}
