//! Keeps an Agent Card beside each OpenAPI document that has `info.x-agent-card`.

mod provenance;

use std::sync::Arc;

use cardex_formats::{ArtifactType, Problem, embedded_agent_card};

pub(super) use self::provenance::LABEL_PREFIX;
use self::provenance::Pair;
use super::NewVersion;
use crate::access::VISIBILITY_LABEL;
use crate::catalog::still;
use crate::change::Change;
use crate::records::{Artifact, Metadata, State, Version};
use crate::rules::{Basis, Reading, Upload};
use crate::settings::within;
use crate::*;

const POINTER: &str = "/info/x-agent-card";

impl Catalog {
    /// Refuses an OpenAPI document whose card is not valid, whatever the rules say. Returns a warning if it is ignored.
    pub(crate) async fn check_embedded_card(&self, reading: &Reading) -> Result<Option<Problem>> {
        if reading.artifact_type != ArtifactType::OpenApi {
            return Ok(None);
        }
        let document = reading.document.clone();
        let Some(card) = tokio::task::spawn_blocking(move || document.with_document(embedded_agent_card)).await? else {
            return Ok(None);
        };
        if let Err(off) = self.view().settings().require(Switch::GenerateCards, "generating Agent Cards") {
            return Ok(Some(Problem::new(POINTER, off.message)));
        }
        card.map(|_| None).map_err(|problems| {
            let Problem { path, message, .. } = &problems[0];
            let message = format!("x-agent-card does not make a valid Agent Card: {message} at {path}");
            Error::new(ErrorKind::RuleViolation, message).with_problems(problems)
        })
    }

    /// Brings the card up to date after `version` was published. A failure is only a warning: the source stays.
    pub(super) async fn sync_card(&self, caller: &Caller, source: &Artifact, version: &Version) -> Option<Problem> {
        let is_due = source.artifact_type == ArtifactType::OpenApi && version.state != State::Draft;
        if !is_due || !self.view().settings().generate_cards {
            return None;
        }
        let error = self.prepared(|view| self.try_sync_card(view, caller, source)).await.err()?;
        tracing::warn!(source = %EntryName::new(&source.group, &source.id, None), %error, "no Agent Card was generated");
        Some(Problem::new(POINTER, format!("no Agent Card was generated: {error}")))
    }

    async fn try_sync_card(&self, view: Arc<View>, caller: &Caller, source: &Artifact) -> Result<()> {
        let (reader, group, id) = (view.reader(caller), source.group.clone(), source.id.clone());
        let Some(tip) = reader.artifact(&group, &id)?.latest.clone() else { return Ok(()) };
        let Some(card) = self.with_document(reader, &tip, embedded_agent_card).await? else { return Ok(()) };
        let card = card.map_err(|_| Error::bad_request(format!("the x-agent-card of {} is not valid", tip.name())))?;
        let upload = Upload { bytes: card.into(), media_type: "application/json".into(), references: Vec::new() };
        let reading = self.read(reader, Some(ArtifactType::AgentCard), &upload).await?;

        let pair = Pair::find(reader, &group, &id)?;
        if pair.card.is_some() && !view.settings().sync_cards {
            return Ok(());
        }
        let basis = pair.basis(reader, &reading)?;
        if let Some(basis) = &basis {
            self.judge(basis, &reading, &EntryName::new(&group, &pair.card_id, None)).await?;
        }
        self.write(caller, move |change| {
            // The guards run again here, so a manual version that slipped in is never superseded.
            let pair = Pair::find(change.reader(), &group, &id)?;
            still(pair.source.latest.as_ref().is_some_and(|latest| latest.version.number == tip.version.number))?;
            still(pair.basis(change.reader(), &reading)? == basis)?;
            change.log("artifact.update", pair.source.scope.name());
            if basis.is_some() {
                change.add_generated_version(&pair, &tip.version, upload, reading)?;
            }
            let mut source = Artifact::clone(&pair.source.artifact);
            source.metadata.labels.extend([pair.link_label()]);
            change.update_artifact(&pair.source.artifact, source);
            Ok(())
        })
        .await
    }
}

impl Pair<'_> {
    /// What the card's rules rest on, or `None` if its newest version has this content already.
    fn basis(&self, reader: Reader, reading: &Reading) -> Result<Option<Basis>> {
        let card = self.card.map(|card| &*card.artifact);
        let newest = card.and_then(|card| reader.view.versions_of(card.number).next());
        let is_same =
            newest.is_some_and(|newest| newest.version.content.canonical_hash == reading.content.canonical_hash);
        (!is_same).then(|| Basis::gather(reader, &self.source.scope.group, card, reading)).transpose()
    }
}

impl Change<'_> {
    fn add_generated_version(&mut self, pair: &Pair, source: &Version, upload: Upload, reading: Reading) -> Result<()> {
        let mut card = match pair.card {
            Some(card) => Artifact { stamps: self.modified(&card.artifact.stamps), ..Artifact::clone(&card.artifact) },
            None => self.start_card(pair)?,
        };
        let metadata = Metadata { labels: provenance::version_labels(source, &reading.content), ..Metadata::default() };
        let version =
            self.make_version(&mut card, &NewVersion { metadata, ..NewVersion::of(upload) }, reading, true)?;
        let action = if pair.card.is_some() { "version.create" } else { "artifact.create" };
        self.log(action, EntryName::new(&card.group, &card.id, Some(&version.id)));
        self.put_version(version);
        self.put_artifact(card);
        Ok(())
    }

    fn start_card(&mut self, pair: &Pair) -> Result<Artifact> {
        let (source, settings) = (&pair.source.artifact, self.view.settings());
        within(settings.limits.artifacts, self.view.artifacts.len() + 1, "artifacts")?;
        let mut card = self.new_artifact(source.group.clone(), pair.card_id.clone(), ArtifactType::AgentCard);
        card.stamps.owner = source.stamps.owner.clone();
        card.metadata.labels = pair.card_labels();
        card.metadata
            .labels
            .extend(inherited_visibility(source, settings).map(|value| (VISIBILITY_LABEL.into(), value)));
        Ok(card)
    }

    /// Passes a change of visibility on to the generated card. One that was set by hand gives way only to `private`.
    pub(super) fn pass_on_visibility(&mut self, old: &Artifact, new: &Artifact) {
        let settings = self.view.settings();
        let (before, after) = (inherited_visibility(old, settings), inherited_visibility(new, settings));
        let Some(after) = after.filter(|after| before.as_ref() != Some(after)) else { return };
        let Some(card) = provenance::generated_from(self.reader(), old) else { return };
        let is_inherited = card.artifact.metadata.labels.get(VISIBILITY_LABEL) == before.as_ref();
        if is_inherited || Visibility::of(new, settings) == Visibility::Private {
            let mut relabelled = Artifact::clone(&card.artifact);
            relabelled.metadata.labels.insert(VISIBILITY_LABEL.into(), after);
            self.update_artifact(&card.artifact, relabelled);
        }
    }
}

/// The label under which a card is seen by nobody who cannot see its source.
fn inherited_visibility(source: &Artifact, settings: &Settings) -> Option<String> {
    let narrower_default = (settings.default_visibility == Visibility::Public).then(|| "entitled".to_owned());
    source.metadata.labels.get(VISIBILITY_LABEL).cloned().or(narrower_default)
}
