//! Finds entries by what their latest version says they can do.

use cardex_formats::{ArtifactType, KeyKind};

use super::{Candidates, Page, Paging};
use crate::index::{Column, IdSet, Pattern, Term};
use crate::{ArtifactEntry, GroupId, Reader};

/// All filters must hold. An entry that is retired, or has no version to serve, is never found.
#[derive(Clone, Debug, Default)]
pub struct Discovery<'a> {
    /// `None` is every type.
    pub artifact_type: Option<ArtifactType>,
    /// Unless this is empty, it is of one of these types.
    pub any_of_types: &'a [ArtifactType],
    pub group: Option<GroupId>,
    /// A part of the id or a name, in any case. With `*` at one end, the other end is anchored.
    pub name: Option<&'a str>,
    /// Index keys that it has: skills, capabilities, modes, tags and tool parameters.
    pub with: Vec<(KeyKind, &'a str)>,
    /// Index keys that it lacks.
    pub without: Vec<(KeyKind, &'a str)>,
    /// Known to be up, which includes asking for credentials, or known to be down. What nobody checks is neither.
    pub healthy: Option<bool>,
    /// Whether its latest version has the signature of a trusted signer.
    pub signed: Option<bool>,
}

impl<'a> Discovery<'a> {
    /// `name` and `name:true` ask for a capability, and `name:false` for its absence.
    pub fn add_capability(&mut self, filter: &'a str) {
        let (name, value) = filter.split_once(':').unwrap_or((filter, "true"));
        let keys = if value.eq_ignore_ascii_case("false") { &mut self.without } else { &mut self.with };
        keys.push((KeyKind::Capability, name));
    }
}

impl<'a> Reader<'a> {
    pub fn discover(&self, query: &Discovery, paging: &Paging) -> Page<&'a ArtifactEntry> {
        self.view.artifacts.page(&self.discoverable(query), paging)
    }

    pub(crate) fn discoverable(&self, query: &Discovery) -> IdSet {
        let shelf = &self.view.artifacts;
        let of_type = |artifact_type: &ArtifactType| shelf.with(Term::Discoverable(*artifact_type));
        let of_any_type = match (query.any_of_types, query.artifact_type) {
            ([], Some(_)) => None,
            ([], None) => Some(IdSet::union(ArtifactType::ALL.iter().map(of_type))),
            (types, _) => Some(IdSet::union(types.iter().map(of_type))),
        };
        let visible = self.visible(shelf);
        let with_key = |(kind, value): &(KeyKind, &str)| shelf.with(Term::Key(*kind, value));

        let mut required = Vec::with_capacity(query.with.len() + 4);
        required.extend(query.artifact_type.as_ref().map(of_type));
        required.extend(&of_any_type);
        required.extend(&visible);
        required.extend(query.group.as_ref().map(|group| shelf.with(Term::Group(group))));
        required.extend(query.with.iter().map(with_key));
        let set = shelf.intersection(required, &query.without.iter().map(with_key).collect::<Vec<_>>());
        let found = query.healthy.into_iter().fold(Candidates { view: self.view, set }, Candidates::healthy);
        let found = query.signed.into_iter().fold(found, Candidates::signed).set;

        let Some(name) = query.name.map(str::trim).filter(|name| !name.is_empty()) else { return found };
        let name = name.to_lowercase();
        let pattern = if name.contains('*') { Pattern::open_ended(&name) } else { Pattern::substring(&name) };
        shelf.matching(Column::FoldedNames, &pattern, &found)
    }
}
