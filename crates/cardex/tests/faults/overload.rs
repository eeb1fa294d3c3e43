//! Too many clients, and slow ones.

use std::io::{Read, Write};
use std::net::TcpStream;

use cardex_testkit::eventually;
use serde_json::json;

use crate::harness::*;

/// Starts to publish a body of a million bytes, and sends only some.
fn start_upload(api: &Api, bytes: usize) -> TcpStream {
    let mut socket = api.connect();
    let head = "POST /api/v1/groups/g/entries HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000";
    socket.write_all(format!("{head}\r\n\r\n{}", " ".repeat(bytes)).as_bytes()).unwrap();
    socket
}

fn large_document(bytes: usize) -> serde_json::Value {
    json!({"type": "object", "description": "x".repeat(bytes)})
}

#[test]
fn past_each_limit_the_answer_is_a_quick_503() {
    let site = Site::sqlite().with("CARDEX_OVERLOAD_REQUESTS", "2").with("CARDEX_OVERLOAD_WATCHERS", "1");
    let site = site.with("CARDEX_OVERLOAD_BODIES_MIB", "1");
    let replica = site.start();
    let _stream = replica.watch("");
    replica.with("accept", "text/event-stream").get("/api/v1/changes").refused(503, "overload.watchers");

    let publish_large = || replica.post("/api/v1/groups/g/entries?id=large&type=JSON", &large_document(300_000));
    let large = start_upload(&replica, 900_000);
    eventually("the body is held", || replica.gauge("http_body_bytes") == 900_000);
    publish_large().refused(503, "overload.bodies_mib");
    replica.publish("g/small", "1").ok();

    let small = start_upload(&replica, 10);
    eventually("both are in progress", || replica.gauge("http_requests_in_progress") == 2);
    replica.get("/.well-known/agents").refused(503, "overload.requests");
    replica.get("/health/ready").ok();

    drop((large, small));
    eventually("there is room again", || publish_large().is_ok());
    eventually("no body is held", || replica.gauge("http_body_bytes") == 0);
}

#[test]
fn a_connection_too_many_is_turned_away_but_the_server_counts_as_alive() {
    let site = Site::sqlite().with("CARDEX_OVERLOAD_CONNECTIONS", "2");
    let replica = site.start();
    let streams = [replica.watch(""), replica.watch("")];
    replica.get("/.well-known/agents").refused(503, "overload.connections");
    replica.get("/health/live").ok();
    drop(streams);
    eventually("there is room again", || replica.get("/.well-known/agents").is_ok());
}

#[test]
fn slow_clients_are_dropped() {
    let site = Site::sqlite().with("CARDEX_OVERLOAD_SLOW_CLIENT_SECONDS", "1");
    let replica = site.start();
    replica.post("/api/v1/groups/g/entries?id=large&type=JSON", &large_document(500_000)).ok();
    let (mut mute, mut stalled, mut deaf) = (replica.connect(), start_upload(&replica, 10), replica.connect());
    let request = format!("GET {}/versions/1/content HTTP/1.1\r\nHost: localhost\r\n\r\n", artifact("g/large"));
    deaf.write_all(request.repeat(100).as_bytes()).unwrap();

    assert_eq!(mute.read(&mut [0]).unwrap(), 0);
    let mut status = [0; 12];
    stalled.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 400");
    drop(stalled);
    eventually("only the test's own connection is left", || replica.gauge("http_connections") == 1);
}

#[test]
fn a_watcher_that_does_not_read_is_dropped_and_holds_up_nobody() {
    let site = Site::sqlite().with("CARDEX_OVERLOAD_SLOW_CLIENT_SECONDS", "1");
    let replica = site.start();
    replica.publish("g/a", "1").ok();
    // More history than the sockets' buffers hold.
    site.sql(
        "WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 3000)
        INSERT INTO cardex_log SELECT n, token, at, actor, action, subject, hex(zeroblob(2000)), touched
            FROM numbers, cardex_log WHERE revision = 1;
        UPDATE cardex_head SET revision = 3000",
    );
    let last = replica.publish("g/b", "1").ok();
    let (_deaf, mut attentive) = (replica.watch("after=0"), replica.watch(&format!("after={}", last.revision)));
    eventually("one watcher is dropped", || replica.gauge("change_watchers") == 1);
    replica.publish("g/c", "1").ok();
    assert_eq!(attentive.next().unwrap()["revision"], 3002);
}
