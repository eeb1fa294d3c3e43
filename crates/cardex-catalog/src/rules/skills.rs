//! What a skill has to pass, on every face.

use cardex_formats::Problem;
use cardex_formats::skill::{self, Finding, Skill};

use super::Reading;
use crate::error::and_more;
use crate::references::Loaded;
use crate::{Error, ErrorKind, Result};

/// The skill as an archive that any client can use. No rule lets in one that cannot be read, as it cannot be scanned.
pub(super) fn servable(mut document: Loaded) -> Result<Loaded> {
    if let Some(archive) = Skill::read(&document.bytes)?.repacked() {
        document.bytes = archive.into();
    }
    document.media_type = skill::MEDIA_TYPE.into();
    Ok(document)
}

/// Returns the findings as warnings, unless the level refuses the skill for them.
pub(super) async fn scan(level: Option<&str>, reading: &Reading) -> Result<Vec<Problem>> {
    if level == Some("NONE") {
        return Ok(Vec::new());
    }
    let bytes = reading.document.bytes.clone();
    let findings = tokio::task::spawn_blocking(move || Skill::read(&bytes).map(|skill| skill.findings())).await??;
    let blocking: Vec<_> = findings.iter().filter(|finding| finding.blocks()).map(Finding::problem).collect();
    let Some(first) = blocking.first().filter(|_| level != Some("WARN")) else {
        return Ok(findings.iter().map(Finding::problem).collect());
    };
    let others = and_more(&blocking);
    let message =
        format!("the scan refuses the skill: {}{others}; remove that, or set the SCANNING rule to WARN", first.message);
    Err(Error::new(ErrorKind::RuleViolation, message).with_problems(blocking))
}
