//! Lets the pages of listed sites use the API. They bring their own token: cookies are never allowed along.

use http::header::{self, HeaderValue, ORIGIN};
use http::request::Parts;
use http::{Method, StatusCode};

use super::{Response, reply};
use crate::ServerSettings;

/// A URL without a host would stand for `null`, the origin of any sandboxed page.
pub(super) fn check(settings: &ServerSettings) -> std::io::Result<()> {
    match settings.cors_origins.iter().find(|url| !url.origin().is_tuple()) {
        Some(url) => Err(std::io::Error::other(format!("server.cors_origins: '{url}' is no http or https origin"))),
        None => Ok(()),
    }
}

pub(super) fn allowed_origin<'a>(head: &'a Parts, settings: &ServerSettings) -> Option<&'a HeaderValue> {
    let origins = Some(&settings.cors_origins).filter(|origins| !origins.is_empty())?;
    head.headers.get(ORIGIN).filter(|origin| origins.iter().any(|url| url.origin().ascii_serialization() == **origin))
}

/// The answer to a browser that asks what it may send.
pub(super) fn preflight(head: &Parts, settings: &ServerSettings) -> Option<Response> {
    let method =
        (head.method == Method::OPTIONS).then(|| head.headers.get(header::ACCESS_CONTROL_REQUEST_METHOD))??;
    allowed_origin(head, settings)?;
    let mut response = reply::with_status(StatusCode::NO_CONTENT, Response::default());
    let headers = response.headers_mut();
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, method.clone());
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("7200"));
    for asked in head.headers.get_all(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.append(header::ACCESS_CONTROL_ALLOW_HEADERS, asked.clone());
    }
    Some(response)
}

pub(super) fn add_headers(head: &Parts, settings: &ServerSettings, response: &mut Response) {
    let headers = response.headers_mut();
    if !settings.cors_origins.is_empty() {
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    if let Some(origin) = allowed_origin(head, settings) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    }
}
