//! Copies a version into another group, under that group's rules.

use cardex_formats::Problem;

use super::generated_card::LABEL_PREFIX;
use super::{IfExists, Naming, NewVersion, Publish, Published};
use crate::records::{Metadata, Reference, State};
use crate::*;

/// The label that names the version from which one was promoted.
const SOURCE_LABEL: &str = "cardex.promoted-from";

impl Catalog {
    /// The copy keeps its id, version, metadata and visibility. Promoting it again changes nothing.
    pub async fn promote(
        &self,
        caller: &Caller,
        path: VersionPath,
        group: GroupId,
        dry_run: bool,
    ) -> Result<Published> {
        let view = self.fresh_view().await?;
        let reader = view.reader(caller);
        let artifact = &reader.artifact(&path.group, &path.artifact)?.artifact;
        let source = reader.discovered(artifact.artifact_type, &path)?;
        if group == path.group {
            return Err(Error::bad_request(format!("{} is in group '{group}' already", source.name())));
        }
        if matches!(source.version.state, State::Draft | State::Sunset) {
            let state = format!("{:?}", source.version.state).to_uppercase();
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("{} is {state}, so it cannot be promoted", source.name()),
            ));
        }
        let mut upload = self.upload_of(source).await?;
        let within_group = upload.references.iter_mut().filter(|reference| reference.group() == path.group);
        let left_behind: Vec<_> =
            within_group.filter_map(|reference| move_along(reader, reference, &group).err()).collect();
        let mut metadata = without_provenance(&source.version.metadata);
        metadata.labels.insert(SOURCE_LABEL.into(), source.name().to_string());
        // An entry that is there already keeps its own labels.
        let target = reader.artifact(&group, &path.artifact).ok().filter(|target| !target.scope.retired);
        let is_private = |scope: &crate::Scope| scope.visibility == crate::Visibility::Private;
        if let Some(target) = target.filter(|target| is_private(&source.scope) && !is_private(&target.scope)) {
            let message = format!("{} is private and {} is not; change one first", source.name(), target.scope.name());
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        let request = Publish {
            group,
            naming: Naming::Given(path.artifact.clone()),
            artifact_type: Some(artifact.artifact_type),
            metadata: if target.is_none() { without_provenance(&artifact.metadata) } else { Metadata::default() },
            version: Some(NewVersion { id: Some(source.version.id.clone()), metadata, ..NewVersion::of(upload) }),
            if_exists: IfExists::Update,
            dry_run,
        };
        let mut published = self.publish(caller, request).await?;
        published.warnings.extend(left_behind);
        Ok(published)
    }
}

/// Points a reference at the copy of its target in `group`, if there is one with the same bytes.
fn move_along(reader: Reader, reference: &mut Reference, group: &GroupId) -> Result<(), Problem> {
    let moved = Reference { group_id: group.named().cloned(), ..reference.clone() };
    let blob = |reference| reader.target(reference).map(|target| target.version.content.blob);
    if blob(&moved).is_none() || blob(&moved) != blob(reference) {
        let message = format!("it still refers to {}, of which group '{group}' has no copy", reference.target_name());
        return Err(Problem::new(&reference.name, message));
    }
    *reference = moved;
    Ok(())
}

/// The copy of a generated card is not itself generated.
fn without_provenance(metadata: &Metadata) -> Metadata {
    let mut metadata = metadata.clone();
    metadata.labels.retain(|key, _| !key.starts_with(LABEL_PREFIX));
    metadata
}
