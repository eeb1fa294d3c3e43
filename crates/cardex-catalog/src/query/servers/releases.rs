//! The versions of a server, under the names that its documents give them.

use std::borrow::Cow;
use std::sync::Arc;

use cardex_formats::mcp_server::is_one_version;
use foldhash::HashSet;

use super::NamedServer;
use crate::records::{Millis, State, Version};
use crate::{Reader, VersionEntry};

#[derive(Clone, Debug)]
pub struct Release<'a> {
    pub entry: &'a Arc<VersionEntry>,
    /// Unique within its server.
    pub version: Cow<'a, str>,
    /// The highest semantic version is the latest, and any other is from when it is published.
    pub is_latest: bool,
    /// It is disabled, or its server is retired.
    pub is_deleted: bool,
    pub updated_on: Millis,
}

impl<'a> Reader<'a> {
    /// Oldest first, without drafts.
    pub fn releases(&self, server: &NamedServer<'a>) -> Vec<Release<'a>> {
        let artifact = &server.entry.artifact;
        let mut entries: Vec<_> = self.view.history(server.entry).collect();
        entries.retain(|entry| entry.version.state != State::Draft);
        // Most servers have one release, which has no rival for its name or for being the latest.
        let (is_alone, mut taken) = (entries.len() == 1, HashSet::default());
        let release = |entry: &'a Arc<VersionEntry>| Release {
            entry,
            version: names(&entry.version)
                .find(|name| is_alone || taken.insert(name.clone()))
                .expect("they are endless"),
            is_latest: false,
            is_deleted: artifact.retired || entry.version.state == State::Disabled,
            updated_on: entry.version.stamps.modified_on.max(artifact.stamps.modified_on),
        };
        let mut releases: Vec<_> = entries.into_iter().rev().map(release).collect();

        let current = releases.iter_mut().filter(|each| !each.is_deleted && each.entry.version.state.is_current());
        let ranked = current
            .map(|release| ((!is_alone).then(|| release.version.parse::<semver::Version>().ok()).flatten(), release));
        let latest = ranked.reduce(|latest, next| match (&latest.0, &next.0) {
            (Some(highest), Some(version)) if version.cmp_precedence(highest).is_lt() => latest,
            _ => next,
        });
        latest.into_iter().for_each(|(_, release)| release.is_latest = true);
        releases
    }
}

/// What it may be called, best first: its id, unless that is only its number and the document knows better.
fn names(version: &Version) -> impl Iterator<Item = Cow<'_, str>> {
    let own = version.content.description.version.as_deref().filter(|_| version.id.parse() == Ok(version.order));
    let given = own.into_iter().chain([&*version.id]).filter(|name| is_one_version(name)).map(Cow::Borrowed);
    given.chain((version.order..).map(|number| format!("0+{number}").into()))
}
