//! Which server goes by which name.
//!
//! A name belongs to the server that claimed it first, so nobody takes one over by publishing it elsewhere.
//! Every other server, and one that has no name, is `cardex.GROUP/ID`.

use std::borrow::Cow;

use cardex_formats::mcp_server::is_registry_name;
use cardex_formats::{ArtifactType, KeyKind};

use super::NamedServer;
use crate::escaping::{escape, unescape};
use crate::index::{Column, IdSet, Pattern, Term};
use crate::records::State;
use crate::{ArtifactEntry, GroupId, Reader};

const DERIVED: &str = "cardex.";
/// For a server whose group and id are too long for a name.
const NUMBERED: &str = "cardex/";

impl<'a> Reader<'a> {
    pub fn server(&self, name: &str) -> Option<NamedServer<'a>> {
        let entry = if let Some(derived) = name.strip_prefix(DERIVED) {
            let (group, id) = derived.split_once('/')?;
            self.view.artifact(&unescape(group)?, &unescape(id)?)?
        } else if let Some(number) = name.strip_prefix(NUMBERED) {
            self.view.artifacts.get(number.parse().ok()?)?
        } else {
            self.holder_of(name)?
        };
        let is_server = entry.scope.artifact_type == ArtifactType::McpServer && self.sees(&entry.scope);
        is_server.then(|| self.named(entry)).filter(|server| server.name == name)
    }

    /// The entry must come from this reader.
    pub fn named(&self, entry: &'a ArtifactEntry) -> NamedServer<'a> {
        let holds = |name: &&str| {
            !self.view.namesakes.contains(entry.artifact.number)
                || self.holder_of(name).is_some_and(|holder| std::ptr::eq(holder, entry))
        };
        let name = self.claim(entry).filter(holds).map_or_else(|| derived(entry).into(), Cow::Borrowed);
        NamedServer { entry, name, releases: &self.view.releases(entry).all }
    }

    /// Whether a name is of the kind that only the catalog gives out.
    pub fn is_derived_name(name: &str) -> bool {
        name.starts_with(DERIVED) || name.starts_with(NUMBERED)
    }

    /// A quick superset of those among `servers` whose name holds the text.
    pub(super) fn perhaps_named(&self, text: &str, servers: &IdSet) -> IdSet {
        let (shelf, folded) = (&self.view.artifacts, text.to_ascii_lowercase());
        let (space, own) = folded.split_once('/').unwrap_or((&folded, ""));
        let in_spaces = if DERIVED.contains(space) { servers.clone() } else { self.perhaps_in_space(space) };
        let exact = self.server(text).map_or(IdSet::Empty, |server| IdSet::One(server.entry.artifact.number));
        let by_space = shelf.matching(Column::FoldedNames, &holding(own), &in_spaces);
        let by_name = shelf.matching(Column::FoldedNames, &Pattern::substring(&folded), servers);
        IdSet::intersection(&mut [&IdSet::union([&by_name, &by_space, &exact]), servers], &[])
    }

    /// A superset of the artifacts whose derived name has the text before its slash.
    fn perhaps_in_space(&self, text: &str) -> IdSet {
        // What follows a dot lies within the group's id, wherever in the name the text starts.
        let pattern = holding(text.split_once('.').map_or(text, |(_, rest)| rest));
        let (groups, default) = (&self.view.groups, GroupId::DEFAULT);
        let matching = groups.matching(Column::FoldedNames, &pattern, groups.with(Term::Live));
        let named = matching.iter().filter_map(|number| Some(&*groups.get(number)?.id));
        let ids = named.chain(pattern.matches(&default).then_some(&*default));
        IdSet::union(ids.map(|id| self.view.artifacts.with(Term::Group(id))))
    }

    fn claim(&self, entry: &'a ArtifactEntry) -> Option<&'a str> {
        self.view.releases(entry).claim.as_deref()
    }

    /// A retired server keeps its name only until another claims it.
    fn holder_of(&self, name: &str) -> Option<&'a ArtifactEntry> {
        let versions = &self.view.versions;
        let claims = versions.with(Term::Key(KeyKind::RegistryName, name)).iter().filter_map(|each| versions.get(each));
        let mut claimants = claims
            .filter(|claim| claim.version.state != State::Draft && self.sees(&claim.scope))
            .filter_map(|claim| Some(&**self.view.artifacts.get(claim.version.artifact)?))
            .filter(|entry| self.claim(entry) == Some(name));
        let first = claimants.next()?;
        Some(if first.scope.retired { claimants.find(|entry| !entry.scope.retired).unwrap_or(first) } else { first })
    }
}

fn derived(entry: &ArtifactEntry) -> String {
    let name = format!("{DERIVED}{}/{}", escape(&entry.scope.group, b"."), escape(&entry.scope.id, b"._"));
    if is_registry_name(&name) { name } else { format!("{NUMBERED}{}", entry.artifact.number) }
}

/// Matches the ids that hold this part of a derived name.
fn holding(part: &str) -> Pattern {
    Pattern::substring(&unescape(part).unwrap_or(part.into()))
}
