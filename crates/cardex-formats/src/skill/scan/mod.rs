//! Looks through the files of a skill for secrets, and for instructions that are hidden or turn an agent on its user.

pub(crate) mod hidden;
pub(crate) mod instructions;
pub(crate) mod secrets;

use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

use super::File;
use crate::Problem;

const MAX_FINDINGS: usize = 200;
/// How often one rule is reported in one file.
const MAX_PER_RULE: usize = 20;

/// It never repeats the text that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub class: FindingClass,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    pub detail: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingClass {
    Secret,
    Vulnerability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}

/// What a rule found, and at which byte of the text that it was given.
struct Hit {
    offset: usize,
    severity: Severity,
    detail: &'static str,
}

impl Finding {
    /// The others are warnings.
    pub fn blocks(&self) -> bool {
        self.severity <= Severity::High
    }

    pub fn problem(&self) -> Problem {
        Problem::new(&self.path, format!("{}, line {}: {}", self.path, self.line, self.detail)).at(self.line, 1)
    }
}

pub(super) fn scan(files: &[File]) -> Vec<Finding> {
    let mut findings: Vec<_> = files.iter().flat_map(scan_file).collect();
    findings.sort_by_key(|finding| finding.severity);
    findings.truncate(MAX_FINDINGS);
    findings
}

fn scan_file(file: &File) -> Vec<Finding> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&file.bytes);
    // Any character turns up in an image by chance.
    let is_binary = malformed && text.contains('\0') && !file.path.to_lowercase().ends_with(".md");
    let concealed = if is_binary { hidden::opaque(&file.bytes) } else { hidden::characters(&text) };
    // An invisible character inside a word must not defeat the other rules.
    let visible = hidden::visible(&text);
    let plain = if is_binary { &file.bytes } else { visible.as_bytes() };

    let mut findings = Vec::new();
    for (class, text, mut hits) in [
        (FindingClass::Secret, plain, secrets::find(plain)),
        (FindingClass::Vulnerability, text.as_bytes(), concealed),
        (FindingClass::Vulnerability, plain, instructions::find(plain)),
    ] {
        hits.sort_by_key(|hit| hit.offset);
        let (mut line, mut counted) = (1, 0);
        for Hit { offset, severity, detail } in hits {
            line += memchr::memchr_iter(b'\n', &text[counted..offset]).count();
            counted = offset;
            findings.push(Finding { class, severity, path: file.path.clone(), line, detail });
        }
    }
    findings.dedup();
    findings
}

/// Classes and word boundaries are ASCII, which keeps the search on the fast engines whatever the text is.
pub(crate) fn pattern(source: &str) -> Regex {
    RegexBuilder::new(source).unicode(false).build().expect("the scanner's patterns are valid")
}
