//! Changes a version's metadata, state and, while it is a draft, its content.

use std::sync::Arc;

use crate::catalog::{stale, still};
use crate::change::Change;
use crate::records::{Artifact, Edit, MetadataUpdate, State, Version};
use crate::rules::{Basis, Reading, Upload};
use crate::*;

impl Catalog {
    pub async fn update_version(&self, caller: &Caller, path: VersionPath, update: MetadataUpdate) -> Result<()> {
        self.write(caller, move |change| {
            let (entry, limits) = (change.writable_version(&path)?, &change.view.settings().limits);
            change.log("version.update", entry.name());
            let metadata = entry.version.metadata.updated(update, limits)?;
            change.update_version(&entry.version, Version { metadata, ..Version::clone(&entry.version) });
            Ok(())
        })
        .await
    }

    pub async fn erase_version(&self, caller: &Caller, path: VersionPath) -> Result<()> {
        self.write(caller, move |change| {
            change.view.settings().require(Switch::EraseVersions, "erasing versions")?;
            let entry = change.writable_version(&path)?;
            change.log("version.erase", entry.name());
            change.edit(Edit::Version(entry.version.number, None));
            Ok(())
        })
        .await
    }

    /// A draft passes the rules on its way to any other state, and nothing becomes a draft again.
    pub async fn set_state(&self, caller: &Caller, path: VersionPath, state: State, dry_run: bool) -> Result<()> {
        let released = self.prepared(|view| self.try_set_state(view, caller, path.clone(), state, dry_run)).await?;
        if let Some((artifact, version)) = released.filter(|_| !dry_run) {
            self.sync_card(caller, &artifact, &version).await;
        }
        Ok(())
    }

    /// Runs no rules: they apply when the version stops being a draft.
    pub async fn replace_draft(&self, caller: &Caller, path: VersionPath, upload: Upload) -> Result<()> {
        self.prepared(|view| self.try_replace_draft(view, caller, path.clone(), &upload)).await
    }

    /// Returns the version, with its artifact, if it was a draft until now.
    async fn try_set_state(
        &self,
        view: Arc<View>,
        caller: &Caller,
        path: VersionPath,
        state: State,
        dry_run: bool,
    ) -> Result<Option<(Arc<Artifact>, Arc<Version>)>> {
        let action = if dry_run { Action::Read } else { Action::Write };
        let (artifact, entry) = target(view.reader(caller), &path, action)?;
        let leaves_draft = entry.version.state == State::Draft && state != State::Draft;
        let judged =
            if leaves_draft { Some(self.judge_draft(view.reader(caller), artifact, entry).await?) } else { None };

        self.write_unless(dry_run, caller, move |change| {
            let (artifact, entry) = target(change.reader(), &path, action)?;
            let old = &*entry.version;
            if old.state == state {
                return Ok(None);
            }
            if state == State::Draft {
                return Err(Error::bad_request(format!("{} cannot become a draft again", entry.name())));
            }
            let mut version = Version { state, stamps: change.modified(&old.stamps), ..old.clone() };
            let was_draft = old.state == State::Draft;
            let released = was_draft.then(|| change.release_draft(artifact, &mut version, judged)).transpose()?;
            change.log("version.state", entry.name());
            change.log_detail(format!("{:?} to {state:?}", old.state).to_lowercase());
            Ok(released.zip(Some(change.put_version(version))))
        })
        .await
    }

    pub(super) async fn judge_draft(
        &self,
        reader: Reader<'_>,
        artifact: &Artifact,
        draft: &VersionEntry,
    ) -> Result<(Basis, Reading)> {
        let reading = self.read(reader, Some(artifact.artifact_type), &self.upload_of(draft).await?).await?;
        let basis = Basis::gather(reader, &artifact.group, Some(artifact), &reading)?;
        self.judge(&basis, &reading, &draft.name()).await?;
        Ok((basis, reading))
    }

    async fn try_replace_draft(
        &self,
        view: Arc<View>,
        caller: &Caller,
        path: VersionPath,
        upload: &Upload,
    ) -> Result<()> {
        let artifact_type = editable_draft(view.reader(caller), &path)?.scope.artifact_type;
        let reading = self.read(view.reader(caller), Some(artifact_type), upload).await?;
        self.write(caller, move |change| {
            let entry = editable_draft(change.reader(), &path)?;
            still(entry.scope.artifact_type == artifact_type)?;
            let mut version = Version {
                content: change.admit(reading, true)?,
                stamps: change.modified(&entry.version.stamps),
                ..Version::clone(&entry.version)
            };
            version.add_author(change.caller);
            change.log("version.content", entry.name());
            change.put_version(version);
            Ok(())
        })
        .await
    }

    /// A stored version as it would be published again.
    pub async fn upload_of(&self, entry: &VersionEntry) -> Result<Upload> {
        let content = &entry.version.content;
        Ok(Upload {
            bytes: self.content(entry).await?,
            media_type: content.media_type.clone(),
            references: content.references.clone(),
        })
    }
}

impl Change<'_> {
    /// Puts the artifact, and leaves the version to be put. `judged` is what the rules made of the draft.
    pub(super) fn release_draft(
        &mut self,
        artifact: &Artifact,
        version: &mut Version,
        judged: Option<(Basis, Reading)>,
    ) -> Result<Arc<Artifact>> {
        let judged = judged.filter(|(_, reading)| reading.content.hash == version.content.hash);
        let (basis, reading) = judged.ok_or_else(stale)?;
        still(Basis::gather(self.reader(), &artifact.group, Some(artifact), &reading)? == basis)?;
        version.content = self.admit(reading, false)?;
        let mut artifact = Artifact { stamps: self.modified(&artifact.stamps), ..artifact.clone() };
        self.release(&mut artifact, version)?;
        Ok(self.put_artifact(artifact))
    }
}

fn target<'a>(reader: Reader<'a>, path: &VersionPath, action: Action) -> Result<(&'a Artifact, &'a VersionEntry)> {
    let entry = reader.artifact(&path.group, &path.artifact)?;
    reader.require(action, Resource::Artifact(&entry.scope))?;
    Ok((&entry.artifact, reader.version(path)?))
}

fn editable_draft<'a>(reader: Reader<'a>, path: &VersionPath) -> Result<&'a VersionEntry> {
    reader.view.settings().require(Switch::EditDrafts, "replacing content")?;
    let (_, entry) = target(reader, path, Action::Write)?;
    if entry.version.state != State::Draft {
        return Err(Error::new(
            ErrorKind::Conflict,
            format!("{} is not a draft, so its content is fixed", entry.name()),
        ));
    }
    Ok(entry)
}
