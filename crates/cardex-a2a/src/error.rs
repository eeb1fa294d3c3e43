//! Errors, and their codes on each binding.

use std::time::Duration;

use http::StatusCode;
use serde_json::{Value, json};

pub type Result<T, E = Error> = std::result::Result<T, E>;

const ERROR_INFO: &str = "type.googleapis.com/google.rpc.ErrorInfo";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// Objects with an `@type`. An `ErrorInfo` for the kind is added if there is none.
    pub details: Vec<Value>,
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy)]
pub(crate) struct Codes {
    kind: ErrorKind,
    reason: &'static str,
    pub json_rpc: i64,
    pub grpc: (u8, &'static str),
    pub http: u16,
}

const UNKNOWN: (u8, &str) = (2, "UNKNOWN");
const INVALID_ARGUMENT: (u8, &str) = (3, "INVALID_ARGUMENT");
const DEADLINE_EXCEEDED: (u8, &str) = (4, "DEADLINE_EXCEEDED");
const NOT_FOUND: (u8, &str) = (5, "NOT_FOUND");
const PERMISSION_DENIED: (u8, &str) = (7, "PERMISSION_DENIED");
const RESOURCE_EXHAUSTED: (u8, &str) = (8, "RESOURCE_EXHAUSTED");
const FAILED_PRECONDITION: (u8, &str) = (9, "FAILED_PRECONDITION");
const UNIMPLEMENTED: (u8, &str) = (12, "UNIMPLEMENTED");
const INTERNAL: (u8, &str) = (13, "INTERNAL");
const UNAVAILABLE: (u8, &str) = (14, "UNAVAILABLE");
const UNAUTHENTICATED: (u8, &str) = (16, "UNAUTHENTICATED");

/// The JSON-RPC code of what HTTP itself refuses. Such a reply has the HTTP status too.
pub(crate) const REFUSED: i64 = -32000;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $reason:literal, $json_rpc:expr, $grpc:ident, $http:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
            /// An agent's own JSON-RPC code.
            Other(i64),
        }

        const CODES: &[Codes] =
            &[$(Codes { kind: ErrorKind::$kind, reason: $reason, json_rpc: $json_rpc, grpc: $grpc, http: $http },)*];
    };
}

// A code that comes without a reason is read as the first kind that has it.
kinds! {
    InvalidParams = "INVALID_PARAMS", -32602, INVALID_ARGUMENT, 400;
    InvalidRequest = "INVALID_REQUEST", -32600, INVALID_ARGUMENT, 400;
    Parse = "PARSE_ERROR", -32700, INVALID_ARGUMENT, 400;
    Internal = "INTERNAL_ERROR", -32603, INTERNAL, 500;
    TaskNotFound = "TASK_NOT_FOUND", -32001, NOT_FOUND, 404;
    MethodNotFound = "METHOD_NOT_FOUND", -32601, UNIMPLEMENTED, 404;
    UnsupportedOperation = "UNSUPPORTED_OPERATION", -32004, FAILED_PRECONDITION, 400;
    TaskNotCancelable = "TASK_NOT_CANCELABLE", -32002, FAILED_PRECONDITION, 400;
    PushNotSupported = "PUSH_NOTIFICATION_NOT_SUPPORTED", -32003, FAILED_PRECONDITION, 400;
    ContentTypeNotSupported = "CONTENT_TYPE_NOT_SUPPORTED", -32005, INVALID_ARGUMENT, 400;
    InvalidAgentResponse = "INVALID_AGENT_RESPONSE", -32006, INTERNAL, 500;
    ExtendedCardNotConfigured = "EXTENDED_AGENT_CARD_NOT_CONFIGURED", -32007, FAILED_PRECONDITION, 400;
    ExtensionSupportRequired = "EXTENSION_SUPPORT_REQUIRED", -32008, FAILED_PRECONDITION, 400;
    VersionNotSupported = "VERSION_NOT_SUPPORTED", -32009, FAILED_PRECONDITION, 400;
    Unauthenticated = "UNAUTHENTICATED", REFUSED, UNAUTHENTICATED, 401;
    Forbidden = "PERMISSION_DENIED", REFUSED, PERMISSION_DENIED, 403;
    /// Something other than a task, such as the agent itself.
    NotFound = "NOT_FOUND", REFUSED, NOT_FOUND, 404;
    RateLimited = "RATE_LIMITED", REFUSED, RESOURCE_EXHAUSTED, 429;
    TooLarge = "TOO_LARGE", REFUSED, RESOURCE_EXHAUSTED, 413;
    Unavailable = "UNAVAILABLE", REFUSED, UNAVAILABLE, 503;
    /// The connection broke, and the agent may have acted on the request.
    Disconnected = "AGENT_DISCONNECTED", -32603, UNAVAILABLE, 502;
    /// The request never reached the agent, so it is safe to send it elsewhere.
    Unreachable = "AGENT_UNREACHABLE", -32603, UNAVAILABLE, 502;
    TimedOut = "AGENT_TIMED_OUT", -32603, DEADLINE_EXCEEDED, 504;
}

impl ErrorKind {
    /// As in an `ErrorInfo`, such as `TASK_NOT_FOUND`.
    pub fn reason(self) -> &'static str {
        self.codes().reason
    }

    pub fn json_rpc_code(self) -> i64 {
        self.codes().json_rpc
    }

    pub(crate) fn codes(self) -> Codes {
        match self {
            Self::Other(json_rpc) => Codes { kind: self, reason: "AGENT_ERROR", json_rpc, grpc: UNKNOWN, http: 500 },
            _ => *CODES.iter().find(|codes| codes.kind == self).expect("every kind is in the table"),
        }
    }

    pub fn status(self) -> StatusCode {
        StatusCode::from_u16(self.codes().http).expect("the table holds statuses")
    }

    pub(crate) fn find(has: impl Fn(&Codes) -> bool) -> Option<Self> {
        CODES.iter().find(|codes| has(codes)).map(|codes| codes.kind)
    }

    /// What a status means by itself, with those that 1.0.0 and 0.3 gave to their errors.
    pub(crate) fn of_status(status: StatusCode) -> Self {
        match status.as_u16() {
            405 | 501 => Self::UnsupportedOperation,
            409 => Self::TaskNotCancelable,
            415 => Self::ContentTypeNotSupported,
            422 => Self::InvalidParams,
            status => Self::find(|codes| codes.http == status).unwrap_or(Self::InvalidAgentResponse),
        }
    }
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), details: Vec::new(), retry_after: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidParams, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::UnsupportedOperation, message)
    }

    /// For `Retry-After`.
    pub fn seconds_to_wait(&self) -> Option<u64> {
        self.retry_after.map(|wait| wait.as_secs_f64().ceil() as u64)
    }

    pub(crate) fn bad_reply(cause: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidAgentResponse, format!("the reply is not valid A2A: {cause}"))
    }

    /// An error as an agent sent it. Its reason, if it gives one that we know, counts for more than its code.
    pub(crate) fn received(by_code: ErrorKind, message: &str, details: &Value) -> Self {
        let details = match details {
            Value::Array(details) => details.clone(),
            Value::Null => Vec::new(),
            data => vec![json!({"@type": "type.googleapis.com/google.protobuf.Value", "value": data})],
        };
        let reason = details.iter().find(|detail| detail["@type"] == ERROR_INFO).map(|info| &info["reason"]);
        let kind = reason.and_then(|reason| ErrorKind::find(|codes| reason == codes.reason)).unwrap_or(by_code);
        Self { details, ..Self::new(kind, if message.is_empty() { kind.reason() } else { message }) }
    }

    pub(crate) fn all_details(&self) -> Vec<Value> {
        let lacks_info = self.details.iter().all(|detail| detail["@type"] != ERROR_INFO);
        let info = json!({"@type": ERROR_INFO, "reason": self.kind.reason(), "domain": "a2a-protocol.org"});
        lacks_info.then_some(info).into_iter().chain(self.details.iter().cloned()).collect()
    }
}
