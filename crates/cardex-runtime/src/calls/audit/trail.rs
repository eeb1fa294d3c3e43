//! Gathers one call's record, and hands it in when it is dropped, so that no way out of a call leaves none.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use cardex_a2a::{Error, Result};
use cardex_catalog::{Caller, EntryName, GroupId, VersionEntry};
use compact_str::CompactString;

use super::{CallOutcome, CallRecord};
use crate::calls::passage::Errand;
use crate::calls::peers::Peer;
use crate::calls::{CallContext, Pipeline};
use crate::governance::{Refusal, Report};

/// A longer id is left out.
const ID_BYTES: usize = 512;

pub(in crate::calls) struct Trail {
    pub pipeline: Arc<Pipeline>,
    pub caller: Caller,
    pub record: CallRecord,
    target: Subject,
    started: Instant,
    /// Until the reply began.
    latency: Option<Duration>,
}

enum Subject {
    /// No agent of it was chosen.
    Group(GroupId),
    Unresolved(EntryName),
    Found(Arc<Peer>),
}

impl Trail {
    /// No call begins that could not be recorded.
    pub fn begin(pipeline: &Arc<Pipeline>, context: &CallContext, errand: Errand) -> Result<Self> {
        pipeline.ledger.require_room()?;
        let target = Subject::Unresolved(EntryName::new(&errand.target.group, &errand.target.artifact, None));
        let mut trail = Self::new(pipeline, context, target, errand.operation);
        trail.record.tool = errand.tool.into();
        Ok(trail)
    }

    /// For a call to a skill that reaches none of the group's agents.
    pub fn begin_in(pipeline: &Arc<Pipeline>, context: &CallContext, group: &GroupId, operation: &str) -> Result<Self> {
        pipeline.ledger.require_room()?;
        Ok(Self::new(pipeline, context, Subject::Group(group.clone()), operation))
    }

    pub fn refuse_in(
        pipeline: &Arc<Pipeline>,
        context: &CallContext,
        group: &GroupId,
        operation: &str,
        error: Error,
    ) -> Error {
        match Self::begin_in(pipeline, context, group, operation) {
            Ok(mut trail) => trail.refuse(error),
            Err(full) => full,
        }
    }

    fn new(pipeline: &Arc<Pipeline>, context: &CallContext, target: Subject, operation: &str) -> Self {
        let trace = context.traceparent.as_ref().and_then(|parent| parent.to_str().ok()?.get(3..35));
        let record = CallRecord {
            operation: operation.into(),
            skill: context.skill.clone().unwrap_or_default(),
            trace: trace.unwrap_or_default().into(),
            ..CallRecord::default()
        };
        pipeline.ledger.expect();
        let (pipeline, caller) = (pipeline.clone(), context.caller.clone());
        Self { pipeline, caller, record, target, started: Instant::now(), latency: None }
    }

    pub fn found(&mut self, peer: &Arc<Peer>, entry: &VersionEntry) {
        (self.target, self.record.version) = (Subject::Found(peer.clone()), CompactString::new(&*entry.version.id));
    }

    pub fn name_task(&mut self, task: &str, context: &str) {
        if task.len().max(context.len()) <= ID_BYTES {
            (self.record.task, self.record.context) = (task.into(), context.into());
        }
    }

    pub fn answered(&mut self) {
        self.latency.get_or_insert_with(|| self.started.elapsed());
        self.record.outcome = CallOutcome::Ok;
    }

    pub fn end(&mut self, outcome: CallOutcome, reason: &str) {
        (self.record.outcome, self.record.reason) = (outcome, reason.into());
    }

    pub fn refuse(&mut self, error: Error) -> Error {
        self.end(CallOutcome::Refused, error.kind.reason());
        error
    }

    pub fn refuse_by_rule(&mut self, refusal: Refusal) -> Error {
        self.end(CallOutcome::Refused, refusal.stage.name());
        self.record.rule = CompactString::new(&refusal.rule);
        self.report(&refusal.report);
        refusal.into()
    }

    /// It may be given again as it grows.
    pub fn report(&mut self, report: &Report) {
        if let Some(policy) = report.policy.as_ref().filter(|_| self.record.rule.is_empty()) {
            self.record.rule = CompactString::new(policy);
        }
        if report.notes.len() > self.record.notes.len() {
            self.record.notes.clone_from(&report.notes);
        }
    }

    pub fn opened(&mut self) {
        let outcome = std::mem::replace(&mut self.record.outcome, CallOutcome::Opened);
        self.hand_in(None);
        self.record.outcome = outcome;
    }

    fn hand_in(&mut self, counted_latency: Option<Duration>) {
        (self.record.at, self.record.micros) =
            (self.pipeline.ledger.next_time(), self.started.elapsed().as_micros() as u64);
        let target = match &self.target {
            Subject::Group(group) => super::reading::prefix_of(group).into(),
            Subject::Unresolved(name) => name.to_string().into(),
            Subject::Found(peer) => peer.name.clone(),
        };
        self.pipeline.ledger.add(&self.caller, target, &self.record, counted_latency);
    }
}

impl Drop for Trail {
    fn drop(&mut self) {
        let mut counted_latency = None;
        if let Subject::Found(peer) = &self.target {
            let latency = *counted_latency.insert(self.latency.unwrap_or_else(|| self.started.elapsed()));
            peer.figures.lock().unwrap_or_else(PoisonError::into_inner).count(self.record.outcome, latency);
        }
        self.hand_in(counted_latency);
        self.pipeline.ledger.settle();
    }
}
