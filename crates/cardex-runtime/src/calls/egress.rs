//! Carries calls over pooled connections, each of which the guard has allowed.

use std::error::Error as _;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use cardex_a2a::{Body, Operation, Outcome, Params, Reply, Transport};
use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use http::header::{CONTENT_TYPE, LOCATION, USER_AGENT};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, Uri, Version};
use http_body_util::Full;
use hyper::body::{Frame, Incoming};
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tokio::time::{Instant, Sleep};

use super::Target;
use super::errors::of_failure;
use crate::outbound::{Failure, Outbound, parse_address};

/// How often a quiet HTTP/2 connection is tested while a call waits on it.
const PING_INTERVAL: Duration = Duration::from_secs(300);
/// Uvicorn and Node close a connection after five idle seconds, and a message sent at that moment would be lost.
const POOLED_LIMIT: Duration = Duration::from_secs(4);
const OUR_NAME: HeaderValue = HeaderValue::from_static(concat!("cardex/", env!("CARGO_PKG_VERSION")));

type Pool = Client<HttpsConnector<Guarded>, Full<Bytes>>;

pub struct Egress {
    pub(super) outbound: Outbound,
    http: Pool,
    /// Speaks HTTP/2 from the first byte, which the other does only over TLS.
    grpc: Pool,
}

#[derive(Clone)]
struct Guarded(Outbound);

/// A stream's body, which fails once it has been silent for too long.
struct Watched {
    body: Incoming,
    limit: Duration,
    silence: Pin<Box<Sleep>>,
}

impl Egress {
    pub fn new(outbound: Outbound) -> Self {
        let connector = |protocols: &[&str]| {
            let mut tls = outbound.tls().clone();
            tls.alpn_protocols = protocols.iter().map(|name| name.as_bytes().into()).collect();
            HttpsConnector::from((Guarded(outbound.clone()), tls))
        };
        let mut builder = Client::builder(TokioExecutor::new());
        builder.timer(TokioTimer::new()).pool_timer(TokioTimer::new()).http2_keep_alive_interval(PING_INTERVAL);
        let grpc = builder.clone().http2_only(true).build(connector(&["h2"]));
        let http = builder.pool_idle_timeout(POOLED_LIMIT).build(connector(&["h2", "http/1.1"]));
        Self { outbound, http, grpc }
    }

    /// The last stage alone. An agent that cannot stream is asked to answer whole, which becomes a stream of one event.
    pub async fn ask(
        &self,
        target: Target<'_>,
        mut request: cardex_a2a::Request,
        headers: HeaderMap,
    ) -> cardex_a2a::Result<Reply> {
        let wants_stream = request.params.operation().streams();
        request.params = match request.params {
            Params::Stream(send) if !target.streams => Params::Send(send),
            params => params,
        };
        let mut reply = cardex_a2a::call(self, target.endpoint, &request, headers).await?;
        reply.outcome = match reply.outcome {
            Outcome::Sent(event) if wants_stream => Outcome::Stream(stream::iter([Ok(event)]).boxed()),
            outcome => outcome,
        };
        Ok(reply)
    }

    async fn send_once(&self, request: Request<Bytes>) -> Result<Response<Incoming>, Failure> {
        let pool = if request.version() == Version::HTTP_2 { &self.grpc } else { &self.http };
        pool.request(request.map(Full::new)).await.map_err(|error| {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            match error.source().and_then(|cause| cause.downcast_ref::<Failure>()) {
                Some(ours) => ours.clone(),
                None if error.is_connect() => Failure::Unreachable(cause),
                None => Failure::Broken(cause),
            }
        })
    }
}

impl Transport for Egress {
    async fn send(&self, mut request: Request<Bytes>) -> cardex_a2a::Result<Response<Body>> {
        request.headers_mut().entry(USER_AGENT).or_insert(OUR_NAME);
        let asks_grpc_stream = request.version() == Version::HTTP_2
            && request.uri().path().rsplit('/').next().and_then(Operation::of_method).is_some_and(Operation::streams);
        let mut response = self.send_once(request.clone()).await.map_err(of_failure)?;
        if let Some(uri) = with_other_slash(request.uri(), &response) {
            *request.uri_mut() = uri;
            response = Box::pin(self.send_once(request)).await.map_err(of_failure)?;
        }
        if !asks_grpc_stream && !is_event_stream(response.headers()) {
            return Ok(response.map(Body::new));
        }
        let limit = self.outbound.idle_limit();
        Ok(response.map(|body| Body::new(Watched { body, limit, silence: Box::pin(tokio::time::sleep(limit)) })))
    }
}

pub(super) fn is_event_stream(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_TYPE).is_some_and(|stated| stated.as_bytes().starts_with(b"text/event-stream"))
}

/// The one redirect that is followed: to the same path with or without a final slash, as web frameworks send.
/// Only the path of the `Location` is read, so a request and its credentials never go to another place.
fn with_other_slash<B>(asked: &Uri, response: &Response<B>) -> Option<Uri> {
    let keeps_method = matches!(response.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let location: Uri = keeps_method.then(|| response.headers().get(LOCATION))??.to_str().ok()?.parse().ok()?;
    let (old, new) = (asked.path(), location.path());
    if old.strip_suffix('/') != Some(new) && new.strip_suffix('/') != Some(old) {
        return None;
    }
    let mut parts = asked.clone().into_parts();
    parts.path_and_query = Some(asked.query().map_or(new.into(), |query| format!("{new}?{query}")).parse().ok()?);
    Uri::from_parts(parts).ok()
}

impl hyper::body::Body for Watched {
    type Data = Bytes;
    type Error = Failure;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(context) else {
            ready!(self.silence.as_mut().poll(context));
            return Poll::Ready(Some(Err(Failure::TimedOut)));
        };
        if let Some(deadline) = Instant::now().checked_add(self.limit) {
            self.silence.as_mut().reset(deadline);
        }
        Poll::Ready(frame.map(|frame| frame.map_err(|error| Failure::Broken(error.to_string()))))
    }
}

impl tower_service::Service<Uri> for Guarded {
    type Response = TokioIo<TcpStream>;
    type Error = Failure;
    type Future = BoxFuture<'static, Result<Self::Response, Failure>>;

    fn poll_ready(&mut self, _: &mut Context) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        let outbound = self.0.clone();
        Box::pin(async move { outbound.connect(&parse_address(&uri.to_string())?).await.map(TokioIo::new) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_final_slash_is_taken_from_a_redirect() {
        let followed = |status: u16, location: &str| {
            let response = Response::builder().status(status).header(LOCATION, location).body(()).unwrap();
            with_other_slash(&"https://agent.example/a2a?x=1".parse().unwrap(), &response).map(|uri| uri.to_string())
        };
        for location in ["/a2a/", "http://agent.example/a2a/?x=1", "https://other.example/a2a/"] {
            assert_eq!(followed(307, location).as_deref(), Some("https://agent.example/a2a/?x=1"));
        }
        assert_eq!([followed(307, "/other"), followed(307, "/a2a"), followed(302, "/a2a/")], [None, None, None]);
    }
}
