//! A GET that costs little while nothing has changed.

use bytes::Bytes;
use reqwest::header::{ACCEPT, CONTENT_TYPE, DATE, ETAG, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH, LAST_MODIFIED};
use reqwest::{Method, StatusCode};
use url::Url;

use super::Finder;
use crate::outbound::Failure;

/// What a server gave to tell by whether a document is still the same. The default asks unconditionally.
#[derive(Clone, Debug, Default)]
pub struct Validators {
    tag: Option<HeaderValue>,
    modified: Option<HeaderValue>,
}

#[derive(Clone, Debug, Default)]
pub struct Download {
    pub bytes: Bytes,
    /// As the server states it.
    pub media_type: Option<String>,
    pub validators: Validators,
    /// Where a redirect led.
    pub moved_to: Option<Url>,
}

impl Validators {
    pub fn is_empty(&self) -> bool {
        self.tag.is_none() && self.modified.is_none()
    }
}

impl Finder<'_> {
    /// `None` if it is as it was when it gave `known`.
    pub async fn get(&self, url: &Url, known: &Validators, byte_limit: usize) -> Result<Option<Download>, Failure> {
        let mut request = self.outbound.request(Method::GET, url)?.timeout(self.time_limit);
        request = request.header(ACCEPT, HeaderValue::from_static("application/json, */*;q=0.5"));
        request = match (&known.tag, &known.modified) {
            (Some(tag), _) => request.header(IF_NONE_MATCH, tag),
            (None, Some(time)) => request.header(IF_MODIFIED_SINCE, time),
            (None, None) => request,
        };
        let fetched = self.outbound.fetch(request.headers(self.headers.clone()), byte_limit).await?;
        if fetched.status == StatusCode::NOT_MODIFIED && !known.is_empty() {
            return Ok(None);
        }
        // It is copied, or it would keep the connection's whole buffer alive.
        let header = |name| HeaderValue::from_bytes(fetched.headers.get(name)?.as_bytes()).ok();
        // What changed in this very second may change again within it.
        let modified = header(LAST_MODIFIED).filter(|time| Some(time) != fetched.headers.get(DATE));
        let validators = Validators { tag: header(ETAG), modified };
        let media_type = fetched.headers.get(CONTENT_TYPE).and_then(|stated| stated.to_str().ok()).map(Into::into);
        let moved_to = (fetched.url != *url).then(|| fetched.url.clone());
        Ok(Some(Download { bytes: fetched.success()?, media_type, validators, moved_to }))
    }
}
