//! Reads uploaded content once: its type, hashes, description and faults.

use bytes::Bytes;
use cardex_formats::{Analysis, ArtifactType, DESCRIBER, Document, Problem, REFERENCE_LIMIT, Unreadable};
use compact_str::CompactString;

use super::skills;
use crate::records::{Content, Reference};
use crate::references::{Closure, Loaded};
use crate::settings::within;
use crate::trust::{Check, Keyring};
use crate::{Catalog, Digest, Error, ErrorKind, Reader, Result, Thing};

/// A card up to this size takes less time to read than to hand to another thread.
const INLINE_BYTES: usize = 32 << 10;

/// Content as a publisher sends it.
#[derive(Clone, Debug)]
pub struct Upload {
    pub bytes: Bytes,
    pub media_type: CompactString,
    pub references: Vec<Reference>,
}

pub(crate) struct Reading {
    pub artifact_type: ArtifactType,
    /// Its id is not given out yet.
    pub content: Content,
    pub document: Loaded,
    pub closure: Closure,
    /// What fails SYNTAX_ONLY.
    pub unreadable: Option<Problem>,
    /// What fails FULL.
    pub problems: Vec<Problem>,
    pub reference_names: Vec<String>,
    /// What its signatures were checked with, if it has any.
    pub keyring: Option<Keyring>,
}

impl Catalog {
    /// Detects the type if none is given.
    pub(crate) async fn read(
        &self,
        reader: Reader<'_>,
        artifact_type: Option<ArtifactType>,
        upload: &Upload,
    ) -> Result<Reading> {
        upload.check()?;
        within(reader.view.settings().limits.content_bytes, upload.bytes.len(), "content_bytes")?;
        let closure = reader.closure(&upload.references)?;
        let document = self.load(upload.bytes.clone(), &upload.media_type, &closure).await?;
        let references = upload.references.clone();
        let mut reading = if artifact_type == Some(ArtifactType::AgentCard) && upload.bytes.len() <= INLINE_BYTES {
            Reading::of(artifact_type, document, references, closure)?
        } else {
            tokio::task::spawn_blocking(move || Reading::of(artifact_type, document, references, closure)).await??
        };
        if !reading.content.signatures.is_empty() {
            let keyring = reading.keyring.insert(Keyring::of(reader.view));
            reading.content.signatures = Box::pin(self.check_signatures(keyring, upload.bytes.clone())).await?.into();
        }
        Ok(reading)
    }
}

impl Upload {
    pub(crate) fn check(&self) -> Result<()> {
        let invalid = |message: &str| Err(Error::new(ErrorKind::Invalid(Thing::Content), message));
        if self.bytes.is_empty() {
            return Err(Error::bad_request("the content is empty"));
        }
        Self::check_media_type(&self.media_type)?;
        if self.references.len() > REFERENCE_LIMIT {
            return invalid(&format!("there are more references than the limit of {REFERENCE_LIMIT}"));
        }
        if self.references.iter().any(|reference| !(1..=2048).contains(&reference.name.len())) {
            return invalid("the name of a reference takes 1 to 2048 bytes");
        }
        Ok(())
    }

    /// It is sent back as a header.
    pub(crate) fn check_media_type(media_type: &str) -> Result<()> {
        if (1..=255).contains(&media_type.len()) && media_type.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Ok(());
        }
        let message = "the content type takes 1 to 255 printable ASCII characters";
        Err(Error::new(ErrorKind::Invalid(Thing::Content), message))
    }
}

impl Reading {
    pub fn of(
        artifact_type: Option<ArtifactType>,
        document: Loaded,
        references: Vec<Reference>,
        closure: Closure,
    ) -> Result<Self> {
        let artifact_type = artifact_type.map_or_else(|| document.with_document(detect), Ok)?;
        let document = if artifact_type == ArtifactType::AgentSkill { skills::servable(document)? } else { document };
        let (analysis, unreadable) = match document.with_document(|document| artifact_type.analyze(document)) {
            Ok(analysis) => (analysis, None),
            Err(Unreadable::Syntax(problem)) => (Analysis::default(), Some(problem)),
            Err(Unreadable::Limit(message)) => return Err(Error::new(ErrorKind::Invalid(Thing::Content), message)),
        };
        let Analysis { description, canonical, problems, reference_names } = analysis;
        let blob = Digest::of(&[&document.bytes]);
        let hash = if references.is_empty() { blob } else { Content::hash_of(&document.bytes, &references) };
        let content = Content {
            id: 0,
            blob,
            hash,
            canonical_hash: canonical.map_or(hash, |canonical| Content::hash_of(&canonical, &references)),
            media_type: document.media_type.clone(),
            size: document.bytes.len() as u64,
            references,
            provisional: false,
            describer: DESCRIBER,
            description,
            signatures: if artifact_type == ArtifactType::AgentCard {
                Check::pending(&document.bytes)
            } else {
                [].into()
            },
        };
        Ok(Self { artifact_type, content, document, closure, unreadable, problems, reference_names, keyring: None })
    }
}

/// The type that the content looks like, or why that cannot be told.
pub fn detect(document: &Document) -> Result<ArtifactType> {
    ArtifactType::detect(document).ok_or_else(|| {
        // Broken JSON is the usual reason, and worth more than "unknown".
        let text = cardex_formats::syntax::text(document.bytes);
        let broken = text.and_then(|text| match text.trim_start().starts_with(['{', '[']) {
            true => cardex_formats::syntax::json(&text).map(drop),
            false => Ok(()),
        });
        let cause = broken.err().map_or_else(|| "state the type".to_owned(), |error| error.to_string());
        Error::new(
            ErrorKind::Invalid(Thing::ArtifactType),
            format!("the artifact type cannot be told from the content: {cause}"),
        )
    })
}
