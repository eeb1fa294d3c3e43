//! An executor that does what the start of a message's id says, as the A2A conformance kit expects.

use std::time::Duration;

use cardex_a2a::{Artifact, ArtifactUpdate, Error, ErrorKind, Part, Result, SendRequest, TaskState};
use cardex_catalog::Caller;
use cardex_runtime::tasks::{Executor, Turn};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::json;

pub struct Script;

impl Executor for Script {
    fn receive<'a>(
        &'a self,
        _: &'a Caller,
        send: &'a SendRequest,
        _: bool,
    ) -> BoxFuture<'a, Result<Option<Vec<Part>>>> {
        let answers = send.message.message_id.starts_with("tck-message-response");
        let outcome = match send.message.parts.iter().any(|part| part.media_type.contains("unsupported")) {
            true => Err(Error::new(ErrorKind::ContentTypeNotSupported, "that media type is not supported")),
            false => Ok(answers.then(|| vec![Part::text("Direct message response")])),
        };
        std::future::ready(outcome).boxed()
    }

    fn run<'a>(&'a self, turn: &'a mut Turn) -> BoxFuture<'a, Result<()>> {
        play(turn).boxed()
    }
}

async fn play(turn: &mut Turn) -> Result<()> {
    let message = turn.request.take().unwrap().message;
    let is = |prefix| message.message_id.starts_with(prefix);
    turn.set_status(TaskState::Working, Vec::new()).await?;
    let plain_text = |part| Part { media_type: "text/plain".into(), filename: "output.txt".into(), ..part };
    let parts = match () {
        () if is("tck-input-required") => {
            return turn.set_status(TaskState::InputRequired, vec![Part::text("Which?")]).await;
        }
        () if is("tck-reject-task") => return turn.set_status(TaskState::Rejected, vec![Part::text("rejected")]).await,
        () if is("fail") => return Err(Error::new(ErrorKind::Internal, "it broke")),
        () if is("hang") => std::future::pending().await,
        () if is("echo") => message.parts.clone(),
        () if is("test-resubscribe-message-id") => {
            tokio::time::sleep(Duration::from_secs(4)).map(|()| Vec::new()).await
        }
        () if is("tck-stream-artifact-chunked") => return chunks(turn).await,
        () if is("tck-artifact-text") => vec![Part::text("Generated text content")],
        () if is("tck-artifact-file-url") => {
            vec![plain_text(Part { url: Some("https://example.com/output.txt".into()), ..Part::default() })]
        }
        () if is("tck-artifact-file") || is("tck-stream-artifact-file") => vec![plain_text(Part::file("", b"output"))],
        () if is("tck-artifact-data") => vec![Part::data(json!({"key": "value", "count": 42}))],
        () if is("tck-stream-001") => vec![Part::text("Stream hello from TCK")],
        () if is("tck-stream-003") => vec![Part::text("Stream task lifecycle")],
        () if is("tck-stream-ordering-001") => vec![Part::text("Ordered output")],
        () if is("tck-stream-artifact-text") => vec![Part::text("Streamed text content")],
        () => Vec::new(),
    };
    if !parts.is_empty() {
        turn.add_artifact(Artifact::new("output", parts));
    }
    turn.set_status(TaskState::Completed, vec![Part::text("Hello from TCK")]).await
}

async fn chunks(turn: &mut Turn) -> Result<()> {
    let whole = Artifact::new("output", Vec::new());
    for (text, is_last) in [("chunk-1 ", false), ("chunk-2", true)] {
        let artifact = Artifact { parts: vec![Part::text(text)], ..whole.clone() };
        turn.update_artifact(ArtifactUpdate { artifact, append: is_last, last_chunk: is_last, ..Default::default() });
        turn.save().await?;
    }
    turn.set_status(TaskState::Completed, Vec::new()).await
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "no test: it serves the conformance kit until it is stopped (docs/a2a.md)"]
async fn serve_the_conformance_kit() {
    let (server, _folder) = super::Scripted::in_folder(json!({"agent": {"strict_card": true}})).await;
    println!("The scripted agent is at {}", server.url);
    server.serving.await.unwrap();
}
