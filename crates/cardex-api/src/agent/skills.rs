//! Maps messages onto the registry's five skills, and their outcomes onto messages and task states.

use std::sync::Arc;

use cardex_a2a::{Artifact, Error, ErrorKind, Part, Result, SendRequest, TaskState};
use cardex_catalog::{Caller, Catalog, ErrorKind as Refusal};
use cardex_runtime::calls::in_protocol;
use cardex_runtime::skills::{Answer, File, Input, Missing, Outcome, Request, Skill, refusal_text};
use cardex_runtime::tasks::{Executor, Turn};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const TEXT: &str = "text/plain";
const DATA: &str = "application/json";
pub(super) const OUTPUT_MODES: [&str; 2] = [TEXT, DATA];
/// Any other type of text is taken as well.
pub(super) const INPUT_MODES: [&str; 7] = [
    TEXT,
    DATA,
    "application/yaml",
    "application/xml",
    "application/x-protobuf",
    "application/zip",
    "application/octet-stream",
];
/// A file's media type must hold one of these.
const READABLE: [&str; 10] =
    ["text/", "json", "yaml", "xml", "proto", "graphql", "thrift", "avro", "zip", "octet-stream"];

pub(crate) struct Skills(pub Arc<Catalog>);

/// What an interrupted task waits for.
#[derive(Serialize, Deserialize)]
enum Waiting {
    Input(Missing),
    SignIn(Request),
}

impl Executor for Skills {
    fn receive<'a>(
        &'a self,
        caller: &'a Caller,
        send: &'a SendRequest,
        may_answer: bool,
    ) -> BoxFuture<'a, Result<Option<Vec<Part>>>> {
        async move {
            let (input, modes) = (input(send)?, Modes::of(send)?);
            let request = may_answer.then(|| Request::read(input).ok()).flatten();
            let Some(request) = request.filter(Request::only_reads) else { return Ok(None) };
            // Anything short of an answer becomes a task, whose state says what is wrong.
            Ok(match request.run(&self.0, caller).await {
                Ok(Outcome::Done(answer)) => Some(modes.answer(&answer)),
                _ => None,
            })
        }
        .boxed()
    }

    fn run<'a>(&'a self, turn: &'a mut Turn) -> BoxFuture<'a, Result<()>> {
        self.take_turn(turn).boxed()
    }
}

impl Skills {
    async fn take_turn(&self, turn: &mut Turn) -> Result<()> {
        let send = turn.request.take().unwrap_or_default();
        let (input, modes) = (input(&send)?, Modes::of(&send)?);
        let request = match Waiting::deserialize(turn.notes()) {
            Ok(Waiting::Input(missing)) => missing.supply(input),
            Ok(Waiting::SignIn(request)) => Ok(request),
            Err(_) => Request::read(input),
        };
        let outcome = match &request {
            Ok(request) => {
                if turn.task().status.state != TaskState::Working {
                    turn.set_status(TaskState::Working, Vec::new()).await?;
                }
                request.run(&self.0, turn.caller()).await
            }
            Err(error) => Err(error.clone()),
        };
        let (state, parts, waiting) = match (outcome, request) {
            (Ok(Outcome::Done(answer)), _) => {
                turn.add_artifact(Artifact::new("result", modes.answer(&answer)));
                (TaskState::Completed, Vec::new(), None)
            }
            (Ok(Outcome::Missing(missing)), _) => {
                let parts = modes.parts(|| missing.question.clone(), || json!({"missing": missing.fields}));
                (TaskState::InputRequired, parts, Some(Waiting::Input(missing)))
            }
            (Err(error), Ok(request)) if error.kind == Refusal::Unauthenticated => {
                let asking = "This takes a sign-in. Send any message to this task with credentials, and it goes on.";
                (TaskState::AuthRequired, vec![Part::text(asking)], Some(Waiting::SignIn(request)))
            }
            (Err(error), _) => {
                let is_ours = matches!(error.kind, Refusal::Internal | Refusal::Unavailable);
                let parts = modes
                    .parts(|| refusal_text(&error), || json!({"error": error.message, "problems": error.problems}));
                (if is_ours { TaskState::Failed } else { TaskState::Rejected }, parts, None)
            }
        };
        turn.set_notes(json!(waiting));
        turn.set_status(state, parts).await
    }
}

/// The forms of a result that the client accepts.
struct Modes {
    text: bool,
    data: bool,
}

impl Modes {
    fn of(send: &SendRequest) -> Result<Self> {
        let accepted = &send.configuration.accepted_output_modes;
        let has = |word| accepted.is_empty() || accepted.iter().any(|mode| mode.contains(word) || mode == "*/*");
        match (has("text"), has("json") || has("data")) {
            (false, false) => Err(unsupported(format!("results come as {TEXT} and {DATA}, and neither is accepted"))),
            (text, data) => Ok(Self { text, data }),
        }
    }

    fn answer(&self, answer: &Answer) -> Vec<Part> {
        self.parts(|| answer.to_string(), || json!(answer))
    }

    fn parts(&self, text: impl FnOnce() -> String, data: impl FnOnce() -> Value) -> Vec<Part> {
        [self.text.then(text).map(Part::text), self.data.then(data).map(Part::data)].into_iter().flatten().collect()
    }
}

fn input(send: &SendRequest) -> Result<Input> {
    let metadata = [&send.message.metadata, &send.metadata].into_iter().flatten();
    let chosen = metadata.flat_map(|fields| [fields.get("skill"), fields.get("skillId")]).find_map(|id| id?.as_str());
    let skill = chosen.map(str::parse::<Skill>).transpose().map_err(in_protocol)?;
    let texts: Vec<_> = send.message.parts.iter().filter_map(|part| part.text.as_deref()).collect();
    let mut input = Input { skill, text: texts.join("\n"), ..Input::default() };
    for part in &send.message.parts {
        let media_type = part.media_type.to_ascii_lowercase();
        if !media_type.is_empty() && !READABLE.iter().any(|word| media_type.contains(word)) {
            return Err(unsupported(format!("the registry cannot read a part of the type '{media_type:.80}'")));
        }
        if part.url.is_some() {
            return Err(unsupported("the registry fetches no file by its URL; send the bytes".into()));
        }
        input.data.extend(part.data.clone());
        input.files.extend(part.bytes()?.map(|bytes| File { bytes: bytes.into(), media_type: Some(media_type) }));
    }
    input.data.iter_mut().for_each(cardex_a2a::restore_integers);
    Ok(input)
}

fn unsupported(message: String) -> Error {
    Error::new(ErrorKind::ContentTypeNotSupported, message)
}
