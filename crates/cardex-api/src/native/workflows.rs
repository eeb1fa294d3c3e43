//! Workflows as graphs, and their runs.

use cardex_a2a::{Message, Part, Role, SendRequest};
use cardex_catalog::workflows::faulty;
use cardex_catalog::{EntryName, Error, ErrorKind, Result, Thing};
use cardex_formats::{ArtifactType, Problem};
use cardex_runtime::workflows::RunFilter;
pub use cardex_runtime::workflows::{Graph, Run, RunPage, RunSummary, State, StepRun};
use futures_util::{StreamExt, stream};
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Api;
use super::entries::{ENTRY, ProblemSchema};
use super::event_stream::{HEARTBEAT, error_event, event_stream};
use crate::http::{Access, Call, Response, reply};
use crate::relay::context;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckedWorkflow {
    #[schemars(with = "Vec<ProblemSchema>")]
    pub problems: Vec<Problem>,
    /// Null if the file has faults of its own.
    pub graph: Option<Graph>,
}

/// It takes one of `workflow` and `source`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewRun {
    /// A published workflow, as `GROUP/ID[@VERSION]`.
    pub workflow: Option<String>,
    /// The text of a workflow that is not published.
    pub source: Option<String>,
    /// What `{{original}}` stands for.
    pub text: Option<String>,
    /// What `{{input}}` stands for.
    pub data: Option<Value>,
    /// Answers only once the run has ended, or asks something.
    pub wait: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunAnswer {
    pub text: Option<String>,
    pub data: Option<Value>,
    /// Answers only once the run has ended, or asks again.
    pub wait: bool,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/graph"), Access::Visible, graph)
        .named("workflowGraph", "Gives the steps of a workflow, and which waits for which.")
        .query::<String>("version", "By default the latest.")
        .returns::<Graph>();
    api.add(Method::POST, "/workflows/check", Access::Read, check)
        .named("checkWorkflow", "Holds a workflow against the catalog, and stores nothing.")
        .takes_content()
        .returns::<CheckedWorkflow>();
    api.add(Method::POST, "/runs", Access::Read, start)
        .named("startRun", "Starts a run.")
        .takes::<NewRun>()
        .returns::<Run>();
    api.add(Method::GET, "/runs", Access::Read, list)
        .named("runs", "Lists the caller's runs, or for an admin everyone's.")
        .query::<String>("workflow", "Only those of this `GROUP/ID`.")
        .query::<State>("state", "Only those in this state.")
        .query::<String>("after", "The `next` of the page before.")
        .query::<u32>("limit", "20 by default, and at most 100.")
        .returns::<RunPage>();
    api.add(Method::GET, "/runs/{runId}", Access::Read, run)
        .named("run", "Gives a run with its steps.")
        .returns::<Run>();
    api.add(Method::GET, "/runs/{runId}/events", Access::Read, events)
        .named("watchRun", "Streams server-sent events, each the whole run, until it has ended.")
        .streams::<Run>();
    api.add(Method::POST, "/runs/{runId}/answer", Access::Read, answer)
        .named("answerRun", "Answers the question of a run that waits.")
        .takes::<RunAnswer>()
        .returns::<Run>();
    api.add(Method::POST, "/runs/{runId}/cancel", Access::Read, cancel)
        .named("cancelRun", "Ends a run, and cancels the tasks of its steps.")
        .returns::<Run>();
}

async fn graph(call: &Call<'_>) -> Result<Response> {
    let entry = call.reader().discovered(ArtifactType::Workflow, &call.queried_version()?)?;
    reply::json(&Graph::of(&*call.catalog().workflow(entry).await?))
}

async fn check(call: &Call<'_>) -> Result<Response> {
    let bytes = call.bytes().await?;
    let problems = call.catalog().check_workflow(call.reader(), bytes.clone(), None).await?;
    let graph = call.catalog().workflow_in(bytes).await.ok().map(|workflow| Graph::of(&workflow));
    reply::json(&CheckedWorkflow { problems, graph })
}

async fn start(call: &Call<'_>) -> Result<Response> {
    let NewRun { workflow, source, text, data, wait } = call.json().await?;
    let (workflows, send) = (&call.app.workflows, RunAnswer { text, data, wait }.into_request()?);
    answered(match (workflow, source) {
        (Some(name), None) => workflows.start(&context(call), &name.parse()?, send).await,
        (None, Some(source)) => {
            let problems = call.catalog().check_workflow(call.reader(), source.clone().into(), None).await?;
            if !problems.is_empty() {
                return Err(faulty(problems));
            }
            workflows.start_text(&context(call), source, send).await
        }
        _ => return Err(Error::bad_request("a run takes exactly one of 'workflow' and 'source'")),
    })
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let state = query.text("state").map(|state| serde_json::from_value(state.into())).transpose();
    let filter = RunFilter {
        workflow: query.parsed::<EntryName>("workflow")?,
        state: state.map_err(|error| Error::bad_request(format!("state: {:.300}", error.to_string())))?,
        after: query.text("after").map(Into::into),
        limit: query.amount("limit", 20, 1..=100)?,
    };
    answered(call.app.workflows.list(&call.caller, filter).await)
}

async fn run(call: &Call<'_>) -> Result<Response> {
    answered(call.app.workflows.run(&call.caller, &call.text_param("runId")?).await)
}

async fn answer(call: &Call<'_>) -> Result<Response> {
    let send = call.json::<RunAnswer>().await?.into_request()?;
    answered(call.app.workflows.reply(&context(call), &call.text_param("runId")?, send).await)
}

async fn cancel(call: &Call<'_>) -> Result<Response> {
    answered(call.app.workflows.cancel(&call.caller, &call.text_param("runId")?).await)
}

async fn events(call: &Call<'_>) -> Result<Response> {
    let runs = call.app.workflows.watch(&call.caller, &call.text_param("runId")?).await.map_err(native)?;
    let place = call.app.budgets.watchers.take(1)?;
    let texts = stream::unfold(Some((runs, place)), |state| async {
        let (mut runs, place) = state?;
        let text = match tokio::time::timeout(HEARTBEAT, runs.next()).await.map(Option::transpose) {
            Err(_) => ":\n\n".into(),
            Ok(Ok(run)) => format!("data: {}\n\n", serde_json::json!(run?)),
            Ok(Err(error)) => return Some((error_event(native(error)), None)),
        };
        Some((text, Some((runs, place))))
    });
    Ok(event_stream(texts))
}

impl RunAnswer {
    fn into_request(self) -> Result<SendRequest> {
        let parts = Vec::from_iter(self.text.map(Part::text).into_iter().chain(self.data.map(Part::data)));
        if parts.is_empty() {
            return Err(Error::bad_request("the message needs 'text', 'data' or both"));
        }
        let mut send = SendRequest::from(Message::new(Role::User, parts));
        send.configuration.return_immediately = !self.wait;
        Ok(send)
    }
}

fn answered(outcome: cardex_a2a::Result<impl Serialize>) -> Result<Response> {
    reply::json(&outcome.map_err(native)?)
}

fn native(error: cardex_a2a::Error) -> Error {
    use cardex_a2a::ErrorKind as Theirs;
    let kind = match error.kind {
        Theirs::Unauthenticated => ErrorKind::Unauthenticated,
        Theirs::Forbidden => ErrorKind::Forbidden,
        Theirs::NotFound | Theirs::TaskNotFound => ErrorKind::NotFound(Thing::Other),
        Theirs::TaskNotCancelable | Theirs::UnsupportedOperation => ErrorKind::Conflict,
        Theirs::RateLimited => {
            ErrorKind::RateLimited { seconds: error.retry_after.map_or(1, |wait| wait.as_secs() as u32 + 1) }
        }
        Theirs::TooLarge => ErrorKind::TooLarge,
        Theirs::Unavailable => ErrorKind::Unavailable,
        Theirs::Internal => ErrorKind::Internal,
        _ => ErrorKind::BadRequest,
    };
    Error::new(kind, error.message)
}
