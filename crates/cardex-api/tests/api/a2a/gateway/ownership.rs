//! A caller's tasks, contexts, streams and webhooks are its own.

use cardex_a2a::{PushAuthentication, PushConfig, PushQuery, TaskFilter, TaskPage};
use futures_util::StreamExt;

use super::*;

async fn list(client: &Client, filter: TaskFilter) -> TaskPage {
    let Outcome::Tasks(page) = client.call(Params::ListTasks(filter)).await.unwrap() else { panic!("no list came") };
    page
}

#[tokio::test]
async fn another_callers_task_or_context_is_out_of_reach() {
    let gateway = Gateway::start(guarded()).await;
    let (agent, _folder) = gateway.agent("a").await;
    let [caller, other] = ["caller", "other"].map(|name| gateway.client(name, "agents/g/a", Protocol::Rest));
    let task = caller.send(cue("tck-input-required")).await;
    let agents_own = task.id.rsplit_once('.').unwrap().0.to_owned();
    let directly = agent.client(Protocol::Rest);
    let context = directly.task(Params::GetTask(agents_own.clone().into())).await.context_id;
    for id in [task.id.clone(), agents_own] {
        assert_eq!(other.refusal(Params::GetTask(id.into())).await.kind, ErrorKind::TaskNotFound);
    }
    for context_id in [task.context_id.clone(), context.clone()] {
        assert_eq!(other.send(Message { context_id: context_id.clone(), ..cue("echo") }).await.context_id, context_id);
    }
    assert_eq!(list(&directly, TaskFilter { context_id: context, ..Default::default() }).await.total_size, 1);
    let finished = caller.send(reply_to(&task, cue("echo"))).await;
    assert_eq!((finished.id, finished.status.state), (task.id, TaskState::Completed));
}

#[tokio::test]
async fn a_list_has_the_callers_own_tasks_in_pages() {
    let gateway = Gateway::start(guarded()).await;
    let _agent = gateway.agent("a").await;
    let [caller, other] = ["caller", "other"].map(|name| gateway.client(name, "agents/g/a", Protocol::JsonRpc));
    let (first, second) = (caller.send(cue("tck-input-required")).await, caller.send(cue("echo")).await);
    other.send(cue("echo")).await;
    let mut running = caller.events(Params::Stream(cue("hang").into())).await;
    let Some(Ok(Event::Task(third))) = running.next().await else { panic!("no task came") };

    let ids = |page: &TaskPage| Vec::from_iter(page.tasks.iter().map(|task| task.id.clone()));
    let page = list(&caller, TaskFilter { page_size: Some(2), ..Default::default() }).await;
    assert_eq!((ids(&page), page.total_size), (vec![third.id, second.id.clone()], 3));
    assert!(page.tasks[1].artifacts.is_empty());
    caller.send(cue("echo")).await;
    let rest = list(&caller, TaskFilter { page_token: page.next_page_token, ..Default::default() }).await;
    assert_eq!((ids(&rest), rest.next_page_token), (vec![first.id.clone()], String::new()));

    let waiting = list(&caller, TaskFilter { status: TaskState::InputRequired, ..Default::default() }).await;
    assert_eq!((ids(&waiting), waiting.total_size), (vec![first.id], 1));
    let in_context =
        TaskFilter { context_id: second.context_id.clone(), include_artifacts: true, ..Default::default() };
    assert_eq!(list(&caller, in_context.clone()).await.tasks, [second]);
    assert_eq!(list(&other, in_context).await.total_size, 0);
    for bad in [
        TaskFilter { page_size: Some(0), ..Default::default() },
        TaskFilter { page_token: "x".into(), ..Default::default() },
    ] {
        assert_eq!(caller.refusal(Params::ListTasks(bad)).await.kind, ErrorKind::InvalidParams);
    }
}

#[tokio::test]
async fn a_stream_ends_when_the_right_to_it_does() {
    let gateway = Gateway::start(guarded()).await;
    let (agent, _folder) = gateway.agent("a").await;
    let caller = gateway.client("caller", "agents/g/a", Protocol::Rest);
    let task = caller.send(cue("tck-input-required")).await;
    let mut events = caller.events(Params::Subscribe(task.id.clone().into())).await;
    events.next().await.unwrap().unwrap();
    gateway.govern("policies/no-more", json!({"effect": "deny", "targets": ["g/a"]})).await;
    agent.client(Protocol::Rest).task(Params::CancelTask(task.id.rsplit_once('.').unwrap().0.to_owned().into())).await;
    assert_eq!(events.next().await.unwrap().unwrap_err().kind, ErrorKind::Forbidden);
}

#[tokio::test]
async fn notifications_come_through_the_gateway_sealed_and_inspected() {
    let gateway = Gateway::start(guarded()).await;
    let (agent, _folder) = gateway.agent("a").await;
    gateway.govern("inspections/mail", json!({"detect": ["email"], "direction": "replies", "action": "redact"})).await;
    for (protocol, last_state) in [(Protocol::Rest, "TASK_STATE_COMPLETED"), (Protocol::JsonRpc03, r#""completed""#)] {
        let (caller, webhook) = (gateway.client("caller", "agents/g/a", protocol), Mock::with_status(200).await);
        let task = caller.send(cue("tck-input-required")).await;
        let authentication =
            Some(PushAuthentication { scheme: "Bearer".into(), credentials: "secret".into(), ..Default::default() });
        let (id, task_id, url) = ("one".to_owned(), task.id.clone(), webhook.url.clone());
        let config = PushConfig { id, task_id, url, token: "token".into(), authentication, ..Default::default() };
        assert!(
            matches!(caller.call(Params::CreatePush(config.clone())).await, Ok(Outcome::Push(set)) if set == config)
        );
        let query = PushQuery { task_id: task.id.rsplit_once('.').unwrap().0.into(), ..Default::default() };
        let Ok(Outcome::Pushes(theirs)) = agent.client(Protocol::Rest).call(Params::ListPush(query)).await else {
            panic!()
        };
        assert!(theirs.configs[0].url.starts_with(&gateway.server.url) && theirs.configs[0].authentication.is_none());

        caller
            .send(reply_to(&task, Message { parts: vec![Part::text("write to desk@shop.internal")], ..cue("echo") }))
            .await;
        let heard = || Vec::from_iter(webhook.requests().iter().map(|(_, event)| event.to_string())).concat();
        eventually("the end is heard", async || heard().contains(last_state)).await;
        assert!(heard().contains("write to ") && !heard().contains("desk@shop.internal"), "{}", heard());
        for (headers, event) in webhook.requests() {
            assert!(
                event.to_string().contains(&task.id) && (event["kind"] == "task") == protocol.is_legacy(),
                "{event}"
            );
            assert_eq!([&headers["authorization"], &headers["x-a2a-notification-token"]], ["Bearer secret", "token"]);
        }
    }
    Reply::to(gateway.request("", Method::POST, "/gateway/push?ticket=made-up").json(&json!({}))).await.expect(404);
}

#[tokio::test]
async fn an_agent_is_given_no_webhook_but_the_gateways() {
    let (gateway, agent) = (Gateway::start(json!({})).await, Mock::with_status(200).await);
    gateway.publish("a", card_at(&agent.url, Protocol::JsonRpc03)).await;
    let (client, mut send) = (gateway.client("", "agents/g/a", Protocol::JsonRpc), SendRequest::from(cue("echo")));
    send.configuration.unknown.insert("pushNotificationConfig".into(), json!({"url": format!("{}/hook", agent.url)}));
    client.refusal(Params::Send(send)).await;
    let config = PushConfig { task_id: "t".into(), url: "file:///hook".into(), ..Default::default() };
    assert!(client.refusal(Params::CreatePush(config)).await.message.contains("the push URL is refused"));
    assert!(matches!(&agent.requests()[..], [(_, sent)] if !sent.to_string().contains("/hook")));
}
