//! Errors as Apicurio words them. Clients tell them apart by the names of its Java exceptions.

use cardex_catalog::{Error, ErrorKind, Thing};
use http::StatusCode;
use serde::Serialize;

use super::replies::Cause;
use crate::Settings;
use crate::http::{Response, reply};

#[derive(Serialize)]
struct ProblemDetails<'a> {
    title: &'a str,
    detail: String,
    status: u16,
    name: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    causes: Vec<Cause<'a>>,
}

pub(super) fn render(error: &Error, settings: &Settings) -> Response {
    let legacy = error.kind == ErrorKind::RuleViolation && settings.apicurio.legacy_error_codes;
    let status = if legacy { StatusCode::CONFLICT } else { reply::status(error.kind) };
    let name = format!("{}Exception", exception(error.kind));
    let details = ProblemDetails {
        title: &error.message,
        detail: format!("{name}: {}", error.message),
        status: status.as_u16(),
        name: &name,
        causes: Cause::list(&error.problems),
    };
    reply::with_status(status, reply::json(&details).unwrap_or_default())
}

/// These routes do not say what it is that was not found.
pub(super) fn render_well_known(error: &Error, settings: &Settings) -> Response {
    match error.kind {
        ErrorKind::NotFound(_) => render(&Error::new(ErrorKind::NotFound(Thing::Other), &error.message), settings),
        _ => render(error, settings),
    }
}

fn exception(kind: ErrorKind) -> String {
    use ErrorKind::*;
    let name = match kind {
        NotFound(thing) => return format!("{}NotFound", noun(thing)),
        AlreadyExists(thing) => return format!("{}AlreadyExists", noun(thing)),
        Invalid(Thing::Group) => "InvalidGroupId",
        Invalid(Thing::Artifact) => "InvalidArtifactId",
        Invalid(Thing::ArtifactType) => "InvalidArtifactType",
        Invalid(Thing::Content) => "InvalidContent",
        Invalid(_) => "Validation",
        BadRequest => "BadRequest",
        MissingParameter => "MissingRequiredParameter",
        RuleViolation => "RuleViolation",
        Incomparable => "UnprocessableSchema",
        Conflict | Gone => "Conflict",
        MethodNotAllowed | SwitchedOff | SystemOwned => "NotAllowed",
        DefaultRule => "DefaultRuleDeletion",
        LimitExceeded | TooLarge => "LimitExceeded",
        ReadOnly => "ReadOnlyStorage",
        Unauthenticated => "Unauthorized",
        RateLimited { .. } => "TooManyRequests",
        Forbidden => "Forbidden",
        Unavailable | Stale => "ServiceUnavailable",
        Internal => "InternalServerError",
    };
    name.to_owned()
}

fn noun(thing: Thing) -> &'static str {
    match thing {
        Thing::Group => "Group",
        Thing::Artifact => "Artifact",
        Thing::Version => "Version",
        Thing::Branch => "Branch",
        Thing::Rule => "Rule",
        Thing::Content => "Content",
        Thing::RoleMapping => "RoleMapping",
        Thing::ConfigProperty => "ConfigProperty",
        Thing::Comment => "Comment",
        Thing::ArtifactType | Thing::Other => "",
    }
}
