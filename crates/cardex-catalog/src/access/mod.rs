//! Who may do what. Every face, list and count asks here.

mod caller;
mod declaration;
mod grants;
mod keys;
mod mappings;
mod seal_key;
mod standing;
mod visibility;

pub use caller::{Caller, Identity, Role};
pub use declaration::{Declaration, DeclaredGroup, Difference};
pub use grants::Grants;
pub(crate) use grants::{TeamGrants, UserGrants};
pub use keys::{ApiKey, KEY_PREFIX, NewKey};
pub use mappings::RoleMapping;
pub(crate) use seal_key::SealKey;
pub(crate) use standing::Standing;
pub use visibility::{VISIBILITY_LABEL, Visibility};

use crate::index::{IdSet, Item, Shelf, Term};
use crate::records::Group;
use crate::{Error, ErrorKind, GroupId, Reader, Result, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Read,
    Write,
    /// Sending a message to an agent, which takes a sign-in and the right to read it.
    Call,
    Administer,
}

#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    /// To read or write it is to do so in at least one group. To administer it is to administer all.
    Registry,
    /// It need not exist yet. To administer it is to set its grants.
    Group(&'a GroupId),
    Artifact(&'a Scope),
}

impl Reader<'_> {
    pub fn may(&self, action: Action, resource: Resource) -> bool {
        let group = match resource {
            Resource::Registry => return self.may_somewhere(action),
            Resource::Group(id) => id,
            Resource::Artifact(scope) => &scope.group,
        };
        if self.standing.limit.is_some_and(|groups| !groups.contains(group)) {
            return self.view.reader(&Caller::ANONYMOUS).may(action, resource);
        }
        match (action, resource) {
            _ if self.standing.role == Some(Role::Admin) => true,
            (Action::Call, _) => self.standing.signed_in && self.may(Action::Read, resource),
            (Action::Read, Resource::Artifact(scope)) => match scope.visibility {
                Visibility::Public => true,
                Visibility::Entitled => self.may(Action::Read, Resource::Group(group)) || self.owns(&scope.owner),
                Visibility::Private => self.owns(&scope.owner),
            },
            (Action::Read, _) => self.standing.role.is_some() || self.granted(group).is_some(),
            (Action::Write, Resource::Artifact(scope)) => self.may_change(scope),
            (Action::Write, _) => self.runs(group) || (self.is_developer() && self.view.group(group).is_none()),
            (Action::Administer, Resource::Artifact(_)) => false,
            (Action::Administer, _) => self.granted(group) == Some(Role::Admin) || self.owns_group(group),
        }
    }

    pub fn require(&self, action: Action, resource: Resource) -> Result<()> {
        if self.may(action, resource) {
            return Ok(());
        }
        if !self.standing.signed_in {
            let lapsed = !self.caller.is_anonymous();
            let message = if lapsed { "the API key is revoked or has expired" } else { "this takes a sign-in" };
            return Err(Error::new(ErrorKind::Unauthenticated, message));
        }
        let verb = match action {
            Action::Read => "read",
            Action::Write => "change",
            Action::Call => "call",
            Action::Administer => "administer",
        };
        let what = match resource {
            Resource::Registry => "the registry".to_owned(),
            Resource::Group(id) => format!("group '{id}'"),
            Resource::Artifact(scope) => scope.name().to_string(),
        };
        Err(Error::new(ErrorKind::Forbidden, format!("'{}' may not {verb} {what}", self.caller.name)))
    }

    /// The caller's role in the registry, leaving aside grants and the groups that a key is limited to.
    pub fn role(&self) -> Option<Role> {
        self.standing.role
    }

    /// False for an anonymous caller, and for a key that no longer counts.
    pub fn is_signed_in(&self) -> bool {
        self.standing.signed_in
    }

    /// Ownership is passed on only by the owner or an admin.
    pub(crate) fn require_owner(&self, owner: &str, resource: Resource) -> Result<()> {
        if self.owns(owner) { Ok(()) } else { self.require(Action::Administer, resource) }
    }

    /// The artifacts or versions for which [`Self::may`] allows reading, or `None` if that is all of them.
    pub(crate) fn visible<T: Item>(&self, shelf: &Shelf<T>) -> Option<IdSet> {
        let by_right = (self.standing.role != Some(Role::Admin)).then(|| {
            let entitled = shelf.with(Term::Shown(Visibility::Entitled));
            let own = |term| self.owns(&self.caller.name).then(|| shelf.with(term));
            if self.standing.role.is_some() {
                return IdSet::union([entitled].into_iter().chain(own(Term::PrivateTo(&self.caller.name))));
            }
            let (granted, owned) =
                (both(entitled, &self.in_granted_groups(shelf)), own(Term::Owner(&self.caller.name)));
            IdSet::union([shelf.with(Term::Shown(Visibility::Public)), &granted].into_iter().chain(owned))
        });
        self.limited(shelf, by_right, |anonymous| anonymous.visible(shelf))
    }

    /// Like [`Self::visible`], for groups.
    pub(crate) fn visible_groups(&self) -> Option<IdSet> {
        let shelf: &Shelf<Group> = &self.view.groups;
        let by_right = self.standing.role.is_none().then(|| self.in_granted_groups(shelf));
        self.limited(shelf, by_right, |anonymous| anonymous.visible_groups())
    }

    /// Outside the groups that it is limited to, a key sees what anyone does.
    fn limited<T: Item>(
        &self,
        shelf: &Shelf<T>,
        by_right: Option<IdSet>,
        seen_by: impl FnOnce(Reader) -> Option<IdSet>,
    ) -> Option<IdSet> {
        let Some(groups) = self.standing.limit else { return by_right };
        let within = in_groups(shelf, groups);
        let within = by_right.map(|by_right| both(&by_right, &within)).unwrap_or(within);
        Some(IdSet::union([&within, &seen_by(self.view.reader(&Caller::ANONYMOUS))?]))
    }

    fn in_granted_groups<T: Item>(&self, shelf: &Shelf<T>) -> IdSet {
        in_groups(shelf, self.held().flat_map(|held| held.keys()))
    }

    fn may_somewhere(&self, action: Action) -> bool {
        let has = |role| {
            self.standing.role >= Some(role) || self.held().flat_map(|held| held.values()).any(|held| *held >= role)
        };
        match action {
            Action::Read => has(Role::Reader),
            Action::Write => has(Role::Developer),
            Action::Call => self.standing.signed_in,
            Action::Administer => self.standing.role == Some(Role::Admin) && self.standing.limit.is_none(),
        }
    }

    fn may_change(&self, scope: &Scope) -> bool {
        let runs_group = || self.runs(&scope.group);
        if self.owns(&scope.owner) {
            return self.is_developer() || runs_group();
        }
        let reserved = self.view.settings().owner_only && !scope.owner.is_empty();
        !reserved && self.sees(scope) && runs_group()
    }

    /// Whether the caller may change a group that exists, and what others put in it.
    fn runs(&self, group: &GroupId) -> bool {
        let open_to_all = self.is_developer() && !self.view.settings().limit_group_access;
        open_to_all || self.owns_group(group) || self.granted(group) >= Some(Role::Developer)
    }

    fn owns_group(&self, id: &GroupId) -> bool {
        self.is_developer() && self.view.group(id).is_some_and(|group| self.owns(&group.stamps.owner))
    }

    fn owns(&self, owner: &str) -> bool {
        self.standing.signed_in && !owner.is_empty() && self.caller.name == owner
    }

    fn is_developer(&self) -> bool {
        self.standing.role >= Some(Role::Developer)
    }
}

fn in_groups<'a, T: Item>(shelf: &Shelf<T>, groups: impl IntoIterator<Item = &'a GroupId>) -> IdSet {
    IdSet::union(groups.into_iter().map(|group| shelf.with(Term::Group(group))))
}

fn both(these: &IdSet, those: &IdSet) -> IdSet {
    IdSet::intersection(&mut [these, those], &[])
}

/// The name of a user, a team or a key.
pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty() || name.len() > 512 || name.trim() != name || name.contains(char::is_control) {
        return Err(Error::bad_request("a name takes 1 to 512 bytes, with no control character or space at an end"));
    }
    Ok(())
}

#[cfg(test)]
mod tests;
