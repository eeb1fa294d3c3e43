//! Compresses replies for the clients that take gzip.

use std::io::Write;

use bytes::Bytes;
use cardex_catalog::{Error, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use http::HeaderValue;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, VARY};
use serde::Serialize;

use super::{Call, Response, body, reply};

/// Below this, a reply fits in a few packets as it is.
const WORTHWHILE_BYTES: usize = 4096;

/// For JSON that can be large and that people wait for. It must hold no secret beside text that others choose.
pub(crate) async fn json(call: &Call<'_>, value: &impl Serialize) -> Result<Response> {
    let plain = Bytes::from(serde_json::to_vec(value).map_err(Error::internal)?);
    if plain.len() < WORTHWHILE_BYTES || !is_accepted(call) {
        return Ok(reply::bytes(reply::JSON, plain));
    }
    Ok(packed(reply::JSON, body::off_thread_if_large(plain, |plain| pack(plain, Compression::new(3))).await?))
}

pub(crate) fn is_accepted(call: &Call) -> bool {
    let mut offers = call.header(ACCEPT_ENCODING).unwrap_or_default().split(',');
    offers.any(|offer| {
        let (coding, weight) = offer.split_once(';').unwrap_or((offer, "q=1"));
        coding.trim().eq_ignore_ascii_case("gzip") && weight.contains(|digit| matches!(digit, '1'..='9'))
    })
}

pub(crate) fn pack(plain: &[u8], level: Compression) -> Result<Bytes> {
    let mut encoder = GzEncoder::new(Vec::new(), level);
    encoder.write_all(plain).and_then(|()| encoder.finish()).map(Bytes::from).map_err(Error::internal)
}

/// A reply with what [`pack`] gave.
pub(crate) fn packed(media_type: &'static str, body: Bytes) -> Response {
    let mut response = reply::bytes(media_type, body);
    response.headers_mut().insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    response.headers_mut().append(VARY, HeaderValue::from_static("accept-encoding"));
    response
}
