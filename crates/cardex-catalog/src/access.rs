//! Who may do what. Every face, list and count asks here.

use cardex_formats::ArtifactType::{AgentCard, AgentSkill, Endpoint, McpServer};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use crate::index::{IdSet, Item, Shelf, Term};
use crate::records::Artifact;
use crate::{Error, ErrorKind, GroupId, Reader, Result, Scope, Settings};

/// The artifact label that sets its visibility.
pub const VISIBILITY_LABEL: &str = "apicurio.agent.visibility";

/// Whoever an operation is done for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Caller {
    /// Empty for a caller who is not signed in.
    pub name: CompactString,
    pub role: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Reader,
    Developer,
    Admin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    Administer,
}

#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    Registry,
    /// It need not exist yet.
    Group(&'a GroupId),
    Artifact(&'a Scope),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Visibility {
    Public,
    Entitled,
    Private,
}

impl Caller {
    /// Every caller of a server without authentication, and the server itself.
    pub const UNRESTRICTED: Self = Self { name: CompactString::const_new(""), role: Some(Role::Admin) };

    fn owns(&self, owner: &str) -> bool {
        !self.name.is_empty() && self.name == owner
    }
}

impl Visibility {
    /// An unknown value counts as private, so that a typo hides rather than shows.
    pub(crate) fn of(artifact: &Artifact, settings: &Settings) -> Self {
        match artifact.metadata.labels.get(VISIBILITY_LABEL).map(|value| value.trim()) {
            Some(value) if value.eq_ignore_ascii_case("public") => Self::Public,
            Some(value) if value.eq_ignore_ascii_case("entitled") => Self::Entitled,
            Some(_) => Self::Private,
            None if matches!(artifact.artifact_type, AgentCard | AgentSkill | Endpoint | McpServer) => {
                settings.default_visibility
            }
            None => Self::Entitled,
        }
    }
}

impl Reader<'_> {
    pub fn may(&self, action: Action, resource: Resource) -> bool {
        let caller = self.caller;
        match (action, resource) {
            _ if caller.role == Some(Role::Admin) => true,
            (Action::Administer, _) => false,
            (Action::Read, Resource::Registry | Resource::Group(_)) => caller.role.is_some(),
            (Action::Read, Resource::Artifact(scope)) => match scope.visibility {
                _ if caller.owns(&scope.owner) => true,
                Visibility::Public => true,
                Visibility::Entitled => self.may(Action::Read, Resource::Group(&scope.group)),
                Visibility::Private => false,
            },
            (Action::Write, _) if caller.role < Some(Role::Developer) => false,
            (Action::Write, Resource::Registry) => true,
            (Action::Write, Resource::Group(id)) => {
                self.view.group(id).is_none_or(|group| caller.owns(&group.stamps.owner))
            }
            (Action::Write, Resource::Artifact(scope)) => {
                let in_own_group = scope.group.named().is_some_and(|id| self.may(Action::Write, Resource::Group(id)));
                caller.owns(&scope.owner) || (in_own_group && self.may(Action::Read, resource))
            }
        }
    }

    pub fn require(&self, action: Action, resource: Resource) -> Result<()> {
        if self.may(action, resource) {
            return Ok(());
        }
        if self.caller.name.is_empty() {
            return Err(Error::new(ErrorKind::Unauthenticated, "this takes a sign-in"));
        }
        let verb = match action {
            Action::Read => "read",
            Action::Write => "change",
            Action::Administer => "administer",
        };
        let what = match resource {
            Resource::Registry => "the registry".to_owned(),
            Resource::Group(id) => format!("group '{id}'"),
            Resource::Artifact(scope) => scope.name().to_string(),
        };
        Err(Error::new(ErrorKind::Forbidden, format!("'{}' may not {verb} {what}", self.caller.name)))
    }

    /// Ownership is passed on only by the owner or an admin.
    pub(crate) fn require_owner(&self, owner: &str, resource: Resource) -> Result<()> {
        if self.caller.owns(owner) { Ok(()) } else { self.require(Action::Administer, resource) }
    }

    /// The artifacts or versions for which [`Self::may`] allows reading, or `None` if that is all of them.
    pub(crate) fn visible<T: Item>(&self, shelf: &Shelf<T>) -> Option<IdSet> {
        if self.caller.role == Some(Role::Admin) {
            return None;
        }
        let entitled = self.may(Action::Read, Resource::Registry).then_some(Term::Visibility(Visibility::Entitled));
        let owned = (!self.caller.name.is_empty()).then_some(Term::Owner(&self.caller.name));
        let terms = [Some(Term::Visibility(Visibility::Public)), entitled, owned];
        Some(IdSet::union(terms.into_iter().flatten().map(|term| shelf.with(term))))
    }
}
