//! Roles within one group, held by users and by an identity provider's groups, here called teams.
//!
//! They are stored by who holds them, which is what each request asks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Difference, check_name};
use crate::change::Change;
use crate::records::Row;
use crate::*;

const GRANT_LIMIT: usize = 1000;

/// All the grants of one group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    pub users: BTreeMap<String, Role>,
    pub teams: BTreeMap<String, Role>,
}

type Held = BTreeMap<GroupId, Role>;

#[derive(Serialize, Deserialize)]
pub(crate) struct UserGrants(Held);

#[derive(Serialize, Deserialize)]
pub(crate) struct TeamGrants(Held);

/// The row of a user or a team.
trait Holder: Row + 'static {
    fn new(held: Held) -> Self;
    fn held(&self) -> &Held;
}

impl Holder for UserGrants {
    fn new(held: Held) -> Self {
        Self(held)
    }

    fn held(&self) -> &Held {
        &self.0
    }
}

impl Holder for TeamGrants {
    fn new(held: Held) -> Self {
        Self(held)
    }

    fn held(&self) -> &Held {
        &self.0
    }
}

impl<'a> Reader<'a> {
    pub fn grants(&self, group: &GroupId) -> Result<Grants> {
        self.require(Action::Administer, Resource::Group(group))?;
        Ok(Grants { users: holders::<UserGrants>(self.view, group), teams: holders::<TeamGrants>(self.view, group) })
    }

    /// The highest role that the caller was granted in a group.
    pub(super) fn granted(&self, group: &GroupId) -> Option<Role> {
        self.held().filter_map(|held| held.get(group).copied()).max()
    }

    /// The caller's own grants, and those of each of their teams.
    pub(super) fn held(&self) -> impl Iterator<Item = &'a Held> + use<'a> {
        let view = self.view;
        let own = self.standing.signed_in.then(|| view.row(&self.caller.name)).flatten().map(UserGrants::held);
        let teams = self.caller.identity().into_iter().flat_map(|identity| &identity.teams);
        own.into_iter().chain(teams.filter_map(|team| view.row(team)).map(TeamGrants::held))
    }
}

impl Grants {
    pub(super) fn check(&self) -> Result<()> {
        if self.users.len() + self.teams.len() > GRANT_LIMIT {
            let message = format!("a group takes at most {GRANT_LIMIT} grants; grant to a team instead");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        self.users.keys().chain(self.teams.keys()).try_for_each(|name| check_name(name))
    }
}

impl Change<'_> {
    /// Replaces a group's grants.
    pub(crate) fn set_grants(&mut self, group: &GroupId, grants: &Grants) -> Vec<Difference> {
        let users = self.set_holders::<UserGrants>("user", group, &grants.users);
        [users, self.set_holders::<TeamGrants>("team", group, &grants.teams)].concat()
    }

    fn set_holders<T: Holder>(&mut self, kind: &str, group: &GroupId, new: &BTreeMap<String, Role>) -> Vec<Difference> {
        let old = holders::<T>(self.view, group);
        let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
        let set = |name: &String| {
            let [before, role] = [&old, new].map(|roles| roles.get(name).copied());
            let difference =
                Difference::of(Some(group), format!("{kind}:{name}"), before.map(Role::name), role.map(Role::name))?;
            let mut held = self.view.row::<T>(name).map(|row| row.held().clone()).unwrap_or_default();
            held.remove(group);
            held.extend(role.map(|role| (group.clone(), role)));
            self.set_row(name, (!held.is_empty()).then(|| T::new(held)));
            Some(difference)
        };
        names.into_iter().filter_map(set).collect()
    }
}

fn holders<T: Holder>(view: &View, group: &GroupId) -> BTreeMap<String, Role> {
    view.all_rows::<T>().filter_map(|(name, row)| row.held().get(group).map(|role| (name.to_owned(), *role))).collect()
}
