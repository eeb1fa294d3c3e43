//! `cardex diff`.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use cardex_api::native::entries::Compared;
use cardex_formats::{ArtifactType, Bump, Change};

use crate::client::Connection;
use crate::documents::{self, Loaded, Operand};
use crate::linked::Linked;
use crate::output;

/// Lists what changed between two documents, what breaks, and which version bump that calls for.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cardex diff support/translator@1.0.0 support/translator\n  cardex diff support/translator card.json"
)]
pub struct Diff {
    /// A file, or GROUP/ID[@VERSION]
    older: Operand,
    /// A file, or GROUP/ID[@VERSION]
    newer: Operand,
    /// The type of the files, if their content does not tell
    #[arg(long = "type", value_name = "TYPE")]
    artifact_type: Option<ArtifactType>,
    #[command(flatten)]
    connection: Connection,
}

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        let open = |operand| Linked::open(&self.connection, operand, self.artifact_type);
        let compared = compare(&open(&self.older)?, &open(&self.newer)?)?;
        if self.connection.json {
            output::json(&compared)?;
        } else {
            if !compared.changes.is_empty() {
                output::table(["KIND", "WHERE", "CHANGE"], compared.changes.iter().map(row))?;
            }
            output::line(output::verdict(&compared.changes, compared.bump))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// What the newer one names and has no neighbour for is taken to be what it is for the older.
pub fn compare(older: &Linked, newer: &Linked) -> Result<Compared> {
    let unusable =
        |document: &Loaded, problem| anyhow!(output::problem(&document.name, "cannot be compared", &problem));
    let artifact_type = older.artifact_type.clone().map_err(|problem| unusable(&older.document, problem))?;
    let comparison =
        older.with_document(None, |old| newer.with_document(Some(older), |new| artifact_type.compare(old, new)));
    let (older, newer) = (&older.document, &newer.document);
    let comparison =
        comparison.ok_or_else(|| anyhow!("{artifact_type} has no compatibility checker"))?.map_err(|unreadable| {
            let at_fault = if artifact_type.analyze(&older.document()).is_err() { older } else { newer };
            unusable(at_fault, documents::problem_of(unreadable))
        })?;
    let (compatible, bump) = (comparison.breaks().next().is_none(), comparison.bump());
    Ok(Compared { against: older.name.clone(), compatible, bump, changes: comparison.changes })
}

fn row(change: &Change) -> [String; 3] {
    let kind = match change.bump {
        _ if change.breaking => "breaking",
        Bump::Major => "major",
        Bump::Minor => "minor",
        Bump::Patch | Bump::None => "patch",
    };
    [kind.into(), change.path.clone(), change.message.clone()]
}
