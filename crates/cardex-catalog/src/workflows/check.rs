//! Holds a workflow against the catalog: its agents and prompts exist, and the fields that it reads do.

use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::workflow::{Entry, OutputSchema, Step};
use cardex_formats::{ArtifactType, Problem, prompt_template, syntax};

use super::{discovery, faulty, invalid};
use crate::query::{Discovery, Paging};
use crate::{Caller, Catalog, EntryName, Error, ErrorKind, GroupId, Reader, Result, VersionEntry};

/// The schemas of this many matches of a `find` are looked at.
const MATCHES_CHECKED: usize = 20;

/// What an agent of a step promises. `None` if it may return anything.
type Promised = Option<Arc<OutputSchema>>;

struct Check<'a> {
    catalog: &'a Catalog,
    reader: Reader<'a>,
    problems: Vec<Problem>,
}

impl Catalog {
    /// Refuses a workflow that has a fault, whatever the rules say, since it could not run.
    pub(crate) async fn judge_workflow(&self, caller: &Caller, bytes: Bytes, own: &EntryName) -> Result<()> {
        let problems = self.check_workflow(self.view().reader(caller), bytes, Some(own)).await?;
        if problems.is_empty() { Ok(()) } else { Err(faulty(problems)) }
    }

    /// All that is wrong with a workflow, with lines. `own` is the entry that it is to become.
    pub async fn check_workflow(
        &self,
        reader: Reader<'_>,
        bytes: Bytes,
        own: Option<&EntryName>,
    ) -> Result<Vec<Problem>> {
        let workflow = match self.workflow_in(bytes.clone()).await {
            Err(error) if !error.problems.is_empty() => return Ok(error.problems),
            read => read?,
        };
        let mut check = Check { catalog: self, reader, problems: Vec::new() };
        for (place, step) in workflow.file.steps.iter().enumerate() {
            let at = |member: &str| format!("/steps/{place}/{member}");
            let (named, found) = check.step(step, at, own).await?;
            for mention in workflow.mentions.iter().filter(|mention| mention.step == place) {
                let lacks = |schema: &Promised| schema.as_ref()?.lacks(&mention.fields);
                // What `find` matches will change, so only a field that none of them has is a fault.
                let all_lack = || found.iter().map(lacks).collect::<Option<Vec<_>>>()?.pop();
                if let Some(cause) = named.iter().find_map(lacks).or_else(all_lack) {
                    check.problems.push(Problem::new(&mention.pointer, format!("the output of '{}' {cause}", step.id)));
                }
            }
        }
        syntax::locate(&bytes, &mut check.problems);
        Ok(check.problems)
    }
}

impl<'a> Check<'a> {
    /// What the agents that it names promise, and what those that it finds do.
    async fn step(
        &mut self,
        step: &Step,
        at: impl Fn(&str) -> String,
        own: Option<&EntryName>,
    ) -> Result<(Vec<Promised>, Vec<Promised>)> {
        let (mut named, mut found) = (Vec::new(), Vec::new());
        if let Some(prompt) = &step.prompt {
            let fits = self.prompt(prompt, step).await;
            self.note(at("prompt"), fits)?;
        }
        if let Some(schema) = &step.output_schema {
            let schema = self.catalog.schema(self.reader, schema).await;
            named.push(self.note(at("outputSchema"), schema)?);
        }
        for (member, agent) in step.agents() {
            let Some(agent) = self.note(at(&member), self.agent(agent, step, own))? else { continue };
            if step.output_schema.is_none() {
                let schema = self.catalog.output_schema(self.reader, step, agent).await;
                named.extend(self.note(at(&member), schema)?);
            }
        }
        let Some(find) = &step.find else { return Ok((named, found)) };
        for group in find.group.iter() {
            let Some(group) = self.note(at("find/group"), group.parse::<GroupId>())? else { continue };
            let query = Discovery { group: Some(group), ..discovery(find) };
            let page = self.reader.discover(&query, &Paging::newest_first(0, MATCHES_CHECKED));
            for agent in page.items.iter().filter_map(|entry| entry.latest.as_ref()) {
                found.push(self.catalog.output_schema(self.reader, step, agent).await.unwrap_or_default());
            }
        }
        Ok((named, found))
    }

    fn agent(&self, named: &Entry, step: &Step, own: Option<&EntryName>) -> Result<&'a VersionEntry> {
        let name = named.try_into()?;
        let agent = self.reader.in_use(&name)?;
        let (artifact_type, description) = (agent.scope.artifact_type, &agent.version.content.description);
        if artifact_type.found_as() != ArtifactType::AgentCard {
            return Err(invalid(format!("{named} is no agent: its type is {artifact_type}")));
        }
        if let Some(skill) = step.skill.as_ref().filter(|id| description.parts.iter().all(|part| part.id != *id)) {
            return Err(invalid(format!("{named} has no skill '{skill:.64}'")));
        }
        match own.filter(|own| self.leads_to(name, own)) {
            Some(_) => Err(invalid(format!("{named} leads back to this workflow, in a circle"))),
            None => Ok(agent),
        }
    }

    /// A pinned version of `own` is an older one, and so no circle.
    fn leads_to(&self, start: EntryName, own: &EntryName) -> bool {
        let (mut waiting, mut seen) = (vec![start], HashSet::new());
        while let Some(name) = waiting.pop() {
            if name.version.is_none() && (&name.group, &name.artifact) == (&own.group, &own.artifact) {
                return true;
            }
            let Ok(entry) = self.reader.in_use(&name) else { continue };
            if entry.scope.artifact_type == ArtifactType::Workflow && seen.insert(entry.version.number) {
                let links = entry.version.content.description.links.iter();
                waiting.extend(links.filter_map(|link| EntryName::try_from(&Entry(link.clone())).ok()));
            }
        }
        false
    }

    async fn prompt(&self, named: &Entry, step: &Step) -> Result<()> {
        let entry = self.reader.discovered(ArtifactType::PromptTemplate, &EntryName::try_from(named)?.into())?;
        let declared = self.catalog.with_document(self.reader, entry, prompt_template::parameters).await?;
        let declared = declared.map_err(|cause| invalid(format!("{named} cannot be read: {cause}")))?;
        if let Some(lacking) = declared.iter().find(|one| one.required && !step.variables.contains_key(&one.name)) {
            return Err(invalid(format!("{named} needs '{:.64}' in 'variables'", lacking.name)));
        }
        let is_unknown = |name: &&String| !declared.is_empty() && declared.iter().all(|one| one.name != **name);
        let unknown = step.variables.keys().find(is_unknown);
        unknown.map_or(Ok(()), |name| Err(invalid(format!("{named} has no variable '{name:.64}'"))))
    }

    /// Makes an error a problem, unless the server is at fault.
    fn note<T>(&mut self, pointer: String, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(error @ Error { kind: ErrorKind::Unavailable | ErrorKind::Internal, .. }) => Err(error),
            Err(error) => {
                self.problems.push(Problem::new(pointer, error.message));
                Ok(None)
            }
        }
    }
}
