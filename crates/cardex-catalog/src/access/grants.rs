//! Roles within one group, held by users and by an identity provider's groups, here called teams.
//!
//! They are stored by who holds them, which is what each request asks.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::check_name;
use crate::change::Change;
use crate::records::{Metadata, Row};
use crate::*;

const GRANT_LIMIT: usize = 1000;

/// All the grants of one group.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

impl Catalog {
    /// Replaces a group's grants, and returns whether that changes anything.
    /// A missing group is created, or else whoever came first would own it.
    pub async fn set_grants(&self, caller: &Caller, group: GroupId, grants: Grants, dry_run: bool) -> Result<bool> {
        if grants.users.len() + grants.teams.len() > GRANT_LIMIT {
            let message = format!("a group takes at most {GRANT_LIMIT} grants; grant to a team instead");
            return Err(Error::new(ErrorKind::TooLarge, message));
        }
        grants.users.keys().chain(grants.teams.keys()).try_for_each(|name| check_name(name))?;
        let decide = move |change: &mut Change| {
            let is_new = !group.is_default() && change.view.group(&group).is_none();
            if is_new {
                change.reader().require(Action::Write, Resource::Group(&group))?;
                let group = change.new_group(group.clone(), Metadata::default());
                change.put_group(group);
            } else {
                change.reader().require(Action::Administer, Resource::Group(&group))?;
            }
            let changes = change.set_grants(&group, &grants);
            change.log("grants.set", &group);
            change.log_detail(changes.join(" "));
            Ok(is_new || !changes.is_empty())
        };
        // Access can be taken away even while the catalog is read-only.
        match dry_run {
            true => self.write_unless(true, caller, decide).await,
            false => self.administer(caller, decide).await,
        }
    }
}

impl Change<'_> {
    /// Returns what changes, as `user:alice=developer` or `team:ops=none`.
    pub(crate) fn set_grants(&mut self, group: &GroupId, grants: &Grants) -> Vec<String> {
        let users = self.set_holders::<UserGrants>("user", group, &grants.users);
        [users, self.set_holders::<TeamGrants>("team", group, &grants.teams)].concat()
    }

    fn set_holders<T: Holder>(&mut self, kind: &str, group: &GroupId, new: &BTreeMap<String, Role>) -> Vec<String> {
        let old = holders::<T>(self.view, group);
        let changed: BTreeSet<_> =
            old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
        let set = |name: &String| {
            let mut held = self.view.row::<T>(name).map(|row| row.held().clone()).unwrap_or_default();
            let role = new.get(name).copied();
            held.remove(group);
            held.extend(role.map(|role| (group.clone(), role)));
            self.set_row(name, (!held.is_empty()).then(|| T::new(held)));
            format!("{kind}:{name}={}", role.map_or("none", Role::name))
        };
        changed.into_iter().map(set).collect()
    }
}

fn holders<T: Holder>(view: &View, group: &GroupId) -> BTreeMap<String, Role> {
    view.all_rows::<T>().filter_map(|(name, row)| row.held().get(group).map(|role| (name.to_owned(), *role))).collect()
}
