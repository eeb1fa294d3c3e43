//! Push notifications, to a webhook of the test's own.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering};

use cardex_a2a::{ErrorKind, PushAuthentication, PushConfig, PushQuery};
use http_body_util::BodyExt;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::*;

/// It answers its first request with 503, and reports the others.
async fn webhook() -> (String, UnboundedReceiver<(HeaderMap, Value)>) {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    let ((report, reports), is_up) = (unbounded_channel(), Arc::new(AtomicBool::new(false)));
    let service = hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
        let (report, was_up) = (report.clone(), is_up.swap(true, Ordering::Relaxed));
        async move {
            let (head, body) = request.into_parts();
            let body = serde_json::from_slice(&body.collect().await.unwrap().to_bytes()).unwrap();
            was_up.then(|| report.send((head.headers, body)));
            Ok::<_, Infallible>(
                http::Response::builder().status(if was_up { 200 } else { 503 }).body(String::new()).unwrap(),
            )
        }
    });
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(
                hyper::server::conn::http1::Builder::new().serve_connection(TokioIo::new(stream), service.clone()),
            );
        }
    });
    (url, reports)
}

fn config(url: &str) -> PushConfig {
    let authentication =
        PushAuthentication { scheme: "Bearer".into(), credentials: "secret".into(), ..Default::default() };
    PushConfig {
        id: "one".into(),
        url: url.into(),
        token: "token".into(),
        authentication: Some(authentication),
        ..Default::default()
    }
}

async fn send_with_push(protocol: Protocol) -> (UnboundedReceiver<(HeaderMap, Value)>, impl Sized) {
    let ((server, folder), (url, reports)) = (Scripted::in_folder(json!({})).await, webhook().await);
    let mut send = SendRequest::from(cue("echo"));
    send.configuration.task_push_notification_config = Some(Box::new(config(&url)));
    server.client(protocol).send(send).await;
    (reports, folder)
}

#[tokio::test]
async fn events_arrive_in_order_with_credentials_though_an_attempt_fails() {
    let (mut reports, _folder) = send_with_push(Protocol::Grpc).await;
    for kind in ["task", "statusUpdate", "artifactUpdate", "statusUpdate"] {
        let (headers, event) = reports.recv().await.unwrap();
        assert!(event[kind].is_object(), "{event}");
        assert_eq!([&headers["authorization"], &headers["x-a2a-notification-token"]], ["Bearer secret", "token"]);
    }
}

#[tokio::test]
async fn a_client_of_0_3_is_sent_whole_tasks() {
    let (mut reports, _folder) = send_with_push(Protocol::Rest03).await;
    for state in ["submitted", "working", "completed"] {
        let (_, task) = reports.recv().await.unwrap();
        assert_eq!([&task["kind"], &task["status"]["state"]], ["task", state]);
    }
}

#[tokio::test]
async fn configurations_are_kept_read_and_deleted_on_each_protocol() {
    let ((server, _folder), (url, _reports)) = (Scripted::in_folder(json!({})).await, webhook().await);
    for client in Protocol::ALL.map(|protocol| server.client(protocol)) {
        let task_id = client.send(cue("tck-input-required")).await.id;
        let config = PushConfig { task_id: task_id.clone(), ..config(&url) };
        let query = PushQuery { task_id, id: "one".into(), ..PushQuery::default() };
        for params in [Params::CreatePush(config.clone()), Params::GetPush(query.clone())] {
            assert!(matches!(client.call(params).await.unwrap(), Outcome::Push(kept) if kept == config));
        }
        let listed = client.call(Params::ListPush(PushQuery { id: String::new(), ..query.clone() })).await.unwrap();
        assert!(matches!(listed, Outcome::Pushes(page) if page.configs == [config.clone()]));
        for _ in 0..2 {
            client.call(Params::DeletePush(query.clone())).await.unwrap();
        }
        assert_eq!(client.refusal(Params::GetPush(query)).await.kind, ErrorKind::TaskNotFound);

        let refusal =
            client.refusal(Params::CreatePush(PushConfig { url: url.replace("http:", "ftp:"), ..config })).await;
        assert!(
            refusal.kind == ErrorKind::InvalidParams && refusal.message.contains("push URL is refused"),
            "{refusal}"
        );
    }
}
