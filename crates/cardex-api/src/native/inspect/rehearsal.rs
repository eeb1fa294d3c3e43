//! What publishing would come to, for an editor that asks as one types. A refusal is an answer here, and no error.

use cardex_catalog::Result;
use cardex_catalog::commands::Publish;
use cardex_formats::{Problem, syntax};
use http::{Method, StatusCode};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{Access, Call, Response, reply};
use crate::native::Api;
use crate::native::entries::{ProblemSchema, Published, publication};

#[derive(Serialize, JsonSchema)]
struct Rehearsal {
    /// What would be stored, unless it would be refused.
    accepted: Option<Published>,
    /// Why it would be refused.
    refusal: Option<String>,
    /// The causes of the refusal, or else the warnings, each with its `position` where that is known.
    #[schemars(with = "Vec<ProblemSchema>")]
    problems: Vec<Problem>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::POST, "/groups/{groupId}/check", Access::Write, rehearse)
        .named("check", "Says what `publish` would do with the same parameters and body, and places each problem.")
        .takes_content()
        .returns::<Rehearsal>();
}

async fn rehearse(call: &Call<'_>) -> Result<Response> {
    let request = Publish { dry_run: true, ..publication(call).await? };
    let bytes = request.version.as_ref().map(|version| version.upload.bytes.clone()).unwrap_or_default();
    let is_verdict = |status: StatusCode| matches!(status.as_u16(), 400 | 409 | 413 | 422);
    let (accepted, refusal, mut problems) = match Published::by(call.catalog(), &call.caller, request).await {
        Ok(mut published) => {
            let warnings = std::mem::take(&mut published.warnings);
            (Some(published), None, warnings)
        }
        Err(error) if is_verdict(reply::status(error.kind)) => (None, Some(error.message), error.problems.to_vec()),
        Err(error) => return Err(error),
    };
    tokio::task::spawn_blocking(move || {
        syntax::locate(&bytes, &mut problems);
        reply::json(&Rehearsal { accepted, refusal, problems })
    })
    .await?
}
