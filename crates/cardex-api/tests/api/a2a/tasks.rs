//! The life of a task, on every binding and version, and across replicas.

use cardex_a2a::{ErrorKind, TaskFilter, TaskQuery, TaskState};
use cardex_testkit::postgres::Database;
use futures_util::{StreamExt, TryStreamExt};
use serde_json::json;

use super::*;

fn query(task: &Task) -> TaskQuery {
    task.id.clone().into()
}

fn at_once(message: Message) -> SendRequest {
    let mut send = SendRequest::from(message);
    send.configuration.return_immediately = true;
    send
}

async fn states(events: Events) -> Vec<TaskState> {
    events.try_filter_map(async |event| Ok(event.state())).try_collect().await.unwrap()
}

#[tokio::test]
async fn a_task_waits_for_input_and_goes_on_in_another_protocol() {
    let (server, _folder) = Scripted::in_folder(json!({})).await;
    for (first, second) in Protocol::ALL.into_iter().zip(Protocol::ALL.into_iter().cycle().skip(1)) {
        let (first, second) = (server.client(first), server.client(second));
        let asked = first.send(cue("tck-input-required")).await;
        assert_eq!(asked.status.state, TaskState::InputRequired);
        let elsewhere = Message { context_id: "another".into(), ..reply_to(&asked, cue("echo")) };
        assert_eq!(second.refusal(Params::Send(elsewhere.into())).await.kind, ErrorKind::InvalidParams);

        let done = second.send(reply_to(&asked, cue("echo"))).await;
        assert_eq!((done.status.state, &done.context_id), (TaskState::Completed, &asked.context_id));
        assert_eq!(
            done.history.iter().map(|message| message.role).collect::<Vec<_>>(),
            [Role::User, Role::Agent, Role::User]
        );
        assert_eq!(first.task(Params::GetTask(query(&done))).await, done);
        let last = first.task(Params::GetTask(TaskQuery { history_length: Some(1), ..query(&done) })).await;
        assert_eq!(last.history, done.history[2..]);
    }
}

#[tokio::test]
async fn each_error_keeps_its_kind_on_each_protocol() {
    let (server, _folder) = Scripted::in_folder(json!({})).await;
    for client in Protocol::ALL.map(|protocol| server.client(protocol)) {
        let failed = client.send(cue("fail")).await;
        assert_eq!(failed.status.state, TaskState::Failed);
        let unreadable = said([Part { media_type: "x/unsupported".into(), ..Part::file("a", b"a") }]);
        for (params, kind) in [
            (Params::GetTask("a/b:c".to_owned().into()), ErrorKind::TaskNotFound),
            (Params::CancelTask(query(&failed)), ErrorKind::TaskNotCancelable),
            (Params::Subscribe(query(&failed)), ErrorKind::UnsupportedOperation),
            (Params::Send(reply_to(&failed, cue("echo")).into()), ErrorKind::UnsupportedOperation),
            (Params::Stream(said([]).into()), ErrorKind::InvalidParams),
            (Params::Send(unreadable.into()), ErrorKind::ContentTypeNotSupported),
            (Params::ListTasks(TaskFilter { page_size: Some(101), ..TaskFilter::default() }), ErrorKind::InvalidParams),
        ] {
            assert_eq!(client.refusal(params).await.kind, kind, "over {}", client.protocol);
        }
    }
}

#[tokio::test]
async fn what_the_card_denies_is_refused() {
    let (server, _folder) =
        Scripted::in_folder(json!({"agent": {"streaming": false, "push_notifications": false}})).await;
    let client = server.client(Protocol::Rest);
    assert_eq!(client.refusal(Params::Stream(cue("echo").into())).await.kind, ErrorKind::UnsupportedOperation);
    let query = cardex_a2a::PushQuery { task_id: "any".into(), ..Default::default() };
    assert_eq!(client.refusal(Params::ListPush(query)).await.kind, ErrorKind::PushNotSupported);
}

#[tokio::test]
async fn a_stream_has_each_event_in_order_and_chunks_add_up() {
    let (server, _folder) = Scripted::in_folder(json!({})).await;
    for client in Protocol::ALL.map(|protocol| server.client(protocol)) {
        let events = client.events(Params::Stream(cue("tck-stream-artifact-chunked").into())).await;
        let events: Vec<_> = events.try_collect().await.unwrap();
        let expected = [Some(TaskState::Submitted), Some(TaskState::Working), None, None, Some(TaskState::Completed)];
        assert_eq!(events.iter().map(Event::state).collect::<Vec<_>>(), expected);
        let mut task = Task::default();
        events.into_iter().for_each(|event| task.apply(event));
        assert_eq!(task.artifacts[0].parts, [Part::text("chunk-1 "), Part::text("chunk-2")]);
        assert_eq!(client.task(Params::GetTask(query(&task))).await, task);
    }
}

#[tokio::test]
async fn a_task_outlives_its_stream_and_every_follower_sees_it_cancelled() {
    let (server, _folder) = Scripted::in_folder(json!({})).await;
    let clients = Protocol::ALL.map(|protocol| server.client(protocol));
    let first: Vec<_> = clients[2].events(Params::Stream(cue("hang").into())).await.take(2).collect().await;
    let Ok(Event::Task(task)) = &first[0] else { panic!("{first:?}") };
    let mut followers = Vec::new();
    for client in &clients {
        followers.push(client.events(Params::Subscribe(query(task))).await);
    }
    assert_eq!(clients[4].task(Params::CancelTask(query(task))).await.status.state, TaskState::Canceled);
    for follower in followers {
        assert_eq!(states(follower).await, [TaskState::Working, TaskState::Canceled]);
    }
}

async fn check_lists(client: &Client) {
    let mut sent = Vec::new();
    for prefix in ["echo", "echo", "fail", "echo", "echo"] {
        sent.push(client.send(Message { context_id: "talk".into(), ..cue(prefix) }).await);
    }
    client.send(cue("echo")).await;
    sent.retain(|task| task.status.state == TaskState::Completed);
    sent.sort_by_key(|task| std::cmp::Reverse((task.status.timestamp.clone(), task.id.clone())));
    let mut filter = TaskFilter {
        context_id: "talk".into(),
        status: TaskState::Completed,
        page_size: Some(3),
        ..Default::default()
    };
    for (expected, has_more) in [(&sent[..3], true), (&sent[3..], false)] {
        let Ok(Outcome::Tasks(page)) = client.call(Params::ListTasks(filter.clone())).await else { panic!("no page") };
        let bare: Vec<_> = expected.iter().map(|task| Task { artifacts: Vec::new(), ..task.clone() }).collect();
        assert_eq!((page.tasks, page.total_size, !page.next_page_token.is_empty()), (bare, 4, has_more));
        filter.page_token = page.next_page_token;
    }
}

#[tokio::test]
async fn lists_are_filtered_and_paged() {
    let (server, _folder) = Scripted::in_folder(json!({})).await;
    check_lists(&server.client(Protocol::Rest)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn any_replica_reads_follows_cancels_and_ends_what_a_dead_one_left() {
    let Some(database) = Database::create() else { return };
    let location = Location::Postgres(database.url());
    let (here, there) = (Scripted::start(&location, json!({})).await, Scripted::start(&location, json!({})).await);
    let (near, far) = (here.client(Protocol::JsonRpc), there.client(Protocol::Rest));
    check_lists(&far).await;

    let asked = near.send(cue("tck-input-required")).await;
    let follower = near.events(Params::Subscribe(query(&asked))).await;
    assert_eq!(far.send(reply_to(&asked, cue("echo"))).await.artifacts[0].parts, [Part::text("hello")]);
    assert_eq!(states(follower).await.last(), Some(&TaskState::Completed));

    let busy = near.send(at_once(cue("hang"))).await;
    let follower = near.events(Params::Subscribe(query(&busy))).await;
    far.task(Params::CancelTask(query(&busy))).await;
    assert_eq!(states(follower).await.last(), Some(&TaskState::Canceled));

    let orphan = far.send(cue("tck-input-required")).await;
    let follower = far.events(Params::Subscribe(query(&orphan))).await;
    database.sql(&format!("UPDATE cardex_tasks SET held_until = 1 WHERE id = '{}'", orphan.id));
    assert_eq!(states(follower).await.last(), Some(&TaskState::Failed));
}
