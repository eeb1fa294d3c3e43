//! Sets an entry's texts, content and stage in one change, for faces whose clients edit it as one resource.

use std::sync::Arc;

use cardex_formats::{ArtifactType, Problem};

use super::stages::Stage;
use super::{IfExists, Naming, NewVersion, Publish};
use crate::catalog::still;
use crate::change::Change;
use crate::error::first_of;
use crate::records::{Artifact, Metadata, State, Version};
use crate::rules::{Basis, Reading, RuleType};
use crate::*;

const DESCRIPTION_CHARACTERS: usize = 2048;

/// An entry as it is to be.
pub struct Revise {
    pub group: GroupId,
    pub id: ArtifactId,
    pub artifact_type: ArtifactType,
    /// The entry that this was worked out from. `None` creates or revives one.
    pub base: Option<Arc<ArtifactEntry>>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub version: Option<NewVersion>,
    /// A fault in the content whose path starts with this refuses it, whatever the rules say.
    pub strict_at: Option<&'static str>,
    /// A level for the entry's own SCANNING rule.
    pub scanning: Option<&'static str>,
    /// For an entry that is switched on and off as a whole.
    pub stage: Option<Stage>,
    /// With a stage, an older version to serve as the latest.
    pub default: Option<VersionId>,
}

pub struct Revised {
    /// The one that was added.
    pub version: Option<VersionId>,
    /// Faults that nothing refuses.
    pub warnings: Vec<Problem>,
}

impl Revise {
    /// A new entry with nothing in it.
    pub fn create(group: GroupId, id: ArtifactId, artifact_type: ArtifactType) -> Self {
        let (base, name, description, version, strict_at, scanning, stage, default) = Default::default();
        Self { group, id, artifact_type, base, name, description, version, strict_at, scanning, stage, default }
    }

    /// The entry as it is.
    pub fn update(entry: &Arc<ArtifactEntry>) -> Self {
        let Artifact { group, id, artifact_type, metadata, .. } = &*entry.artifact;
        Self {
            base: Some(entry.clone()),
            name: metadata.name.clone(),
            description: metadata.description.clone(),
            ..Self::create(group.clone(), id.clone(), *artifact_type)
        }
    }

    /// Checks access, and returns the artifact as it is to be, leaving its versions aside.
    fn artifact(&self, change: &mut Change) -> Result<Artifact> {
        let mut artifact = match &self.base {
            Some(base) => {
                let entry = change.writable(&self.group, &self.id)?;
                still(std::ptr::eq(entry, &**base))?;
                Artifact::clone(&entry.artifact)
            }
            None => self.created(change)?,
        };
        if self.description.as_ref().is_some_and(|text| text.chars().count() > DESCRIPTION_CHARACTERS) {
            let message = format!("the description is over the limit of {DESCRIPTION_CHARACTERS} characters");
            return Err(Error::bad_request(message));
        }
        let texts = Metadata { name: self.name.clone(), description: self.description.clone(), ..artifact.metadata };
        // Other faces cut a description shorter.
        let checked = texts.checked(&change.view.settings().limits)?;
        artifact.metadata = Metadata { description: self.description.clone(), ..checked };
        self.scanning.iter().try_for_each(|level| artifact.rules.set(RuleType::Scanning, level))?;
        Ok(artifact)
    }

    fn created(&self, change: &mut Change) -> Result<Artifact> {
        let empty = Publish {
            group: self.group.clone(),
            naming: Naming::Given(self.id.clone()),
            artifact_type: Some(self.artifact_type),
            metadata: Metadata::default(),
            version: None,
            if_exists: IfExists::Fail,
            dry_run: false,
        };
        let mut artifact = match empty.plan(change.reader(), &self.id, self.artifact_type, None)?.existing {
            Some(retired) => empty.continue_artifact(change, &retired.artifact)?,
            None => empty.start_artifact(change, self.id.clone(), self.artifact_type)?,
        };
        // What was let through before it was deleted is no reason to let the next one through.
        artifact.rules.remove(RuleType::Scanning);
        Ok(artifact)
    }

    fn check_strictly(&self, reading: &Reading) -> Result<()> {
        let mut faults = reading.warnings();
        faults.retain(|fault| self.strict_at.is_some_and(|start| fault.path.starts_with(start)));
        if faults.is_empty() {
            return Ok(());
        }
        let message = format!("the content is not valid: {}", first_of(&faults));
        Err(Error::new(ErrorKind::Invalid(Thing::Content), message).with_problems(faults))
    }

    fn carry_out(&self, change: &mut Change, judged: Option<(Reading, Basis)>) -> Result<Revised> {
        let mut artifact = self.artifact(change)?;
        let mut added = None;
        if let Some((new, (reading, basis))) = self.version.as_ref().zip(judged) {
            still(Basis::gather(change.reader(), &self.group, Some(&artifact), &reading)? == basis)?;
            added = Some(change.make_version(&mut artifact, new, reading, true)?);
        }
        let id = added.as_ref().map(|version| version.id.clone());
        let warnings = Vec::from_iter(added.as_ref().and_then(|added| change.view.review_notice(&self.group, added)));
        let edited = match self.stage {
            Some(stage) => self.staged(change, &mut artifact, added, stage)?,
            None => Vec::from_iter(added),
        };
        let action = match &self.base {
            None if change.view.artifact(&self.group, &self.id).is_none() => "artifact.create",
            _ if id.is_some() => "version.create",
            None => "artifact.revive",
            Some(base) if edited.is_empty() && *base.artifact == artifact => {
                return Ok(Revised { version: None, warnings });
            }
            Some(_) => "artifact.update",
        };
        change.log(action, EntryName::new(&self.group, &self.id, id.as_ref()));
        edited.into_iter().for_each(|version| drop(change.put_version(version)));
        change.put_artifact(Artifact { stamps: change.modified(&artifact.stamps), ..artifact });
        Ok(Revised { version: id, warnings })
    }

    /// The versions that differ once the entry is at this stage.
    fn staged(
        &self,
        change: &Change,
        artifact: &mut Artifact,
        added: Option<Version>,
        stage: Stage,
    ) -> Result<Vec<Version>> {
        let older = change.view.revisions(artifact.number).map(|entry| Version::clone(&entry.version));
        // An entry that is created again starts without the revisions that it had.
        let (kept, mut edited): (Vec<_>, Vec<_>) = older.partition(|_| self.base.is_some());
        edited.iter_mut().for_each(Version::withdraw);
        let (drafts, added): (Vec<_>, Vec<_>) = added.into_iter().partition(|added| added.state == State::Draft);
        let mut revisions: Vec<_> = added.into_iter().chain(kept).collect();
        self.default.iter().try_for_each(|id| change.move_to_tip(&mut revisions, id))?;
        stage.apply(artifact, &mut revisions, !drafts.is_empty())?;
        edited.extend(revisions.into_iter().chain(drafts));
        edited.retain(|new| change.view.versions.get(new.number).is_none_or(|old| *old.version != *new));
        Ok(edited.into_iter().map(|new| Version { stamps: change.modified(&new.stamps), ..new }).collect())
    }
}

impl Catalog {
    /// `plan` is asked again if the entry changes meanwhile, so that no one's update is lost.
    pub async fn revise<F: Future<Output = Result<Revise>>>(
        &self,
        caller: &Caller,
        plan: impl Fn(Arc<View>) -> F,
    ) -> Result<Revised> {
        self.prepared(|view| {
            let request = plan(view.clone());
            async move { self.try_revise(view, caller, request.await?).await }
        })
        .await
    }

    async fn try_revise(&self, view: Arc<View>, caller: &Caller, request: Revise) -> Result<Revised> {
        let artifact = request.artifact(&mut Change::new(&view, caller))?;
        let (mut judged, mut warnings) = (None, Vec::new());
        if let Some(new) = &request.version {
            let reader = view.reader(caller);
            let reading = self.read(reader, Some(request.artifact_type), &new.upload).await?;
            request.check_strictly(&reading)?;
            let basis = Basis::gather(reader, &request.group, Some(&artifact), &reading)?;
            let own = EntryName::new(&request.group, &request.id, new.id.as_ref());
            warnings = self.judge(&basis, &reading, &own).await?;
            judged = Some((reading, basis));
        }
        drop(view);
        let mut revised = self.write(caller, move |change| request.carry_out(change, judged)).await?;
        revised.warnings.extend(warnings);
        Ok(revised)
    }
}
