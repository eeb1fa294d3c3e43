//! Why a request went wrong. It repeats neither the URL, which may hold a secret, nor anything that was fetched.

use std::error::Error as _;
use std::fmt::Display;

use cardex_catalog::{Error, ErrorKind};
use reqwest::StatusCode;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The address is not allowed, and nothing was sent to it.
    #[error("{0}")]
    Refused(String),
    /// No connection was made, so nothing was sent.
    #[error("cannot connect: {0}")]
    Unreachable(String),
    #[error("no full reply came in time")]
    TimedOut,
    #[error("the exchange broke off: {0}")]
    Broken(String),
    #[error("the reply is over the limit of {0} bytes")]
    TooLarge(usize),
    #[error("the reply has the status {0}")]
    Status(StatusCode),
    /// A whole reply came, and is not what the protocol calls for.
    #[error("{0}")]
    Unexpected(String),
}

impl Failure {
    /// Whether the other side cannot have acted on the request.
    pub fn is_unsent(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Unreachable(_))
    }

    /// Whether the same request may succeed later.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::Refused(_) => false,
            Self::Status(status) => matches!(status.as_u16(), 408 | 429 | 500..),
            _ => true,
        }
    }

    pub(super) fn unreachable(cause: impl Display) -> Self {
        Self::Unreachable(cause.to_string())
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let causes = || std::iter::successors(error.source(), |&cause| cause.source());
        let root = || causes().last().map_or_else(|| error.to_string(), ToString::to_string);
        match causes().find_map(|cause| cause.downcast_ref::<Self>()) {
            Some(ours) => ours.clone(),
            None if error.is_builder() => Self::Refused(format!("the request is malformed: {}", root())),
            None if error.is_connect() => Self::Unreachable(root()),
            None if error.is_timeout() => Self::TimedOut,
            None => Self::Broken(root()),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let kind = match failure {
            Failure::Refused(_) => ErrorKind::BadRequest,
            Failure::TooLarge(_) => ErrorKind::TooLarge,
            _ => ErrorKind::Unavailable,
        };
        Self::new(kind, failure.to_string())
    }
}
