//! Gives a new version its name, its ids and its places on branches.

use crate::catalog::still;
use crate::change::Change;
use crate::index::Term;
use crate::records::{Artifact, Branch, Content, Metadata, State, Version};
use crate::rules::{Reading, Upload};
use crate::settings::within;
use crate::*;

#[derive(Clone, Debug)]
pub struct NewVersion {
    pub id: Option<VersionId>,
    pub upload: Upload,
    pub metadata: Metadata,
    /// Branches to append it to, which are created if need be.
    pub branches: Vec<BranchId>,
    pub draft: bool,
}

impl NewVersion {
    pub fn of(upload: Upload) -> Self {
        Self { id: None, upload, metadata: Metadata::default(), branches: Vec::new(), draft: false }
    }
}

impl Change<'_> {
    /// A version that is yet to be put, as is `artifact`, which may gain branches.
    /// With `named_by_content`, a version without an id takes the content's own rather than a number.
    pub(super) fn make_version(
        &mut self,
        artifact: &mut Artifact,
        new: &NewVersion,
        reading: Reading,
        named_by_content: bool,
    ) -> Result<Version> {
        let (view, settings) = (self.view, self.view.settings());
        within(settings.limits.versions, view.versions.len() + 1, "versions")?;
        within(
            settings.limits.versions_per_artifact,
            view.versions.with(Term::Of(artifact.number)).len() + 1,
            "versions_per_artifact",
        )?;
        let order = view.versions_of(artifact.number).next().map_or(1, |newest| newest.version.order + 1);
        let own = reading.content.description.version.as_ref().filter(|_| named_by_content);
        let id = new.id.clone().or_else(|| naming::own_version(view, artifact.number, own?));
        let id = id.unwrap_or_else(|| naming::numbered_version(view, artifact.number, order));
        if view.version(artifact.number, &id).is_some() {
            return Err(Error::already_exists(
                Thing::Version,
                format_args!("version {}", EntryName::new(&artifact.group, &artifact.id, Some(&id))),
            ));
        }
        if settings.require_semver {
            semantic(&id, &id)?;
        }

        let draft = new.draft || view.requirements(&artifact.group).approval;
        self.counters.version += 1;
        self.counters.global_id += 1;
        let mut version = Version {
            number: self.counters.version,
            artifact: artifact.number,
            id,
            global_id: self.counters.global_id,
            order,
            state: if draft { State::Draft } else { State::Enabled },
            branches: Vec::with_capacity(1),
            metadata: new.metadata.clone().checked(&settings.limits)?,
            comments: Vec::new(),
            stamps: self.created(),
            content: self.admit(reading, draft)?,
            review: None,
        };
        if !new.draft {
            // No reviewer is asked about what could not be released.
            view.require_signature(artifact, &version)?;
        }
        match draft {
            true => self.append(artifact, &mut version, BranchId::DRAFTS, true)?,
            false => self.release(artifact, &mut version)?,
        }
        for branch in new.branches.iter().filter(|branch| !branch.is_built_in()) {
            self.append(artifact, &mut version, branch.clone(), false)?;
        }
        Ok(version)
    }

    /// Keeps the bytes, and gives the content its id.
    pub(super) fn admit(&mut self, reading: Reading, draft: bool) -> Result<Content> {
        still(reading.keyring.is_none_or(|keyring| keyring.is_that_of(self.view)))?;
        let mut content = reading.content;
        content.provisional = draft && !self.view.settings().production_drafts;
        content.id = self.view.twin_id(&content).unwrap_or_else(|| {
            self.counters.content_id += 1;
            self.counters.content_id
        });
        self.keep_content(content.blob, reading.document.bytes);
        Ok(content)
    }

    /// Puts a version that is not a draft, or no longer one, on `latest` and on the branches of its semantic version.
    pub(super) fn release(&self, artifact: &mut Artifact, version: &mut Version) -> Result<()> {
        version.branches.retain(|(branch, _)| *branch != BranchId::DRAFTS);
        self.append(artifact, version, BranchId::LATEST, true)?;
        let settings = self.view.settings();
        if settings.semver_branches {
            let text = if settings.coerce_semver { coerce(&version.id) } else { version.id.to_string() };
            let semver::Version { major, minor, .. } = semantic(&text, &version.id)?;
            self.append(artifact, version, format!("{major}.x").parse()?, true)?;
            self.append(artifact, version, format!("{major}.{minor}.x").parse()?, true)?;
        }
        Ok(())
    }

    /// Makes a draft of a version that was released before its group required approval.
    pub(super) fn resubmit(&self, artifact: &mut Artifact, old: &Version) -> Result<Version> {
        let mut version = Version { state: State::Draft, stamps: self.modified(&old.stamps), ..old.clone() };
        version.branches.clear();
        version.add_author(self.caller);
        self.append(artifact, &mut version, BranchId::DRAFTS, true).map(|()| version)
    }

    /// Does nothing if the version is on the branch already.
    pub(super) fn append(
        &self,
        artifact: &mut Artifact,
        version: &mut Version,
        id: BranchId,
        system: bool,
    ) -> Result<()> {
        if version.branches.iter().any(|(branch, _)| *branch == id) {
            return Ok(());
        }
        match artifact.branches.iter_mut().find(|branch| branch.id == id) {
            Some(branch) if branch.system && !system => return Err(super::branches::system_branch(&id)),
            Some(branch) => branch.stamps = self.modified(&branch.stamps),
            None if id.is_built_in() => {}
            None => super::branches::add(
                artifact,
                Branch { id: id.clone(), description: None, system, stamps: self.created() },
            )?,
        }
        let place = self.view.next_place(artifact.number, &id);
        version.branches.push((id, place));
        Ok(())
    }
}

impl View {
    /// Content that the catalog has already keeps the id that it has there.
    pub(crate) fn twin_id(&self, content: &Content) -> Option<i64> {
        let twin = self.versions.having(Term::Hash(&content.hash)).next().filter(|_| !content.provisional);
        twin.map(|twin| twin.version.content.id)
    }
}

fn semantic(text: &str, id: &VersionId) -> Result<semver::Version> {
    let invalid =
        |error| Error::new(ErrorKind::Invalid(Thing::Version), format!("'{id}' is not a semantic version: {error}"));
    text.parse().map_err(invalid)
}

/// The first run of dotted numbers, as three: `v1.2-beta` gives `1.2.0`.
fn coerce(id: &str) -> String {
    let numbers = id.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    let numbers = numbers.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next().unwrap_or_default();
    let mut parts = numbers.split('.').map_while(|part| part.parse::<u64>().ok());
    match parts.next() {
        Some(major) => format!("{major}.{}.{}", parts.next().unwrap_or(0), parts.next().unwrap_or(0)),
        None => id.to_owned(),
    }
}
