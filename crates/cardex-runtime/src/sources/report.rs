//! Sources and origins, as the API shows them.

use cardex_catalog::records::{Millis, State};
use cardex_catalog::sources::{Origin, Source, SourceItem, SourceKind, SourceTerms};
use cardex_catalog::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Sources;
use super::status::Status;
pub use super::status::{Held, SyncState};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SourceReport {
    pub id: String,
    pub terms: SourceTerms,
    /// Whom it publishes as.
    pub owner: String,
    /// How many entries it has made.
    pub entry_count: usize,
    #[serde(flatten)]
    pub sync: LastSync,
    /// The items that are held back, up to 1,000. A list of sources leaves them out.
    pub held: Vec<Held>,
    /// A list of sources leaves them out.
    pub entries: Vec<SourceEntry>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastSync {
    pub state: SyncState,
    /// When it was last tried, in RFC 3339.
    pub checked_on: Option<String>,
    /// When it was last read without failing.
    pub synced_on: Option<String>,
    /// Attempts that failed in a row.
    pub failures: u32,
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SourceEntry {
    /// What the source knows the item by.
    pub key: String,
    /// `GROUP/ID@VERSION` of what the source last published.
    pub entry: String,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Listed,
    /// What the source last published waits for approval.
    Draft,
    /// The source lists it no more.
    Left,
    /// Someone deleted the entry, so the source leaves it alone.
    Deleted,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SourceList {
    /// How many match in all.
    pub count: usize,
    pub sources: Vec<SourceReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OriginReport {
    /// The id of the source.
    pub source: String,
    pub kind: SourceKind,
    /// Without a query. That of a folder is shown only to those who may change the entry.
    pub location: Option<String>,
    /// Where the document itself was read, if that is a URL.
    pub address: Option<String>,
    /// The publisher's own `urn:air`.
    pub identifier: Option<String>,
    pub standing: Standing,
    /// The version that the source last published.
    pub version: String,
    /// The error is shown only to those who may change the entry.
    #[serde(flatten)]
    pub sync: LastSync,
    /// The change that is held back, for those who may change the entry.
    pub held: Option<Held>,
    pub may_refresh: bool,
}

/// Which sources to list.
pub struct Selection {
    pub kind: Option<SourceKind>,
    pub group: Option<GroupId>,
    pub state: Option<SyncState>,
    pub offset: usize,
    pub limit: usize,
}

impl Sources {
    pub async fn list(&self, caller: &Caller, wanted: Selection) -> Result<SourceList> {
        let view = self.catalog().view();
        let reader = view.reader(caller);
        let mut found: Vec<_> = reader.sources().collect();
        found.retain(|(_, Source { terms, .. })| {
            wanted.kind.is_none_or(|kind| kind == terms.kind)
                && wanted.group.as_ref().is_none_or(|it| *it == terms.group)
        });
        let needed = if wanted.state.is_some() { 0..usize::MAX } else { wanted.offset..wanted.offset + wanted.limit };
        let ids = found.iter().take(needed.end).skip(needed.start).map(|(id, _)| (*id).to_owned()).collect();
        let stored = self.stored_statuses(Some(ids)).await?;
        let status = |id: &str| self.status_of(id, stored.get(id).cloned());
        found.retain(|(id, _)| wanted.state.is_none_or(|state| state == status(id).state));
        let page = found.iter().skip(wanted.offset).take(wanted.limit);
        let sources = page.map(|(id, source)| summary(reader, id, source, &status(id))).collect::<Result<_>>()?;
        Ok(SourceList { count: found.len(), sources })
    }

    /// It has up to `limit` entries, and as many items that are held back.
    pub async fn show(&self, caller: &Caller, id: &str, limit: usize) -> Result<SourceReport> {
        let view = self.catalog().view();
        let reader = view.reader(caller);
        let source = reader.source(id)?;
        let status = self.status(id).await?;
        let entry = |(key, item): (&str, &SourceItem)| SourceEntry {
            key: key.into(),
            entry: EntryName::new(&source.terms.group, &item.artifact, Some(&item.version)).to_string(),
            standing: standing(reader, source, item),
        };
        let (entries, summary) =
            (reader.source_items(id)?.take(limit).map(entry).collect(), summary(reader, id, source, &status)?);
        Ok(SourceReport { held: status.held.into_iter().take(limit).collect(), entries, ..summary })
    }

    pub async fn origin(&self, caller: &Caller, group: &GroupId, artifact: &ArtifactId) -> Result<OriginReport> {
        let view = self.catalog().view();
        let reader = view.reader(caller);
        let entry = reader.artifact(group, artifact)?;
        let Origin { source_id, source, key, item } = origin_of(reader, entry)?;
        let (status, is_trusted) =
            (self.status(source_id).await?, reader.may(Action::Write, Resource::Artifact(&entry.scope)));
        let (mut sync, held) = (LastSync::of(&status), status.held.into_iter().find(|held| held.key == key));
        if sync.state == SyncState::Held && held.is_none() {
            sync.state = SyncState::Synced;
        }
        sync.error.take_if(|_| !is_trusted);
        let (kind, without_query) = (source.terms.kind, |url: &str| url.split('?').next().map(Into::into));
        Ok(OriginReport {
            source: source_id.into(),
            kind,
            location: without_query(&source.terms.location).filter(|_| is_trusted || kind != SourceKind::Folder),
            address: item.address.as_deref().and_then(without_query),
            identifier: item.identifier.clone(),
            standing: standing(reader, source, item),
            version: item.version.to_string(),
            sync,
            held: held.filter(|_| is_trusted),
            may_refresh: is_trusted,
        })
    }
}

impl LastSync {
    fn of(status: &Status) -> Self {
        let time = |millis: Millis| jiff::Timestamp::from_millisecond(millis).ok().map(|time| format!("{time:.3}"));
        Self {
            state: status.state,
            checked_on: time(status.checked_on).filter(|_| status.state != SyncState::Pending),
            synced_on: status.synced_on.and_then(time),
            failures: status.failures,
            error: status.error.clone(),
        }
    }
}

pub(super) fn origin_of<'a>(reader: Reader<'a>, entry: &ArtifactEntry) -> Result<Origin<'a>> {
    reader
        .origin(entry)
        .ok_or_else(|| Error::not_found(Thing::Other, format_args!("source for {}", entry.scope.name())))
}

fn summary(reader: Reader, id: &str, source: &Source, status: &Status) -> Result<SourceReport> {
    Ok(SourceReport {
        id: id.into(),
        terms: source.terms.clone(),
        owner: source.caller.name.to_string(),
        entry_count: reader.source_items(id)?.count(),
        sync: LastSync::of(status),
        held: Vec::new(),
        entries: Vec::new(),
    })
}

fn standing(reader: Reader, source: &Source, item: &SourceItem) -> Standing {
    let version = VersionExpression::Version(item.version.clone());
    let path = VersionPath { group: source.terms.group.clone(), artifact: item.artifact.clone(), version };
    match reader.entry_of(source, item) {
        entry if entry.is_none_or(|entry| entry.scope.retired) => Standing::Deleted,
        _ if item.left => Standing::Left,
        _ if reader.version(&path).is_ok_and(|entry| entry.version.state == State::Draft) => Standing::Draft,
        _ => Standing::Listed,
    }
}
