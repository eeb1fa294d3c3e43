//! Judges content by the rules in force.

use std::sync::Arc;

use cardex_formats::{ArtifactType, Problem, Unreadable};

use super::{Reading, RuleType, Rules, integrity, skills};
use crate::error::first_of;
use crate::records::{Artifact, State};
use crate::references::{Closure, Loaded};
use crate::{BranchId, Catalog, EntryName, Error, ErrorKind, GroupId, Reader, Result, Thing, VersionEntry};

/// A reply lists no more problems than this.
const PROBLEM_LIMIT: usize = 1000;

/// Everything in the catalog that a verdict rests on. The writer gathers it again, to see that the verdict still stands.
#[derive(PartialEq)]
pub(crate) struct Basis {
    caller: crate::Caller,
    rules: Rules,
    references: Closure,
    baselines: Vec<Baseline>,
}

/// A version that the new content must be compatible with.
struct Baseline {
    entry: Arc<VersionEntry>,
    references: Closure,
}

impl PartialEq for Baseline {
    fn eq(&self, other: &Self) -> bool {
        self.entry.version.content.hash == other.entry.version.content.hash && self.references == other.references
    }
}

impl Basis {
    pub fn gather(reader: Reader, group: &GroupId, artifact: Option<&Artifact>, reading: &Reading) -> Result<Self> {
        let rules = reader.view.rules_in_force(group, artifact);
        let depth = match rules.get(RuleType::Compatibility) {
            None | Some("NONE") => 0,
            Some(level) if level.ends_with("_TRANSITIVE") => usize::MAX,
            Some(_) => 1,
        };
        let published =
            artifact.into_iter().flat_map(|artifact| reader.view.on_branch(artifact.number, &BranchId::LATEST));
        let baseline = |entry: &Arc<VersionEntry>| {
            Ok(Baseline { entry: entry.clone(), references: reader.closure(&entry.version.content.references)? })
        };
        let baselines = published.filter(|entry| entry.version.state != State::Disabled).take(depth).map(baseline);
        Ok(Self {
            baselines: baselines.collect::<Result<_>>()?,
            references: reader.closure(&reading.content.references)?,
            caller: reader.caller.clone(),
            rules,
        })
    }
}

impl Reading {
    /// Every fault, as warnings for content that is stored all the same.
    pub fn warnings(&self) -> Vec<Problem> {
        self.unreadable.iter().chain(&self.problems).take(PROBLEM_LIMIT).cloned().collect()
    }

    /// It reads well here, but is served as it is, to clients that expect UTF-8.
    fn utf16_notice(&self) -> Option<Problem> {
        let is_utf16 = matches!(self.document.bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let notice = || Problem::new("", "it is JSON in UTF-16, which many clients cannot read; save it as UTF-8");
        (is_utf16 && self.document.media_type.contains("json")).then(notice)
    }

    fn check_validity(&self, level: Option<&str>) -> Result<Vec<Problem>> {
        let unreadable = self.unreadable.is_some();
        match level {
            None if unreadable && self.artifact_type == ArtifactType::AgentCard => {
                let message = format!("an Agent Card must be a JSON object: {}", self.warnings()[0].message);
                Err(Error::new(ErrorKind::Invalid(Thing::Content), message).with_problems(self.warnings()))
            }
            None if unreadable && matches!(self.artifact_type, ArtifactType::McpServer | ArtifactType::Endpoint) => {
                let problems = self.warnings();
                Err(Error::new(ErrorKind::Invalid(Thing::Content), &problems[0].message).with_problems(problems))
            }
            Some(level @ "SYNTAX_ONLY") if unreadable => Err(violation(RuleType::Validity, level, self.warnings())),
            Some(level @ "FULL") if unreadable || !self.problems.is_empty() => {
                Err(violation(RuleType::Validity, level, self.warnings()))
            }
            Some("NONE") => Ok(Vec::new()),
            _ => Ok(self.warnings()),
        }
    }
}

impl Catalog {
    /// Returns the warnings. `own` names the version that is being published, as far as that is known.
    pub(crate) async fn judge(&self, basis: &Basis, reading: &Reading, own: &EntryName) -> Result<Vec<Problem>> {
        if reading.artifact_type == ArtifactType::Workflow {
            Box::pin(self.judge_workflow(&basis.caller, reading.document.bytes.clone(), own)).await?;
        }
        let mut warnings = reading.check_validity(basis.rules.get(RuleType::Validity))?;
        warnings.extend(reading.utf16_notice());
        warnings.extend(self.check_embedded_card(reading).await?);
        if reading.artifact_type == ArtifactType::AgentSkill {
            warnings.extend(skills::scan(basis.rules.get(RuleType::Scanning), reading).await?);
        }
        if let Some(level) = basis.rules.get(RuleType::Integrity) {
            let problems = integrity::check(level, reading, own);
            if !problems.is_empty() {
                return Err(violation(RuleType::Integrity, level, problems));
            }
        }
        let level = basis.rules.get(RuleType::Compatibility).unwrap_or_default();
        let mut breaks = Vec::new();
        for Baseline { entry, references } in &basis.baselines {
            let (older, newer) = (self.load_version(entry, references).await?, reading.document.clone());
            let (artifact_type, owned_level) = (reading.artifact_type, level.to_owned());
            let found =
                tokio::task::spawn_blocking(move || find_breaks(artifact_type, &owned_level, &older, &newer)).await?;
            let version = &entry.version.id;
            match found {
                None => {
                    warnings.push(Problem::new(
                        "",
                        format!("compatibility was not checked: {artifact_type} has no checker"),
                    ));
                    break;
                }
                Some(Ok(found)) => breaks.extend(found.into_iter().map(|problem| Problem {
                    message: format!("{} (against version {version})", problem.message),
                    ..problem
                })),
                // For the AI types, content that cannot be read is itself a difference.
                Some(Err(error)) if is_ai_type(artifact_type) => {
                    breaks.push(Problem::new("/document", format!("{error} (against version {version})")))
                }
                Some(Err(error)) => {
                    let message = format!("the content cannot be compared with version {version}: {error}");
                    return Err(Error::new(ErrorKind::Incomparable, message));
                }
            }
            if breaks.len() >= PROBLEM_LIMIT {
                break;
            }
        }
        if breaks.is_empty() { Ok(warnings) } else { Err(violation(RuleType::Compatibility, level, breaks)) }
    }
}

/// `None` if the type has no checker.
fn find_breaks(
    artifact_type: ArtifactType,
    level: &str,
    older: &Loaded,
    newer: &Loaded,
) -> Option<Result<Vec<Problem>, Unreadable>> {
    let backward = (!level.starts_with("FORWARD")).then_some((older, newer, ""));
    let forward = (!level.starts_with("BACKWARD")).then_some((newer, older, "going back, "));
    let mut breaks = Vec::new();
    for (from, to, lead) in backward.into_iter().chain(forward) {
        match from.with_document(|from| to.with_document(|to| artifact_type.compare(from, to)))? {
            Ok(comparison) => breaks.extend(
                comparison.breaks().map(|change| Problem::new(&change.path, format!("{lead}{}", change.message))),
            ),
            Err(error) => return Some(Err(error)),
        }
    }
    Some(Ok(breaks))
}

fn is_ai_type(artifact_type: ArtifactType) -> bool {
    use ArtifactType::*;
    matches!(artifact_type, AgentCard | AgentSkill | Endpoint | McpServer | McpTool | ModelSchema | PromptTemplate)
}

fn violation(rule: RuleType, level: &str, mut problems: Vec<Problem>) -> Error {
    let message = format!("the {rule} rule ({level}) refuses the content: {}", first_of(&problems));
    problems.truncate(PROBLEM_LIMIT);
    Error::new(ErrorKind::RuleViolation, message).with_problems(problems)
}
