//! Finds secrets, personal data and injected instructions in text. Text that holds none is read in one pass.

mod personal;
mod plain;
mod scanner;

use std::ops::Range;

pub use scanner::Scanner;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What to look for. `personal` stands for all that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Detector {
    Secrets,
    Injection,
    Personal,
    Email,
    Phone,
    Card,
    Iban,
    UsSsn,
    BrCpf,
    EsDni,
    CnResidentId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    /// Never [`Detector::Personal`].
    pub detector: Detector,
    /// Such as `a GitHub token`.
    pub detail: &'static str,
    /// The bytes to redact.
    pub range: Range<usize>,
    /// All the bytes that it takes to recognise it.
    pub extent: Range<usize>,
}

impl Detector {
    pub fn name(self) -> &'static str {
        let names = "secrets injection personal email phone card iban us-ssn br-cpf es-dni cn-resident-id";
        names.split(' ').nth(self as usize).unwrap_or_default()
    }

    pub fn includes(self, other: Self) -> bool {
        self == other || (self == Self::Personal && other > self)
    }
}

/// That part of the text with the hits cut out, and a mark where each began. They are in order of their start.
pub fn redacted(text: &str, part: Range<usize>, hits: &[Hit]) -> String {
    let (mut kept, mut next) = (String::new(), part.start);
    for Hit { range, detector, .. } in hits.iter().filter(|hit| hit.range.start < part.end) {
        if range.start >= next {
            kept.extend([&text[next..range.start], "[redacted:", detector.name(), "]"]);
        }
        next = next.max(range.end.min(part.end));
    }
    kept + &text[next..part.end]
}

#[cfg(test)]
mod tests;
