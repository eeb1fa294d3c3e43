//! What the pipeline is told for its reply and its audit.

use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::{Error, ErrorKind};

/// Bounds a record of the audit, however long a stream runs.
const NOTE_LIMIT: usize = 32;

/// Why a call goes no further. It converts into an A2A error or the catalog's, with any time to wait.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub stage: Stage,
    /// The policy, quota, inspection rule or credential.
    pub rule: Arc<str>,
    /// It names the rule, and is safe to show to the caller.
    pub error: Error,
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

impl Refusal {
    /// `what` completes a sentence that starts with the rule, such as "quota 'daily'".
    pub(super) fn new(stage: Stage, rule: &Arc<str>, kind: ErrorKind, what: impl std::fmt::Display) -> Self {
        let error = Error::new(kind, format!("{} '{rule}' {what}", stage.name()));
        Self { stage, rule: rule.clone(), error, report: Box::default() }
    }

    pub(super) fn after(self, report: &Report) -> Self {
        Self { report: Box::new(report.clone()), ..self }
    }
}

impl Report {
    pub(super) fn note(&mut self, note: String) {
        if self.notes.len() < NOTE_LIMIT && !self.notes.iter().any(|known| **known == note) {
            self.notes.push(note.into());
        }
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        ["policy", "quota", "inspection", "credential"][self as usize]
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl From<Refusal> for cardex_a2a::Error {
    fn from(refusal: Refusal) -> Self {
        let retry_after = match refusal.error.kind {
            ErrorKind::RateLimited { seconds } => Some(Duration::from_secs(seconds.into())),
            _ => None,
        };
        Self { retry_after, ..crate::calls::in_protocol(refusal.error) }
    }
}
