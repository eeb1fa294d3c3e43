//! MCP servers as the MCP Registry API sees them: one flat space of names, each with its own versions.

mod names;

use std::borrow::Cow;

use cardex_formats::ArtifactType;

use super::{Paging, SortBy};
use crate::index::{IdSet, Item, Shelf, Term};
use crate::records::{Millis, Number};
use crate::view::Release;
use crate::{ArtifactEntry, Reader};

/// With more changes than this, a page fills sooner by reading on than by finding them all.
const MOST_CHANGES_SOUGHT: usize = 4096;

/// It may be retired, since mirrors have to learn of that.
#[derive(Clone, Debug)]
pub struct NamedServer<'a> {
    pub entry: &'a ArtifactEntry,
    pub name: Cow<'a, str>,
    /// Oldest first, without drafts.
    pub releases: &'a [Release],
}

#[derive(Clone, Debug, Default)]
pub struct ServerQuery<'a> {
    /// A part of the name, in any case.
    pub search: Option<&'a str>,
    /// Servers that have not changed since then may be left out.
    pub changed_since: Option<Millis>,
    pub with_retired: bool,
    /// The number of the artifact to start at.
    pub from: Number,
}

impl<'a> Reader<'a> {
    /// Hands them to `each` in order of creation, for as long as that returns true.
    pub fn servers(&self, query: &ServerQuery, mut each: impl FnMut(NamedServer<'a>) -> bool) {
        let shelf = &self.view.artifacts;
        let (visible, changed) = (self.visible(shelf), query.changed_since.and_then(|since| self.changed(since)));
        let terms =
            [Term::Type(ArtifactType::McpServer)].into_iter().chain((!query.with_retired).then_some(Term::Live));
        let mut found = shelf.with_all(terms, visible.iter().chain(&changed));
        if let Some(search) = query.search {
            found = self.perhaps_named(search, &found);
        }
        let search = query.search.map(str::to_ascii_lowercase);
        let servers = found.starting_at(query.from).filter_map(|number| Some(self.named(shelf.get(number)?)));
        servers
            .filter(|server| search.as_ref().is_none_or(|search| server.name.to_ascii_lowercase().contains(search)))
            .all(&mut each);
    }

    /// The servers that changed, or one of whose versions did. `None` if there are many.
    fn changed(&self, since: Millis) -> Option<IdSet> {
        let artifacts = recent(&self.view.artifacts, since, |entry| entry.artifact.stamps.modified_on)?;
        let versions = recent(&self.view.versions, since, |entry| entry.version.stamps.modified_on)?;
        let of_versions = versions.iter().map(|entry| entry.version.artifact);
        Some(IdSet::from_unsorted(artifacts.iter().map(|entry| entry.artifact.number).chain(of_versions).collect()))
    }
}

fn recent<T: Item>(shelf: &Shelf<T>, since: Millis, modified_on: fn(&T) -> Millis) -> Option<Vec<&T>> {
    let servers = shelf.with(Term::Type(ArtifactType::McpServer));
    [MOST_CHANGES_SOUGHT / 64, MOST_CHANGES_SOUGHT].into_iter().find_map(|limit| {
        let paging = Paging { sort_by: Some(SortBy::ModifiedOn), ..Paging::newest_first(0, limit) };
        let mut items = shelf.page(servers, &paging).items;
        items.retain(|item| modified_on(item) >= since);
        (items.len() < limit).then_some(items)
    })
}
