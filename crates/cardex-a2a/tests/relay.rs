//! A client and a server joined in memory, with the bytes between them cut at random places.

use std::convert::Infallible;
use std::sync::Mutex;

use bytes::Bytes;
use cardex_a2a::*;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, Response};
use http_body_util::{BodyStream, StreamBody};
use hyper::body::Frame;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

/// Keeps the request, sends its message back, and then fails.
#[derive(Default)]
struct Mirror(Mutex<Option<Request>>);

/// Answers anything with these bytes.
struct Canned(&'static str, Bytes);

impl Handler for Mirror {
    async fn handle(&self, request: Request, _: Protocol) -> Result<Reply> {
        let Params::Stream(send) = self.0.lock().unwrap().insert(request.clone()).params.clone() else { panic!() };
        let events = [Ok(Event::Message(send.message)), Err(Error::new(ErrorKind::TaskNotCancelable, "100% föhn\n"))];
        Ok(Reply { outcome: Outcome::Stream(stream::iter(events).boxed()), extensions: request.extensions })
    }
}

impl Transport for Mirror {
    async fn send(&self, request: http::Request<Bytes>) -> Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let size = 1 + body.len() % 7;
        Ok(serve(self, &head, head.uri.path(), body).await.map(|body| cut(body, size)))
    }
}

impl Transport for Canned {
    async fn send(&self, _: http::Request<Bytes>) -> Result<Response<Body>> {
        let body = cut(self.1.clone().into(), 1 + self.1.len() / 1000);
        Ok(Response::builder().header("content-type", self.0).body(body).unwrap())
    }
}

fn cut(body: Body, size: usize) -> Body {
    let pieces = BodyStream::new(body).flat_map(move |frame| {
        stream::iter(match frame.unwrap().into_data() {
            Ok(bytes) => bytes.chunks(size).map(|piece| Frame::data(bytes.slice_ref(piece))).collect(),
            Err(trailers) => vec![trailers],
        })
    });
    Body::new(StreamBody::new(pieces.map(Ok::<_, Infallible>)))
}

fn random_part(random: &mut StdRng) -> Part {
    let mut text = || {
        (0..random.random_range(0..9)).map(|_| ['a', '=', '\n', '"', 'é', '🙂'][random.random_range(0..6)]).collect()
    };
    let (name, other): (String, String) = (text(), text());
    let part = match random.random_range(0..4) {
        0 => Part::text(other),
        1 => Part { media_type: "a/b".into(), ..Part::file(name, other.as_bytes()) },
        2 => Part { url: Some(other), filename: name, ..Part::default() },
        _ => Part::data(
            json!([null, 7, -0.5, other, [{}], {}, {"data": {"value": 1}}])[random.random_range(0..7)].clone(),
        ),
    };
    Part { metadata: json!({"kind": "mine"}).as_object().filter(|_| random.random()).cloned(), ..part }
}

async fn stream_over(transport: &impl Transport, protocol: Protocol, request: &Request) -> Result<(Events, Reply)> {
    let endpoint = Endpoint { url: "http://agent.test", protocol, tenant: &request.tenant };
    let mut reply = call(transport, endpoint, request, HeaderMap::new()).await?;
    let Outcome::Stream(events) = std::mem::replace(&mut reply.outcome, Outcome::Deleted {}) else { panic!() };
    Ok((events, reply))
}

#[tokio::test]
async fn messages_and_errors_survive_every_protocol() {
    let (mirror, mut random) = (Mirror::default(), StdRng::seed_from_u64(7));
    for protocol in Protocol::ALL.into_iter().cycle().take(200) {
        let mut message = Message::new(Role::User, (0..3).map(|_| random_part(&mut random)).collect());
        if !matches!(protocol, Protocol::Grpc | Protocol::Rest03) {
            message.unknown.insert("future".into(), json!([1]));
            message.parts[0].unknown.insert("future".into(), json!({"a": null}));
        }
        let mut send = SendRequest::from(message.clone());
        send.configuration.return_immediately = random.random();
        let tenant = if matches!(protocol, Protocol::Grpc | Protocol::JsonRpc) { "a/b" } else { "" }.into();
        let request = Request { params: Params::Stream(send), tenant, extensions: "urn:a,urn:b".parse().ok() };

        let (mut events, reply) = stream_over(&mirror, protocol, &request).await.unwrap();
        assert_eq!(mirror.0.lock().unwrap().as_ref(), Some(&request), "{protocol}");
        assert_eq!(reply.extensions, request.extensions);
        assert_eq!(events.next().await, Some(Ok(Event::Message(message))), "{protocol}");
        let error = events.try_next().await.unwrap_err();
        assert_eq!((error.kind, &*error.message), (ErrorKind::TaskNotCancelable, "100% föhn\n"), "{protocol}");
        assert_eq!(events.next().await, None);
    }
}

/// What arrives of a message that is sent with these fields.
async fn arrival(protocol: Protocol, fields: serde_json::Value) -> Message {
    let (mirror, message) = (Mirror::default(), serde_json::from_value(fields).unwrap());
    let message = Message { message_id: "m".into(), role: Role::User, ..message };
    let (mut events, _) = stream_over(&mirror, protocol, &Params::Stream(message.into()).into()).await.unwrap();
    let Some(Ok(Event::Message(message))) = events.next().await else { panic!() };
    message
}

#[tokio::test]
async fn a_file_in_any_base64_reaches_0_3_in_the_standard_one() {
    for protocol in [Protocol::JsonRpc03, Protocol::Rest03] {
        let message = arrival(protocol, json!({"parts": [{"raw": "YQ"}, {"raw": "-_8="}]})).await;
        assert_eq!(json!(message.parts), json!([{"raw": "YQ=="}, {"raw": "+/8="}]), "{protocol}");
    }
}

#[tokio::test]
async fn fields_that_look_like_those_of_0_3_replace_nothing() {
    let message = arrival(Protocol::JsonRpc03, json!({"parts": [{"text": "a"}], "content": [{"text": "b"}]})).await;
    assert_eq!((message.parts, &message.unknown["content"]), (vec![Part::text("a")], &json!([{"text": "b"}])));
    for (data, mark) in [(json!({"value": 1}), false), (json!({"value": 1}), true), (json!({"a": 1}), true)] {
        let parts = json!([{"data": data, "metadata": {"data_part_compat": mark}}]);
        assert_eq!(arrival(Protocol::JsonRpc03, json!({"parts": parts})).await.parts[0].data, Some(data));
    }
}

#[tokio::test]
async fn events_are_read_whatever_ends_their_lines() {
    let text = ": hello\r\n\r\nid: 1\r\ndata: {\"task\":\r\ndata:{\"id\": \"a\"}}\r\n\r\ndata: {\"task\": {\"id\": \"b\"}}\r\rdata: {\"task\": {\"id\": \"c\"}}";
    let request = Params::Subscribe("a".to_owned().into()).into();
    let (events, _) = stream_over(&Canned("text/event-stream", text.into()), Protocol::Rest, &request).await.unwrap();
    let expected = ["a", "b", "c"].map(|id| Event::Task(Task { id: id.into(), ..Task::default() }));
    assert_eq!(events.try_collect::<Vec<_>>().await.unwrap(), expected);
}

#[tokio::test]
async fn rubbish_is_refused_and_not_repeated() {
    let request = Params::Subscribe("a".to_owned().into()).into();
    for body in ["secret".into(), r#""secret""#.into(), r#"{"task": "secret"}"#.into(), "s".repeat(MESSAGE_LIMIT + 1)] {
        let canned = Canned("application/json", body.into());
        for protocol in Protocol::ALL.into_iter().filter(|protocol| *protocol != Protocol::Grpc) {
            let error = stream_over(&canned, protocol, &request).await.err().unwrap();
            assert!(error.kind == ErrorKind::InvalidAgentResponse && !error.message.contains("secret"), "{error}");
        }
    }
}

#[test]
fn no_spelling_of_a_known_field_passes_as_unknown() {
    let message: Message =
        serde_json::from_value(json!({"task_id": "t", "ContextID": "c", "role": 1, "parts": null})).unwrap();
    assert_eq!(json!(message), json!({"taskId": "t", "contextId": "c", "role": "ROLE_USER"}));
}

#[test]
fn a_card_goes_from_0_3_to_1_0_and_back() {
    let legacy = json!({
        "protocolVersion": "0.3.0", "url": "https://a.example", "preferredTransport": "JSONRPC",
        "supportsAuthenticatedExtendedCard": true, "capabilities": {}, "security": [{"key": ["read"]}],
        "securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "K"}},
    });
    let mut card = legacy.clone();
    card::upgrade(&mut card);
    let current = json!({
        "supportedInterfaces": [{"url": "https://a.example", "protocolBinding": "JSONRPC", "protocolVersion": "0.3.0"}],
        "capabilities": {"extendedAgentCard": true}, "securityRequirements": [{"schemes": {"key": {"list": ["read"]}}}],
        "securitySchemes": {"key": {"apiKeySecurityScheme": {"location": "header", "name": "K"}}},
    });
    assert_eq!(card, current);
    card::merge_legacy(&mut card);
    for place in [
        "/url",
        "/security",
        "/supportsAuthenticatedExtendedCard",
        "/securitySchemes/key/in",
        "/securitySchemes/key/type",
    ] {
        assert_eq!(card.pointer(place), legacy.pointer(place));
    }
}
