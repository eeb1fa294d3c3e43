//! What `cardex check` found in one document.

use anyhow::Result;
use cardex_api::native::entries::Compared;
use cardex_api::native::lifecycle::Dependants;
use cardex_formats::{ArtifactType, Problem};
use serde::Serialize;

use crate::commands::uses;
use crate::output;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub file: String,
    pub artifact_type: Option<ArtifactType>,
    pub dialect: Option<String>,
    pub problems: Vec<Problem>,
    /// What does not fail the check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Compared>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affected: Option<Dependants>,
    #[serde(skip)]
    pub breaks: Vec<Problem>,
}

impl Report {
    pub fn passed(&self) -> bool {
        self.problems.is_empty() && self.breaks.is_empty()
    }

    pub fn print(&self) -> Result<()> {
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
