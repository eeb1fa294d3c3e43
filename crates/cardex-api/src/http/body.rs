//! Reads a request's body within limits.

use std::io::Read;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cardex_catalog::{Error, ErrorKind, Result};
use cardex_formats::syntax;
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, EXPECT};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use serde::de::DeserializeOwned;

use super::overload::Share;
use crate::App;

const LIMIT: usize = 50 << 20;
/// Work on a body over this size would hold up the other requests of its thread.
const INLINE_BYTES: usize = 64 << 10;
/// A client that sends fewer bytes a second than this runs out of time, however short its pauses.
const SLOWEST_RATE: usize = 4 << 10;

const DISCARD_LIMIT: Duration = Duration::from_secs(5);

pub(crate) struct RequestBody {
    unread: Mutex<Option<Incoming>>,
    /// The memory that it takes, which counts until the request is answered.
    memory: OnceLock<Share>,
}

impl RequestBody {
    pub fn new(body: Incoming) -> Self {
        Self { unread: Mutex::new(Some(body)), memory: OnceLock::new() }
    }

    /// The raw stream, for a handler that sets its own limits.
    pub fn take(&self) -> Result<Incoming> {
        let body = self.unread.lock().unwrap_or_else(PoisonError::into_inner).take();
        body.ok_or_else(|| Error::internal("the body was read twice"))
    }

    pub async fn read(&self, headers: &HeaderMap, app: &App) -> Result<Bytes> {
        let gzipped = is_gzipped(headers)?;
        let mut body = self.take()?;
        let (budget, mut memory) = (&app.budgets.body_bytes, None);
        let mut reserve = |bytes| match &mut memory {
            _ if bytes <= INLINE_BYTES => Ok(()),
            Some(share) => Share::grow_to(share, bytes, budget),
            None => budget.take(bytes).map(|share| memory = Some(share)),
        };

        let mut bytes = match collect(&mut body, app.settings.overload.patience(), &mut reserve).await {
            Ok(bytes) => Bytes::from(bytes),
            Err(error) => {
                *self.unread.lock().unwrap_or_else(PoisonError::into_inner) = Some(body);
                return Err(error);
            }
        };
        if gzipped {
            // Deflate packs about a thousand bytes into one at best.
            let _unpacking = budget.take(bytes.len().saturating_mul(1032).min(LIMIT))?;
            bytes = tokio::task::spawn_blocking(move || gunzip(&bytes)).await??;
        }
        reserve(bytes.len())?;
        drop(memory.map(|share| self.memory.set(share)));
        Ok(bytes)
    }

    /// Lets a client finish sending what was not read: most look at the reply only afterwards.
    pub fn discard(self, headers: &HeaderMap) {
        let unread = self.unread.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(mut body) = unread.filter(|body| !body.is_end_stream() && !headers.contains_key(EXPECT)) {
            tokio::spawn(tokio::time::timeout(
                DISCARD_LIMIT,
                async move { while let Some(Ok(_)) = body.frame().await {} },
            ));
        }
    }
}

async fn collect(
    body: &mut Incoming,
    patience: Duration,
    mut reserve: impl FnMut(usize) -> Result<()>,
) -> Result<Vec<u8>> {
    let (mut bytes, started) = (Vec::new(), Instant::now());
    loop {
        if bytes.len() as u64 + body.size_hint().lower() > LIMIT as u64 {
            return Err(too_large("the body"));
        }
        let Some(chunk) = next_chunk(body, patience).await? else { return Ok(bytes) };
        reserve(bytes.len() + chunk.len())?;
        bytes.extend_from_slice(&chunk);
        if started.elapsed() > patience + Duration::from_secs((bytes.len() / SLOWEST_RATE) as u64) {
            return Err(Error::bad_request(format!("the body comes slower than {} KiB a second", SLOWEST_RATE >> 10)));
        }
    }
}

pub(crate) fn is_gzipped(headers: &HeaderMap) -> Result<bool> {
    match headers.get(CONTENT_ENCODING).map(|coding| coding.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip" | b"x-gzip") => Ok(true),
        Some(_) => Err(Error::bad_request("the only Content-Encoding understood is gzip")),
    }
}

/// `None` at the end of the body.
pub(crate) async fn next_chunk(body: &mut Incoming, patience: Duration) -> Result<Option<Bytes>> {
    let stalled = |_| Error::bad_request(format!("the body stalled for over {} seconds", patience.as_secs()));
    let frame = tokio::time::timeout(patience, body.frame()).await.map_err(stalled)?.transpose();
    let frame = frame.map_err(|error| Error::bad_request(format!("the body broke off: {error}")))?;
    Ok(frame.map(|frame| frame.into_data().unwrap_or_default()))
}

pub(crate) async fn off_thread_if_large<T: Send + 'static>(bytes: Bytes, work: fn(&[u8]) -> Result<T>) -> Result<T> {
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
