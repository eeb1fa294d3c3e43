//! Creates artifacts and versions. Every face publishes through here.

use std::sync::Arc;

use cardex_formats::{ArtifactType, Problem};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::NewVersion;
use crate::catalog::still;
use crate::change::Change;
use crate::index::{IdSet, Term};
use crate::records::{Artifact, Content, Metadata, Version};
use crate::rules::{Basis, Reading};
use crate::settings::within;
use crate::*;

#[derive(Clone, Debug)]
pub struct Publish {
    pub group: GroupId,
    pub naming: Naming,
    /// `None` is that of the existing artifact, or else what the content looks like.
    pub artifact_type: Option<ArtifactType>,
    /// It is used only if the artifact is created.
    pub metadata: Metadata,
    /// `None` makes an empty artifact.
    pub version: Option<NewVersion>,
    pub if_exists: IfExists,
    /// Runs every check and gives the usual result, but stores nothing.
    pub dry_run: bool,
}

#[derive(Clone, Debug)]
pub enum Naming {
    Given(ArtifactId),
    /// The id is the slug of `name`, else of the content's own name, else of `fallback`.
    /// An artifact that another origin made is never added to.
    Derived {
        origin: CompactString,
        name: Option<String>,
        fallback: Option<String>,
    },
}

/// What to do if the artifact exists. Publishing to one that is retired revives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfExists {
    Fail,
    AddVersion,
    /// Adds a version, and fails if there is no artifact.
    Required,
    /// Returns the newest version with the same content, or else adds one.
    FindOrAdd {
        canonical: bool,
    },
    /// Makes this content the latest, which changes nothing if it is already.
    /// A version without an id takes the content's own.
    Update,
}

#[derive(Clone, Debug)]
pub struct Published {
    pub artifact: Arc<Artifact>,
    pub version: Option<Arc<Version>>,
    pub outcome: Outcome,
    /// Faults that no rule in force refuses.
    pub warnings: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The artifact is new.
    Created,
    /// The version is new.
    Updated,
    /// The artifact was retired, and is back with a version that it had.
    Revived,
    Unchanged,
}

/// What publishing comes to in one view.
pub(super) struct Plan<'a> {
    pub existing: Option<&'a ArtifactEntry>,
    /// A version that makes adding one needless.
    same: Option<&'a VersionEntry>,
}

impl Naming {
    pub fn random() -> Self {
        Self::Given(uuid::Uuid::new_v4().to_string().parse().expect("a UUID is a valid id"))
    }

    fn id(&self, reading: Option<&Reading>) -> Result<ArtifactId> {
        let (name, fallback) = match self {
            Self::Given(id) => return Ok(id.clone()),
            Self::Derived { name, fallback, .. } => (name.as_deref(), fallback.as_deref()),
        };
        let own = reading.and_then(|reading| reading.content.description.name.as_deref());
        let slug = [name, own, fallback].into_iter().flatten().map(slug).find(|slug| !slug.is_empty());
        slug.ok_or_else(|| {
            Error::new(ErrorKind::MissingParameter, "the content has no name to make an id from; give an id")
        })?
        .parse()
    }
}

impl Catalog {
    pub async fn publish(&self, caller: &Caller, request: Publish) -> Result<Published> {
        let request = Arc::new(request);
        let mut published = self.prepared(|view| self.try_publish(view, caller, request.clone())).await?;
        if let Some(version) = published.version.as_ref().filter(|_| !request.dry_run) {
            published.warnings.extend(Box::pin(self.sync_card(caller, &published.artifact, version)).await);
        }
        Ok(published)
    }

    async fn try_publish(&self, view: Arc<View>, caller: &Caller, request: Arc<Publish>) -> Result<Published> {
        let reader = view.reader(caller);
        // Access comes before any work on the content.
        let known = match &request.naming {
            Naming::Given(id) => request.existing(reader, id)?,
            Naming::Derived { .. } => reader.require(request.action(), Resource::Registry).map(|()| None)?,
        };
        let artifact_type = request.artifact_type.or(known.map(|entry| entry.scope.artifact_type));
        let reading = match &request.version {
            Some(version) => Some(self.read(reader, artifact_type, &version.upload).await?),
            None => None,
        };
        let missing_type =
            || Error::new(ErrorKind::Invalid(Thing::ArtifactType), "an artifact without content needs a type");
        let artifact_type =
            reading.as_ref().map(|reading| reading.artifact_type).or(artifact_type).ok_or_else(missing_type)?;
        // Content that cannot be read has no name, and that is not what is wrong with it.
        let id = request.naming.id(reading.as_ref()).map_err(|error| {
            match reading.as_ref().and_then(|reading| reading.unreadable.clone()) {
                Some(problem) => {
                    Error::new(ErrorKind::Invalid(Thing::Content), problem.message.clone()).with_problems(vec![problem])
                }
                None => error,
            }
        })?;

        let plan = request.plan(reader, &id, artifact_type, reading.as_ref())?;
        let basis = request.basis(reader, &plan, reading.as_ref())?;
        let warnings = match (&basis, &reading, &request.version) {
            (Some(basis), Some(reading), Some(version)) => {
                self.judge(basis, reading, &EntryName::new(&request.group, &id, version.id.as_ref())).await?
            }
            _ => reading.as_ref().map(Reading::warnings).unwrap_or_default(),
        };
        drop(view);

        self.write_unless(request.dry_run, caller, move |change| {
            let plan = request.plan(change.reader(), &id, artifact_type, reading.as_ref())?;
            still(plan.same.is_some() || request.basis(change.reader(), &plan, reading.as_ref())? == basis)?;
            let published = request.carry_out(change, plan, id, artifact_type, reading)?;
            Ok(Published { warnings, ..published })
        })
        .await
    }
}

impl Publish {
    fn action(&self) -> Action {
        if self.dry_run { Action::Read } else { Action::Write }
    }

    /// Checks access, and returns the artifact that would be added to.
    fn existing<'a>(&self, reader: Reader<'a>, id: &ArtifactId) -> Result<Option<&'a ArtifactEntry>> {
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

    pub(super) fn plan<'a>(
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
                return candidate.map(|entry| &**entry).filter(|entry| entry.version.content.hash == content.hash);
            }
        };
        let matching = IdSet::intersection(&mut [view.versions.with(term), view.versions.with(Term::Of(number))], &[]);
        view.versions.get(matching.last()?).map(|entry| &**entry)
    }

    /// `None` where no rule applies.
    fn basis(&self, reader: Reader, plan: &Plan, reading: Option<&Reading>) -> Result<Option<Basis>> {
        let exempt =
            self.version.as_ref().is_some_and(|version| version.draft) && !reader.view.settings().production_drafts;
        let reading = reading.filter(|_| plan.same.is_none() && !exempt);
        reading
            .map(|reading| Basis::gather(reader, &self.group, plan.existing.map(|entry| &*entry.artifact), reading))
            .transpose()
    }

    fn carry_out(
        &self,
        change: &mut Change,
        plan: Plan,
        id: ArtifactId,
        artifact_type: ArtifactType,
        reading: Option<Reading>,
    ) -> Result<Published> {
        let same = plan.same.map(|entry| entry.version.clone());
        let (mut artifact, outcome) = match plan.existing.map(|entry| &entry.artifact) {
            Some(artifact) if same.is_some() && !artifact.retired => {
                return Ok(Published {
                    artifact: artifact.clone(),
                    version: same,
                    outcome: Outcome::Unchanged,
                    warnings: Vec::new(),
                });
            }
            Some(artifact) => {
                let outcome = if same.is_none() && reading.is_some() { Outcome::Updated } else { Outcome::Revived };
                (self.continue_artifact(change, artifact)?, outcome)
            }
            None => (self.start_artifact(change, id, artifact_type)?, Outcome::Created),
        };
        let version = match (same, &self.version, reading) {
            (None, Some(new), Some(reading)) => {
                let version = change.make_version(&mut artifact, new, reading, self.if_exists == IfExists::Update)?;
                Some(change.put_version(version))
            }
            (same, ..) => same,
        };
        let action = match outcome {
            Outcome::Created => "artifact.create",
            Outcome::Updated => "version.create",
            Outcome::Revived | Outcome::Unchanged => "artifact.revive",
        };
        change.log(action, EntryName::new(&artifact.group, &artifact.id, version.as_ref().map(|version| &version.id)));
        Ok(Published { artifact: change.put_artifact(artifact), version, outcome, warnings: Vec::new() })
    }

    pub(super) fn start_artifact(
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

    /// Creating a retired artifact again takes what the request says of it, so that a new `private` is not lost.
    pub(super) fn continue_artifact(&self, change: &Change, old: &Artifact) -> Result<Artifact> {
        let mut artifact = Artifact { retired: false, stamps: change.modified(&old.stamps), ..old.clone() };
        if old.retired {
            let Metadata { name, description, labels } = self.metadata.clone();
            let labels = Some(old.metadata.labels.clone().into_iter().chain(labels).collect());
            let update = records::MetadataUpdate { name, description, labels };
            artifact.metadata = old.metadata.updated(update, &change.view.settings().limits)?;
        }
        Ok(artifact)
    }
}
