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
    pub fn releases(&self, server: &NamedServer) -> Vec<Release<'a>> {
        let artifact = &server.entry.artifact;
        let mut entries: Vec<_> = self.view.versions_of(artifact.number).collect();
        entries.retain(|entry| entry.version.state != State::Draft);
        let mut taken = HashSet::default();
        let release = |entry: &'a Arc<VersionEntry>| Release {
            entry,
            version: free_name(&entry.version, &mut taken),
            is_latest: false,
            is_deleted: artifact.retired || entry.version.state == State::Disabled,
            updated_on: entry.version.stamps.modified_on.max(artifact.stamps.modified_on),
        };
        let mut releases: Vec<_> = entries.into_iter().rev().map(release).collect();

        let current = releases.iter_mut().filter(|each| !each.is_deleted && each.entry.version.state.is_current());
        let ranked = current.map(|release| (release.version.parse::<semver::Version>().ok(), release));
        let latest = ranked.reduce(|latest, next| match (&latest.0, &next.0) {
            (Some(highest), Some(version)) if version.cmp_precedence(highest).is_lt() => latest,
            _ => next,
        });
        latest.into_iter().for_each(|(_, release)| release.is_latest = true);
        releases
    }
}

/// Its id, unless that is only its number and the document knows better.
fn free_name<'a>(version: &'a Version, taken: &mut HashSet<Cow<'a, str>>) -> Cow<'a, str> {
    let own = version.content.description.version.as_deref().filter(|_| version.id.parse() == Ok(version.order));
    let given = own.into_iter().chain([&*version.id]).filter(|name| is_one_version(name)).map(Cow::Borrowed);
    let mut names = given.chain((version.order..).map(|number| format!("0+{number}").into()));
    names.find(|name| taken.insert(name.clone())).expect("the names are endless")
}
