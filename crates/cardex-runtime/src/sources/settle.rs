//! Brings one item's entry up to date, through the commands that any publisher uses.

use std::time::Instant;

use cardex_catalog::commands::{IfExists, Naming, NewVersion, Publish, Published};
use cardex_catalog::records::{Metadata, State};
use cardex_catalog::rules::Upload;
use cardex_catalog::sources::SourceItem;
use cardex_catalog::{Digest, Error, Reader, Result, VersionExpression, VersionId, VersionPath};
use cardex_formats::{ArtifactType, Description, Document, syntax};

use super::item::{Body, Item, Trace};
use super::pass::{Pass, Trigger};
use super::reading::Changed;
use crate::finder::Place;
use crate::health::Observation;

pub(super) enum Fate {
    /// There is nothing to record.
    AsItWas,
    Linked(Box<SourceItem>),
    /// Its entry was deleted, so it is left alone.
    Deleted,
    Unread(String),
    Held(Error),
}

impl Pass<'_> {
    pub async fn settle(&self, item: &Item, trace: &mut Trace) -> Fate {
        let (known, entry) = {
            let view = self.around.catalog.view();
            let reader = view.reader(&self.source.caller);
            let known = reader.source_item(self.id, &item.key);
            let entry = known.and_then(|known| reader.entry_of(self.source, known));
            if known.is_some_and(|known| self.leaves_alone(reader, known)) {
                return Fate::Deleted;
            }
            (entry.and(known).cloned(), entry.map(|entry| entry.artifact.clone()))
        };
        let current = known.as_ref().filter(|_| entry.as_ref().is_some_and(|entry| !entry.retired));
        let wanted = entry.as_ref().map(|entry| entry.artifact_type).or(item.artifact_type);
        let started = Instant::now();
        let read = self.read(item, known.as_ref(), current.map(|known| known.digest), wanted, trace).await;
        let seen = match &read {
            Ok(_) => Observation::up(started.elapsed()),
            Err(unread) => Observation::of_failure(&unread.failure, started.elapsed()),
        };
        let (mut number, mut artifact_type) = (entry.map(|entry| entry.number), wanted);
        let read = match (read, current) {
            (Ok(Some(new)), Some(old)) if Box::pin(self.is_only_signed_anew(item, old, &new.bytes)).await => Ok(None),
            (read, _) => read,
        };
        let outcome = match read {
            Err(unread) => Ok(Fate::Unread(unread.cause)),
            Ok(None) => self.record(item, trace, known.clone(), known.as_ref()).await,
            // Boxed, since its state is large and changes are rare.
            Ok(Some(changed)) => match Box::pin(self.publish(item, changed, known.as_ref(), wanted)).await {
                Ok(Some((published, link))) => {
                    (number, artifact_type) = (Some(published.artifact.number), Some(published.artifact.artifact_type));
                    self.record(item, trace, Some(link), known.as_ref()).await
                }
                Ok(None) => Ok(Fate::AsItWas),
                Err(error) => Err(error),
            },
        };
        if let (Body::Live(_), Some(number), Some(artifact_type)) = (&item.body, number, artifact_type) {
            self.around.tell_health(number, artifact_type, seen, self.next_in);
        }
        outcome.unwrap_or_else(Fate::Held)
    }

    /// Deprecates the entry's latest version, or takes back a deprecation that this source made.
    pub async fn deprecate(&self, link: &mut SourceItem, deprecated: bool) -> Result<()> {
        if !deprecated && link.deprecated.is_none() {
            return Ok(());
        }
        let path = |version: &VersionId| VersionPath {
            group: self.source.terms.group.clone(),
            artifact: link.artifact.clone(),
            version: VersionExpression::Version(version.clone()),
        };
        let view = self.around.catalog.view();
        let reader = view.reader(&self.source.caller);
        let entry = reader.entry_of(self.source, link).filter(|entry| !entry.scope.retired);
        let latest = entry.and_then(|entry| entry.latest.as_ref()).map(|latest| &latest.version);
        let is_ours = latest.is_some_and(|latest| link.deprecated.as_ref() == Some(&latest.id));
        let (version, state) = match latest.map(|latest| (&latest.id, latest.state)) {
            // Someone who enabled it again after this source deprecated it has the last word.
            Some((version, State::Enabled)) if deprecated && !is_ours => (version, State::Deprecated),
            Some((version, State::Deprecated)) if !deprecated && is_ours => (version, State::Enabled),
            _ => {
                link.deprecated.take_if(|_| !deprecated);
                return Ok(());
            }
        };
        self.may_go_on()?;
        Box::pin(self.around.catalog.set_state(&self.source.caller, path(version), state, false)).await?;
        link.deprecated = deprecated.then(|| version.clone());
        Ok(())
    }

    /// Whether its entry was deleted. Only adding the source again brings that back.
    fn leaves_alone(&self, reader: Reader, item: &SourceItem) -> bool {
        self.trigger != Trigger::Set && reader.entry_of(self.source, item).is_none_or(|entry| entry.scope.retired)
    }

    async fn record(
        &self,
        item: &Item,
        trace: &Trace,
        link: Option<SourceItem>,
        known: Option<&SourceItem>,
    ) -> Result<Fate> {
        let Some(mut link) = link else { return Ok(Fate::AsItWas) };
        locate(&mut link, trace.way.as_ref().map(|(_, place)| place));
        link.left = false;
        self.deprecate(&mut link, item.deprecated).await?;
        Ok(if Some(&link) == known { Fate::AsItWas } else { Fate::Linked(link.into()) })
    }

    /// `None` if the document is nothing that this source takes, or its entry is to be left alone.
    async fn publish(
        &self,
        item: &Item,
        changed: Changed,
        known: Option<&SourceItem>,
        wanted: Option<ArtifactType>,
    ) -> Result<Option<(Published, SourceItem)>> {
        let (terms, is_file) = (&self.source.terms, matches!(item.body, Body::File(_)));
        let (changed, read) = tokio::task::spawn_blocking(move || {
            let read = describe(&changed);
            (changed, read)
        })
        .await?;
        let (artifact_type, description) = match (read?, wanted) {
            (Some(read), _) if terms.types.is_empty() || terms.types.contains(&read.0) => read,
            (None, Some(wanted)) => return Err(Error::bad_request(format!("the document is no {wanted} any more"))),
            (None, None) if !is_file => return Err(Error::bad_request("the document is of no type that Cardex knows")),
            _ => return Ok(None),
        };
        // The source's labels are for new entries only, lest a change undo what an owner has since made private.
        let (naming, earlier, mut labels) = match known {
            Some(known) => (Naming::Given(known.artifact.clone()), Some(known.clone()), Default::default()),
            None => {
                let (naming, earlier) = self.name(item, description.name.as_deref())?;
                let labels = if earlier.is_none() { terms.labels.clone() } else { Default::default() };
                (naming, earlier, labels)
            }
        };
        self.may_go_on()?;
        // It may have been deleted during the read, or under the key that the item had before.
        if earlier
            .as_ref()
            .is_some_and(|it| self.leaves_alone(self.around.catalog.view().reader(&self.source.caller), it))
        {
            return Ok(None);
        }
        labels.extend(item.labels.clone());
        let upload = Upload { bytes: changed.bytes, media_type: changed.media_type.into(), references: Vec::new() };
        let request = Publish {
            group: terms.group.clone(),
            naming,
            artifact_type: Some(artifact_type),
            metadata: Metadata { labels, ..Metadata::default() },
            version: Some(NewVersion::of(upload)),
            if_exists: IfExists::Update,
            dry_run: false,
        };
        let published = self.around.catalog.publish(&self.source.caller, request).await?;
        let mut link = link_to(&published, changed.digest)?;
        (link.identifier, link.deprecated) = (item.identifier.clone(), earlier.and_then(|earlier| earlier.deprecated));
        Ok(Some((published, link)))
    }
}

pub(super) fn link_to(Published { artifact, version, .. }: &Published, digest: Digest) -> Result<SourceItem> {
    let version = version.as_ref().ok_or_else(|| Error::internal("no version was made"))?.id.clone();
    let (address, speaks_mcp, identifier, left, deprecated) = Default::default();
    let (artifact, created_on) = (artifact.id.clone(), artifact.stamps.created_on);
    Ok(SourceItem { artifact, created_on, digest, version, address, speaks_mcp, identifier, left, deprecated })
}

pub(super) fn locate(link: &mut SourceItem, place: Option<&Place>) {
    link.address = place.map(|place| place.url().as_str().into());
    link.speaks_mcp = matches!(place, Some(Place::Mcp(..)));
}

/// `None` for a sound document of no known type. One that cannot be read is never published, whatever the rules allow.
fn describe(changed: &Changed) -> Result<Option<(ArtifactType, Description)>> {
    let document = Document::new(&changed.bytes, &changed.media_type);
    let Some(artifact_type) = changed.artifact_type.or_else(|| ArtifactType::detect(&document)) else {
        if changed.media_type == crate::files::JSON {
            syntax::json(&syntax::text(&changed.bytes)?)?;
        }
        return Ok(None);
    };
    Ok(Some((artifact_type, artifact_type.analyze(&document)?.description)))
}
