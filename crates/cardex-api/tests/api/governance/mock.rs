//! One server on loopback that plays the agent, the MCP server, the token endpoint and the inspector.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::{HeaderMap, Response};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

pub struct Mock {
    pub url: String,
    /// A request below `/slow` takes one permit before it is answered.
    pub brake: Arc<Semaphore>,
    heard: Arc<Mutex<Vec<Heard>>>,
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub path: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub type Answer = Response<Full<Bytes>>;

impl Mock {
    /// An agent that returns what it is sent.
    pub async fn agent() -> Self {
        Self::start(echo).await
    }

    pub async fn start(answer: impl Fn(&Heard) -> Answer + Send + Sync + 'static) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let mock = Self { url, brake: Arc::new(Semaphore::new(0)), heard: Arc::default() };
        let shared = (Arc::new(answer), mock.brake.clone(), mock.heard.clone());
        let serve = hyper::service::service_fn(move |request: http::Request<hyper::body::Incoming>| {
            let (answer, brake, all) = shared.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = String::from_utf8(body.collect().await.unwrap().to_bytes().into()).unwrap();
                let heard = Heard { path: head.uri.path().into(), headers: head.headers, body };
                all.lock().unwrap().push(heard.clone());
                if heard.path.starts_with("/slow") {
                    brake.acquire().await.unwrap().forget();
                }
                Ok::<_, Infallible>(answer(&heard))
            }
        });
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                stream.set_nodelay(true).unwrap();
                let server = hyper::server::conn::http1::Builder::new();
                tokio::spawn(server.serve_connection(TokioIo::new(stream), serve.clone()));
            }
        });
        mock
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    pub fn last(&self) -> Heard {
        self.heard().pop().expect("a request has come")
    }
}

impl Heard {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn form(&self) -> Value {
        url::form_urlencoded::parse(self.body.as_bytes()).collect()
    }
}

pub fn answer(status: u16, body: Value) -> Answer {
    Response::builder().status(status).header("content-type", "application/json").body(body.to_string().into()).unwrap()
}

/// A send gets its own message back, a stream the events in its metadata, and an MCP tool its arguments.
pub fn echo(heard: &Heard) -> Answer {
    let request = heard.json();
    let (params, reply) =
        (&request["params"], |result| json!({"jsonrpc": "2.0", "id": request["id"], "result": result}));
    let result = match request["method"].as_str().unwrap() {
        "SendStreamingMessage" => {
            let events = params["metadata"]["events"].as_array().unwrap().iter();
            let frames: String = events.map(|event| format!("data: {}\n\n", reply(event.clone()))).collect();
            return Response::builder().header("content-type", "text/event-stream").body(frames.into()).unwrap();
        }
        "tools/call" => json!({"content": [{"type": "text", "text": params["arguments"].to_string()}]}),
        "tools/list" => json!({"tools": [{"name": "read"}, {"name": "delete"}]}),
        _ => json!({"message": params["message"]}),
    };
    answer(200, reply(result))
}
