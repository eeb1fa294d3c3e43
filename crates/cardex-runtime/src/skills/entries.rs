//! Reads, publishes and deletes entries.

use cardex_catalog::commands::{self, IfExists, Naming, NewVersion};
use cardex_catalog::query::Paging;
use cardex_catalog::records::Metadata;
use cardex_catalog::*;
use cardex_formats::syntax;

use super::answers::{Deleted, Entry, History, Published, Version};
use super::arguments::{Content, Delete, Get, Publish, Versions, page_size, version_path};

/// A larger document is of no use inside a message.
const INLINE_BYTES: u64 = 1 << 20;
/// How many versions are listed unless more are asked for.
const VERSIONS: usize = 20;

pub(super) async fn get(catalog: &Catalog, reader: Reader<'_>, get: Get) -> Result<Entry> {
    let path = version_path(&get.entry)?;
    let (artifact, served) = (reader.artifact(&path.group, &path.artifact)?, reader.served_version(&path)?);
    let stored = &served.version.content;
    let content = if stored.size <= INLINE_BYTES { Some(catalog.content(served).await?) } else { None };
    let recent = reader.versions_of(artifact, &Paging::newest_first(0, VERSIONS));
    Ok(Entry {
        version: version(served),
        artifact_type: served.scope.artifact_type,
        name: artifact.display_name().map(Into::into),
        description: artifact.display_description().map(Into::into),
        labels: artifact.artifact.metadata.labels.clone(),
        versions: recent.items.iter().map(|entry| entry.version.id.to_string()).collect(),
        retired: served.scope.retired,
        health: reader.health_state(artifact),
        signature: reader.signature(served).state,
        media_type: stored.media_type.to_string(),
        size: stored.size,
        content: content.as_deref().map(readable),
    })
}

/// Text in any encoding is given as text.
fn readable(bytes: &[u8]) -> String {
    Content::write(syntax::text(bytes).as_deref().map_or(bytes, str::as_bytes))
}

pub(super) fn versions(reader: Reader, versions: Versions) -> Result<History> {
    let name: EntryName = versions.entry.parse()?;
    let paging = Paging::newest_first(versions.offset.unwrap_or(0), page_size(versions.limit, VERSIONS));
    let page = reader.versions_of(reader.artifact(&name.group, &name.artifact)?, &paging);
    Ok(History { count: page.count, versions: page.items.into_iter().map(version).collect() })
}

fn version(entry: &VersionEntry) -> Version {
    let created_on = jiff::Timestamp::from_millisecond(entry.version.stamps.created_on).unwrap_or_default();
    Version {
        entry: entry.name().to_string(),
        version: entry.version.id.to_string(),
        state: entry.version.state,
        created_on: format!("{created_on:.0}"),
    }
}

pub(super) async fn publish(catalog: &Catalog, caller: &Caller, publish: Publish) -> Result<Published> {
    let (group, naming, id) = match (publish.entry, publish.group) {
        (Some(_), Some(_)) => return Err(Error::bad_request("give `entry` as GROUP/ID, or `group`, but not both")),
        (Some(entry), None) => {
            let EntryName { group, artifact, version } = entry.parse()?;
            (group, Naming::Given(artifact), version.map(|version| version.to_string().parse()).transpose()?)
        }
        (None, group) => {
            let naming = Naming::Derived { origin: "publish".into(), name: None, fallback: None };
            (group.as_deref().map(str::parse).transpose()?.unwrap_or_default(), naming, None)
        }
    };
    let mut upload = publish.content.upload(publish.references.as_deref())?;
    upload.media_type = publish.media_type.map_or(upload.media_type, Into::into);
    let command = commands::Publish {
        group,
        naming,
        artifact_type: publish.artifact_type.map(|name| name.0),
        metadata: Metadata { labels: publish.labels.unwrap_or_default(), ..Metadata::default() },
        version: Some(NewVersion { id, ..NewVersion::of(upload) }),
        if_exists: IfExists::Update,
        dry_run: publish.dry_run.unwrap_or(false),
    };
    Published::by(catalog, caller, command).await
}

impl Published {
    /// Carries out a command that has a version.
    pub async fn by(catalog: &Catalog, caller: &Caller, command: commands::Publish) -> Result<Self> {
        let dry_run = command.dry_run;
        Self::of(catalog.publish(caller, command).await?, dry_run)
    }

    pub fn of(
        commands::Published { artifact, version, outcome, warnings }: commands::Published,
        dry_run: bool,
    ) -> Result<Self> {
        let version = version.ok_or_else(|| Error::internal("no version was made"))?;
        Ok(Self {
            entry: EntryName::new(&artifact.group, &artifact.id, Some(&version.id)).to_string(),
            group_id: artifact.group.to_string(),
            artifact_id: artifact.id.to_string(),
            version: version.id.to_string(),
            artifact_type: artifact.artifact_type,
            outcome,
            warnings,
            dry_run,
        })
    }
}

impl Delete {
    /// A version is refused, lest someone who means one lose them all.
    pub(super) fn target(&self) -> Result<(GroupId, ArtifactId)> {
        match self.entry.parse()? {
            EntryName { group, artifact, version: None } => Ok((group, artifact)),
            _ => Err(Error::bad_request("only a whole entry can be deleted here; name it without @VERSION")),
        }
    }
}

impl Deleted {
    pub async fn by(catalog: &Catalog, caller: &Caller, (group, id): (GroupId, ArtifactId)) -> Result<Self> {
        let entry = EntryName::new(&group, &id, None).to_string();
        Ok(Self { entry, outcome: catalog.delete_artifact(caller, (group, id)).await? })
    }
}
