//! Which agents a step may go to.

use std::collections::HashSet;

use cardex_catalog::health::HealthState;
use cardex_catalog::workflows::discovery;
use cardex_catalog::{EntryName, GroupId, Reader, Result};
use cardex_formats::workflow::{FAN_OUT_LIMIT, Find, Step};

use super::attempt::Line;

impl Line {
    /// In the order in which to try them, each with the version that it means now. `own` is never found.
    pub async fn agents_for(&self, step: &Step, own: Option<&EntryName>) -> Result<Vec<String>> {
        let view = self.catalog.view();
        let reader = view.reader(&self.context.caller);
        let mut agents = match &step.find {
            Some(find) => self.matches(reader, step, find, own).await?,
            None => Vec::new(),
        };
        let mut named = Vec::new();
        for (_, entry) in step.agents() {
            let name = EntryName::try_from(entry)?;
            // Calling one that is gone fails with the reason.
            let current = reader.in_use(&name).map_or(name, |entry| entry.name());
            named.push((is_down(reader, &current), current.to_string()));
        }
        named.sort_by_key(|(is_down, _)| *is_down);
        agents.extend(named.into_iter().map(|(_, name)| name));
        Ok(agents)
    }

    /// One more than a step may gather from, at most.
    async fn matches(
        &self,
        reader: Reader<'_>,
        step: &Step,
        find: &Find,
        own: Option<&EntryName>,
    ) -> Result<Vec<String>> {
        let mut groups: Vec<GroupId> = find.group.iter().map(|group| group.parse()).collect::<Result<_>>()?;
        // A group that is named twice must not give its agents two voices in a quorum.
        let mut seen = HashSet::new();
        groups.retain(|group| seen.insert(group.clone()));
        let filters = discovery(find);
        let mut usable = self.pipeline.candidates(&self.context_for(step), &groups, &filters);
        usable.retain(|name| own.is_none_or(|own| (&own.group, &own.artifact) != (&name.group, &name.artifact)));
        if let Some(query) = &find.query {
            let among = reader.candidates(&filters).retain(|entry| groups.contains(&entry.scope.group));
            let ranked = self.catalog.rank(query, among).await?.page(0, FAN_OUT_LIMIT + 1);
            usable = ranked.iter().map(|hit| hit.entry.scope.name()).filter(|name| usable.contains(name)).collect();
            usable.sort_by_key(|name| is_down(reader, name));
        }
        let mut agents = Vec::new();
        for name in usable {
            let Ok(agent) = reader.in_use(&name) else { continue };
            if agents.len() <= FAN_OUT_LIMIT && self.catalog.suits(reader, find, agent).await? {
                agents.push(agent.name().to_string());
            }
        }
        Ok(agents)
    }
}

fn is_down(reader: Reader, name: &EntryName) -> bool {
    reader.artifact(&name.group, &name.artifact).is_ok_and(|entry| reader.health_state(entry) == HealthState::Down)
}
