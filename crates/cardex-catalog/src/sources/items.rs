//! Which entry each item of a source became, and the way back from the entry.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Source, SourceKind};
use crate::change::Change;
use crate::records::{Millis, is_default};
use crate::{ArtifactEntry, ArtifactId, Caller, Catalog, Digest, GroupId, Reader, Result, VersionId, View};

/// It is stored under the source's id and the item's key, with a space between them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceItem {
    pub artifact: ArtifactId,
    /// The artifact's, which tells it from a later one with the same id.
    pub created_on: Millis,
    /// Of what was last published.
    pub digest: Digest,
    /// What that became.
    pub version: VersionId,
    /// Where it was read: the address of a document or of an MCP server.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The address speaks MCP, and serves no document.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speaks_mcp: bool,
    /// Its publisher's own `urn:air`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identifier: Option<String>,
    /// The source lists it no more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub left: bool,
    /// The version that the source deprecated, and so may enable again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deprecated: Option<VersionId>,
}

/// The key of a [`SourceItem`], stored under its entry's name and under its identifier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ItemPointer(String);

/// Where an entry comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin<'a> {
    pub source_id: &'a str,
    pub source: &'a Source,
    /// What the source knows the item by.
    pub key: &'a str,
    pub item: &'a SourceItem,
}

impl<'a> Reader<'a> {
    /// `None` unless a source keeps the entry up to date.
    pub fn origin(&self, entry: &ArtifactEntry) -> Option<Origin<'a>> {
        let origin = self.view.pointed_at(&by_entry(&entry.scope.group, &entry.scope.id))?;
        (origin.item.created_on == entry.artifact.stamps.created_on).then_some(origin)
    }

    /// Whether any entry has a publisher's own `urn:air`. If none has, nobody need look for one.
    pub fn has_imported_identifiers(&self) -> bool {
        let start = by_identifier("");
        self.view.rows_from::<ItemPointer>(&start).next().is_some_and(|(key, _)| key.starts_with(&start))
    }

    /// The entry that was imported under a publisher's own `urn:air`.
    pub fn imported_as(&self, identifier: &str) -> Option<&'a ArtifactEntry> {
        let origin = self.view.pointed_at(&by_identifier(identifier))?;
        self.entry_of(origin.source, origin.item)
    }

    /// It may be retired. `None` if it was erased, or is hidden.
    pub fn entry_of(&self, source: &Source, item: &SourceItem) -> Option<&'a ArtifactEntry> {
        let entry = self.view.artifact(&source.terms.group, &item.artifact)?;
        (self.sees(&entry.scope) && entry.artifact.stamps.created_on == item.created_on).then_some(entry)
    }

    /// By key.
    pub fn source_items(&self, id: &str) -> Result<impl Iterator<Item = (&'a str, &'a SourceItem)> + use<'a>> {
        self.source(id).map(|_| self.view.items_of(id))
    }

    pub fn source_item(&self, id: &str, key: &str) -> Option<&'a SourceItem> {
        self.source(id).ok().and_then(|_| self.view.row(&format!("{id} {key}")))
    }
}

impl View {
    fn items_of(&self, id: &str) -> impl Iterator<Item = (&str, &SourceItem)> + use<'_> {
        let prefix = format!("{id} ");
        self.rows_from(&prefix).map_while(move |(key, item)| Some((key.strip_prefix(&prefix)?, item)))
    }

    fn pointed_at(&self, pointer: &str) -> Option<Origin<'_>> {
        let ItemPointer(stored_key) = self.row(pointer)?;
        let (source_id, key) = stored_key.split_once(' ')?;
        Some(Origin { source_id, source: self.row(source_id)?, key, item: self.row(stored_key)? })
    }
}

impl Catalog {
    /// Records what items became. An entry has one origin, so whatever led to it before no longer does.
    /// An identifier stays with the entry that had it first.
    pub async fn link_items(&self, caller: &Caller, id: String, items: Vec<(String, SourceItem)>) -> Result<()> {
        self.write(caller, move |change| {
            let (view, mut edits) = (change.view, Edits::default());
            let group = &change.reader().source(&id)?.terms.group;
            for (key, mut item) in items {
                let stored_key = format!("{id} {key}");
                if change.writable(group, &item.artifact).is_err() || view.row(&stored_key) == Some(&item) {
                    continue;
                }
                edits.unlink(view, group, &stored_key);
                if let Some(old) = view.pointed_at(&by_entry(group, &item.artifact)) {
                    edits.unlink(view, group, &format!("{} {}", old.source_id, old.key));
                    if old.source_id != id && old.source.terms.kind == SourceKind::Url {
                        change.set_row::<Source>(old.source_id, None);
                    }
                }
                item.identifier.take_if(|identifier| edits.pointer(view, &by_identifier(identifier)).is_some());
                edits.pointers.extend(pointers(group, &item).map(|at| (at, Some(ItemPointer(stored_key.clone())))));
                edits.items.insert(stored_key, Some(item));
            }
            change.log("source.link", &id);
            edits.carry_out(change);
            Ok(())
        })
        .await
    }
}

impl Change<'_> {
    pub(super) fn forget_items(&mut self, id: &str, group: &GroupId) {
        let mut edits = Edits::default();
        self.view.items_of(id).for_each(|(key, _)| edits.unlink(self.view, group, &format!("{id} {key}")));
        edits.carry_out(self);
    }
}

/// Gathered first, since a change edits each record once.
#[derive(Default)]
struct Edits {
    items: BTreeMap<String, Option<SourceItem>>,
    pointers: BTreeMap<String, Option<ItemPointer>>,
}

impl Edits {
    fn pointer<'a>(&'a self, view: &'a View, at: &str) -> Option<&'a ItemPointer> {
        self.pointers.get(at).map_or_else(|| view.row(at), Option::as_ref)
    }

    fn unlink(&mut self, view: &View, group: &GroupId, stored_key: &str) {
        let Some(item) = view.row(stored_key).filter(|_| !self.items.contains_key(stored_key)) else { return };
        self.pointers.extend(pointers(group, item).map(|at| (at, None)));
        self.items.insert(stored_key.into(), None);
    }

    fn carry_out(self, change: &mut Change) {
        let view = change.view;
        for (key, item) in self.items.into_iter().filter(|(key, item)| view.row(key) != item.as_ref()) {
            change.set_row(key, item);
        }
        for (at, pointer) in self.pointers.into_iter().filter(|(at, pointer)| view.row(at) != pointer.as_ref()) {
            change.set_row(at, pointer);
        }
    }
}

fn pointers(group: &GroupId, item: &SourceItem) -> impl Iterator<Item = String> {
    [by_entry(group, &item.artifact)].into_iter().chain(item.identifier.as_deref().map(by_identifier))
}

// No id holds a `%`, or is empty.
fn by_entry(group: &str, id: &str) -> String {
    [group, "%", id].concat()
}

fn by_identifier(identifier: &str) -> String {
    format!("%{identifier}")
}
