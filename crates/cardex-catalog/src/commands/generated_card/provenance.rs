//! The labels that tie a generated card to its source. They stop a sync, and never grant access.

use crate::index::Term;
use crate::records::{Artifact, Content, Labels, Metadata, Version};
use crate::*;

pub(crate) const LABEL_PREFIX: &str = "apicurio.a2a.openapi-agent-card.";

/// An OpenAPI artifact, and the card that the caller may generate from it.
pub(super) struct Pair<'a> {
    pub source: &'a ArtifactEntry,
    pub card_id: ArtifactId,
    /// `None` until it is first generated.
    pub card: Option<&'a ArtifactEntry>,
}

impl<'a> Pair<'a> {
    /// Refuses, with the reason, where generating would overwrite someone's work.
    pub fn find(reader: Reader<'a>, group: &GroupId, id: &ArtifactId) -> Result<Self> {
        let (source, card_id) = (&**reader.artifact(group, id)?, card_id(id)?);
        reader.require(Action::Write, Resource::Artifact(&source.scope))?;
        if reader.view.artifact(group, &card_id).is_none() {
            reader.require(Action::Write, Resource::Group(group))?;
            return Ok(Self { source, card_id, card: None });
        }
        let objection = match generated_from(reader, &source.artifact) {
            None => "was not generated from this document, or is not yours to change",
            Some(card) if card.scope.retired => "was deleted",
            Some(card) => match reader.view.versions_of(card.artifact.number).next() {
                Some(newest) if !is_as_generated(&newest.version) => "was edited by hand",
                Some(newest) if has_source(reader.view, &newest.version, &source.artifact) => {
                    return Ok(Self { source, card_id, card: Some(card) });
                }
                _ => "has no version from this document",
            },
        };
        let card = EntryName::new(group, &card_id, None);
        Err(Error::new(ErrorKind::Conflict, format!("{card} {objection}, so it is left as it is")))
    }

    pub fn card_labels(&self) -> Labels {
        card_labels(&self.source.artifact)
    }

    /// The label on the source.
    pub fn link_label(&self) -> (String, String) {
        label("artifact-id", &self.card_id)
    }
}

/// The card whose labels name this source, if the caller may change it.
pub(super) fn generated_from<'a>(reader: Reader<'a>, source: &Artifact) -> Option<&'a ArtifactEntry> {
    let card = reader.artifact(&source.group, &card_id(&source.id).ok()?).ok()?;
    let labels = &card.artifact.metadata.labels;
    let is_generated = card.scope.artifact_type == cardex_formats::ArtifactType::AgentCard
        && card_labels(source).iter().all(|(key, value)| labels.get(key) == Some(value));
    (is_generated && reader.may(Action::Write, Resource::Artifact(&card.scope))).then_some(card)
}

pub(super) fn version_labels(source: &Version, card: &Content) -> Labels {
    [label("generated-hash", card.canonical_hash), label("source-global-id", source.global_id)].into()
}

fn card_labels(source: &Artifact) -> Labels {
    [label("generated", true), label("source-group-id", &source.group), label("source-artifact-id", &source.id)].into()
}

fn is_as_generated(version: &Version) -> bool {
    read(&version.metadata, "generated-hash") == Some(version.content.canonical_hash)
}

/// Whether it came from this very artifact, and not from an erased one of the same id.
fn has_source(view: &View, generated: &Version, source: &Artifact) -> bool {
    let Some(global_id) = read(&generated.metadata, "source-global-id") else { return false };
    match view.versions.having(Term::GlobalId(global_id)).next() {
        Some(entry) => entry.version.artifact == source.number,
        // That one version was erased. A source that was made anew would be younger than the card.
        None => source.number < generated.artifact,
    }
}

fn card_id(source: &ArtifactId) -> Result<ArtifactId> {
    format!("{source}-agent-card").parse()
}

fn label(name: &str, value: impl ToString) -> (String, String) {
    (format!("{LABEL_PREFIX}{name}"), value.to_string())
}

fn read<T: std::str::FromStr>(metadata: &Metadata, name: &str) -> Option<T> {
    metadata.labels.get(&format!("{LABEL_PREFIX}{name}"))?.parse().ok()
}
