//! Our own errors in the terms of A2A.

use cardex_a2a::{Error, ErrorKind};
use cardex_catalog::{EntryName, ErrorKind as Ours};

use crate::outbound::Failure;

/// What the catalog or the server refused, as an A2A client is told.
pub fn in_protocol(error: cardex_catalog::Error) -> Error {
    let kind = match error.kind {
        Ours::Unauthenticated => ErrorKind::Unauthenticated,
        Ours::Forbidden => ErrorKind::Forbidden,
        Ours::NotFound(_) => ErrorKind::NotFound,
        Ours::MethodNotAllowed => ErrorKind::MethodNotFound,
        Ours::RateLimited { .. } => ErrorKind::RateLimited,
        Ours::TooLarge => ErrorKind::TooLarge,
        Ours::Unavailable | Ours::Stale => ErrorKind::Unavailable,
        Ours::Internal => ErrorKind::Internal,
        _ => ErrorKind::InvalidParams,
    };
    Error::new(kind, error.message)
}

pub(super) fn of_failure(failure: Failure) -> Error {
    let kind = match failure {
        _ if failure.is_unsent() => ErrorKind::Unreachable,
        Failure::TimedOut => ErrorKind::TimedOut,
        _ => ErrorKind::Disconnected,
    };
    Error::new(kind, failure.to_string())
}

/// An agent's 401 is about our credentials. Passed on as it is, it would tell the caller to renew its own.
pub(super) fn naming(agent: &EntryName, error: Error) -> Error {
    match error.kind {
        ErrorKind::Unauthenticated => {
            Error::new(ErrorKind::Forbidden, format!("{agent} wants credentials from the registry: {}", error.message))
        }
        _ => Error { message: format!("{agent}: {}", error.message), ..error },
    }
}
