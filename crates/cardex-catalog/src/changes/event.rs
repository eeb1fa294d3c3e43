//! A logged change as one caller may see it.

use cardex_formats::ArtifactType;
use serde::{Deserialize, Serialize};

use super::touched::{Audience, TouchedEntry};
use super::{Cursor, Logged};
use crate::records::is_default;
use crate::{Action, ArtifactId, GroupId, Reader, Resource, VersionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub cursor: Cursor,
    pub revision: i64,
    /// In RFC 3339.
    pub at: String,
    pub entries: Vec<EntryChange>,
    /// Any entry may have come or gone: the caller's rights changed, or more entries did than an event holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resync: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryChange {
    pub change: Kind,
    pub group_id: GroupId,
    pub artifact_id: ArtifactId,
    pub artifact_type: ArtifactType,
    /// The latest version after the change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Updated,
    /// Deleted or hidden, which a caller must not be able to tell apart.
    Removed,
}

/// Who did what, which only admins are told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub detail: String,
}

/// An empty list allows any.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    pub groups: Vec<GroupId>,
    pub types: Vec<ArtifactType>,
}

impl Reader<'_> {
    /// `None` if the change is nothing to this caller. Their rights are those of today.
    pub fn event(&self, logged: &Logged, filter: &Filter) -> Option<Event> {
        let wanted = logged.touched.entries.iter().filter(|entry| filter.allows(entry));
        let entries: Vec<_> = wanted.filter_map(|entry| self.entry_change(entry)).collect();
        let resync = logged.touched.readers.iter().any(|readers| readers.include(self.caller));
        let is_admin = self.may(Action::Administer, Resource::Registry);
        (resync || !entries.is_empty() || (is_admin && is_default(filter))).then(|| Event {
            cursor: logged.cursor,
            revision: logged.cursor.revision,
            at: logged.at.clone(),
            entries,
            resync,
            audit: is_admin.then(|| logged.audit.clone()),
        })
    }

    fn entry_change(&self, entry: &TouchedEntry) -> Option<EntryChange> {
        let seen = |audience: &Option<Audience>| audience.as_ref().is_some_and(|it| self.sees(&entry.scope(it)));
        let change = match (seen(&entry.before), seen(&entry.after)) {
            (false, false) => return None,
            (false, true) => Kind::Added,
            (true, true) => Kind::Updated,
            (true, false) => Kind::Removed,
        };
        Some(EntryChange {
            change,
            group_id: entry.group.clone(),
            artifact_id: entry.id.clone(),
            artifact_type: entry.artifact_type,
            version: entry.version.clone().filter(|_| change != Kind::Removed),
        })
    }
}

impl Filter {
    fn allows(&self, entry: &TouchedEntry) -> bool {
        (self.groups.is_empty() || self.groups.contains(&entry.group))
            && (self.types.is_empty() || self.types.contains(&entry.artifact_type))
    }
}
