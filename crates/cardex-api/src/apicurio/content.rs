//! Content, by version, id and hash.

use cardex_catalog::{ContentKey, Error, Result, VersionEntry};
use http::HeaderValue;
use http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};

use super::requests::VersionContent;
use super::{VERSION, params};
use crate::http::{Access, Call, Face, Query, Response, reply};

pub(super) fn routes(face: &mut Face) {
    let content = &format!("{VERSION}/content");
    face.get(content, Access::Visible, by_version);
    face.put(content, Access::Write, replace);
    for path in ["/ids/globalIds/{globalId}", "/ids/contentIds/{contentId}", "/ids/contentHashes/{contentHash}"] {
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

fn content_key(call: &Call) -> Result<ContentKey> {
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

/// The bytes under their stored media type, in a way that no browser runs them.
async fn download(call: &Call<'_>, entry: &VersionEntry) -> Result<Response> {
    let mut response = reply::content(call, entry).await?;
    let headers = response.headers_mut();
    if let Some(media_type) = headers.get_mut(CONTENT_TYPE) {
        *media_type = HeaderValue::from_str(&entry.version.content.media_type).map_err(Error::internal)?;
    }
    headers.insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static("sandbox"));
    Ok(response)
}
