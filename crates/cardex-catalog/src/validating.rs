//! Validates content with all that it refers to, and stores nothing.

use cardex_formats::{ArtifactType, Problem, syntax};
use compact_str::CompactString;

use crate::rules::Upload;
use crate::{Action, Catalog, Reader, Resource, Result, aside_if};

pub struct Validation {
    pub artifact_type: ArtifactType,
    pub dialect: Option<CompactString>,
    /// What the FULL level objects to, with lines and columns.
    pub problems: Vec<Problem>,
}

impl Catalog {
    /// Validates in full, whatever the rules say. The type is detected if none is given.
    pub async fn validate(
        &self,
        reader: Reader<'_>,
        artifact_type: Option<ArtifactType>,
        upload: &Upload,
    ) -> Result<Validation> {
        reader.require(Action::Read, Resource::Registry)?;
        let reading = self.read(reader, artifact_type, upload).await?;
        if reading.artifact_type == ArtifactType::Workflow {
            let problems = self.check_workflow(reader, upload.bytes.clone(), None).await?;
            return Ok(Validation { artifact_type: reading.artifact_type, dialect: None, problems });
        }
        let mut problems = reading.warnings();
        aside_if(!problems.is_empty(), || syntax::locate(&reading.document.bytes, &mut problems));
        Ok(Validation { artifact_type: reading.artifact_type, dialect: reading.content.description.dialect, problems })
    }
}
