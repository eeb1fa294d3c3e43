//! Carries A2A requests through the guarded client.

use std::error::Error as _;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use cardex_a2a::{Body, Transport};
use futures_util::future::BoxFuture;
use http::{Request, Response, Uri, Version};
use http_body_util::Full;
use hyper_rustls::HttpsConnector;
use hyper_util::client::legacy::Client;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use url::Url;

use super::errors::of_failure;
use crate::outbound::{Failure, Outbound};

/// How often a quiet gRPC connection is tested while a call waits on it.
const PING_INTERVAL: Duration = Duration::from_secs(300);

pub struct Egress {
    outbound: Outbound,
    /// Speaks HTTP/2 from the first byte, which the other client does only over TLS.
    grpc: Client<HttpsConnector<Guarded>, Full<Bytes>>,
}

#[derive(Clone)]
struct Guarded(Outbound);

impl Egress {
    pub fn new(outbound: Outbound) -> Self {
        let mut tls = outbound.tls().clone();
        tls.alpn_protocols = vec![b"h2".into()];
        let grpc = Client::builder(TokioExecutor::new())
            .http2_only(true)
            .timer(TokioTimer::new())
            .pool_timer(TokioTimer::new())
            .http2_keep_alive_interval(PING_INTERVAL)
            .build(HttpsConnector::from((Guarded(outbound.clone()), tls)));
        Self { outbound, grpc }
    }

    async fn send_http(&self, request: Request<Bytes>) -> Result<Response<Body>, Failure> {
        let (head, body) = request.into_parts();
        let request = self.outbound.request(head.method, &url_of(&head.uri)?)?.headers(head.headers).body(body);
        Ok(Response::from(self.outbound.send(request).await?).map(Body::new))
    }

    async fn send_grpc(&self, request: Request<Bytes>) -> Result<Response<Body>, Failure> {
        let response = self.grpc.request(request.map(Full::new)).await.map_err(|error| {
            let cause = error.source().map_or_else(|| error.to_string(), ToString::to_string);
            match error.source().and_then(|cause| cause.downcast_ref::<Failure>()) {
                Some(ours) => ours.clone(),
                None if error.is_connect() => Failure::Unreachable(cause),
                None => Failure::Broken(cause),
            }
        })?;
        Ok(response.map(Body::new))
    }
}

impl Transport for Egress {
    async fn send(&self, request: Request<Bytes>) -> cardex_a2a::Result<Response<Body>> {
        let is_grpc = request.version() == Version::HTTP_2;
        if is_grpc { self.send_grpc(request).await } else { self.send_http(request).await }.map_err(of_failure)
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
        Box::pin(async move { outbound.connect(&url_of(&uri)?).await.map(TokioIo::new) })
    }
}

fn url_of(uri: &Uri) -> Result<Url, Failure> {
    uri.to_string().parse().map_err(|error| Failure::Refused(format!("the address is no URL: {error}")))
}
