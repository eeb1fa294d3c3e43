//! Edits, retires and erases artifacts.

use serde::{Deserialize, Serialize};

use crate::access::VISIBILITY_LABEL;
use crate::change::Change;
use crate::records::{Artifact, Edit, MetadataUpdate};
use crate::*;

/// What deleting an artifact did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Deletion {
    Retired,
    Erased,
}

impl Catalog {
    pub async fn update_artifact(
        &self,
        caller: &Caller,
        (group, id): (GroupId, ArtifactId),
        mut update: MetadataUpdate,
        owner: Option<String>,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let entry = change.writable(&group, &id)?;
            let old = &*entry.artifact;
            // Replacing the labels must not expose an artifact by accident.
            if let (Some(labels), Some(visibility)) = (&mut update.labels, old.metadata.labels.get(VISIBILITY_LABEL)) {
                labels.entry(VISIBILITY_LABEL.into()).or_insert_with(|| visibility.clone());
            }
            let mut new =
                Artifact { metadata: old.metadata.updated(update, &change.view.settings().limits)?, ..old.clone() };
            change.hand_over(&mut new.stamps.owner, owner, Resource::Artifact(&entry.scope))?;
            change.pass_on_visibility(old, &new);
            change.log("artifact.update", entry.scope.name());
            change.update_artifact(old, new);
            Ok(())
        })
        .await
    }

    /// Erases the artifact with its history, if the switch allows that.
    pub async fn erase_artifact(&self, caller: &Caller, (group, id): (GroupId, ArtifactId)) -> Result<()> {
        self.write(caller, move |change| {
            change.view.settings().require(Switch::EraseArtifacts, "erasing artifacts")?;
            change.erase_artifact(change.writable(&group, &id)?);
            Ok(())
        })
        .await
    }

    /// Erases the artifact if the switch allows that, and retires it otherwise.
    pub async fn delete_artifact(&self, caller: &Caller, (group, id): (GroupId, ArtifactId)) -> Result<Deletion> {
        self.write(caller, move |change| {
            let entry = change.writable(&group, &id)?;
            if change.view.settings().erase_artifacts {
                change.erase_artifact(entry);
                return Ok(Deletion::Erased);
            }
            change.log("artifact.retire", entry.scope.name());
            change.update_artifact(&entry.artifact, Artifact { retired: true, ..Artifact::clone(&entry.artifact) });
            Ok(Deletion::Retired)
        })
        .await
    }
}

impl Change<'_> {
    pub(crate) fn erase_artifact(&mut self, entry: &ArtifactEntry) {
        let number = entry.artifact.number;
        self.view.versions_of(number).for_each(|entry| self.edit(Edit::Version(entry.version.number, None)));
        self.edit(Edit::Artifact(number, None));
        self.log("artifact.erase", entry.scope.name());
    }
}
