//! Reads one item, as cheaply as what is remembered of it allows.

use bytes::Bytes;
use cardex_catalog::sources::{SourceItem, SourceTerms};
use cardex_catalog::trust::SignatureState;
use cardex_catalog::{Digest, EntryName, Error, Result};
use cardex_formats::ArtifactType;
use cardex_formats::signature::SignedCard;
use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue};
use url::Url;

use super::item::{Body, Item, Trace};
use super::pass::Pass;
use crate::finder::{Download, Found, Place, Validators, recognise};
use crate::outbound::Failure;
use crate::{files, secret};

/// The most bytes in a document that a listing points to. A skill may be this large.
const DOWNLOAD_BYTES: usize = 32 << 20;

/// A document that differs from the one that was last published.
pub(super) struct Changed {
    pub bytes: Bytes,
    pub digest: Digest,
    pub media_type: String,
    /// `None` if it has to be told from the content.
    pub artifact_type: Option<ArtifactType>,
}

pub(super) struct Unread {
    pub failure: Failure,
    /// It may say more than the failure, such as each address that was tried.
    pub cause: String,
}

impl From<Failure> for Unread {
    fn from(failure: Failure) -> Self {
        Self { cause: failure.to_string(), failure }
    }
}

impl Pass<'_> {
    /// `None` if it is still the document with the digest `current`. `known` says where it was found before.
    pub async fn read(
        &self,
        item: &Item,
        known: Option<&SourceItem>,
        current: Option<Digest>,
        wanted: Option<ArtifactType>,
        trace: &mut Trace,
    ) -> Result<Option<Changed>, Unread> {
        let unread = |cause: String| Unread::from(Failure::Unexpected(cause));
        if let Body::Download(url) | Body::Live(url) = &item.body
            && trace.way.as_ref().is_none_or(|(listed, _)| listed != url)
        {
            let place = match item.body {
                Body::Live(_) => known.and_then(place_of).filter(|place| place.is_reached_from(url)),
                _ => Some(Place::Document(url.clone())),
            };
            *trace = Trace { way: place.map(|place| (url.clone(), place)), validators: None };
        }
        let validators = trace.validators.as_ref().filter(|(digest, _)| Some(*digest) == current && self.is_routine());
        let validators = validators.map(|(_, validators)| validators.clone()).unwrap_or_default();
        let download = match &item.body {
            Body::Unusable(cause) => return Err(unread(cause.clone())),
            Body::Inline(bytes) => Some(Download { bytes: bytes.clone(), ..Download::default() }),
            Body::File(path) => {
                let path = path.clone();
                let read = tokio::task::spawn_blocking(move || files::read(&path)).await;
                let read = read.map_err(anyhow::Error::from).flatten();
                let (bytes, media_type) = read.map_err(|error| unread(format!("{error:#}")))?;
                Some(Download { bytes: bytes.into(), media_type: Some(media_type.into()), ..Download::default() })
            }
            Body::Download(url) => self.finder(url, true).get(url, &validators, DOWNLOAD_BYTES).await?,
            Body::Live(url) => self.read_live(url, wanted, &validators, trace).await?,
        };
        let Some(Download { bytes, media_type, validators, .. }) = download else { return Ok(None) };
        let digest = item.digest(&bytes);
        trace.validators = Some((digest, validators));
        if Some(digest) == current {
            return Ok(None);
        }
        let is_checked = matches!(item.body, Body::Live(_)) || wanted == Some(ArtifactType::AgentCard);
        let artifact_type = match trace.way.as_ref().filter(|_| is_checked) {
            Some((_, place)) => Some(recognise(place, &bytes, wanted)?),
            None => item.artifact_type,
        };
        let media_type = files::media_type_in(&bytes, media_type.as_deref()).into();
        Ok(Some(Changed { bytes, digest, media_type, artifact_type }))
    }

    /// Some agents sign their card for each request. That is no change while the signatures come to the same.
    pub async fn is_only_signed_anew(&self, item: &Item, known: &SourceItem, bytes: &Bytes) -> bool {
        if !self.is_routine() || !item.labels.is_empty() || matches!(item.body, Body::File(_)) {
            return false;
        }
        let (catalog, view) = (&self.around.catalog, self.around.catalog.view());
        let name = EntryName::new(&self.source.terms.group, &known.artifact, Some(&known.version));
        let reader = view.reader(&self.source.caller);
        let Ok(stored) = reader.version(&name.into()) else { return false };
        let report = reader.signature(stored);
        let is_same = async {
            let cards = [catalog.content(stored).await?, bytes.clone()];
            let [old, new] = tokio::task::spawn_blocking(|| cards.map(|card| SignedCard::read(&card))).await?;
            let is_like = old.zip(new).is_some_and(|(old, new)| old.is_like(&new));
            Ok::<_, Error>(is_like && catalog.verify_card(bytes.clone()).await? == report)
        };
        report.state != SignatureState::Unsigned && is_same.await.unwrap_or(false)
    }

    async fn read_live(
        &self,
        url: &Url,
        wanted: Option<ArtifactType>,
        validators: &Validators,
        trace: &mut Trace,
    ) -> Result<Option<Download>, Unread> {
        let finder = self.finder(url, false);
        let Some((_, place)) = &mut trace.way else {
            let Found { place, download, .. } = Box::pin(finder.find(url, wanted)).await.map_err(|missing| Unread {
                failure: missing.cause().cloned().unwrap_or(Failure::TimedOut),
                cause: missing.to_string(),
            })?;
            trace.way = Some((url.clone(), place));
            return Ok(Some(download));
        };
        let outcome = finder.read(place, validators).await;
        // No wider search is made: it could take another agent of the same origin for this one.
        if matches!(outcome, Err(Failure::Status(StatusCode::NOT_FOUND | StatusCode::GONE)))
            && let Some(mut sibling) = place.sibling()
            && let Ok(download) = finder.read(&mut sibling, &Validators::default()).await
        {
            *place = sibling;
            return Ok(download);
        }
        outcome.map_err(|failure| Unread { cause: format!("{place}: {failure}"), failure })
    }
}

/// The headers for the source's own origin.
pub(super) async fn credentials(terms: &SourceTerms) -> Result<HeaderMap> {
    let Some(reference) = &terms.secret else { return Ok(HeaderMap::new()) };
    let value = HeaderValue::try_from(format!("Bearer {}", secret::read(reference).await?));
    let mut value = value.map_err(|_| Error::bad_request("the secret is unusable: a header cannot hold it"))?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
}

fn place_of(item: &SourceItem) -> Option<Place> {
    let url = item.address.as_ref()?.parse().ok()?;
    Some(if item.speaks_mcp { Place::Mcp(url, None) } else { Place::Document(url) })
}
