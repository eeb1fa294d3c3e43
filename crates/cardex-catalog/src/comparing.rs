//! Compares content with a stored version, whatever the rules say.

use cardex_formats::{ArtifactType, Comparison};

use crate::rules::Upload;
use crate::{Catalog, Error, ErrorKind, Reader, Result, VersionEntry};

impl Catalog {
    /// What would change for users of `older`. A type without a checker is refused, never called compatible.
    pub async fn compare(&self, reader: Reader<'_>, older: &VersionEntry, newer: &Upload) -> Result<Comparison> {
        self.compare_documents(reader, older.scope.artifact_type, &self.upload_of(older).await?, newer).await
    }

    /// Like [`Self::compare`], where neither need be stored.
    pub async fn compare_documents(
        &self,
        reader: Reader<'_>,
        artifact_type: ArtifactType,
        older: &Upload,
        newer: &Upload,
    ) -> Result<Comparison> {
        let newer = self.load(newer.bytes.clone(), &newer.media_type, &reader.closure(&newer.references)?).await?;
        let older = self.load(older.bytes.clone(), &older.media_type, &reader.closure(&older.references)?).await?;
        let compare =
            move || older.with_document(|older| newer.with_document(|newer| artifact_type.compare(older, newer)));
        let cause = match tokio::task::spawn_blocking(compare).await? {
            Some(Ok(comparison)) => return Ok(comparison),
            Some(Err(unreadable)) => unreadable.to_string(),
            None => format!("{artifact_type} has no compatibility checker"),
        };
        Err(Error::new(ErrorKind::Incomparable, format!("the documents cannot be compared: {cause}")))
    }
}
