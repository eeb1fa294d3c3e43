//! Content, by version, id and hash.

use cardex_catalog::records::{Reference, State};
use cardex_catalog::{ContentKey, Error, Result, VersionEntry};
use cardex_formats::Document;
use http::HeaderValue;
use http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};

use super::documents::media_type_of;
use super::requests::VersionContent;
use super::{BASE, VERSION, params};
use crate::http::{Access, Call, Face, Query, Response, reply};
use crate::listings::segment;

pub(super) const BY_KEY: [&str; 3] =
    ["/ids/globalIds/{globalId}", "/ids/contentIds/{contentId}", "/ids/contentHashes/{contentHash}"];

/// What is done with the references in the content.
#[derive(Clone, Copy, PartialEq)]
enum Handling {
    Preserve,
    Dereference,
    Rewrite,
}

const HANDLINGS: &[(&str, Handling)] =
    &[("PRESERVE", Handling::Preserve), ("DEREFERENCE", Handling::Dereference), ("REWRITE", Handling::Rewrite)];

pub(super) fn routes(face: &mut Face) {
    let content = &format!("{VERSION}/content");
    face.get(content, Access::Visible, by_version);
    face.put(content, Access::Write, replace);
    for path in BY_KEY {
        face.get(path, Access::Visible, by_key);
    }
}

async fn by_version(call: &Call<'_>) -> Result<Response> {
    download(call, call.reader().served_version(&params::version_path(call)?)?).await
}

async fn by_key(call: &Call<'_>) -> Result<Response> {
    let entry = call.reader().holder(content_key(call)?)?;
    let mut response = download(call, entry).await?;
    if call.query().flag("returnArtifactType")? {
        response
            .headers_mut()
            .insert("x-registry-artifacttype", HeaderValue::from_static(entry.scope.artifact_type.name()));
    }
    Ok(response)
}

async fn replace(call: &Call<'_>) -> Result<Response> {
    let upload = call.json::<VersionContent>().await?.into_upload()?;
    call.catalog().replace_draft(&call.caller, params::version_path(call)?, upload).await?;
    reply::no_content()
}

pub(super) fn content_key(call: &Call) -> Result<ContentKey> {
    let id = |name| Query::integer_in(name, &call.text_param(name)?);
    if call.has_param("globalId") {
        id("globalId").map(ContentKey::GlobalId)
    } else if call.has_param("contentId") {
        id("contentId").map(ContentKey::ContentId)
    } else {
        let hash = call.param("contentHash").map(ContentKey::Hash);
        hash.map_err(|error| Error::not_found(cardex_catalog::Thing::Content, format_args!("such content: {error}")))
    }
}

async fn download(call: &Call<'_>, entry: &VersionEntry) -> Result<Response> {
    let (query, content) = (call.query(), &entry.version.content);
    let handling = query.choice("references", HANDLINGS)?.filter(|_| !content.references.is_empty());
    match (handling.unwrap_or(Handling::Preserve), query.flag("canonical")?) {
        (Handling::Preserve, false) => attachment(&content.media_type, reply::content(call, entry).await?),
        (handling, canonical) => Box::pin(transformed(call, entry, handling, canonical)).await,
    }
}

/// A step that the type does not have is left out.
async fn transformed(call: &Call<'_>, entry: &VersionEntry, handling: Handling, canonical: bool) -> Result<Response> {
    let (artifact_type, content, base) = (entry.scope.artifact_type, &entry.version.content, call.base_url());
    let addresses: Vec<_> = content.references.iter().map(|one| (one.name.clone(), address(&base, one))).collect();
    let transform = move |stored: &Document| -> Result<_> {
        let addresses: Vec<_> = addresses.iter().map(|(name, address)| (&**name, &**address)).collect();
        let handled = match handling {
            Handling::Preserve => None,
            Handling::Dereference => artifact_type.dereference(stored),
            Handling::Rewrite => artifact_type.rewrite(stored, &addresses),
        };
        let bytes = handled.transpose()?.unwrap_or_else(|| stored.bytes.to_vec());
        let analysis = canonical.then(|| artifact_type.analyze(&Document { bytes: &bytes, ..*stored }).ok()).flatten();
        Ok(analysis.and_then(|analysis| analysis.canonical).unwrap_or(bytes))
    };
    let bytes = call.catalog().with_document(call.reader(), entry, transform).await??;
    let media_type = media_type_of(&bytes, &content.media_type);
    let mut response = reply::cacheable(call, "private, no-cache", bytes.into());
    if entry.version.state == State::Deprecated {
        response.headers_mut().insert(reply::DEPRECATED, HeaderValue::from_static("true"));
    }
    attachment(media_type, response)
}

fn address(base: &str, reference: &Reference) -> String {
    let (group, version) = (reference.group(), reference.version.as_deref().unwrap_or("branch=latest"));
    let [group, artifact, version] = [&*group, &*reference.artifact_id, version].map(segment);
    format!("{base}{BASE}/groups/{group}/artifacts/{artifact}/versions/{version}/content?references=REWRITE")
}

/// Sends a body under a user's media type, in a way that no browser runs it.
pub(super) fn attachment(media_type: &str, mut response: Response) -> Result<Response> {
    let headers = response.headers_mut();
    if let Some(header) = headers.get_mut(CONTENT_TYPE) {
        *header = HeaderValue::from_str(media_type).map_err(Error::internal)?;
    }
    headers.insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static("sandbox"));
    Ok(response)
}
