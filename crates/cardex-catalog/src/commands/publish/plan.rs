//! Works out what a request to publish comes to: once to prepare it, and again in the writer.

use cardex_formats::ArtifactType;

use super::{IfExists, Naming, Publish};
use crate::index::{IdSet, Term};
use crate::records::{Content, State};
use crate::rules::{Basis, Reading};
use crate::settings::within;
use crate::*;

/// What publishing comes to in one view.
pub(in crate::commands) struct Plan<'a> {
    pub existing: Option<&'a ArtifactEntry>,
    /// A version that makes adding one needless.
    pub same: Option<&'a VersionEntry>,
}

impl Publish {
    pub(in crate::commands) fn action(&self) -> Action {
        if self.dry_run { Action::Read } else { Action::Write }
    }

    /// Checks access, and returns the artifact that would be added to.
    pub(in crate::commands) fn existing<'a>(
        &self,
        reader: Reader<'a>,
        id: &ArtifactId,
    ) -> Result<Option<&'a ArtifactEntry>> {
        let visible = match reader.artifact(&self.group, id) {
            Err(error) if self.if_exists == IfExists::Required => return Err(error),
            found => found.ok(),
        };
        let resource = visible.map_or(Resource::Group(&self.group), |entry| Resource::Artifact(&entry.scope));
        reader.require(self.action(), resource)?;
        let may_add = self.if_exists != IfExists::Fail && self.version.is_some();
        match visible {
            Some(entry) if may_add || entry.scope.retired => Ok(Some(entry)),
            // That an id is taken is no secret, even where the artifact is.
            _ if reader.view.artifact(&self.group, id).is_some() => Err(Error::already_exists(
                Thing::Artifact,
                format_args!("artifact {}", EntryName::new(&self.group, id, None)),
            )),
            _ => Ok(None),
        }
    }

    pub(in crate::commands) fn plan<'a>(
        &self,
        reader: Reader<'a>,
        id: &ArtifactId,
        artifact_type: ArtifactType,
        reading: Option<&Reading>,
    ) -> Result<Plan<'a>> {
        let Some(entry) = self.existing(reader, id)? else {
            let view = reader.view;
            if !view.settings().create_groups && !self.group.is_default() {
                reader.group(&self.group)?;
            }
            within(view.settings().limits.artifacts, view.artifacts.len() + 1, "artifacts")?;
            return Ok(Plan { existing: None, same: None });
        };
        let conflict = |what: String| Error::new(ErrorKind::Conflict, format!("{} {what}", entry.scope.name()));
        if entry.scope.artifact_type != artifact_type {
            return Err(conflict(format!(
                "has the type {}, and this content is {artifact_type}",
                entry.scope.artifact_type
            )));
        }
        let content = reading.map(|reading| &reading.content);
        let same = content.and_then(|content| self.find_same(reader.view, entry, content));
        let releases = self.if_exists == IfExists::Update
            && self.version.as_ref().is_some_and(|new| !new.draft)
            && !reader.view.requirements(&self.group).approval;
        if let Some(draft) = same.filter(|same| releases && same.version.state == State::Draft) {
            return Err(conflict(format!("has this as the draft {}; enable that to release it", draft.version.id)));
        }
        if let (Naming::Derived { origin, .. }, Some(content), None) = (&self.naming, content, same) {
            let advice = "give that id to add a version to it all the same, or another id for a new entry";
            if entry.artifact.origin.as_ref() != Some(origin) {
                return Err(conflict(format!("came from elsewhere; {advice}")));
            }
            if entry.description().is_some_and(|older| !naming::related(older, &content.description)) {
                return Err(conflict(format!("has no address or skill in common with this card; {advice}")));
            }
        }
        Ok(Plan { existing: Some(entry), same })
    }

    fn find_same<'a>(&self, view: &'a View, entry: &'a ArtifactEntry, content: &Content) -> Option<&'a VersionEntry> {
        let number = entry.artifact.number;
        let term = match self.if_exists {
            IfExists::FindOrAdd { canonical: true } => Term::CanonicalHash(&content.canonical_hash),
            IfExists::FindOrAdd { canonical: false } => Term::Hash(&content.hash),
            IfExists::AddVersion | IfExists::Required => return None,
            // `Fail` gets here only to revive an artifact, which then needs no copy of what it has.
            IfExists::Update | IfExists::Fail => {
                let version = self.version.as_ref()?;
                let candidate = match &version.id {
                    Some(id) => view.version(number, id),
                    None if version.draft => view.on_branch(number, &BranchId::DRAFTS).next(),
                    // A latest version that was disabled is not brought back by publishing it again.
                    None => view
                        .on_branch(number, &BranchId::LATEST)
                        .next()
                        .filter(|tip| tip.version.content.hash == content.hash)
                        .or(entry.latest.as_ref()),
                };
                // What waits for approval, or was rejected, is not put to the reviewers twice.
                let submitted = view
                    .on_branch(number, &BranchId::DRAFTS)
                    .filter(|_| version.id.is_none() && view.requirements(&self.group).approval);
                let mut candidates = candidate.into_iter().chain(submitted).map(|entry| &**entry);
                return candidates.find(|entry| entry.version.content.hash == content.hash);
            }
        };
        let matching = IdSet::intersection(&mut [view.versions.with(term), view.versions.with(Term::Of(number))], &[]);
        view.versions.get(matching.last()?).map(|entry| &**entry)
    }

    /// `None` where no rule applies.
    pub(in crate::commands) fn basis(
        &self,
        reader: Reader,
        plan: &Plan,
        reading: Option<&Reading>,
    ) -> Result<Option<Basis>> {
        let exempt =
            self.version.as_ref().is_some_and(|version| version.draft) && !reader.view.settings().production_drafts;
        let reading = reading.filter(|_| plan.same.is_none() && !exempt);
        reading
            .map(|reading| Basis::gather(reader, &self.group, plan.existing.map(|entry| &*entry.artifact), reading))
            .transpose()
    }
}
