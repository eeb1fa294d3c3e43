//! Validates and compares documents.

use cardex_catalog::rules::Upload;
use cardex_catalog::{Action, Catalog, Error, ErrorKind, Reader, Resource, Result, Thing, Validation, VersionEntry};
use cardex_formats::{Change, Comparison, Problem};

use super::answers::{Compared, Validated};
use super::arguments::{Compare, Content, Level, Validate, version_path};

pub(super) async fn validate(catalog: &Catalog, reader: Reader<'_>, validate: Validate) -> Result<Validated> {
    let stated = validate.artifact_type.map(|name| name.0);
    let upload = validate.content.upload(validate.references.as_deref())?;
    let (artifact_type, dialect, problems) = match catalog.validate(reader, stated, &upload).await {
        Ok(Validation { artifact_type, dialect, problems }) => (Some(artifact_type), dialect.map(Into::into), problems),
        // That it cannot be read at all is a verdict too.
        Err(Error { kind: ErrorKind::Invalid(Thing::ArtifactType | Thing::Content), message, .. }) => {
            (stated, None, vec![Problem::new("", message)])
        }
        Err(error) => return Err(error),
    };
    Ok(Validated { valid: problems.is_empty(), artifact_type, dialect, problems })
}

pub(super) async fn compare(catalog: &Catalog, reader: Reader<'_>, compare: Compare) -> Result<Compared> {
    let references = compare.references.as_deref();
    let (older, older_entry) = side(catalog, reader, compare.entry, compare.older_content, references).await?;
    let (newer, newer_entry) = side(catalog, reader, compare.newer_entry, compare.content, references).await?;
    let stored_type = older_entry.or(newer_entry).map(|entry| entry.scope.artifact_type);
    if stored_type.is_none() {
        reader.require(Action::Read, Resource::Registry)?;
    }
    let artifact_type = match compare.artifact_type.map(|name| name.0).or(stored_type) {
        Some(known) => known,
        None => catalog.validate(reader, None, &older).await?.artifact_type,
    };
    let level = compare.level.unwrap_or(Level::Backward);
    let mut comparison = Comparison::default();
    if level != Level::Forward {
        comparison = catalog.compare_documents(reader, artifact_type, &older, &newer).await?;
    }
    if level != Level::Backward {
        let back = catalog.compare_documents(reader, artifact_type, &newer, &older).await?;
        // At FULL, what is harmless is already listed the other way round.
        let changes = back.changes.into_iter().filter(|change| change.breaking || level == Level::Forward);
        let told = |change: Change| Change { message: format!("going back, {}", change.message), ..change };
        comparison.changes.extend(changes.map(told));
    }
    let against = older_entry.map_or_else(|| "the older document".into(), |entry| entry.name().to_string());
    Ok(Compared::new(against, comparison))
}

/// One of the two documents, with its version if it is stored.
async fn side<'a>(
    catalog: &Catalog,
    reader: Reader<'a>,
    entry: Option<String>,
    content: Option<Content>,
    references: Option<&[String]>,
) -> Result<(Upload, Option<&'a VersionEntry>)> {
    match (entry, content) {
        (Some(entry), None) => {
            let stored = reader.served_version(&version_path(&entry)?)?;
            Ok((catalog.upload_of(stored).await?, Some(stored)))
        }
        (None, Some(content)) => Ok((content.upload(references)?, None)),
        _ => Err(Error::bad_request("give one of `entry` and `olderContent`, and one of `content` and `newerEntry`")),
    }
}

impl Compared {
    pub fn new(against: String, comparison: Comparison) -> Self {
        let (compatible, bump) = (comparison.breaks().next().is_none(), comparison.bump());
        Self { against, compatible, bump, changes: comparison.changes }
    }
}
