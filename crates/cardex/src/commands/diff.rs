//! `cardex diff`.

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use cardex_api::native::entries::Compared;
use cardex_formats::{ArtifactType, Bump, Change};
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;

use crate::client::{self, Connection};
use crate::documents::{self, Loaded, Operand};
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
        let newer = match &self.newer {
            Operand::File(path) => Loaded::file(path)?,
            Operand::Entry(entry) => Loaded::stored(&self.connection.client()?, entry)?,
        };
        let compared = compare(&self.connection, &self.older, &newer, self.artifact_type)?;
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

/// Against a file it needs no server.
pub fn compare(
    connection: &Connection,
    older: &Operand,
    newer: &Loaded,
    stated: Option<ArtifactType>,
) -> Result<Compared> {
    let older = match older {
        Operand::File(path) => Loaded::file(path)?,
        Operand::Entry(entry) => {
            let client = connection.client()?;
            let request = client.request(Method::POST, &format!("{}/compare", client::entry_path(entry)));
            let request = request.query(&[("version", entry.version.as_ref().map(ToString::to_string))]);
            return client.json(request.header(CONTENT_TYPE, &newer.media_type).body(newer.bytes.clone()));
        }
    };
    let unusable =
        |document: &Loaded, problem| anyhow!(output::problem(&document.name, "cannot be compared", &problem));
    let artifact_type = older.artifact_type(stated).and_then(|known| known.ok_or_else(documents::unknown_type));
    let artifact_type = artifact_type.map_err(|problem| unusable(&older, problem))?;
    let comparison = artifact_type.compare(&older.document(), &newer.document());
    let comparison =
        comparison.ok_or_else(|| anyhow!("{artifact_type} has no compatibility checker"))?.map_err(|unreadable| {
            let at_fault = if artifact_type.analyze(&older.document()).is_err() { &older } else { newer };
            unusable(at_fault, documents::problem_of(unreadable))
        })?;
    let (compatible, bump) = (comparison.breaks().next().is_none(), comparison.bump());
    Ok(Compared { against: older.name, compatible, bump, changes: comparison.changes })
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
