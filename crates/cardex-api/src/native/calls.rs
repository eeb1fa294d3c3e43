//! The record of calls through the gateway, and each entry's figures over time.

use cardex_catalog::{Action, EntryName, Resource, Result};
pub use cardex_runtime::calls::audit::CallOutcome;
use cardex_runtime::calls::audit::{CallFilter, CallRecord, RecordedCall, Span, Targets};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::{millis, time};
use super::entries::ENTRY;
use super::openapi::Api;
use crate::http::{Access, Call, Response, reply};

const YEAR_MINUTES: usize = 366 * 24 * 60;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CallPage {
    /// Newest first. A page of a narrow search may be short, or empty, and yet have a next.
    pub calls: Vec<CallSummary>,
    /// The `cursor` of the next page, if there is one.
    pub next: Option<String>,
}

/// A text that does not apply is empty.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallSummary {
    /// When it ended.
    pub time: String,
    pub caller: String,
    /// `GROUP/ID`, or `GROUP/` for a call to a skill that reached no agent.
    pub entry: String,
    pub version: String,
    /// Such as `SendMessage` or `tools/call`.
    pub operation: String,
    pub skill: String,
    pub tool: String,
    pub outcome: CallOutcome,
    /// The code of the error, or what refused: `policy`, `quota`, `inspection` or `credential`.
    pub reason: String,
    /// The rule that refused, or else the policy that allowed.
    pub rule: String,
    /// Dry-run verdicts, and what inspection found.
    pub notes: Vec<String>,
    /// For a stream, until its end.
    pub duration_ms: f64,
    /// As the agent knows it.
    pub task_id: String,
    pub trace_id: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Traffic {
    pub step_seconds: u32,
    /// One for each step, oldest first.
    pub points: Vec<TrafficPoint>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrafficPoint {
    /// The start of the step.
    pub time: String,
    pub calls: u64,
    /// Those in which the target failed or gave an error.
    pub errors: u64,
    /// Those that the gateway did not let through.
    pub refused: u64,
    /// Of the calls that were let through, to within a fifth; absent if there were none.
    pub median_ms: Option<f64>,
    pub p95_ms: Option<f64>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/calls", Access::Admin, list)
        .named("listCalls", "Lists the calls through the gateway, allowed or not")
        .query::<String>("caller", "The caller's name")
        .query::<String>("entry", "GROUP or GROUP/ID")
        .query::<CallOutcome>("outcome", "By default all but opened")
        .query::<String>("since", "The earliest time, in RFC 3339")
        .query::<String>("until", "The time before which, in RFC 3339")
        .query::<u32>("limit", "At most 1000; by default 100")
        .query::<String>("cursor", "The last page's next")
        .returns::<CallPage>();
    api.add(Method::GET, &format!("{ENTRY}/traffic"), Access::Read, traffic)
        .named("getTraffic", "Gives an entry's calls, errors and latency over time")
        .query::<u32>("minutes", "How far back, up to a year; by default 60")
        .query::<u32>("points", "The most steps, up to 1000; by default 60")
        .returns::<Traffic>();
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let targets = match query.text("entry") {
        None => Targets::All,
        Some(entry) if entry.contains('/') => Targets::Entry(EntryName { version: None, ..entry.parse()? }),
        Some(group) => Targets::Group(group.replace("%2F", "/").parse()?),
    };
    let moment = |name| query.text(name).map(|text| millis(name, text)).transpose();
    let caller = query.text("caller").map(Into::into);
    let filter = CallFilter { caller, targets, since: moment("since")?, until: moment("until")? };
    let outcomes = CallOutcome::FINAL.into_iter().chain([CallOutcome::Opened]).map(|outcome| (outcome.name(), outcome));
    let outcome = query.choice("outcome", &Vec::from_iter(outcomes))?;
    let wanted =
        move |record: &CallRecord| outcome.map_or(record.outcome != CallOutcome::Opened, |it| it == record.outcome);
    let (from, limit) = (query.parsed("cursor")?.unwrap_or_default(), query.amount("limit", 100, 1..=1000)?);
    let found = call.app.pipeline.recorded_calls(filter, wanted, from, limit).await?;
    let calls = found.calls.into_iter().map(CallSummary::from).collect();
    reply::json(&CallPage { calls, next: found.next.map(|cursor| cursor.to_string()) })
}

async fn traffic(call: &Call<'_>) -> Result<Response> {
    let ((group, id), query) = (call.artifact_path()?, call.query());
    let scope = &call.reader().artifact(&group, &id)?.scope;
    call.reader().require(Action::Call, Resource::Artifact(scope))?;
    let (minutes, points) =
        (query.amount("minutes", 60, 1..=YEAR_MINUTES)? as u32, query.amount("points", 60, 1..=1000)? as u32);
    let step = minutes.div_ceil(points);
    let spans = call.app.pipeline.traffic(&scope.name(), step, minutes.div_ceil(step)).await?;
    reply::json(&Traffic { step_seconds: step * 60, points: spans.iter().map(TrafficPoint::from).collect() })
}

impl From<RecordedCall> for CallSummary {
    fn from(RecordedCall { caller, target, record, .. }: RecordedCall) -> Self {
        Self {
            time: time(record.at / 1000),
            caller: caller.to_string(),
            entry: target.to_string(),
            version: record.version.into(),
            operation: record.operation.into(),
            skill: record.skill.into(),
            tool: record.tool.into(),
            outcome: record.outcome,
            reason: record.reason.into(),
            rule: record.rule.into(),
            notes: record.notes.iter().map(ToString::to_string).collect(),
            duration_ms: record.micros as f64 / 1e3,
            task_id: record.task,
            trace_id: record.trace,
        }
    }
}

impl From<&Span> for TrafficPoint {
    fn from(span: &Span) -> Self {
        let [median_ms, p95_ms] =
            [0.5, 0.95].map(|share| span.quantile(share).map(|time| time.as_micros() as f64 / 1e3));
        Self {
            time: time(span.start),
            calls: span.total(|count| count.calls),
            errors: span.total(|count| count.failed),
            refused: span.total(|count| count.refused),
            median_ms,
            p95_ms,
        }
    }
}
