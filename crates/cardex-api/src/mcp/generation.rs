//! The two generations of the protocol: which one a request is in, and what its results then carry.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::StatusCode;
use serde_json::{Value, json};

use super::{Code, Fault, metadata};
use crate::http::Call;

const STATELESS: &str = "2026-07-28";
/// Newest first. The last is for clients over stdio; its own HTTP transport is not served.
pub(super) const VERSIONS: [&str; 5] = [STATELESS, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const WITH_HANDSHAKE: &[&str] = VERSIONS.split_at(1).1;

const VERSION_HEADER: &str = "mcp-protocol-version";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Generation {
    /// It opens with `initialize`.
    Handshake,
    /// Each request says all that there is to know.
    Stateless,
}

impl Generation {
    pub fn of(call: &Call, request: &Value) -> Result<Self, Fault> {
        let meta = &request["params"]["_meta"];
        let Some(version) = meta[VERSION_KEY].as_str() else {
            return match call.header(VERSION_HEADER) {
                _ if request["method"] == "initialize" => Ok(Self::Handshake),
                Some(STATELESS) => Err(lacks(VERSION_KEY)),
                Some(version) if !WITH_HANDSHAKE.contains(&version) => Err(unsupported(version)),
                _ => Ok(Self::Handshake),
            };
        };
        // A proxy may have judged the request by its headers alone.
        for (name, value) in mirrored(request) {
            let is_once = call.head.headers.get_all(name).iter().count() == 1;
            if !is_once || call.header(name).is_none_or(|sent| sent != value && sent != wrapped(value)) {
                return Err(Fault::new(
                    Code::HeaderMismatch,
                    format!("the {name} header must be sent once, and match the body"),
                ));
            }
        }
        match version {
            STATELESS if meta[CAPABILITIES_KEY].is_object() => Ok(Self::Stateless),
            STATELESS => Err(lacks(CAPABILITIES_KEY)),
            _ if WITH_HANDSHAKE.contains(&version) => Ok(Self::Handshake),
            _ => Err(unsupported(version)),
        }
    }

    pub fn complete(self, mut result: Value) -> Value {
        if self == Self::Stateless {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": metadata::server_info()});
        }
        result
    }

    pub fn cacheable(self, mut result: Value, ttl_ms: u32) -> Value {
        if self == Self::Stateless {
            result["ttlMs"] = ttl_ms.into();
            result["cacheScope"] = "private".into();
        }
        result
    }

    /// To a client with a handshake, 404 says that its session has ended.
    pub fn status_of_unknown_method(self) -> StatusCode {
        if self == Self::Stateless { StatusCode::NOT_FOUND } else { StatusCode::OK }
    }
}

/// The client's own revision if it is served, or else the newest with a handshake.
pub(super) fn agreed(asked: &Value) -> &'static str {
    WITH_HANDSHAKE.iter().find(|version| asked == **version).unwrap_or(&WITH_HANDSHAKE[0])
}

pub(super) fn has_batches(call: &Call) -> bool {
    call.header(VERSION_HEADER).is_none_or(|version| version <= "2025-03-26")
}

/// The headers that a message needs over HTTP. One from after a handshake needs none.
pub fn routing_headers(message: &Value) -> impl Iterator<Item = (&'static str, String)> {
    let is_plain = |value: &str| value.bytes().all(|byte| byte.is_ascii_graphic()) && !value.starts_with("=?");
    mirrored(message).map(move |(name, value)| (name, if is_plain(value) { value.to_owned() } else { wrapped(value) }))
}

fn mirrored(message: &Value) -> impl Iterator<Item = (&'static str, &str)> {
    let (method, params) = (message["method"].as_str(), &message["params"]);
    let version = params["_meta"][VERSION_KEY].as_str();
    let name = params["name"].as_str().filter(|_| matches!(method, Some("tools/call" | "prompts/get")));
    let headers = [(VERSION_HEADER, version), ("mcp-method", method), ("mcp-name", name)];
    headers.into_iter().filter_map(move |(header, value)| Some((header, version.and(value)?)))
}

/// How MCP writes a value that a header could not carry.
fn wrapped(value: &str) -> String {
    format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
}

fn lacks(key: &str) -> Fault {
    Fault::new(Code::InvalidParams, format!("at revision {STATELESS}, params._meta must have '{key}'"))
}

fn unsupported(version: &str) -> Fault {
    let data = json!({"requested": version, "supported": VERSIONS});
    Fault::new(Code::UnsupportedVersion, "this revision of the protocol is not supported").with_data(data)
}
