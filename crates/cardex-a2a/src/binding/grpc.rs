//! The gRPC binding, straight on HTTP/2.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Json, protobuf};
use crate::operation::NAMES;
use crate::{Error, ErrorKind, Operation, Result};

pub(crate) const MEDIA_TYPE: &str = "application/grpc";
pub(crate) const SERVICE: &str = "/lf.a2a.v1.A2AService/";
/// A flag for compression, and the length.
pub(crate) const PREFIX: usize = 5;
const STATUS: HeaderName = HeaderName::from_static("grpc-status");
const MESSAGE: HeaderName = HeaderName::from_static("grpc-message");
const DETAILS: HeaderName = HeaderName::from_static("grpc-status-details-bin");
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
/// Clients refuse trailers over 8 KiB, and the message is in them twice.
const MESSAGE_BYTES: usize = 1000;
const DETAILS_BYTES: usize = 3000;

pub(crate) fn route(path: &str) -> Result<Operation> {
    let found = NAMES.iter().find(|names| path.strip_prefix(SERVICE) == Some(names.current));
    found.map(|names| names.operation).ok_or_else(|| Error::new(ErrorKind::MethodNotFound, "A2A has no such method"))
}

/// One message with its prefix.
pub(crate) fn write(message: &str, value: &impl Serialize) -> Result<Vec<u8>, String> {
    let bytes = protobuf::encode(message, value)?;
    Ok([&[0][..], &(bytes.len() as u32).to_be_bytes(), &bytes].concat())
}

/// One message with its prefix.
pub(crate) fn read(message: &str, frame: &[u8]) -> Result<Json<'static>, String> {
    match frame.split_first_chunk::<PREFIX>() {
        Some(([0, ..], bytes)) if length(frame) == Some(frame.len()) => {
            protobuf::decode(message, bytes).map(Json::Tree)
        }
        Some(([1, _, _, _, _], _)) => Err("compressed gRPC messages are not supported".into()),
        _ => Err("expected one gRPC message".into()),
    }
}

/// The length of the first message, with its prefix, once that has arrived.
pub(crate) fn length(bytes: &[u8]) -> Option<usize> {
    let [_, length @ ..] = *bytes.first_chunk::<PREFIX>()?;
    Some(PREFIX + u32::from_be_bytes(length) as usize)
}

pub(crate) fn write_status(error: Option<&Error>) -> HeaderMap {
    let Some(error) = error else { return HeaderMap::from_iter([(STATUS, HeaderValue::from_static("0"))]) };
    let (code, message) =
        (error.kind.codes().grpc.0, &error.message[..error.message.floor_char_boundary(MESSAGE_BYTES)]);
    let encode = |error: &Error| {
        let mut details = error.all_details();
        details.retain(|detail| detail["@type"].as_str().is_some_and(protobuf::knows));
        let status =
            protobuf::encode("google.rpc.Status", &json!({"code": code, "message": message, "details": details}));
        status.ok().filter(|status| status.len() <= DETAILS_BYTES)
    };
    let status = encode(error).or_else(|| encode(&Error::new(error.kind, ""))).unwrap_or_default();
    let texts = [
        (STATUS, code.to_string()),
        (MESSAGE, utf8_percent_encode(message, ESCAPED).to_string()),
        (DETAILS, STANDARD_NO_PAD.encode(status)),
    ];
    texts.into_iter().map(|(name, text)| (name, text.try_into().expect("it is printable"))).collect()
}

/// `None` if these headers or trailers hold no status.
pub(crate) fn read_status(headers: &HeaderMap) -> Option<Result<()>> {
    let code = headers.get(STATUS)?.to_str().ok().and_then(|code| code.parse::<u8>().ok());
    if code == Some(0) {
        return Some(Ok(()));
    }
    let kind = ErrorKind::find(|codes| Some(codes.grpc.0) == code).unwrap_or(ErrorKind::Internal);
    let message = percent_decode(headers.get(MESSAGE).map_or(&[], HeaderValue::as_bytes)).decode_utf8_lossy();
    Some(Err(Error::received(kind, &message, &details(headers).unwrap_or_default())))
}

fn details(headers: &HeaderMap) -> Option<Value> {
    let bytes = STANDARD_NO_PAD.decode(headers.get(DETAILS)?.to_str().ok()?.trim_end_matches('=')).ok()?;
    protobuf::decode("google.rpc.Status", &bytes).ok()?.get_mut("details").map(Value::take)
}
