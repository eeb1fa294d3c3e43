//! JSON-RPC errors, with the codes that MCP gives them.

use cardex_catalog::Error;
use cardex_runtime::skills::refusal_text;
use http::StatusCode;
use serde_json::{Value, json};

use super::Reply;
use crate::http::reply;

#[derive(Clone, Copy, Debug)]
pub enum Code {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    HeaderMismatch = -32020,
    UnsupportedVersion = -32022,
}

#[derive(Debug)]
pub struct Fault(Value);

impl Fault {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(json!({"code": code as i32, "message": message.into()}))
    }

    pub(super) fn with_data(mut self, data: Value) -> Self {
        self.0["data"] = data;
        self
    }

    /// MCP leaves out an id that is not known, where JSON-RPC would write null.
    pub fn reply(self, id: Option<Value>) -> Value {
        match id {
            Some(id) => json!({"jsonrpc": "2.0", "id": id, "error": self.0}),
            None => json!({"jsonrpc": "2.0", "error": self.0}),
        }
    }

    /// The reply to a message that is not fit to be run.
    pub(super) fn refusal(self, id: Option<Value>) -> (StatusCode, Reply) {
        (StatusCode::BAD_REQUEST, Reply::Fault(self.reply(id)))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = if reply::status(error.kind).is_server_error() { Code::Internal } else { Code::InvalidParams };
        Self::new(code, refusal_text(&error))
    }
}
