//! The stages of a call after its admission.

use std::sync::Arc;

use cardex_a2a::Event;
use http::HeaderMap;

use super::credentials::{self, Slot};
use super::inspection::{Checks, Content, Stream};
use super::plan::Plan;
use super::quotas::Place;
use super::{Refusal, Report};

/// A call that may go on. It holds its place in each concurrency quota until it is dropped.
#[derive(Default)]
pub struct Admission {
    plan: Option<Arc<Plan>>,
    report: Report,
    _places: Vec<Place>,
    attached: Vec<Arc<Slot>>,
    stream: Option<Box<Stream>>,
}

impl Admission {
    pub(super) fn new(plan: Arc<Plan>, report: Report, places: Vec<Place>) -> Self {
        Self { plan: Some(plan), report, _places: places, attached: Vec::new(), stream: None }
    }

    pub fn report(&self) -> &Report {
        &self.report
    }

    /// If not, the request need not be parsed for [`Self::inspect_request`].
    pub fn inspects_requests(&self) -> bool {
        of_requests(&self.plan).is_some()
    }

    pub fn inspects_replies(&self) -> bool {
        of_replies(&self.plan).is_some()
    }

    pub async fn inspect_request(&mut self, request: &mut impl Content) -> Result<(), Refusal> {
        let Some(checks) = of_requests(&self.plan) else { return Ok(()) };
        checks.inspect(request, &mut self.report).await.map_err(|refusal| refusal.after(&self.report))
    }

    /// Adds the credentials for `url`, and the token that says who called. The request must follow no redirect.
    /// `bearer` is the caller's own bearer token, which is only ever exchanged.
    pub async fn attach(&mut self, url: &str, bearer: Option<&str>, headers: &mut HeaderMap) -> Result<(), Refusal> {
        let Some(plan) = self.plan.as_ref().filter(|plan| !plan.supplies.is_empty()) else { return Ok(()) };
        let attached = Box::pin(credentials::attach(&plan.supplies, url, bearer, headers)).await;
        self.attached = attached.map_err(|refusal| refusal.after(&self.report))?;
        Ok(())
    }

    /// To be called when the target answers 401, so that a later call gets new tokens.
    pub fn credentials_refused(&self) {
        self.attached.iter().for_each(|slot| slot.doubt());
    }

    /// For a whole reply or error, and for each message of an MCP stream.
    pub async fn inspect_reply(&mut self, reply: &mut impl Content) -> Result<(), Refusal> {
        let Some(checks) = of_replies(&self.plan) else { return Ok(()) };
        checks.inspect(reply, &mut self.report).await.map_err(|refusal| refusal.after(&self.report))
    }

    /// The events to pass on now. Text that may be the start of a match is held back.
    pub async fn inspect_event(&mut self, event: Event) -> Result<Vec<Event>, Refusal> {
        self.pass(Some(event)).await
    }

    /// What is still held back when a stream ends.
    pub async fn flush(&mut self) -> Result<Vec<Event>, Refusal> {
        self.pass(None).await
    }

    async fn pass(&mut self, event: Option<Event>) -> Result<Vec<Event>, Refusal> {
        let Some(checks) = of_replies(&self.plan) else { return Ok(Vec::from_iter(event)) };
        let passed = Box::pin(self.stream.get_or_insert_default().pass(checks, event, &mut self.report)).await;
        passed.map_err(|refusal| {
            // What was held back is part of what is refused.
            self.stream = None;
            refusal.after(&self.report)
        })
    }
}

fn of_requests(plan: &Option<Arc<Plan>>) -> Option<&Checks> {
    plan.as_ref()?.requests.as_ref()
}

fn of_replies(plan: &Option<Arc<Plan>>) -> Option<&Checks> {
    plan.as_ref()?.replies.as_ref()
}
