//! Seeded random commands, sent to any replica, against a simple model.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rand::prelude::*;

use crate::checks::{self, Snapshot};
use crate::harness::*;

#[derive(Default)]
pub struct Model(BTreeMap<String, Entry>);

#[derive(Default)]
struct Entry {
    /// Oldest first.
    versions: Vec<String>,
    colour: Option<String>,
}

#[derive(Debug)]
pub enum Command {
    Publish(String),
    Label(String),
    EraseVersion(String),
    Erase,
}

impl Model {
    /// Sends the command, and compares its status with the model's.
    pub fn run(&mut self, api: &Api, name: &str, command: &Command) -> Result<Reply> {
        let (reply, is_valid) = match command {
            Command::Publish(version) => {
                self.0.entry(name.into()).or_default().versions.push(version.clone());
                (api.publish(name, version), true)
            }
            Command::Label(colour) => {
                let entry = self.0.get_mut(name).map(|entry| entry.colour = Some(colour.clone()));
                (api.label(name, "colour", colour), entry.is_some())
            }
            Command::EraseVersion(version) => {
                let erased =
                    self.0.get_mut(name).and_then(|entry| entry.versions.extract_if(.., |it| it == version).next());
                (api.delete(&format!("{}/versions/{version}", artifact(name))), erased.is_some())
            }
            Command::Erase => (api.delete(&artifact(name)), self.0.remove(name).is_some()),
        };
        ensure!(if is_valid { reply.is_ok() } else { reply.status == 404 }, "{command:?} on {name} gave {reply:?}");
        Ok(reply)
    }

    pub fn agrees_with(&self, snapshot: &Snapshot) -> Result<()> {
        let names = self.0.iter().flat_map(|(name, entry)| entry.versions.iter().map(move |it| format!("{name}@{it}")));
        ensure!(snapshot.names() == names.collect(), "the model has other versions than {:?}", snapshot.names());
        let listed = snapshot.artifacts.iter().map(|it| (checks::entry(it), it["labels"]["colour"].as_str()));
        let expected = self.0.iter().map(|(name, entry)| (name.clone(), entry.colour.as_deref()));
        ensure!(listed.collect::<BTreeMap<_, _>>() == expected.collect(), "the model has other labels");
        Ok(())
    }

    fn pick(&self, random: &mut StdRng, step: usize) -> (String, Command) {
        let name = format!("g{}/a{}", random.random_range(0..2), random.random_range(0..6));
        let known = self.0.get(&name).and_then(|entry| entry.versions.choose(random));
        let command = match random.random_range(0..10) {
            0..5 => Command::Publish(step.to_string()),
            5..7 => Command::Label(format!("shade-{}", random.random_range(0..3))),
            7..9 => Command::EraseVersion(known.cloned().unwrap_or("0".into())),
            _ => Command::Erase,
        };
        (name, command)
    }
}

#[test]
fn random_commands_agree_with_the_model_and_a_follower_with_a_newcomer() {
    for site in Site::both() {
        let site = site.with("CARDEX_CATALOG_ERASE_ARTIFACTS", "true").with("CARDEX_CATALOG_ERASE_VERSIONS", "true");
        // They start at the same moment, on an empty database.
        let replicas = together(if site.postgres.is_some() { 3 } else { 1 }, |_| site.start());
        let (mut random, mut model) = (StdRng::seed_from_u64(seed()), Model::default());
        let mut last = replicas[0].publish("g0/first", "1").ok();
        model.0.entry("g0/first".into()).or_default().versions.push("1".into());
        for step in 1..=size(150, 2000) {
            // Only the reads carry a revision: a write is decided on the newest state without one.
            let (name, command) = model.pick(&mut random, step);
            last = model.run(replicas.choose(&mut random).unwrap(), &name, &command).unwrap();
            if random.random_ratio(1, 4) {
                model.agrees_with(&Snapshot::of(&replicas.choose(&mut random).unwrap().since(&last))).unwrap();
            }
        }
        let followers: Vec<_> = replicas.iter().map(|replica| Snapshot::of(&replica.since(&last))).collect();
        drop(replicas);
        let newcomer = site.start();
        let (loaded, events) = (Snapshot::of(&newcomer), newcomer.changes("0"));
        model.agrees_with(&loaded).unwrap();
        followers.iter().for_each(|follower| checks::replicas_agree(follower, &loaded).unwrap());
        checks::the_stream_has_each_change_once_in_order(&events, 0, loaded.revision).unwrap();
        checks::the_stream_leads_to_the_catalog(&events, &loaded).unwrap();
        checks::no_id_is_given_twice(&loaded).unwrap();
        if let Some(database) = &site.postgres {
            assert_eq!(database.sql("SELECT count(*) FROM cardex_contents"), loaded.versions.len().to_string());
        }
    }
}
