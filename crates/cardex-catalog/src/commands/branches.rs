//! Creates, fills and deletes branches.

use std::collections::BTreeMap;

use crate::change::Change;
use crate::records::{Artifact, Branch, Metadata, Version};
use crate::*;

/// An artifact's branches are part of its record, which is written again with each of its versions.
const BRANCH_LIMIT: usize = 1000;

type ArtifactPath = (GroupId, ArtifactId);

impl Catalog {
    /// `versions` are in order, with the tip last.
    pub async fn create_branch(
        &self,
        caller: &Caller,
        path: ArtifactPath,
        id: BranchId,
        description: Option<String>,
        versions: Vec<VersionId>,
    ) -> Result<Branch> {
        self.write(caller, move |change| {
            let entry = change.writable(&path.0, &path.1)?;
            if id.is_built_in() || change.reader().branch(entry, &id).is_ok() {
                return Err(Error::already_exists(
                    Thing::Branch,
                    format_args!("branch '{id}' of {}", entry.scope.name()),
                ));
            }
            let branch =
                Branch { id, description: checked(change, description)?, system: false, stamps: change.created() };
            change.place_versions(entry, &branch.id, &versions)?;
            change.put_branch("branch.create", entry, branch.clone())?;
            Ok(branch)
        })
        .await
    }

    pub async fn describe_branch(
        &self,
        caller: &Caller,
        path: ArtifactPath,
        id: BranchId,
        description: Option<String>,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let entry = change.writable(&path.0, &path.1)?;
            let branch = change.reader().branch(entry, &id)?;
            let description = checked(change, description)?.or(branch.description.clone());
            change.put_branch("branch.update", entry, Branch { description, ..branch })
        })
        .await
    }

    pub async fn delete_branch(&self, caller: &Caller, path: ArtifactPath, id: BranchId) -> Result<()> {
        self.write(caller, move |change| {
            let (entry, _) = change.own_branch(&path, &id)?;
            change.place_versions(entry, &id, &[])?;
            let mut artifact = Artifact::clone(&entry.artifact);
            artifact.branches.retain(|branch| branch.id != id);
            change.put_artifact(artifact);
            change.log("branch.delete", entry.scope.name());
            change.log_detail(id);
            Ok(())
        })
        .await
    }

    /// `versions` are in order, with the tip last.
    pub async fn replace_branch(
        &self,
        caller: &Caller,
        path: ArtifactPath,
        id: BranchId,
        versions: Vec<VersionId>,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let (entry, branch) = change.own_branch(&path, &id)?;
            change.place_versions(entry, &id, &versions)?;
            change.put_branch("branch.replace", entry, branch)
        })
        .await
    }

    pub async fn append_to_branch(
        &self,
        caller: &Caller,
        path: ArtifactPath,
        id: BranchId,
        version: VersionId,
    ) -> Result<()> {
        self.write(caller, move |change| {
            let (entry, branch) = change.own_branch(&path, &id)?;
            let mut version = change.named_version(entry, &version)?.clone();
            if version.branches.iter().any(|(branch, _)| *branch == id) {
                return Err(Error::already_exists(
                    Thing::Version,
                    format_args!("version '{}' on branch '{id}'", version.id),
                ));
            }
            version.branches.push((id.clone(), change.view.next_place(version.artifact, &id)));
            change.put_version(version);
            change.put_branch("branch.append", entry, branch)
        })
        .await
    }
}

impl<'a> Change<'a> {
    /// A branch whose versions the caller decides.
    fn own_branch(&self, (group, artifact): &ArtifactPath, id: &BranchId) -> Result<(&'a ArtifactEntry, Branch)> {
        let entry = self.writable(group, artifact)?;
        match self.reader().branch(entry, id) {
            Ok(branch) if !branch.system => Ok((entry, branch)),
            Err(error) if !id.is_built_in() => Err(error),
            _ => Err(system_branch(id)),
        }
    }

    fn named_version(&self, entry: &ArtifactEntry, id: &VersionId) -> Result<&'a Version> {
        let version = VersionExpression::Version(id.clone());
        let path = VersionPath { group: entry.scope.group.clone(), artifact: entry.scope.id.clone(), version };
        Ok(&self.reader().version(&path)?.version)
    }

    /// Makes `versions` all that is on the branch.
    fn place_versions(&mut self, entry: &ArtifactEntry, id: &BranchId, versions: &[VersionId]) -> Result<()> {
        let before = self.view.on_branch(entry.artifact.number, id);
        let mut places: BTreeMap<_, _> = before.map(|entry| (entry.version.number, (&*entry.version, None))).collect();
        for (place, version) in (1..).zip(versions) {
            let version = self.named_version(entry, version)?;
            if let Some((_, Some(_))) = places.insert(version.number, (version, Some(place))) {
                return Err(Error::new(ErrorKind::Conflict, format!("version '{}' is listed twice", version.id)));
            }
        }
        for (old, place) in places.into_values() {
            let mut version = old.clone();
            version.branches.retain(|(branch, _)| branch != id);
            version.branches.extend(place.map(|place| (id.clone(), place)));
            if version != *old {
                self.put_version(version);
            }
        }
        Ok(())
    }

    fn put_branch(&mut self, action: &'static str, entry: &ArtifactEntry, branch: Branch) -> Result<()> {
        self.log(action, entry.scope.name());
        self.log_detail(&branch.id);
        let mut artifact = Artifact::clone(&entry.artifact);
        artifact.branches.retain(|other| other.id != branch.id);
        add(&mut artifact, Branch { stamps: self.modified(&branch.stamps), ..branch })?;
        self.put_artifact(artifact);
        Ok(())
    }
}

pub(crate) fn add(artifact: &mut Artifact, branch: Branch) -> Result<()> {
    if artifact.branches.len() >= BRANCH_LIMIT {
        return Err(Error::new(ErrorKind::LimitExceeded, format!("an artifact has at most {BRANCH_LIMIT} branches")));
    }
    artifact.branches.push(branch);
    Ok(())
}

pub(super) fn system_branch(id: &BranchId) -> Error {
    Error::new(ErrorKind::SystemOwned, format!("the registry keeps branch '{id}' itself, so it cannot be changed"))
}

fn checked(change: &Change, description: Option<String>) -> Result<Option<String>> {
    Ok(Metadata { description, ..Metadata::default() }.checked(&change.view.settings().limits)?.description)
}
