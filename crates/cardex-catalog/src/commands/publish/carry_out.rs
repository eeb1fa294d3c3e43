//! Turns a plan to publish into edits.

use cardex_formats::ArtifactType;

use super::plan::Plan;
use super::{IfExists, Naming, Outcome, Publish, Published};
use crate::change::Change;
use crate::records::{Artifact, Metadata, State};
use crate::rules::Reading;
use crate::*;

impl Publish {
    pub(super) fn carry_out(
        &self,
        change: &mut Change,
        plan: Plan,
        id: ArtifactId,
        artifact_type: ArtifactType,
        reading: Option<Reading>,
    ) -> Result<Published> {
        let same = plan.same.map(|entry| entry.version.clone());
        let (mut artifact, outcome) = match plan.existing.map(|entry| &entry.artifact) {
            Some(artifact) if same.is_some() && !artifact.retired && !self.relabels(artifact) => {
                return Ok(Published {
                    artifact: artifact.clone(),
                    version: same,
                    outcome: Outcome::Unchanged,
                    warnings: Vec::new(),
                });
            }
            Some(artifact) => {
                let adds_version = same.is_none() && reading.is_some();
                let outcome = if artifact.retired && !adds_version { Outcome::Revived } else { Outcome::Updated };
                (self.continue_artifact(change, artifact)?, outcome)
            }
            None => (self.start_artifact(change, id, artifact_type)?, Outcome::Created),
        };
        let version = match (same, &self.version, reading) {
            (None, Some(new), Some(reading)) => {
                let version = change.make_version(&mut artifact, new, reading, self.if_exists == IfExists::Update)?;
                Some(change.put_version(version))
            }
            (Some(same), ..) if outcome == Outcome::Revived => {
                change.view.require_signature(&artifact, &same)?;
                if same.state != State::Draft && change.view.lacks_approval(&self.group, &same) {
                    let draft = change.resubmit(&mut artifact, &same)?;
                    Some(change.put_version(draft))
                } else {
                    Some(same)
                }
            }
            (same, ..) => same,
        };
        let action = match outcome {
            Outcome::Created => "artifact.create",
            Outcome::Updated if plan.same.is_some() => "artifact.update",
            Outcome::Updated => "version.create",
            Outcome::Revived | Outcome::Unchanged => "artifact.revive",
        };
        change.log(action, EntryName::new(&artifact.group, &artifact.id, version.as_ref().map(|version| &version.id)));
        Ok(Published { artifact: change.put_artifact(artifact), version, outcome, warnings: Vec::new() })
    }

    pub(in crate::commands) fn start_artifact(
        &self,
        change: &mut Change,
        id: ArtifactId,
        artifact_type: ArtifactType,
    ) -> Result<Artifact> {
        if !self.group.is_default() && change.view.group(&self.group).is_none() {
            let group = change.new_group(self.group.clone(), Metadata::default());
            change.put_group(group);
        }
        let mut artifact = change.new_artifact(self.group.clone(), id, artifact_type);
        artifact.metadata = self.metadata.clone().checked(&change.view.settings().limits)?;
        if let Naming::Derived { origin, .. } = &self.naming {
            artifact.origin = Some(origin.clone());
        }
        Ok(artifact)
    }

    fn relabels(&self, old: &Artifact) -> bool {
        let is_new = |(key, value)| old.metadata.labels.get(key) != Some(value);
        self.if_exists == IfExists::Update && self.metadata.labels.iter().any(is_new)
    }

    /// Reviving or relabelling takes what the request says of the artifact, so that a new `private` is not lost.
    pub(in crate::commands) fn continue_artifact(&self, change: &mut Change, old: &Artifact) -> Result<Artifact> {
        let mut artifact = Artifact { retired: false, stamps: change.modified(&old.stamps), ..old.clone() };
        if old.retired || self.relabels(old) {
            let Metadata { name, description, labels } = self.metadata.clone();
            let labels = Some(old.metadata.labels.clone().into_iter().chain(labels).collect());
            let update = records::MetadataUpdate { name, description, labels };
            artifact.metadata = old.metadata.updated(update, &change.view.settings().limits)?;
            change.pass_on_visibility(old, &artifact);
        }
        Ok(artifact)
    }
}
