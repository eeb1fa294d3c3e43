//! A skill's address: whom it chooses, when it tries another, and whom it stays with.

use cardex_testkit::postgres::Database;
use futures_util::StreamExt;

use super::*;

const GREET: &str = "skills/g/greet";

#[tokio::test]
async fn agents_take_turns_and_one_that_is_hidden_or_denied_gets_none() {
    let gateway = Gateway::start(guarded()).await;
    let mut agents = Vec::new();
    for id in ["a", "b", "denied", "hidden&label=apicurio.agent.visibility=private"] {
        gateway.register(id, &agents.push_mut(Mock::agent().await).url).await;
    }
    gateway.govern("policies/not-that", json!({"effect": "deny", "targets": ["g/denied"]})).await;
    for protocol in [Protocol::ALL, Protocol::ALL].concat() {
        gateway.client("caller", GREET, protocol).task(hello()).await;
    }
    assert_eq!(Vec::from_iter(agents.iter().map(|agent| agent.requests().len())), [5, 5, 0, 0]);

    let card = gateway.get("caller", "/gateway/skills/g/greet/.well-known/agent-card.json").await.ok();
    assert_eq!(
        (each(&card["skills"], "id"), &card["supportedInterfaces"][2]["tenant"]),
        (vec!["greet"], &json!(GREET))
    );
    gateway.get("caller", "/gateway/skills/g/other/.well-known/agent-card.json").await.refused(404, "'other'");
    assert_eq!(
        gateway.client("caller", "skills/h/greet", Protocol::Rest).refusal(hello()).await.kind,
        ErrorKind::NotFound
    );

    gateway.govern("policies/none", json!({"effect": "deny", "when": "skill == 'greet'"})).await;
    let refusal = gateway.client("caller", GREET, Protocol::Rest).refusal(hello()).await;
    assert!(refusal.kind == ErrorKind::Forbidden && refusal.message.contains("policy"), "{refusal}");
}

#[tokio::test]
async fn a_healthy_agent_comes_before_one_whose_health_is_unknown() {
    let (gateway, unknown, healthy) = (Gateway::start(json!({})).await, Mock::agent().await, Mock::agent().await);
    gateway.register("unknown", &unknown.url).await;
    gateway.register("healthy", &healthy.url).await;
    let beat = Reply::to(gateway.request("", Method::POST, "/api/v1/groups/g/entries/healthy/heartbeat")).await;
    assert!(beat.status < 300, "{}", beat.text());
    for _ in 0..4 {
        gateway.client("", GREET, Protocol::Rest).task(hello()).await;
    }
    assert_eq!([unknown.requests().len(), healthy.requests().len()], [0, 4]);
}

#[tokio::test]
async fn one_that_is_down_is_passed_over_and_then_rested() {
    let gateway = Gateway::start(json!({"gateway": {"rest_seconds": 3600}})).await;
    let ((down, _port), up) = (closed_port(), Mock::agent().await);
    gateway.register("down", &down).await;
    gateway.register("up", &up.url).await;
    for _ in 0..10 {
        gateway.client("", GREET, Protocol::Rest).task(hello()).await;
    }
    assert_eq!(each(&gateway.calls("entry=g/down").await, "reason"), ["AGENT_UNREACHABLE"; 3]);
}

#[tokio::test]
async fn one_whose_streams_open_and_then_fail_is_rested() {
    let streaming = |last: Value| {
        let first = json!({"result": {"task": {"id": "t", "status": {"state": "TASK_STATE_WORKING"}}}});
        let events = format!("data: {first}\n\ndata: {last}\n\n");
        Mock::start(move |_| {
            http::Response::builder().header("content-type", "text/event-stream").body(events.clone()).unwrap()
        })
    };
    let failing = streaming(json!({"error": {"code": -32603, "message": "it broke"}})).await;
    let up = streaming(json!({"result": {"task": {"id": "t", "status": {"state": "TASK_STATE_COMPLETED"}}}})).await;
    let gateway = Gateway::start(json!({"gateway": {"rest_seconds": 3600}})).await;
    gateway.register("failing", &failing.url).await;
    gateway.register("up", &up.url).await;
    for _ in 0..10 {
        gateway.client("", GREET, Protocol::Rest).events(Params::Stream(cue("echo").into())).await.count().await;
    }
    assert_eq!([failing.requests().len(), up.requests().len()], [3, 7]);
}

#[tokio::test]
async fn a_call_counts_once_against_a_quota_however_many_agents_it_tries() {
    let gateway = Gateway::start(json!({"gateway": {"failures_before_rest": 100}})).await;
    let ((down, _port), up) = (closed_port(), Mock::agent().await);
    for (id, url) in [("down", &down), ("gone", &down), ("up", &up.url)] {
        gateway.register(id, url).await;
    }
    gateway.govern("quotas/few", json!({"calls": 3, "seconds": 3600})).await;
    let client = gateway.client("", GREET, Protocol::Rest);
    for _ in 0..3 {
        client.task(hello()).await;
    }
    assert_eq!(each(&gateway.calls("outcome=failed").await, "entry").len(), 6);
    assert_eq!(client.refusal(hello()).await.kind, ErrorKind::RateLimited);
}

#[tokio::test]
async fn one_that_has_rested_is_tried_again() {
    let gateway = Gateway::start(json!({"gateway": {"rest_seconds": 1, "failures_before_rest": 1}})).await;
    let (failing, up) = (Mock::with_status(500).await, Mock::agent().await);
    gateway.register("failing", &failing.url).await;
    gateway.register("up", &up.url).await;
    let client = gateway.client("", GREET, Protocol::Rest);
    eventually("it is tried again", async || client.call(hello()).await.is_err() && failing.requests().len() >= 2)
        .await;
}

#[tokio::test]
async fn a_message_that_may_have_been_acted_on_is_repeated_only_if_the_caller_allows() {
    let gateway = Gateway::start(json!({})).await;
    let (failing, up) = (Mock::with_status(500).await, Mock::agent().await);
    gateway.register("failing", &failing.url).await;
    gateway.register("up", &up.url).await;
    let mut client = gateway.client("", GREET, Protocol::Rest);
    assert!(client.refusal(hello()).await.message.contains("g/failing") && up.requests().is_empty());
    client.headers.insert("x-cardex-repeatable", "true".parse().unwrap());
    for _ in 0..2 {
        client.task(hello()).await;
    }
    assert_eq!([failing.requests().len(), up.requests().len()], [2, 2]);
}

/// `near` begins each task, and `far` goes on with it.
async fn check_affinity(near: &Gateway, far: &Gateway, name: &str) {
    let _agents = [near.agent("a").await, near.agent("b").await];
    far.get("admin", "/gateway/agents/g/b/.well-known/agent.json").await.ok();
    let (first, second) = (near.client(name, GREET, Protocol::JsonRpc), far.client(name, GREET, Protocol::Grpc));
    let mut tasks = Vec::new();
    for _ in 0..4 {
        tasks.push(first.send(cue("tck-input-required")).await);
    }
    for task in tasks.iter().rev() {
        let finished = second.send(reply_to(task, cue("echo"))).await;
        assert_eq!((&finished.id, finished.status.state), (&task.id, TaskState::Completed));
    }
    assert_eq!(each(&near.calls("entry=g/a").await, "skill").first(), Some(&"greet"));
    assert_eq!(each(&near.calls("entry=g/b").await, "skill").first(), Some(&"greet"));

    let agent_of = |task: &Task| task.id.rsplit('.').nth(1).unwrap().to_owned();
    for context in [&tasks[0].context_id, "of-my-own"] {
        let mut agents = Vec::new();
        for client in [&first, &second, &second] {
            let task = client.send(Message { context_id: context.into(), ..cue("echo") }).await;
            assert_eq!(task.context_id, context);
            agents.push(agent_of(&task));
        }
        assert!(agents.iter().all(|agent| *agent == agents[0]), "{agents:?}");
    }
    near.calls("").await;
    let Ok(Outcome::Tasks(page)) = second.call(Params::ListTasks(Default::default())).await else {
        panic!("no list came")
    };
    assert!(page.total_size == 10 && tasks.iter().all(|task| page.tasks.iter().any(|listed| listed.id == task.id)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_or_context_stays_with_its_agent_without_authentication() {
    let gateway = Gateway::start(json!({})).await;
    check_affinity(&gateway, &gateway, "").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_or_context_stays_with_its_agent_on_any_replica() {
    let Some(database) = Database::create() else { return };
    let location = Location::Postgres(database.url());
    let (near, far) = (Gateway::on(&location, guarded()).await, Gateway::on(&location, guarded()).await);
    check_affinity(&near, &far, "caller").await;
}
