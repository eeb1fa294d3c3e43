//! The record of calls, an entry's traffic, metrics and traces.

use cardex_store::{CallCount, CallRow, CallRowFilter};
use cardex_testkit::postgres::Database;
use futures_util::{StreamExt, future};

use super::*;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

async fn check_record(gateway: Gateway) {
    let ((down, _port), mock) = (closed_port(), Mock::agent().await);
    let _agent = gateway.agent("a").await;
    gateway.register("down", &down).await;
    gateway.register("mock", &mock.url).await;
    gateway.govern("policies/no-guests", json!({"effect": "deny", "when": "caller.name == 'guest'"})).await;
    let client = |name, id| gateway.client(name, &format!("agents/g/{id}"), Protocol::Rest);

    let task = client("caller", "a").send(Message { parts: vec![Part::text("a payload")], ..cue("echo") }).await;
    let mut outcomes = vec![gateway.calls("").await];
    for (name, id, params) in [
        ("caller", "a", Params::CancelTask(task.id.clone().into())),
        ("guest", "a", hello()),
        ("", "a", hello()),
        ("caller", "absent", hello()),
        ("caller", "down", hello()),
    ] {
        client(name, id).refusal(params).await;
        outcomes.push(gateway.get("admin", "/api/v1/calls?limit=1").await.ok()["calls"].take());
    }
    let gist = |calls: &Value| {
        ["caller", "entry", "outcome", "reason", "rule"].map(|field| each(calls, field)[0].to_owned()).join(" ")
    };
    let expected = [
        "caller g/a ok  ",
        "caller g/a error TASK_NOT_CANCELABLE ",
        "guest g/a refused policy no-guests",
        " g/a refused UNAUTHENTICATED ",
        "caller g/absent refused NOT_FOUND ",
        "caller g/down failed AGENT_UNREACHABLE ",
    ];
    assert_eq!(Vec::from_iter(outcomes.iter().map(gist)), expected);
    assert!(task.id.starts_with(each(&outcomes[0], "taskId")[0]) && !outcomes[0].to_string().contains("a payload"));
    assert_eq!(each(&gateway.calls("entry=g&caller=caller&outcome=error").await, "operation"), ["CancelTask"]);
    assert_eq!(gateway.calls("until=2020-01-01T00:00:00Z").await, json!([]));

    let traffic = gateway.get("caller", "/api/v1/groups/g/entries/a/traffic?minutes=30&points=6").await.ok();
    let points = traffic["points"].as_array().unwrap();
    let totals = ["calls", "errors", "refused"]
        .map(|field| points.iter().map(|point| point[field].as_u64().unwrap()).sum::<u64>());
    assert_eq!((totals, points.len(), &traffic["stepSeconds"]), ([3, 1, 1], 6, &json!(300)));
    assert!(points[0]["medianMs"].is_null() && points.iter().any(|point| point["p95Ms"].as_f64() > Some(0.0)));

    let burst = client("burst", "mock");
    future::join_all((0..250).map(|_| burst.task(hello()))).await;
    let (mut count, mut cursor) = (0, String::new());
    loop {
        let page = gateway.get("admin", &format!("/api/v1/calls?caller=burst&limit=70{cursor}")).await.ok();
        count += page["calls"].as_array().unwrap().len();
        let Some(next) = page["next"].as_str() else { break };
        cursor = format!("&cursor={next}");
    }
    assert_eq!(count, 250);

    // They follow each other too quickly to be stored one by one.
    let callers = ["caller", "guest", "burst", "admin"].repeat(30);
    for name in &callers {
        client(name, "absent").refusal(hello()).await;
    }
    let (mut listed, mut cursor) = (Vec::new(), String::new());
    while listed.len() < callers.len() {
        let page = gateway.get("admin", &format!("/api/v1/calls?limit=8{cursor}")).await.ok();
        listed.extend(each(&page["calls"], "caller").into_iter().map(str::to_owned));
        cursor = format!("&cursor={}", page["next"].as_str().unwrap());
    }
    listed.reverse();
    assert_eq!(listed, callers);
}

#[tokio::test(flavor = "multi_thread")]
async fn every_call_is_recorded_on_sqlite() {
    check_record(Gateway::start(guarded()).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_call_is_recorded_on_postgres() {
    let Some(database) = Database::create() else { return };
    check_record(Gateway::on(&Location::Postgres(database.url()), guarded()).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn records_wait_while_they_cannot_be_stored() {
    let Some(database) = Database::create() else { return };
    let (gateway, agent) = (Gateway::on(&Location::Postgres(database.url()), json!({})).await, Mock::agent().await);
    gateway.register("a", &agent.url).await;
    database.sql("ALTER TABLE cardex_call_counts RENAME TO away");
    for _ in 0..3 {
        gateway.client("", "agents/g/a", Protocol::Rest).task(hello()).await;
        assert!(gateway.get("", "/api/v1/calls").await.status >= 500);
    }
    database.sql("ALTER TABLE away RENAME TO cardex_call_counts");
    assert_eq!(each(&gateway.calls("").await, "outcome"), ["ok"; 3]);
}

#[test]
fn a_batch_counts_once_however_often_it_is_stored_and_old_ones_are_removed() {
    let (folder, database) = (tempfile::tempdir().unwrap(), Database::create());
    for location in
        database.iter().map(|it| Location::Postgres(it.url())).chain([Location::Folder(folder.path().into())])
    {
        let store = Store::open(&location).unwrap();
        for minute in [1, 5] {
            let rows = [CallRow::new(minute * 600, "caller".into(), "g/a".into(), "{}\n".into())];
            let counts = [("g/a".into(), CallCount { minute, calls: 1, ..Default::default() })];
            (0..2).for_each(|_| store.record_calls(&rows, &counts).unwrap());
        }
        let calls = || store.call_counts("g/a", 0, 10).unwrap()[0].calls;
        assert_eq!((calls(), store.forget_calls(3 * 60_000).unwrap(), calls()), (2, 1, 1));
        assert_eq!(store.call_rows(&CallRowFilter::default(), i64::MAX, 10).unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_stream_is_recorded_when_it_opens_and_a_caller_who_leaves_is_too() {
    let gateway = Gateway::start(json!({})).await;
    let (agent, _folder) = gateway.agent("a").await;
    let client = gateway.client("", "agents/g/a", Protocol::Rest);
    let mut events = client.events(Params::Stream(cue("hang").into())).await;
    events.next().await.unwrap().unwrap();
    assert_eq!(
        (each(&gateway.calls("outcome=opened").await, "entry"), gateway.calls("").await),
        (vec!["g/a"], json!([]))
    );

    let has_arrived = async {
        let is_second = |listed| matches!(listed, Ok(Outcome::Tasks(page)) if page.total_size == 2);
        while !is_second(agent.client(Protocol::Rest).call(Params::ListTasks(Default::default())).await) {}
    };
    tokio::select! {
        _ = client.call(Params::Send(cue("hang").into())) => panic!("it was answered"),
        () = has_arrived => drop(events),
    }
    for outcome in ["abandoned", "ok"] {
        eventually(outcome, async || gateway.calls(&format!("outcome={outcome}")).await != json!([])).await;
    }
}

#[tokio::test]
async fn a_trace_is_passed_on_and_no_other_header_of_the_callers() {
    let (gateway, agent) = (Gateway::start(guarded()).await, Mock::agent().await);
    gateway.register("a", &agent.url).await;
    let (mut client, parent) =
        (gateway.client("caller", "agents/g/a", Protocol::Grpc), format!("00-{TRACE}-00f067aa0ba902b7-01"));
    for (name, value) in [("traceparent", &*parent), ("tracestate", "a=b"), ("cookie", "mine")] {
        client.headers.insert(name, value.parse().unwrap());
    }
    client.task(hello()).await;
    let headers = &agent.requests()[0].0;
    assert_eq!([&headers["traceparent"], &headers["tracestate"]], [&*parent, "a=b"]);
    assert!(!headers.contains_key("cookie") && !headers.contains_key("x-forwarded-user"));
    assert_eq!(each(&gateway.calls("").await, "traceId"), [TRACE]);
}

#[tokio::test]
async fn metrics_name_the_agents_that_the_scraper_may_see() {
    let (gateway, agent) = (Gateway::start(guarded()).await, Mock::agent().await);
    gateway.register("a%22", &agent.url).await;
    gateway.client("caller", "agents/g/a%22", Protocol::Rest).task(hello()).await;
    for (name, target) in [("caller", r#"g/a\""#), ("", "")] {
        let page = gateway.get(name, "/metrics").await.text();
        assert!(page.contains(&format!("cardex_calls_total{{target=\"{target}\",outcome=\"ok\"}} 1\n")), "{page}");
        assert!(page.contains(&format!("cardex_call_duration_seconds_count{{target=\"{target}\"}} 1\n")), "{page}");
        assert!(
            page.ends_with("# EOF\n") && page.matches("# EOF").count() == 1 && page.contains("g/a") != name.is_empty()
        );
    }
}
