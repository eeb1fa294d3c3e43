//! Creates artifacts and versions. Every face publishes through here.

mod carry_out;
mod plan;

use std::sync::Arc;

use cardex_formats::{ArtifactType, Problem};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::NewVersion;
use crate::catalog::still;
use crate::records::{Artifact, Metadata, Version};
use crate::rules::Reading;
use crate::*;

#[derive(Clone, Debug)]
pub struct Publish {
    pub group: GroupId,
    pub naming: Naming,
    /// `None` is that of the existing artifact, or else what the content looks like.
    pub artifact_type: Option<ArtifactType>,
    /// It is used only if the artifact is created, but for the labels of [`IfExists::Update`].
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
    /// A version without an id takes the content's own. The labels are added to those that the artifact has.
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
    /// The version is new, or a label is.
    Updated,
    /// The artifact was retired, and is back with a version that it had.
    Revived,
    Unchanged,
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
            let notice = published.version.as_ref().and_then(|new| change.view.review_notice(&request.group, new));
            Ok(Published { warnings: notice.into_iter().chain(warnings).collect(), ..published })
        })
        .await
    }
}
