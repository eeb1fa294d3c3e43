//! `cardex check`.

mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use cardex_api::native::entries::Compared;
use cardex_api::native::workflows::CheckedWorkflow;
use cardex_formats::skill::Skill;
use cardex_formats::{ArtifactType, Problem};
use report::Report;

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
        let (dialect, problems) = match analysis {
            Ok(analysis) => (analysis.description.dialect.map(Into::into), document.located(analysis.problems)),
            Err(problem) => (None, vec![problem]),
        };
        let (file, warnings) = (document.name, Vec::new());
        let mut report = Report { file, artifact_type, dialect, problems, warnings, comparison, affected, breaks };
        match artifact_type {
            Some(ArtifactType::AgentSkill) => scan(&document.bytes, &mut report),
            Some(ArtifactType::Workflow) if report.problems.is_empty() => {
                self.ask_server(document.bytes, &mut report)?
            }
            _ => {}
        }
        Ok(Some(report))
    }

    /// Only the catalog knows whether a workflow's agents and prompts are there.
    fn ask_server(&self, workflow: Vec<u8>, report: &mut Report) -> Result<()> {
        let client = self.connection.client()?;
        match client.json::<CheckedWorkflow>(client.post(&format!("{NATIVE}/workflows/check")).body(workflow)) {
            Ok(checked) => report.problems = checked.problems,
            Err(error) if error.is::<Refusal>() => return Err(error),
            Err(error) => {
                report.warnings.push(Problem::new("", format!("its agents and prompts were not checked: {error}")))
            }
        }
        Ok(())
    }
}

fn scan(skill: &[u8], report: &mut Report) {
    for finding in Skill::read(skill).map(|skill| skill.findings()).unwrap_or_default() {
        let list = if finding.blocks() { &mut report.problems } else { &mut report.warnings };
        list.push(finding.problem());
    }
}
