//! `cardex check`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cardex_api::native::entries::Compared;
use cardex_api::native::lifecycle::Dependants;
use cardex_api::native::workflows::CheckedWorkflow;
use cardex_formats::skill::{Finding, Skill};
use cardex_formats::{ArtifactType, Problem};
use reqwest::Method;
use serde::Serialize;

use super::{diff, status, uses};
use crate::client::{Connection, NATIVE, Refusal};
use crate::documents::{self, Loaded, Operand, Source};
use crate::linked::Linked;
use crate::neighbours::Neighbours;
use crate::output;

/// A report names no more dependants than this.
const DEPENDANTS_SHOWN: usize = 100;

/// Validates documents in full, and fails if one has a problem or breaks its predecessor.
///
/// References are looked up among the neighbouring files. It needs a server only to compare with an entry, and then
/// also names the dependants that a breaking change would hit. A workflow is also held against the server's catalog, if
/// a server answers.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cardex check card.json --against support/translator")]
pub struct Check {
    /// Files or folders, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// The predecessor: a file, or GROUP/ID[@VERSION]
    #[arg(long, value_name = "FILE|ENTRY")]
    against: Option<Operand>,
    /// The type, if the content does not tell
    #[arg(long = "type", value_name = "TYPE")]
    artifact_type: Option<ArtifactType>,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    file: String,
    artifact_type: Option<ArtifactType>,
    dialect: Option<String>,
    problems: Vec<Problem>,
    /// What does not fail the check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<Compared>,
    #[serde(skip_serializing_if = "Option::is_none")]
    affected: Option<Dependants>,
    #[serde(skip)]
    breaks: Vec<Problem>,
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let sources = documents::gather(&self.paths)?;
        ensure!(
            self.against.is_none() || sources.len() == 1,
            "--against compares one document, and {} were given",
            sources.len()
        );
        let mut neighbours = Neighbours::among(&sources);
        let reports: Vec<_> = sources
            .iter()
            .filter_map(|source| self.check(source, &mut neighbours).transpose())
            .collect::<Result<_>>()?;
        ensure!(!reports.is_empty(), "none of the files is of a type that Cardex knows");
        let passed = reports.iter().all(Report::passed);
        let printed = match self.connection.json {
            true => output::json(&serde_json::json!({"ok": passed, "files": reports})),
            false => reports.iter().try_for_each(Report::print),
        };
        // A closed pipe must not turn a failed check into a pass.
        if passed { printed.map(|()| status(true)) } else { Ok(status(false)) }
    }

    /// `None` for a file in a folder that is of no known type.
    fn check(&self, source: &Source, neighbours: &mut Neighbours) -> Result<Option<Report>> {
        let document = Loaded::file(&source.path)?;
        let known = document.artifact_type(self.artifact_type);
        if source.found && known == Ok(None) {
            return Ok(None);
        }
        let linked = Linked::file(&source.path, document, known, neighbours)?;
        let older = self.against.as_ref().filter(|_| linked.artifact_type.is_ok());
        let older =
            older.map(|older| Linked::open(&self.connection, older, linked.artifact_type.clone().ok())).transpose()?;
        let analysis = linked.artifact_type.clone().and_then(|known| {
            linked.with_document(older.as_ref(), |document| known.analyze(document)).map_err(documents::problem_of)
        });
        let comparison = older.filter(|_| analysis.is_ok()).map(|older| diff::compare(&older, &linked)).transpose()?;
        let affected = match (&self.against, &comparison) {
            (Some(Operand::Entry(_)), Some(Compared { against, compatible: false, .. })) => {
                Some(uses::dependants(&self.connection.client()?, &against.parse()?, false, Some(DEPENDANTS_SHOWN))?)
            }
            _ => None,
        };
        let (document, artifact_type) = (linked.document, linked.artifact_type.ok());
        let breaks = comparison.iter().flat_map(|compared| &compared.changes).filter(|change| change.breaking);
        let breaks = document.located(breaks.map(|change| Problem::new(&change.path, &change.message)).collect());
        let (dialect, mut problems) = match analysis {
            Ok(analysis) => (analysis.description.dialect.map(Into::into), document.located(analysis.problems)),
            Err(problem) => (None, vec![problem]),
        };
        let skill =
            (artifact_type == Some(ArtifactType::AgentSkill)).then(|| Skill::read(&document.bytes).ok()).flatten();
        let findings = skill.map(|skill| skill.findings()).unwrap_or_default();
        problems.extend(findings.iter().filter(|finding| finding.blocks()).map(Finding::problem));
        let mut warnings: Vec<_> = findings.iter().filter(|finding| !finding.blocks()).map(Finding::problem).collect();
        if artifact_type == Some(ArtifactType::Workflow) && problems.is_empty() {
            let client = self.connection.client()?;
            let request = client.request(Method::POST, &format!("{NATIVE}/workflows/check")).body(document.bytes);
            match client.json::<CheckedWorkflow>(request) {
                Ok(checked) => problems = checked.problems,
                Err(error) if error.is::<Refusal>() => return Err(error),
                Err(error) => {
                    warnings.push(Problem::new("", format!("its agents and prompts were not checked: {error}")))
                }
            }
        }
        Ok(Some(Report {
            file: document.name,
            artifact_type,
            dialect,
            problems,
            warnings,
            comparison,
            affected,
            breaks,
        }))
    }
}

impl Report {
    fn passed(&self) -> bool {
        self.problems.is_empty() && self.breaks.is_empty()
    }

    fn print(&self) -> Result<()> {
        if let (Some(artifact_type), []) = (self.artifact_type, &self.problems[..]) {
            let dialect = self.dialect.as_ref().map(|dialect| format!(" ({dialect})")).unwrap_or_default();
            output::line(format_args!("{}: a valid {artifact_type}{dialect}", self.file))?;
        }
        self.problems.iter().try_for_each(|problem| output::line(output::problem(&self.file, "error", problem)))?;
        self.warnings.iter().try_for_each(|problem| output::line(output::problem(&self.file, "warning", problem)))?;
        self.breaks.iter().try_for_each(|problem| output::line(output::problem(&self.file, "breaking", problem)))?;
        self.comparison.iter().try_for_each(|compared| {
            output::line(format_args!(
                "Against {}: {}",
                compared.against,
                output::verdict(&compared.changes, compared.bump)
            ))
        })?;
        let Some(Dependants { count, dependants }) = self.affected.as_ref().filter(|found| found.count > 0) else {
            return Ok(());
        };
        output::line(format_args!("It would hit {}:", output::counted(*count, "dependant")))?;
        for one in dependants {
            output::line(format_args!(
                "  {} ({}), which uses {} by {}",
                one.entry,
                one.artifact_type,
                one.uses,
                uses::manner(one)
            ))?;
        }
        match count - dependants.len() {
            0 => Ok(()),
            others => output::line(format_args!("  and {others} more, which `cardex uses` lists")),
        }
    }
}
