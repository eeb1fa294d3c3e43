//! Why an operation was refused or failed. Each face turns the kind into its own status.

use std::fmt::Display;

use cardex_formats::Problem;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// Names the cause, and is safe to show to the caller.
    pub message: String,
    /// Each fault in the content, where that is the cause.
    pub problems: Vec<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    BadRequest,
    MethodNotAllowed,
    MissingParameter,
    Invalid(Thing),
    NotFound(Thing),
    AlreadyExists(Thing),
    RuleViolation,
    /// A stored version cannot be read, so nothing can be compared with it.
    Incomparable,
    Conflict,
    /// A revision that the log no longer holds.
    Gone,
    /// A system branch or the default group, which users cannot change.
    SystemOwned,
    DefaultRule,
    SwitchedOff,
    /// Past a limit that the operator set.
    LimitExceeded,
    /// Past one of Cardex's own limits on size.
    TooLarge,
    ReadOnly,
    Unauthenticated,
    Forbidden,
    /// The caller has to wait this long.
    RateLimited {
        seconds: u32,
    },
    /// Trying again later may work.
    Unavailable,
    Internal,
    /// What a command was prepared against has changed. It is prepared again, so callers never see this.
    Stale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Thing {
    Group,
    Artifact,
    ArtifactType,
    Version,
    Branch,
    Rule,
    Content,
    Comment,
    RoleMapping,
    ConfigProperty,
    Other,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), problems: Vec::new() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadRequest, message)
    }

    /// `what` completes "there is no …".
    pub fn not_found(thing: Thing, what: impl Display) -> Self {
        Self::new(ErrorKind::NotFound(thing), format!("there is no {what}"))
    }

    /// `what` completes "… already exists".
    pub fn already_exists(thing: Thing, what: impl Display) -> Self {
        Self::new(ErrorKind::AlreadyExists(thing), format!("{what} already exists"))
    }

    /// Logs the cause, which the caller is not shown.
    pub fn internal(cause: impl Display) -> Self {
        let incident = format!("{:08x}", rand::random::<u32>());
        tracing::error!(incident, %cause, "internal error");
        Self::new(ErrorKind::Internal, format!("internal error; the server's log has the cause under {incident}"))
    }

    pub fn with_problems(self, problems: Vec<Problem>) -> Self {
        Self { problems, ..self }
    }
}

impl From<cardex_store::Error> for Error {
    fn from(error: cardex_store::Error) -> Self {
        Self::new(ErrorKind::Unavailable, error.to_string())
    }
}

impl From<cardex_formats::UnknownArtifactType> for Error {
    fn from(error: cardex_formats::UnknownArtifactType) -> Self {
        Self::new(ErrorKind::Invalid(Thing::ArtifactType), error.to_string())
    }
}

impl From<cardex_formats::Unreadable> for Error {
    fn from(error: cardex_formats::Unreadable) -> Self {
        let invalid = Self::new(ErrorKind::Invalid(Thing::Content), error.to_string());
        match error {
            cardex_formats::Unreadable::Syntax(problem) => invalid.with_problems(vec![problem]),
            cardex_formats::Unreadable::Limit(_) => invalid,
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

/// What a message says of the problems after the first.
pub(crate) fn and_more(problems: &[Problem]) -> String {
    if problems.len() > 1 { format!(", and {} more", problems.len() - 1) } else { String::new() }
}

/// The first of some problems with its place, and how many others there are.
pub(crate) fn first_of(problems: &[Problem]) -> String {
    let Problem { message, path, .. } = &problems[0];
    format!("{message}{}{path}{}", if path.is_empty() { "" } else { " at " }, and_more(problems))
}
