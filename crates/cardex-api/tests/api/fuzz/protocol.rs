//! A2A's requests, replies and streams, and their translation between 0.3 and 1.0.

use std::convert::Infallible;
use std::sync::Mutex;

use bytes::Bytes;
use cardex_a2a::*;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, Response};
use serde_json::{Value, json};

use super::{fuzz, split};

/// Keeps the request that it is handed, and gives the outcome that it holds.
#[derive(Default)]
struct Agent {
    received: Mutex<Option<Request>>,
    outcome: Mutex<Option<Outcome>>,
}

/// Answers anything with these bytes.
struct Canned<'a>(&'a [u8]);

impl Handler for Agent {
    async fn handle(&self, request: Request, _: Protocol) -> Result<Reply> {
        *self.received.lock().unwrap() = Some(request);
        self.outcome.lock().unwrap().take().map(Reply::from).ok_or_else(|| Error::invalid("it has nothing to say"))
    }
}

impl Transport for Agent {
    async fn send(&self, request: http::Request<Bytes>) -> Result<Response<Body>> {
        let (head, body) = request.into_parts();
        Ok(serve(self, &head, head.uri.path(), body).await)
    }
}

impl Transport for Canned<'_> {
    async fn send(&self, _: http::Request<Bytes>) -> Result<Response<Body>> {
        Ok(Response::new(self.0.to_vec().into()))
    }
}

async fn ask(transport: &impl Transport, protocol: Protocol, params: &Params) -> Result<Outcome> {
    let endpoint = Endpoint { url: "http://agent.test", protocol, tenant: "" };
    Ok(call(transport, endpoint, &params.clone().into(), HeaderMap::new()).await?.outcome)
}

async fn received(path: &str, body: &[u8]) -> Option<Params> {
    let agent = Agent::default();
    agent.send(http::Request::post(path).body(Bytes::copy_from_slice(body)).unwrap()).await.unwrap();
    agent.received.into_inner().unwrap().map(|request| request.params)
}

/// What a translation must keep of a message.
fn gist(message: &Message) -> Value {
    let parts: Vec<_> =
        message.parts.iter().map(|part| json!([part.text, part.url, part.data, part.bytes().ok()])).collect();
    json!([message.message_id, message.task_id, message.context_id, message.role, parts])
}

/// Whatever is accepted is passed on in every protocol, and a message arrives as it was.
async fn is_relayed(path: &str, body: &[u8]) -> bool {
    let Some(params) = received(path, body).await else { return false };
    for protocol in Protocol::ALL {
        let agent = Agent::default();
        ask(&agent, protocol, &params).await.err().unwrap();
        let arrived = agent.received.into_inner().unwrap().map(|request| request.params);
        // Protobuf has no exact large numbers.
        if let (Params::Send(sent), Some(Params::Send(arrived)), false) = (&params, arrived, protocol == Protocol::Grpc)
        {
            assert_eq!(gist(&arrived.message), gist(&sent.message), "over {protocol}");
        }
    }
    true
}

#[tokio::test]
async fn requests() {
    fuzz("json-rpc-requests", &split(include_str!("seeds/requests.txt")), async |body| is_relayed("/", body).await)
        .await;

    let parts =
        json!([{"text": "é"}, {"data": {"data": {"a": 1}}}, {"file": {"fileWithBytes": "WVE9PQ==", "name": "a"}}]);
    let message = json!({"messageId": "m", "role": "ROLE_USER", "content": parts});
    let legacy = json!({"request": message, "configuration": {"blocking": true}}).to_string();
    fuzz("rest-0.3-requests", &[legacy], async |body| is_relayed("/v1/message:send", body).await).await;

    let frame = b"\0\0\0\0\x15\x12\x13\x0a\x01m\x20\x01\x2a\x03\x0a\x01a\x2a\x07\x22\x05\x1a\x03abc";
    let check = async |frame: &[u8]| {
        let length = (frame.len().saturating_sub(5) as u32).to_be_bytes();
        let mended = [&[0], &length[..], frame.get(5..).unwrap_or_default()].concat();
        received("/lf.a2a.v1.A2AService/SendMessage", frame).await;
        is_relayed("/lf.a2a.v1.A2AService/SendMessage", &mended).await
    };
    fuzz("grpc-requests", &[frame], check).await;
}

#[tokio::test]
async fn replies() {
    let query = PushQuery { task_id: "t".into(), ..PushQuery::default() };
    let asked =
        [Params::Subscribe("t".to_owned().into()), Params::ListPush(query), Params::GetExtendedCard(Object::new())];
    let check = async |body: &[u8]| {
        let mut is_read = read_notification(body).is_ok();
        for (params, from, to) in asked.iter().flat_map(|params| {
            let pairs =
                [(3, 0), (0, 3), (3, 4), (4, 2), (1, 4)].map(|(from, to)| (Protocol::ALL[from], Protocol::ALL[to]));
            pairs.map(|(from, to)| (params, from, to))
        }) {
            let Ok(outcome) = ask(&Canned(body), from, params).await else { continue };
            is_read |= !matches!(outcome, Outcome::Card(_));
            let relay = Agent { outcome: Some(outcome).into(), ..Agent::default() };
            if let Ok(Outcome::Stream(events)) = ask(&relay, to, params).await {
                assert!(events.count().await <= 1);
            }
        }
        is_read
    };
    fuzz("replies", &split(include_str!("seeds/replies.txt")), check).await;
}

#[tokio::test]
async fn streams_read_alike_wherever_they_are_cut() {
    let events = async |bytes: &[u8], size| {
        let pieces: Vec<_> = bytes.chunks(size).map(|piece| Ok::<_, Infallible>(piece.to_vec())).collect();
        server_sent_events(Body::from_stream(stream::iter(pieces))).map(Result::unwrap).collect::<Vec<_>>().await
    };
    let check = async |bytes: &[u8]| {
        let whole = events(bytes, usize::MAX).await;
        assert_eq!(events(bytes, 1 + bytes.len() % 3).await, whole);
        !whole.is_empty()
    };
    fuzz(
        "streams",
        &[": hi\r\n\r\nid: 1\r\ndata: {\r\ndata:}\r\n\r\nevent: error\rdata: é\r\rretry: 5\ndata: 1"],
        check,
    )
    .await;
}
