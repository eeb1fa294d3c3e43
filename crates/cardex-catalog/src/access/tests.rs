//! The sets that lists are cut with must agree with the check that reads by id pass, in any catalog.

use std::sync::Arc;

use cardex_formats::ArtifactType;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::change::Change;
use crate::records::Metadata;
use crate::{Settings, View};

const GROUPS: [&str; 4] = ["default", "a", "b", "c"];
const NAMES: [&str; 4] = ["author", "builder", "cy", "di"];
const ROLES: [Option<Role>; 5] = [None, None, Some(Role::Reader), Some(Role::Developer), Some(Role::Admin)];

struct World {
    view: View,
    random: StdRng,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let [anonymous_read, authenticated_read, owner_only, limit_group_access] =
            [0.2, 0.2, 0.5, 0.5].map(|share| random.random_bool(share));
        let settings =
            Settings { anonymous_read, authenticated_read, owner_only, limit_group_access, ..Settings::default() };
        let mut world = Self { view: View::empty(Arc::new(settings)), random };
        GROUPS.into_iter().for_each(|group| world.add_group(group.parse().unwrap()));
        (0..24).for_each(|number| world.add_artifact(number));
        world
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).unwrap()
    }

    fn some<T>(&mut self, names: [&str; 4], make: impl Fn(&str) -> T) -> Vec<T> {
        names.into_iter().filter(|_| self.random.random_bool(0.25)).map(make).collect()
    }

    fn change<T>(&mut self, owner: &str, decide: impl FnOnce(&mut Change) -> T) -> T {
        let caller = Caller::user(owner, Some(Role::Admin));
        let mut change = Change::new(&self.view, &caller);
        change.log("test", "");
        let output = decide(&mut change);
        let edits = change.finish().map(|decided| decided.edits);
        self.view.apply(edits.unwrap_or_default());
        output
    }

    fn add_group(&mut self, id: GroupId) {
        let (owner, role) = (self.pick(&NAMES), self.pick(&ROLES).unwrap_or(Role::Reader));
        let [users, teams] = [(); 2].map(|()| self.some(NAMES, |name| (name.to_owned(), role)).into_iter().collect());
        self.change(owner, |change| {
            change.set_grants(&id, &Grants { users, teams });
            if !id.is_default() {
                let group = change.new_group(id, Metadata::default());
                change.put_group(group);
            }
        });
    }

    fn add_artifact(&mut self, number: u32) {
        let (group, owner) = (self.pick(&GROUPS).parse().unwrap(), self.pick(&["", "author", "builder", "cy"]));
        let label = self.pick(&[None, Some("public"), Some("entitled"), Some("private"), Some("a typo")]);
        self.change(owner, |change| {
            let mut artifact = change.new_artifact(group, number.to_string().parse().unwrap(), ArtifactType::AgentCard);
            artifact.metadata.labels.extend(label.map(|label| (VISIBILITY_LABEL.into(), label.into())));
            change.put_artifact(artifact);
        });
    }

    fn caller(&mut self) -> Caller {
        let (name, role) = (self.pick(&NAMES), self.pick(&ROLES));
        if self.random.random_bool(0.5) {
            return Caller::signed_in(
                name,
                Identity { role, teams: self.some(NAMES, |team| team.into()), ..Identity::default() },
            );
        }
        let new =
            NewKey { name: name.into(), role, groups: self.some(GROUPS, |id| id.parse().unwrap()), expires_on: None };
        let (mut key, secret) = self.change("admin", |change| change.create_key(new)).unwrap();
        let caller = self.view.key_holder(&secret).unwrap();
        key.expires_on = self.pick(&[None, None, None, Some(1)]);
        self.change("admin", |change| change.set_row(key.id.to_string(), Some(key)));
        caller
    }
}

#[test]
fn lists_hold_exactly_what_may_be_read_and_nothing_hidden_can_be_changed_or_called() {
    for seed in 0..150 {
        let mut world = World::new(seed);
        let callers: Vec<_> = (0..8).map(|_| world.caller()).chain([Caller::ANONYMOUS, Caller::UNRESTRICTED]).collect();
        let view = &world.view;
        for caller in &callers {
            // As a task would find it again.
            let caller: Caller = serde_json::from_str(&serde_json::to_string(caller).unwrap()).unwrap();
            let reader = view.reader(&caller);
            let (artifacts, groups) = (reader.visible(&view.artifacts), reader.visible_groups());
            for entry in view.artifacts.iter() {
                let may = |action| reader.may(action, Resource::Artifact(&entry.scope));
                let listed = artifacts.as_ref().is_none_or(|set| set.contains(entry.artifact.number));
                assert_eq!(listed, may(Action::Read), "{seed}: {caller:?} and {:?}", entry.scope);
                let is_within = reader.standing.limit.is_none_or(|groups| groups.contains(&entry.scope.group));
                assert_eq!(may(Action::Call), listed && reader.is_signed_in() && is_within, "{seed}: {caller:?}");
                assert!(
                    !may(Action::Write) || (may(Action::Call) && reader.may(Action::Write, Resource::Registry)),
                    "{seed}: {caller:?}"
                );
                if entry.scope.visibility == Visibility::Private && reader.role() != Some(Role::Admin) {
                    assert!(
                        !listed || (entry.scope.owner == caller.name && reader.is_signed_in()),
                        "{seed}: {caller:?}"
                    );
                }
            }
            for group in view.groups.iter() {
                let listed = groups.as_ref().is_none_or(|set| set.contains(group.number));
                assert_eq!(listed, reader.may(Action::Read, Resource::Group(&group.id)), "{seed}: {caller:?}");
            }
        }
    }
}
