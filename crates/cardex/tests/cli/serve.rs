//! Starting, stopping and killing the server.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Mutex;
use std::time::Duration;

use cardex_testkit::cards::card;
use cardex_testkit::postgres::Database;
use cardex_testkit::process::Server;
use serde_json::Value;

use crate::harness::{Desk, http};

#[test]
fn a_second_process_on_the_same_folder_is_refused() {
    let desk = Desk::with_server();
    desk.run(&["serve", "--listen", "127.0.0.1:0"]).refused("another Cardex process is using the data folder");
}

#[test]
fn every_acknowledged_write_survives_kill_9() {
    let database = Database::create().map(|database| database.url());
    for storage in [["--data", "data"]].into_iter().chain(database.iter().map(|url| ["--database-url", url])) {
        let desk = Desk::new();
        let start = || Server::start(desk.command(&["serve"]).args(storage)).unwrap();
        let (client, acknowledged) = (http(), Mutex::new(Vec::new()));
        for round in 1..=3 {
            let server = start();
            let publish = |id: &String| {
                client.post(format!("{}/api/v1/groups/g/entries", server.url)).json(&card(id, "1", &[id])).send()
            };
            std::thread::scope(|scope| {
                for writer in 0..8 {
                    let ids = (0..).map(move |number| format!("agent-{round}-{writer}-{number}"));
                    scope.spawn(|| {
                        for id in ids.take_while(|id| publish(id).is_ok_and(|reply| reply.status().is_success())) {
                            let mut acknowledged = acknowledged.lock().unwrap();
                            acknowledged.push(id);
                            if acknowledged.len() % 100 == 0 {
                                server.signal("KILL").unwrap();
                            }
                        }
                    });
                }
            });
        }
        let (server, acknowledged) = (start(), acknowledged.into_inner().unwrap());
        assert!(acknowledged.len() >= 300);
        for id in &acknowledged {
            let stored: Value =
                client.get(format!("{}/.well-known/agents/g/{id}", server.url)).send().unwrap().json().unwrap();
            assert_eq!(stored, card(id, "1", &[id]));
        }
    }
}

#[test]
fn a_shutdown_finishes_the_request_in_progress_and_logs_it() {
    let mut desk = Desk::with_server();
    let mut server = desk.server.take().unwrap();
    let (address, body) = (server.url.trim_start_matches("http://").to_owned(), card("Late", "1", &["a"]).to_string());
    let mut stream = TcpStream::connect(&address).unwrap();
    let headers =
        format!("Host: localhost\r\nX-Request-Id: late-1\r\nExpect: 100-continue\r\nContent-Length: {}", body.len());
    write!(stream, "POST /api/v1/groups/g/entries HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    server.signal("TERM").unwrap();
    while TcpStream::connect(&address).is_ok() {
        std::thread::sleep(Duration::from_millis(10));
    }
    stream.write_all(body.as_bytes()).unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && server.wait().unwrap().success(), "{reply}");

    let log: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(log.iter().any(|line| line["request_id"] == "late-1" && line["status"] == 200), "{log:?}");
}
