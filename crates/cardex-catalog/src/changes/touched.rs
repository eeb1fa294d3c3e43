//! What the log keeps of a change for the change stream: names, and who could see them. Never content or metadata.

use std::collections::BTreeMap;
use std::sync::Arc;

use cardex_formats::ArtifactType;
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::records::{Edit, Number, TableEdit};
use crate::{ArtifactId, Caller, GroupId, Scope, VersionId, View, Visibility};

/// A change to more entries than this is logged without them, so that no event is larger than its readers can bear.
pub(super) const ENTRY_LIMIT: usize = 2000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Touched {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<TouchedEntry>,
    /// Those who have to read afresh, mostly because their rights have changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<Readers>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TouchedEntry {
    pub group: GroupId,
    pub id: ArtifactId,
    #[serde(rename = "type")]
    pub artifact_type: ArtifactType,
    /// The latest version afterwards.
    pub version: Option<VersionId>,
    /// `None` while it is absent or retired.
    pub before: Option<Audience>,
    pub after: Option<Audience>,
}

/// The visibility and the owner.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Audience(Visibility, CompactString);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Readers {
    Everyone,
    User(String),
    Team(String),
}

/// A change that is about to be applied.
pub(crate) struct Touching {
    scopes: BTreeMap<Number, Option<Arc<Scope>>>,
    readers: Vec<Readers>,
    openness: [bool; 2],
}

impl Touching {
    pub fn before(view: &View, edits: &[Edit]) -> Self {
        let (mut scopes, mut readers) = (BTreeMap::new(), Vec::new());
        for edit in edits {
            let artifact = match edit {
                Edit::Artifact(number, _) => Some(*number),
                Edit::Version(_, Some(version)) => Some(version.artifact),
                Edit::Version(number, None) => view.versions.get(*number).map(|old| old.version.artifact),
                Edit::Group(..) => None,
                Edit::Table(edit) => {
                    readers.extend(Readers::of(edit));
                    None
                }
            };
            scopes.extend(artifact.map(|number| (number, view.artifacts.get(number).map(|old| old.scope.clone()))));
        }
        Self { scopes, readers, openness: openness(view) }
    }

    /// The text for the log, given the view with the change.
    pub fn after(mut self, view: &View) -> String {
        let entry = |(number, old): (Number, Option<Arc<Scope>>)| {
            let new = view.artifacts.get(number);
            let scope = new.map(|new| &new.scope).or(old.as_ref())?;
            Some(TouchedEntry {
                group: scope.group.clone(),
                id: scope.id.clone(),
                artifact_type: scope.artifact_type,
                version: new.and_then(|new| new.latest.as_ref()).map(|latest| latest.version.id.clone()),
                before: old.as_deref().and_then(Audience::of),
                after: new.and_then(|new| Audience::of(&new.scope)),
            })
        };
        let is_too_large = self.scopes.len() > ENTRY_LIMIT;
        if is_too_large {
            self.scopes.clear();
        }
        self.readers.extend((is_too_large || self.openness != openness(view)).then_some(Readers::Everyone));
        let touched = Touched { entries: self.scopes.into_iter().filter_map(entry).collect(), readers: self.readers };
        serde_json::to_string(&touched).expect("it is plain data")
    }
}

impl TouchedEntry {
    pub fn scope(&self, Audience(visibility, owner): &Audience) -> Scope {
        let (group, id, owner) = (self.group.clone(), self.id.clone(), owner.clone());
        Scope { group, id, artifact_type: self.artifact_type, owner, visibility: *visibility, retired: false }
    }
}

impl Audience {
    fn of(scope: &Scope) -> Option<Self> {
        (!scope.retired).then(|| Self(scope.visibility, scope.owner.clone()))
    }
}

impl Readers {
    fn of(edit: &TableEdit) -> Option<Self> {
        match edit {
            TableEdit::UserGrants(name, _) | TableEdit::RoleMapping(name, _) => Some(Self::User(name.clone())),
            TableEdit::TeamGrants(name, _) => Some(Self::Team(name.clone())),
            _ => None,
        }
    }

    pub fn include(&self, caller: &Caller) -> bool {
        let identity = caller.identity();
        match self {
            Self::Everyone => true,
            Self::User(name) => caller.name == name || identity.and_then(|it| it.client.as_deref()) == Some(name),
            Self::Team(name) => identity.is_some_and(|it| it.teams.iter().any(|team| team == name)),
        }
    }
}

/// The settings that let callers without a role read.
fn openness(view: &View) -> [bool; 2] {
    [view.settings().anonymous_read, view.settings().authenticated_read]
}
