//! An HTTP server on loopback that hands each request to the test, which chooses the answer.

mod site;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;
use std::time::Duration;

pub use site::Site;

pub struct Receiver {
    pub url: String,
    requests: mpsc::Receiver<Request>,
}

/// Dropping it unanswered breaks the connection.
pub struct Request {
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
    /// For a reply that no well-behaved server would give.
    pub stream: TcpStream,
}

impl Receiver {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, (sender, requests)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            listener.incoming().flatten().filter_map(Request::read).try_for_each(|it| sender.send(it).ok())
        });
        Self { url, requests }
    }

    #[track_caller]
    pub fn next(&self) -> Request {
        self.requests.recv_timeout(Duration::from_secs(60)).expect("a request comes")
    }

    pub fn has_more(&self) -> bool {
        self.requests.try_recv().is_ok()
    }
}

impl Request {
    fn read(stream: TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(Some(0), |length| length.parse().ok())?];
        reader.read_exact(&mut body).ok()?;
        Some(Self { path: head.first()?.split(' ').nth(1)?.into(), headers, body, stream })
    }

    /// `head` is a status such as `200 OK`, with any header lines after it.
    pub fn answer(self, head: &str) {
        self.reply(head, "");
    }

    /// Like [`Self::answer`], with a body.
    pub fn reply(mut self, head: &str, body: &str) {
        let reply = format!("HTTP/1.1 {head}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
        // The sender may have been killed meanwhile.
        drop(self.stream.write_all(reply.as_bytes()));
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}
