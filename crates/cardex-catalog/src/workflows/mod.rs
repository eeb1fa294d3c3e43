//! What a workflow needs from the catalog: itself, the agents that it asks for, and the schemas of their outputs.

mod check;

use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::workflow::{CardFacts, Entry, Find, OutputSchema, Promise, Step, Workflow};
use cardex_formats::{ArtifactType, Document, KeyKind, Problem};
use quick_cache::sync::Cache;

use crate::error::and_more;
use crate::query::Discovery;
use crate::{Catalog, Digest, EntryName, Error, ErrorKind, Reader, Result, Thing, VersionEntry};

/// What was read from content, by its digest, so that each is read once and none is ever stale.
pub(crate) struct Parsed {
    workflows: Cache<Digest, Arc<Workflow>>,
    cards: Cache<Digest, Arc<CardFacts>>,
    schemas: Cache<Digest, Arc<OutputSchema>>,
}

impl Default for Parsed {
    fn default() -> Self {
        Self { workflows: Cache::new(512), cards: Cache::new(4096), schemas: Cache::new(512) }
    }
}

impl Catalog {
    pub async fn workflow(&self, entry: &VersionEntry) -> Result<Arc<Workflow>> {
        let read = async { read(self.content(entry).await?).await };
        self.parsed.workflows.get_or_insert_async(&entry.version.content.blob, read).await
    }

    /// One that is not published.
    pub async fn workflow_in(&self, bytes: Bytes) -> Result<Arc<Workflow>> {
        self.parsed.workflows.get_or_insert_async(&Digest::of(&[&bytes]), read(bytes)).await
    }

    /// The schema that an agent's output has to meet in a step, if there is one.
    pub async fn output_schema(
        &self,
        reader: Reader<'_>,
        step: &Step,
        agent: &VersionEntry,
    ) -> Result<Option<Arc<OutputSchema>>> {
        if let Some(named) = &step.output_schema {
            return self.schema(reader, named).await.map(Some);
        }
        let schema = match self.card_facts(agent).await?.promise(step.skills()) {
            None => return Ok(None),
            Some(Promise::Linked(named)) => self.schema(reader, named).await,
            Some(Promise::Inline(schema)) => schema.clone().map_err(invalid),
        };
        let unusable = |error: Error| format!("the outputSchema of {} cannot be used: {error}", agent.name());
        schema.map(Some).map_err(|error| Error::new(error.kind, unusable(error)))
    }

    /// Whether an agent passes the filters that [`discovery`] leaves out, but for `query`.
    pub async fn suits(&self, reader: Reader<'_>, find: &Find, agent: &VersionEntry) -> Result<bool> {
        let labels = &reader.artifact(&agent.scope.group, &agent.scope.id)?.artifact.metadata.labels;
        let suits = find.labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && find.version.as_ref().is_none_or(|range| range.contains(&agent.version.id));
        let Some(wanted) = find.provider.as_ref().filter(|_| suits) else { return Ok(suits) };
        Ok(self
            .card_facts(agent)
            .await?
            .provider
            .as_ref()
            .is_some_and(|own| own.to_lowercase() == wanted.to_lowercase()))
    }

    async fn card_facts(&self, agent: &VersionEntry) -> Result<Arc<CardFacts>> {
        let read = async {
            Ok(Arc::new(match agent.scope.artifact_type {
                ArtifactType::AgentCard => CardFacts::of(&self.content(agent).await?),
                _ => CardFacts::default(),
            }))
        };
        self.parsed.cards.get_or_insert_async(&agent.version.content.blob, read).await
    }

    async fn schema(&self, reader: Reader<'_>, named: &Entry) -> Result<Arc<OutputSchema>> {
        let entry = reader.in_use(&named.try_into()?)?;
        let closure = reader.closure(&entry.version.content.references)?;
        let all = closure.targets.iter().filter_map(|(_, target)| target.as_ref()).chain([entry]);
        let hashes: Vec<_> = all.map(|one| &one.version.content.hash.0[..]).collect();
        let artifact_type = entry.scope.artifact_type;
        let read = async {
            let schema =
                self.with_document(reader, entry, move |document| OutputSchema::within(artifact_type, document));
            schema.await?.map(Arc::new).map_err(|cause| invalid(format!("{named} is no schema of an output: {cause}")))
        };
        self.parsed.schemas.get_or_insert_async(&Digest::of(&hashes), read).await
    }
}

impl<'a> Reader<'a> {
    /// The version that a name means now, of any type, unless it is deleted or disabled.
    pub fn in_use(&self, name: &EntryName) -> Result<&'a Arc<VersionEntry>> {
        self.discovered(self.artifact(&name.group, &name.artifact)?.scope.artifact_type, &name.clone().into())
    }
}

/// The filters of `find` that an index answers, in no group.
pub fn discovery(find: &Find) -> Discovery<'_> {
    let mut query =
        Discovery { artifact_type: Some(ArtifactType::AgentCard), name: find.name.as_deref(), ..Discovery::default() };
    (query.healthy, query.signed) = (find.healthy, find.signed);
    for (kind, values) in [
        (KeyKind::Skill, &find.skill),
        (KeyKind::Tag, &find.tag),
        (KeyKind::InputMode, &find.input_mode),
        (KeyKind::OutputMode, &find.output_mode),
    ] {
        query.with.extend(values.iter().map(|value| (kind, value.as_str())));
    }
    find.capability.iter().for_each(|filter| query.add_capability(filter));
    query
}

/// The error that refuses a workflow. It names the first problem, with its line.
pub fn faulty(problems: Vec<Problem>) -> Error {
    let line = problems[0].position.map(|at| format!(" at line {}", at.line)).unwrap_or_default();
    let others = and_more(&problems);
    invalid(format!("the workflow has a fault{line}: {}{others}", problems[0].message)).with_problems(problems)
}

impl TryFrom<&Entry> for EntryName {
    type Error = Error;

    fn try_from(Entry(link): &Entry) -> Result<Self> {
        let version = link.version.as_deref().map(str::parse).transpose()?;
        Ok(Self::new(&link.group.parse()?, &link.artifact.parse()?, version.as_ref()))
    }
}

async fn read(bytes: Bytes) -> Result<Arc<Workflow>> {
    let read = tokio::task::spawn_blocking(move || Workflow::read(&Document::new(&bytes, "application/yaml")));
    read.await?.map(Arc::new).map_err(faulty)
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid(Thing::Content), message)
}
