//! Our own errors in the terms of A2A.

use std::time::Duration;

use cardex_a2a::{Error, ErrorKind};
use cardex_catalog::ErrorKind as Ours;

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

/// The result of `exchange`, unless it takes longer than this.
pub(super) async fn in_time<T>(seconds: u64, exchange: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let late = |_| Error::new(ErrorKind::TimedOut, format!("no reply came in {seconds} seconds"));
    tokio::time::timeout(Duration::from_secs(seconds), exchange).await.map_err(late)?
}

/// An error that came as a reply has details. It may be another gateway's, whose word is not taken for this.
pub(super) fn was_unsent(error: &Error) -> bool {
    error.kind == ErrorKind::Unreachable && error.details.is_empty()
}

/// Whether the target is at fault, and not the request.
pub(super) fn is_failure(error: &Error) -> bool {
    use ErrorKind::*;
    matches!(error.kind, Unreachable | Disconnected | TimedOut | InvalidAgentResponse | Unavailable | Internal)
}

/// A target's 401 is about our credentials. Passed on as it is, it would tell the caller to renew its own.
pub(super) fn naming(target: &str, error: Error) -> Error {
    match error.kind {
        ErrorKind::Unauthenticated => {
            Error::new(ErrorKind::Forbidden, format!("{target} wants credentials from the registry: {}", error.message))
        }
        _ => Error { message: format!("{target}: {}", error.message), ..error },
    }
}
