//! The name that an MCP server claims, and its versions under the names that its documents give them.

use std::borrow::Cow;
use std::sync::Arc;

use cardex_formats::KeyKind;
use cardex_formats::mcp_server::is_one_version;
use compact_str::CompactString;
use foldhash::HashSet;

use super::{ArtifactEntry, VersionEntry, View};
use crate::Reader;
use crate::records::{Millis, State, Version};

#[derive(Debug)]
pub(crate) struct Releases {
    /// The name in its newest version that has one. A later tool list does not rename a server.
    pub claim: Option<CompactString>,
    /// Oldest first, without drafts.
    pub all: Box<[Release]>,
}

#[derive(Clone, Debug)]
pub struct Release {
    pub entry: Arc<VersionEntry>,
    /// Unique within its server.
    pub version: CompactString,
    /// The highest semantic version is the latest, and any other is from when it is published.
    pub is_latest: bool,
    /// It is disabled, or its server is retired.
    pub is_deleted: bool,
    pub updated_on: Millis,
}

impl View {
    /// The entry is one of this view's. Any change to its versions makes a new entry, so what it keeps stays right.
    pub(crate) fn releases<'a>(&self, entry: &'a ArtifactEntry) -> &'a Releases {
        entry.releases.get_or_init(|| Box::new(self.read_releases(entry)))
    }

    fn read_releases(&self, ArtifactEntry { artifact, .. }: &ArtifactEntry) -> Releases {
        let entries: Vec<_> =
            self.versions_of(artifact.number).filter(|entry| entry.version.state != State::Draft).collect();
        let claim =
            entries.iter().find_map(|each| each.version.content.description.values(KeyKind::RegistryName).next());
        let (mut all, mut taken) = (Vec::with_capacity(entries.len()), HashSet::default());
        for entry in entries.iter().rev() {
            all.push(Release {
                entry: Arc::clone(entry),
                version: names(&entry.version)
                    .find(|name| taken.insert(name.clone()))
                    .expect("they are endless")
                    .into(),
                is_latest: false,
                is_deleted: artifact.retired || entry.version.state == State::Disabled,
                updated_on: entry.version.stamps.modified_on.max(artifact.stamps.modified_on),
            });
        }

        let current = all.iter_mut().filter(|each| !each.is_deleted && each.entry.version.state.is_current());
        let ranked = current.map(|release| (release.version.parse::<semver::Version>().ok(), release));
        let latest = ranked.reduce(|latest, next| match (&latest.0, &next.0) {
            (Some(highest), Some(version)) if version.cmp_precedence(highest).is_lt() => latest,
            _ => next,
        });
        latest.into_iter().for_each(|(_, release)| release.is_latest = true);
        Releases { claim: claim.filter(|name| !Reader::is_derived_name(name)).map(Into::into), all: all.into() }
    }
}

/// What it may be called, best first: its id, unless that is only its number and the document knows better.
fn names(version: &Version) -> impl Iterator<Item = Cow<'_, str>> {
    let own = version.content.description.version.as_deref().filter(|_| version.id.parse() == Ok(version.order));
    let given = own.into_iter().chain([&*version.id]).filter(|name| is_one_version(name)).map(Cow::Borrowed);
    given.chain((version.order..).map(|number| format!("0+{number}").into()))
}
