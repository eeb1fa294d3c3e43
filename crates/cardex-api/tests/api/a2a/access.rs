//! Whose a task is, and what takes a sign-in.

use cardex_a2a::{ErrorKind, PushConfig, PushQuery, TaskState};
use cardex_testkit::cards::card;
use serde_json::json;

use super::*;

async fn guarded() -> Registry {
    Registry::with(json!({"auth": {"proxy": {"enabled": true}}})).await
}

fn user(mut client: Client, name: &str, role: &str) -> Client {
    client.headers.insert("x-forwarded-user", name.parse().unwrap());
    client.headers.insert("x-forwarded-groups", role.parse().unwrap());
    client
}

fn publish() -> Message {
    said([Part::data(json!({"operation": "publish", "entry": "g/a", "content": card("A", "1", &["a"])}))])
}

#[tokio::test]
async fn a_write_waits_for_credentials_and_then_belongs_to_who_gave_them() {
    let registry = guarded().await;
    let stranger = client(&registry, Protocol::JsonRpc03);
    let asked = stranger.send(publish()).await;
    assert_eq!(asked.status.state, TaskState::AuthRequired);
    let again = || reply_to(&asked, said([Part::text("go on")]));
    assert_eq!(stranger.send(again()).await.status.state, TaskState::AuthRequired);

    let writer = user(client(&registry, Protocol::Grpc), "writer", "sr-developer");
    assert_eq!(writer.send(again()).await.status.state, TaskState::Completed);
    assert_eq!(stranger.refusal(Params::GetTask(asked.id.clone().into())).await.kind, ErrorKind::TaskNotFound);

    let reader = user(client(&registry, Protocol::Rest), "reader", "sr-readonly");
    assert_eq!(reader.send(publish()).await.status.state, TaskState::Rejected);
}

#[tokio::test]
async fn another_callers_task_does_not_exist() {
    let registry = guarded().await;
    let owner = user(client(&registry, Protocol::JsonRpc), "owner", "sr-developer");
    let task = owner.send(said([Part::data(json!({"operation": "publish"}))])).await;
    let admin = user(client(&registry, Protocol::JsonRpc), "other", "sr-admin");
    let (id, task_id) = (|| task.id.clone().into(), || task.id.clone());
    for params in [
        Params::GetTask(id()),
        Params::CancelTask(id()),
        Params::Subscribe(id()),
        Params::Send(reply_to(&task, publish()).into()),
        Params::CreatePush(PushConfig { task_id: task_id(), url: registry.url.clone(), ..Default::default() }),
        Params::ListPush(PushQuery { task_id: task_id(), ..Default::default() }),
    ] {
        assert_eq!(admin.refusal(params).await.kind, ErrorKind::TaskNotFound);
    }
    for (client, count) in [(owner, 1), (admin, 0)] {
        let listed = client.call(Params::ListTasks(Default::default())).await.unwrap();
        assert!(matches!(listed, Outcome::Tasks(page) if page.total_size == count));
    }
}

#[tokio::test]
async fn lists_push_the_extended_card_and_calls_take_a_sign_in() {
    let registry = guarded().await;
    for stranger in Protocol::ALL.map(|protocol| client(&registry, protocol)) {
        for params in [
            Params::GetExtendedCard(Default::default()),
            Params::ListTasks(Default::default()),
            Params::ListPush(PushQuery { task_id: "any".into(), ..Default::default() }),
        ] {
            assert_eq!(stranger.refusal(params).await.kind, ErrorKind::Unauthenticated);
        }
    }
    let refusal = registry.get("/a2a/extendedAgentCard").await;
    assert_eq!((refusal.status, refusal.header("www-authenticate").is_empty()), (401, false));

    let mut public = card("A", "1", &["a"]);
    public["supportedInterfaces"][0]["url"] = format!("{}/a2a", registry.url).into();
    let labels = json!({"apicurio.agent.visibility": "public"});
    let data = json!({"operation": "publish", "entry": "g/a", "content": public, "labels": labels});
    user(client(&registry, Protocol::Rest), "owner", "sr-developer").send(said([Part::data(data)])).await;
    registry.get("/.well-known/agents/g/a").await.ok();
    let relayed = Client::new(&registry.app, format!("{}/gateway/agents/g/a", registry.url), Protocol::Rest);
    assert_eq!(relayed.refusal(Params::Send(cue("any").into())).await.kind, ErrorKind::Unauthenticated);
}

#[tokio::test]
async fn a_rate_limit_says_how_long_to_wait_on_each_protocol() {
    let registry = Registry::with(json!({"auth": {"limits": {"requests_per_second": 1}}})).await;
    for client in Protocol::ALL.map(|protocol| client(&registry, protocol)) {
        let asked = (0..20).map(|_| client.refusal(Params::GetTask("any".to_owned().into())));
        let refusals = futures_util::future::join_all(asked).await;
        assert!(refusals.iter().any(|error| error.kind == ErrorKind::RateLimited && error.retry_after.is_some()));
    }
}
