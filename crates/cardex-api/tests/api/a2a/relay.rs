//! Calls to registered agents, through the pipeline.

use cardex_a2a::{ErrorKind, TaskState};
use cardex_testkit::cards::card;
use futures_util::TryStreamExt;
use serde_json::json;

use super::*;

async fn register(registry: &Registry, id: &str, url: &str, protocol: Protocol, streaming: bool) {
    let mut card = card(id, "1", &["a"]);
    card["capabilities"]["streaming"] = streaming.into();
    card["supportedInterfaces"] = json!([
        {"url": url, "protocolBinding": "urn:example:custom", "protocolVersion": "1.0"},
        {"url": url, "protocolBinding": protocol.binding().name(), "protocolVersion": protocol.version()},
    ]);
    registry.publish(&format!("g/{id}"), card).await;
}

fn relayed(registry: &Registry, path: &str, protocol: Protocol) -> Client {
    Client::new(&registry.app, format!("{}/gateway/agents/g/{path}", registry.url), protocol)
}

#[tokio::test]
async fn any_client_reaches_any_agent() {
    let (registry, (agent, _folder)) = (Registry::start().await, Scripted::in_folder(json!({})).await);
    let parts =
        [Part::text("hi"), Part::data(json!([1, 2.5])), Part::data(json!({"n": 3})), Part::file("f", &[0, 255])];
    for (index, theirs) in Protocol::ALL.into_iter().enumerate() {
        register(&registry, &format!("a{index}"), &format!("{}/a2a", agent.url), theirs, true).await;
        for ours in Protocol::ALL.into_iter().filter(|protocol| *protocol != Protocol::Grpc) {
            let client = relayed(&registry, &format!("a{index}/versions/1"), ours);
            let asked = client.send(cue("tck-input-required")).await;
            let message = reply_to(&asked, Message { parts: parts.to_vec(), ..cue("echo") });
            let mut task = Task::default();
            let events: Vec<_> = client.events(Params::Stream(message.into())).await.try_collect().await.unwrap();
            events.into_iter().for_each(|event| task.apply(event));
            assert_eq!(
                (task.status.state, &task.artifacts[0].parts[..]),
                (TaskState::Completed, &parts[..]),
                "{ours} to {theirs}"
            );
            let refusal = client.refusal(Params::CancelTask(task.id.into())).await;
            assert!(refusal.kind == ErrorKind::TaskNotCancelable && refusal.message.starts_with("g/a"), "{refusal}");
        }
    }
}

#[tokio::test]
async fn an_agent_that_cannot_stream_answers_a_stream_in_one_event() {
    let registry = Registry::start().await;
    let (agent, _folder) = Scripted::in_folder(json!({"agent": {"streaming": false}})).await;
    register(&registry, "a", &format!("{}/a2a", agent.url), Protocol::JsonRpc, false).await;
    let events = relayed(&registry, "a", Protocol::Rest).events(Params::Stream(cue("echo").into())).await;
    let events: Vec<_> = events.try_collect().await.unwrap();
    assert_eq!(events.iter().map(Event::state).collect::<Vec<_>>(), [Some(TaskState::Completed)]);
}

#[tokio::test]
async fn an_agent_that_is_absent_down_no_agent_or_a_loop_is_named() {
    let registry = Registry::start().await;
    // It holds the port and does not listen.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let down = closed.local_addr().unwrap();
    register(&registry, "down", &format!("http://{down}"), Protocol::JsonRpc, true).await;
    register(&registry, "down-grpc", &down.to_string(), Protocol::Grpc, true).await;
    register(&registry, "page", &format!("{}/health/live", registry.url), Protocol::JsonRpc, true).await;
    register(&registry, "loop", &format!("{}/gateway/agents/g/loop", registry.url), Protocol::Rest, true).await;
    for (id, kind) in [
        ("absent", ErrorKind::NotFound),
        ("down", ErrorKind::Unreachable),
        ("down-grpc", ErrorKind::Unreachable),
        ("page", ErrorKind::InvalidAgentResponse),
        ("loop", ErrorKind::UnsupportedOperation),
    ] {
        let refusal = relayed(&registry, id, Protocol::JsonRpc).refusal(Params::Send(cue("echo").into())).await;
        assert!(refusal.kind == kind && refusal.message.contains(&format!("g/{id}")), "{refusal:?}");
    }
}
