//! Reads a client's request so that the server cannot take it for anything else than what was governed.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cardex_a2a::{Error, ErrorKind, Operation, Result};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method};
use serde_json::Value;

use super::{CALL_TOOL, SESSION_HEADER};
use crate::calls::seal::Seal;

const FIELDS: [&str; 6] = ["jsonrpc", "id", "method", "params", "result", "error"];
const LIST_TASKS: &str = "tasks/list";
const NAME_BYTES: usize = 256;

pub struct McpRequest<'a> {
    pub(super) method: Method,
    pub(super) headers: &'a HeaderMap,
    /// It is written anew, so a field that was given twice arrives once.
    pub(super) message: Option<Value>,
}

impl<'a> McpRequest<'a> {
    /// A POST has one message. A GET listens, and a DELETE ends the session.
    pub fn read(method: &Method, headers: &'a HeaderMap, body: &[u8]) -> Result<Self> {
        let unparsed = |error| Error::new(ErrorKind::Parse, format!("the body is not JSON: {error}"));
        let message = (method == Method::POST).then(|| serde_json::from_slice(body)).transpose().map_err(unparsed)?;
        let request = Self { method: method.clone(), headers, message };
        match request.message.as_ref().and_then(|message| request.fault(message)) {
            Some(fault) => Err(Error::new(ErrorKind::InvalidRequest, fault)),
            None => Ok(request),
        }
    }

    /// Of a message that expects a reply.
    pub fn id(&self) -> Option<Value> {
        self.message.as_ref().filter(|message| message["method"].is_string())?.get("id").cloned()
    }

    /// As policies and the audit name it.
    pub(super) fn operation(&self) -> &str {
        match &self.message {
            Some(message) => message["method"].as_str().unwrap_or("response"),
            None if self.method == Method::DELETE => "close",
            None => "listen",
        }
    }

    pub(super) fn tool(&self) -> &str {
        let call = self.message.as_ref().filter(|message| message["method"] == CALL_TOOL);
        call.and_then(|call| call["params"]["name"].as_str()).unwrap_or_default()
    }

    /// The server's own id of the session, if there is one.
    pub(super) fn session(&self, seal: &Seal) -> Result<Option<HeaderValue>> {
        let opened = |id: &HeaderValue| seal.opened(id.to_str().ok()?)?.parse().ok();
        let absent = || Error::new(ErrorKind::NotFound, "there is no such session");
        self.headers.get(SESSION_HEADER).map(|id| opened(id).ok_or_else(absent)).transpose()
    }

    /// MCP's own headers. One that mirrors the message passes only while it does, and so says nothing uninspected.
    pub(super) fn headers_to_pass(&self) -> HeaderMap {
        let message = self.message.as_ref().unwrap_or(&Value::Null);
        let mirrors = |name: &str, value: &HeaderValue| {
            let text = unwrapped(value)?;
            Some(match name.strip_prefix("mcp-")? {
                "protocol-version" => text.len() == "2025-11-25".len(),
                "method" => message["method"] == text,
                "name" => ["name", "uri", "taskId"].iter().find_map(|field| message["params"].get(field))? == &text,
                name => name.starts_with("param-") && holds(&message["params"]["arguments"], &text),
            })
        };
        let passed = self.headers.iter().filter(|(name, value)| mirrors(name.as_str(), value) == Some(true));
        let mut headers: HeaderMap = passed.map(|(name, value)| (name.clone(), value.clone())).collect();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.extend(self.message.as_ref().map(|_| (CONTENT_TYPE, HeaderValue::from_static("application/json"))));
        headers
    }

    /// Some servers read a field's name in any case, so no other spelling may stand beside the one that is governed.
    fn fault(&self, message: &Value) -> Option<&'static str> {
        let Some(fields) = message.as_object() else { return Some("a POST takes one JSON-RPC message, and no batch") };
        let mut params = message["params"].as_object().into_iter().flatten();
        let is_answer = fields.contains_key("result") || fields.contains_key("error");
        if message["jsonrpc"] != "2.0" || fields.keys().any(|name| !FIELDS.contains(&name.as_str())) {
            Some(r#"a message has "jsonrpc": "2.0", and no fields but those of JSON-RPC"#)
        } else if !fields.get("method").map_or(is_answer, Value::is_string) {
            Some("a message has a method, a result or an error")
        } else if self.operation().len().max(self.tool().len()) > NAME_BYTES {
            Some("the name of a method or a tool takes up to 256 bytes")
        } else if self.operation() == CALL_TOOL
            && (self.tool().is_empty() || params.any(|(name, _)| name != "name" && name.eq_ignore_ascii_case("name")))
        {
            Some("tools/call takes one `name`")
        } else if self.operation() == LIST_TASKS && !self.headers.contains_key(SESSION_HEADER) {
            Some("tasks/list takes a session, since the server would list every caller's tasks")
        } else if self.is_a2a(message) {
            Some("this is a request of A2A, which takes an agent's address")
        } else {
            None
        }
    }

    /// An agent's URL can be registered as a server's, and here no task's id is sealed.
    fn is_a2a(&self, message: &Value) -> bool {
        let mut names = message["params"].as_object().into_iter().flatten().map(|(name, _)| name);
        match self.operation() {
            // MCP has these methods too, and names a task by `taskId`.
            "tasks/get" | "tasks/cancel" | LIST_TASKS => names.any(|name| name.eq_ignore_ascii_case("id")),
            method => Operation::of_method(method).is_some(),
        }
    }
}

/// MCP writes a value that a header could not carry in Base64.
fn unwrapped(value: &HeaderValue) -> Option<String> {
    let text = value.to_str().ok()?;
    match text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(text.into()),
    }
}

fn holds(arguments: &Value, text: &str) -> bool {
    match arguments {
        Value::Object(fields) => fields.values().any(|value| holds(value, text)),
        Value::String(value) => value == text,
        Value::Bool(_) | Value::Number(_) => text.parse::<Value>().is_ok_and(|value| value == *arguments),
        Value::Null | Value::Array(_) => false,
    }
}
