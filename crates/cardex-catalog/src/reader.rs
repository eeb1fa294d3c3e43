//! Reads by id, as one caller may see them. What is hidden reads exactly as what is absent.

use std::sync::Arc;

use cardex_formats::ArtifactType;

use crate::index::Term;
use crate::query::{Page, Paging};
use crate::records::{Branch, Group, Stamps, State};
use crate::*;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(crate) view: &'a View,
    pub(crate) caller: &'a Caller,
    pub(crate) standing: access::Standing<'a>,
}

/// Names one version.
#[derive(Clone, Debug)]
pub struct VersionPath {
    pub group: GroupId,
    pub artifact: ArtifactId,
    pub version: VersionExpression,
}

/// The ways to name content without naming its artifact.
#[derive(Clone, Copy, Debug)]
pub enum ContentKey {
    GlobalId(i64),
    ContentId(i64),
    Hash(Digest),
}

impl<'a> Reader<'a> {
    pub fn group(&self, id: &GroupId) -> Result<&'a Group> {
        self.require(Action::Read, Resource::Group(id))?;
        self.view
            .group(id)
            .map(|group| &**group)
            .ok_or_else(|| Error::not_found(Thing::Group, format_args!("group '{id}'")))
    }

    /// It may be retired.
    pub fn artifact(&self, group: &GroupId, id: &ArtifactId) -> Result<&'a Arc<ArtifactEntry>> {
        let found = self.view.artifact(group, id).filter(|entry| self.sees(&entry.scope));
        found.ok_or_else(|| {
            self.missing(
                Resource::Group(group),
                Thing::Artifact,
                format!("artifact {}", EntryName::new(group, id, None)),
            )
        })
    }

    /// A version in any state, where a branch stands for its very last entry.
    pub fn version(&self, path: &VersionPath) -> Result<&'a Arc<VersionEntry>> {
        self.resolve(self.artifact(&path.group, &path.artifact)?, &path.version, |_| true)
    }

    /// A version for reading, where a branch skips those that are disabled or sunset.
    pub fn current_version(&self, path: &VersionPath) -> Result<&'a Arc<VersionEntry>> {
        self.current(self.artifact(&path.group, &path.artifact)?, &path.version)
    }

    /// A version whose content may be served.
    pub fn served_version(&self, path: &VersionPath) -> Result<&'a Arc<VersionEntry>> {
        self.current_version(path).and_then(served)
    }

    /// Like [`Self::served_version`], for discovery, which knows no retired artifacts and none of another type.
    pub fn discovered(&self, artifact_type: ArtifactType, path: &VersionPath) -> Result<&'a Arc<VersionEntry>> {
        let entry = self.artifact(&path.group, &path.artifact)?;
        let scope = &entry.scope;
        if scope.retired {
            return Err(Error::not_found(Thing::Artifact, format_args!("artifact {}: it was deleted", scope.name())));
        }
        if scope.artifact_type != artifact_type {
            let what = format!("{artifact_type} {}: its type is {}", scope.name(), scope.artifact_type);
            return Err(Error::not_found(Thing::Artifact, what));
        }
        let found = self.current(entry, &path.version).and_then(served)?;
        if self.view.holds_back(found) {
            return Err(Error::not_found(Thing::Version, format_args!("release of {}: it is a draft", found.name())));
        }
        Ok(found)
    }

    /// A version that holds the content. A disabled version keeps its global id to itself.
    pub fn holder(&self, key: ContentKey) -> Result<&'a Arc<VersionEntry>> {
        let (term, thing) = match &key {
            ContentKey::GlobalId(id) => (Term::GlobalId(*id), Thing::Artifact),
            ContentKey::ContentId(id) => (Term::ContentId(*id), Thing::Content),
            ContentKey::Hash(hash) => (Term::Hash(hash), Thing::Content),
        };
        let found = self.view.versions.having(term).find(|entry| {
            let disabled = entry.version.state == State::Disabled && matches!(key, ContentKey::GlobalId(_));
            !disabled && !entry.version.content.provisional && self.sees(&entry.scope)
        });
        found.ok_or_else(|| {
            let what = match key {
                ContentKey::GlobalId(id) => format!("version with global id {id}"),
                ContentKey::ContentId(id) => format!("content with id {id}"),
                ContentKey::Hash(hash) => format!("content with hash {hash}"),
            };
            self.missing(Resource::Registry, thing, what)
        })
    }

    /// In order of id.
    pub fn branches(&self, entry: &ArtifactEntry) -> Vec<Branch> {
        let described = entry.artifact.branches.iter().filter(|branch| !branch.id.is_built_in()).cloned();
        let built_in = [BranchId::LATEST, BranchId::DRAFTS].map(|id| self.branch(entry, &id).ok());
        let mut branches: Vec<_> = described.chain(built_in.into_iter().flatten()).collect();
        branches.sort_unstable_by(|left, right| left.id.cmp(&right.id));
        branches
    }

    pub fn branch(&self, entry: &ArtifactEntry, id: &BranchId) -> Result<Branch> {
        let artifact = &entry.artifact;
        let stored = artifact.branches.iter().find(|branch| branch.id == *id).cloned();
        let implied = || {
            let tip = &self.view.on_branch(artifact.number, id).next()?.version.stamps;
            let stamps =
                Stamps { modified_by: tip.owner.clone(), modified_on: tip.created_on, ..artifact.stamps.clone() };
            Some(Branch { id: id.clone(), description: None, system: true, stamps })
        };
        let missing = || Error::not_found(Thing::Branch, format_args!("branch '{id}' of {}", entry.scope.name()));
        stored.or_else(implied).ok_or_else(missing)
    }

    /// From the tip back.
    pub fn branch_versions(
        &self,
        entry: &ArtifactEntry,
        id: &BranchId,
        paging: &Paging,
    ) -> Result<Page<&'a VersionEntry>> {
        self.branch(entry, id)?;
        let view = self.view;
        let places = || view.places(entry.artifact.number, id);
        let page = places().skip(paging.offset).take(paging.limit);
        Ok(Page {
            count: places().count(),
            items: page.filter_map(|(_, number)| Some(&**view.versions.get(number)?)).collect(),
        })
    }

    pub(crate) fn sees(&self, scope: &Scope) -> bool {
        self.may(Action::Read, Resource::Artifact(scope))
    }

    fn current(&self, entry: &'a ArtifactEntry, version: &VersionExpression) -> Result<&'a Arc<VersionEntry>> {
        match &entry.latest {
            Some(latest) if *version == VersionExpression::LATEST => Ok(latest),
            _ => {
                let asks_for_drafts = *version == VersionExpression::Branch(BranchId::DRAFTS);
                let is_shown = |found: &VersionEntry| asks_for_drafts || !self.view.holds_back(found);
                self.resolve(entry, version, |found| found.version.state.is_current() && is_shown(found))
            }
        }
    }

    fn resolve(
        &self,
        entry: &ArtifactEntry,
        version: &VersionExpression,
        counts: impl Fn(&VersionEntry) -> bool,
    ) -> Result<&'a Arc<VersionEntry>> {
        let artifact = entry.artifact.number;
        let found = match version {
            VersionExpression::Version(id) => self.view.version(artifact, id),
            VersionExpression::Branch(id) => self.view.on_branch(artifact, id).find(|entry| counts(entry)),
        };
        found.ok_or_else(|| {
            Error::not_found(Thing::Version, format_args!("version '{version}' of {}", entry.scope.name()))
        })
    }

    /// A caller who may not read there at all is told that instead, whether or not the thing exists.
    fn missing(&self, place: Resource, thing: Thing, what: String) -> Error {
        self.require(Action::Read, place).err().unwrap_or_else(|| Error::not_found(thing, what))
    }
}

fn served(entry: &Arc<VersionEntry>) -> Result<&Arc<VersionEntry>> {
    if entry.version.state == State::Disabled {
        return Err(Error::not_found(
            Thing::Version,
            format_args!("content to serve for {}: it is disabled", entry.name()),
        ));
    }
    Ok(entry)
}
