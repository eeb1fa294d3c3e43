//! Switches an entry on and off as a whole, by the states of its versions, so that every face follows.
//!
//! Its *revisions* are the versions that it serves, or would if it were on. The first of them is its default.

use std::sync::Arc;

use crate::change::Change;
use crate::records::{Artifact, Edit, Number, State, Version};
use crate::*;

/// On an artifact that is off, its stage.
const STAGE_LABEL: &str = "cardex.stage";
/// On a version that is disabled only because its artifact is off, the state to go back to.
const WITHHELD_LABEL: &str = "cardex.withheld";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Draft,
    Active,
    Disabled,
    Deprecated,
    Decommissioned,
}

impl Stage {
    pub const ALL: [Self; 5] = [Self::Draft, Self::Active, Self::Disabled, Self::Deprecated, Self::Decommissioned];

    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "DRAFT",
            Self::Active => "ACTIVE",
            Self::Disabled => "DISABLED",
            Self::Deprecated => "DEPRECATED",
            Self::Decommissioned => "DECOMMISSIONED",
        }
    }

    pub fn is_served(self) -> bool {
        matches!(self, Self::Active | Self::Deprecated)
    }

    /// With `awaits_one`, a draft is to become a revision, so there need be none yet.
    pub(super) fn apply(self, artifact: &mut Artifact, revisions: &mut [Version], awaits_one: bool) -> Result<()> {
        if !self.is_served() {
            artifact.metadata.labels.insert(STAGE_LABEL.into(), self.name().into());
            revisions.iter_mut().for_each(Version::withhold);
            return Ok(());
        }
        artifact.metadata.labels.remove(STAGE_LABEL);
        if awaits_one && revisions.is_empty() {
            return Ok(());
        }
        revisions.iter_mut().for_each(Version::restore);
        let empty = || Error::new(ErrorKind::Conflict, format!("it cannot be {} without a revision", self.name()));
        revisions.first_mut().ok_or_else(empty)?.state =
            if self == Self::Deprecated { State::Deprecated } else { State::Enabled };
        Ok(())
    }
}

impl Version {
    fn withhold(&mut self) {
        if self.state.is_current() {
            let state = if self.state == State::Deprecated { Stage::Deprecated } else { Stage::Active };
            self.metadata.labels.insert(WITHHELD_LABEL.into(), state.name().into());
            self.state = State::Disabled;
        }
    }

    fn restore(&mut self) {
        if let Some(state) = self.metadata.labels.remove(WITHHELD_LABEL) {
            self.state = if state == Stage::Deprecated.name() { State::Deprecated } else { State::Enabled };
        }
    }

    /// It is no revision any more, and stays in the history.
    pub(super) fn withdraw(&mut self) {
        self.metadata.labels.remove(WITHHELD_LABEL);
        self.state = State::Disabled;
    }
}

impl View {
    pub(super) fn revisions(&self, artifact: Number) -> impl Iterator<Item = &Arc<VersionEntry>> + use<'_> {
        self.on_branch(artifact, &BranchId::LATEST).filter(|entry| {
            entry.version.state.is_current() || entry.version.metadata.labels.contains_key(WITHHELD_LABEL)
        })
    }
}

impl<'a> Reader<'a> {
    pub fn stage(&self, entry: &ArtifactEntry) -> Stage {
        let label = entry.artifact.metadata.labels.get(STAGE_LABEL);
        let is_labelled = |stage: &Stage| !stage.is_served() && label.is_some_and(|label| label == stage.name());
        match &entry.latest {
            Some(latest) if latest.version.state == State::Deprecated => Stage::Deprecated,
            Some(_) => Stage::Active,
            None => Stage::ALL.into_iter().find(is_labelled).unwrap_or_else(|| {
                let was_released = self.view.places(entry.artifact.number, &BranchId::LATEST).next().is_some();
                if was_released { Stage::Disabled } else { Stage::Draft }
            }),
        }
    }

    /// The default first, and then the others from the newest back.
    pub fn revisions(&self, entry: &'a ArtifactEntry) -> impl Iterator<Item = &'a Arc<VersionEntry>> + use<'a> {
        let is_other = |other: &&Arc<_>| entry.latest.as_ref().is_none_or(|latest| !Arc::ptr_eq(latest, other));
        entry.latest.iter().chain(self.view.revisions(entry.artifact.number).filter(is_other))
    }
}

impl Change<'_> {
    /// Enables a version, unless its entry is switched off as a whole: then it is served once that is on.
    pub(super) fn enable_at_stage(&self, artifact: &Artifact, version: &mut Version) {
        version.state = State::Enabled;
        let serves_nothing = self.view.artifacts.get(artifact.number).is_some_and(|entry| entry.latest.is_none());
        if serves_nothing && artifact.metadata.labels.contains_key(STAGE_LABEL) {
            version.withhold();
        }
    }

    pub(super) fn move_to_tip(&self, revisions: &mut [Version], id: &VersionId) -> Result<()> {
        let missing = || Error::not_found(Thing::Version, format_args!("revision '{id}'"));
        let at = revisions.iter().position(|version| version.id == *id).ok_or_else(missing)?;
        revisions[..=at].rotate_right(1);
        let tip = self.view.next_place(revisions[0].artifact, &BranchId::LATEST);
        let on_latest = revisions[0].branches.iter_mut().filter(|(branch, _)| at > 0 && *branch == BranchId::LATEST);
        on_latest.for_each(|(_, place)| *place = tip);
        Ok(())
    }
}

impl Catalog {
    /// Erases a revision other than the default if the switch allows that, and disables it otherwise.
    pub async fn delete_revision(&self, caller: &Caller, path: VersionPath) -> Result<()> {
        self.write(caller, move |change| {
            let (artifact, entry) = (change.writable(&path.group, &path.artifact)?, change.writable_version(&path)?);
            if change.reader().revisions(artifact).next().is_some_and(|default| std::ptr::eq(&**default, entry)) {
                let message = format!("{} is the default revision; make another the default first", entry.name());
                return Err(Error::new(ErrorKind::Conflict, message));
            }
            if change.view.settings().erase_versions {
                change.log("version.erase", entry.name());
                change.edit(Edit::Version(entry.version.number, None));
                return Ok(());
            }
            change.log("version.state", entry.name());
            change.log_detail("withdrawn");
            let mut version = Version::clone(&entry.version);
            version.withdraw();
            change.update_version(&entry.version, version);
            Ok(())
        })
        .await
    }
}
