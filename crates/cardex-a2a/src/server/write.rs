//! Writes replies, streams and errors in the client's binding and version.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use http::{HeaderValue, Response};
use http_body_util::StreamBody;
use hyper::body::Frame;
use serde::Serialize;
use serde_json::Value;

use crate::binding::{JSON, grpc, json_rpc, rest, to_text, to_tree};
use crate::error::REFUSED;
use crate::legacy::down::Down;
use crate::{Binding, Error, Event, Events, Operation, Outcome, Protocol, Reply, Result};

/// A quiet stream gets a comment this often, so that proxies keep it open and a lost client is noticed.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(super) struct Writer {
    pub protocol: Protocol,
    /// Of the JSON-RPC request.
    pub id: Value,
    pub media_type: &'static str,
}

impl Writer {
    pub fn new(protocol: Protocol) -> Self {
        Self { protocol, id: Value::Null, media_type: if protocol == Protocol::Grpc { grpc::MEDIA_TYPE } else { JSON } }
    }

    pub fn reply(self, operation: Operation, reply: Reply) -> Response<Body> {
        let protocol = self.protocol;
        let mut response = match reply.outcome {
            Outcome::Stream(events) => self.stream(events),
            outcome => match self.result(operation, &outcome) {
                Ok(bytes) if protocol == Protocol::Grpc => {
                    let frames = [Frame::data(Bytes::from(bytes)), Frame::trailers(grpc::write_status(None))];
                    typed(self.media_type, framed(stream::iter(frames)))
                }
                Ok(bytes) => typed(self.media_type, bytes.into()),
                Err(error) => self.refuse(&error),
            },
        };
        response.headers_mut().extend(reply.extensions.map(|uris| (protocol.extensions_header(), uris)));
        response
    }

    pub fn refuse(&self, error: &Error) -> Response<Body> {
        let binding = self.protocol.binding();
        let mut response =
            typed(self.media_type, if binding == Binding::Grpc { Body::empty() } else { self.error(error).into() });
        match binding {
            Binding::Grpc => response.headers_mut().extend(grpc::write_status(Some(error))),
            Binding::JsonRpc if error.kind.codes().json_rpc != REFUSED => {}
            Binding::JsonRpc if matches!(error.kind, crate::ErrorKind::Other(_)) => {}
            _ => *response.status_mut() = error.kind.status(),
        }
        response.headers_mut().extend(error.seconds_to_wait().map(|seconds| (RETRY_AFTER, seconds.into())));
        response
    }

    fn result(&self, operation: Operation, result: &impl Serialize) -> Result<Vec<u8>> {
        let downgraded = || {
            let mut tree = to_tree(result);
            Down(self.protocol).result(operation, &mut tree);
            tree
        };
        Ok(match self.protocol {
            Protocol::JsonRpc => json_rpc::write_result(&self.id, result),
            Protocol::JsonRpc03 => json_rpc::write_result(&self.id, &downgraded()),
            Protocol::Rest => to_text(result),
            Protocol::Rest03 => to_text(&downgraded()),
            Protocol::Grpc => grpc::write(operation.names().messages.1, result).map_err(Error::bad_reply)?,
        })
    }

    fn error(&self, error: &Error) -> Vec<u8> {
        match self.protocol.binding() {
            Binding::JsonRpc => json_rpc::write_error(&self.id, error),
            _ => rest::write_error(self.protocol, error),
        }
    }

    fn stream(self, events: Events) -> Response<Body> {
        let media_type = if self.protocol == Protocol::Grpc { grpc::MEDIA_TYPE } else { "text/event-stream" };
        let frames = stream::unfold(Some((self, events)), |state| async {
            let (writer, mut events) = state?;
            let (frame, goes_on) = writer.next_frame(&mut events).await?;
            Some((frame, goes_on.then_some((writer, events))))
        });
        let mut response = typed(media_type, framed(frames));
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        // Without this, nginx in front holds events back.
        response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
        response
    }

    /// The next frame, and whether more may follow it.
    async fn next_frame(&self, events: &mut Events) -> Option<(Frame<Bytes>, bool)> {
        if self.protocol == Protocol::Grpc {
            return Some(match events.next().await.map(|event| self.result(Operation::Stream, &event?)) {
                Some(Ok(bytes)) => (Frame::data(bytes.into()), true),
                end => (Frame::trailers(grpc::write_status(end.and_then(Result::err).as_ref())), false),
            });
        }
        let Ok(event) = tokio::time::timeout(KEEP_ALIVE, events.next()).await else {
            return Some((Frame::data(Bytes::from_static(b":\n\n")), true));
        };
        let event = event?;
        // In 0.3 nothing follows the event that is marked as final.
        let is_final = matches!(&event, Ok(Event::StatusUpdate(update)) if update.status.state.is_settled());
        let (start, data, goes_on) = match event.and_then(|event| self.result(Operation::Stream, &event)) {
            Ok(data) => ("data: ", data, !(is_final && self.protocol.is_legacy())),
            Err(error) if self.protocol.binding() == Binding::Rest => {
                ("event: error\ndata: ", self.error(&error), false)
            }
            Err(error) => ("data: ", self.error(&error), false),
        };
        Some((Frame::data([start.as_bytes(), &data, b"\n\n"].concat().into()), goes_on))
    }
}

fn framed(frames: impl stream::Stream<Item = Frame<Bytes>> + Send + 'static) -> Body {
    Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>)))
}

fn typed(media_type: &'static str, body: Body) -> Response<Body> {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}
