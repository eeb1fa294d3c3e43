//! Who refers or links to a version. Retired entries, and those hidden from the caller, use nothing.

use std::collections::{HashMap, HashSet, VecDeque};

use cardex_formats::Link;

use crate::index::Term;
use crate::records::{Number, Reference};
use crate::{ArtifactEntry, GroupId, Reader, Scope, VersionEntry};

/// One version's use of another.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    pub user: &'a VersionEntry,
    pub used: &'a VersionEntry,
    /// The name of the reference, or `None` for a `urn:apicurio:` link.
    pub name: Option<&'a str>,
    /// It names a version. Otherwise it follows the latest.
    pub pinned: bool,
}

/// Resolves all uses of an artifact at once, so that a walk over its versions reads each user once.
pub(super) struct Inbound<'a> {
    reader: Reader<'a>,
    resolved: HashSet<Number>,
    by_version: HashMap<Number, Vec<Use<'a>>>,
}

impl<'a> Reader<'a> {
    /// The stored references that lead to a version, oldest user first.
    pub fn inbound(&self, entry: &VersionEntry) -> Vec<Use<'a>> {
        Inbound::new(*self).take(entry).into_iter().filter(|one| one.name.is_some()).collect()
    }

    /// Whatever depends on a version, or on any version of the artifact, directly or not. Each appears once, nearest first.
    pub fn dependants(&self, artifact: &ArtifactEntry, version: Option<&'a VersionEntry>) -> Vec<Use<'a>> {
        let all = || self.view.versions_of(artifact.artifact.number).map(|entry| &**entry).collect();
        let mut waiting: VecDeque<_> = version.map_or_else(all, |entry| [entry].into());
        let mut seen: HashSet<_> = waiting.iter().map(|entry| entry.version.number).collect();
        let (mut inbound, mut found) = (Inbound::new(*self), Vec::new());
        while let Some(used) = waiting.pop_front() {
            for one in inbound.take(used).into_iter().filter(|one| seen.insert(one.user.version.number)) {
                waiting.push_back(one.user);
                found.push(one);
            }
        }
        found
    }

    /// Whether it is the version that is served when none is named.
    pub fn is_latest(&self, entry: &VersionEntry) -> bool {
        let latest = self.view.artifacts.get(entry.version.artifact).and_then(|artifact| artifact.latest.as_ref());
        latest.is_some_and(|latest| latest.version.number == entry.version.number)
    }

    fn uses_of(&self, scope: &Scope, artifact: Number) -> Vec<Use<'a>> {
        let view = self.view;
        let users = |term| view.versions.having(term).filter(|user| !user.scope.retired && self.sees(&user.scope));
        let latest = view.artifacts.get(artifact).and_then(|entry| entry.latest.as_ref());
        let mut uses = Vec::new();
        let mut add = |user: &'a VersionEntry, version: Option<&str>, name| {
            let used = version.map_or(latest, |id| view.version(artifact, id));
            uses.extend(used.map(|used| Use { user, used, name, pinned: version.is_some() }));
        };
        let refers = |one: &&Reference| one.artifact_id == scope.id && one.group() == scope.group;
        for user in users(Term::Refers(&scope.group, &scope.id)) {
            for reference in user.version.content.references.iter().filter(refers) {
                add(user, reference.version.as_deref(), Some(&*reference.name));
            }
        }
        let links =
            |one: &&Link| one.artifact == *scope.id && one.group.parse::<GroupId>().is_ok_and(|id| id == scope.group);
        for user in users(Term::Links(&scope.group, &scope.id)) {
            for link in user.version.content.description.links.iter().filter(links) {
                add(user, link.version.as_deref(), None);
            }
        }
        uses.sort_by_key(|one| one.user.version.number);
        uses
    }
}

impl<'a> Inbound<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, resolved: HashSet::new(), by_version: HashMap::new() }
    }

    /// The uses of a version. They are handed out once.
    pub fn take(&mut self, entry: &VersionEntry) -> Vec<Use<'a>> {
        if self.resolved.insert(entry.version.artifact) {
            for one in self.reader.uses_of(&entry.scope, entry.version.artifact) {
                self.by_version.entry(one.used.version.number).or_default().push(one);
            }
        }
        self.by_version.remove(&entry.version.number).unwrap_or_default()
    }
}
