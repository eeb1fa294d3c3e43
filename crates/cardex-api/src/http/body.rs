//! Reads a request's body within limits.

use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use cardex_catalog::{Error, ErrorKind, Result};
use cardex_formats::syntax;
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, EXPECT};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use serde::de::DeserializeOwned;

const LIMIT: usize = 50 << 20;
/// Work on a body over this size would hold up the other requests of its thread.
const INLINE_BYTES: usize = 64 << 10;
/// How long a client may pause in the middle of a body.
const PAUSE_LIMIT: Duration = Duration::from_secs(30);
const DISCARD_LIMIT: Duration = Duration::from_secs(5);

pub(crate) struct RequestBody(Mutex<Option<Incoming>>);

impl RequestBody {
    pub fn new(body: Incoming) -> Self {
        Self(Mutex::new(Some(body)))
    }

    /// The raw stream, for a handler that sets its own limits.
    pub fn take(&self) -> Result<Incoming> {
        let body = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        body.ok_or_else(|| Error::internal("the body was read twice"))
    }

    pub async fn read(&self, headers: &HeaderMap) -> Result<Bytes> {
        let gzipped =
            match headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase()).as_deref() {
                None | Some(b"identity") => false,
                Some(b"gzip" | b"x-gzip") => true,
                Some(_) => return Err(Error::bad_request("the only Content-Encoding understood is gzip")),
            };
        let mut body = self.take()?;
        let mut bytes = Vec::new();
        loop {
            if bytes.len() as u64 + body.size_hint().lower() > LIMIT as u64 {
                *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(body);
                return Err(too_large("the body"));
            }
            let Some(chunk) = next_chunk(&mut body).await? else { break };
            bytes.extend_from_slice(&chunk);
        }
        if gzipped { tokio::task::spawn_blocking(move || gunzip(&bytes)).await? } else { Ok(bytes.into()) }
    }

    /// Lets a client finish sending what was not read: most look at the reply only afterwards.
    pub fn discard(self, headers: &HeaderMap) {
        let unread = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(mut body) = unread.filter(|body| !body.is_end_stream() && !headers.contains_key(EXPECT)) {
            tokio::spawn(tokio::time::timeout(
                DISCARD_LIMIT,
                async move { while let Some(Ok(_)) = body.frame().await {} },
            ));
        }
    }
}

/// `None` at the end of the body.
pub(crate) async fn next_chunk(body: &mut Incoming) -> Result<Option<Bytes>> {
    let stalled = |_| Error::bad_request(format!("the body stalled for over {} seconds", PAUSE_LIMIT.as_secs()));
    let frame = tokio::time::timeout(PAUSE_LIMIT, body.frame()).await.map_err(stalled)?.transpose();
    let frame = frame.map_err(|error| Error::bad_request(format!("the body broke off: {error}")))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

pub(super) async fn off_thread_if_large<T: Send + 'static>(bytes: Bytes, work: fn(&[u8]) -> Result<T>) -> Result<T> {
    if bytes.len() <= INLINE_BYTES { work(&bytes) } else { tokio::task::spawn_blocking(move || work(&bytes)).await? }
}

pub(super) fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let invalid = |cause: &dyn std::fmt::Display| Error::bad_request(format!("the body is not valid: {cause}"));
    let text = syntax::text(bytes).map_err(|error| invalid(&error))?;
    if syntax::json_too_deep(text.as_bytes()) {
        return Err(invalid(&format_args!("it nests deeper than the limit of {}", syntax::MAX_DEPTH)));
    }
    serde_json::from_str(&text).map_err(|error| {
        // Tracking the path is slow, so it is done only to name the field at fault.
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(&text)) {
            Err(located) if error.is_data() && located.path().iter().len() > 0 => invalid(&located),
            _ => invalid(&error),
        }
    })
}

fn gunzip(packed: &[u8]) -> Result<Bytes> {
    let mut bytes = Vec::new();
    let read = flate2::read::MultiGzDecoder::new(packed).take(LIMIT as u64 + 1).read_to_end(&mut bytes);
    match read.map_err(|error| Error::bad_request(format!("the body is not valid gzip: {error}")))? {
        length if length > LIMIT => Err(too_large("the body, once un-gzipped,")),
        _ => Ok(bytes.into()),
    }
}

fn too_large(what: &str) -> Error {
    Error::new(ErrorKind::TooLarge, format!("{what} is over the limit of {} MiB", LIMIT >> 20))
}
