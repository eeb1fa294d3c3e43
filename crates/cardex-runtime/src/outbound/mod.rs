//! The one way out: an HTTP client and a TCP connector that go only where the operator allows.
//!
//! [`Outbound::fetch`] reads a whole reply within a size, [`Outbound::send`] leaves the body to be streamed,
//! [`Outbound::client_for`] serves libraries that want a `reqwest::Client`, and [`Outbound::connect`] serves calls to agents.

mod failure;
mod guard;
mod redirect;
mod settings;
mod tls;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
pub use failure::Failure;
use guard::Guard;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, Request, RequestBuilder, Response, StatusCode};
pub use settings::OutboundSettings;
use tokio::net::TcpStream;
use tower_service::Service;
use url::Url;

/// Cheap to clone; clones share their connections.
#[derive(Clone)]
pub struct Outbound(Arc<Shared>);

struct Shared {
    guard: Guard,
    direct: Client,
    proxy: Option<(Matcher, Client)>,
    tls: rustls::ClientConfig,
    connect_limit: Duration,
    time_limit: Duration,
    idle_limit: Duration,
}

/// A whole reply, of any status.
#[derive(Debug)]
pub struct Fetched {
    /// Where it came from, after any redirect.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Outbound {
    /// `allow_private` opens loopback and the private ranges, for a server that only its own machine can reach.
    pub fn new(settings: &OutboundSettings, allow_private: bool) -> cardex_catalog::Result<Self> {
        let unusable = |cause: String| cardex_catalog::Error::bad_request(format!("[outbound] is unusable: {cause}"));
        let guard = Guard::new(&settings.allowed_ranges, allow_private);
        let tls = tls::config(settings).map_err(unusable)?;
        let connect_limit = Duration::from_secs(settings.connect_seconds);
        let idle_limit = Duration::from_secs(settings.idle_seconds);
        let builder = || {
            let mut tls = tls.clone();
            tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
            Client::builder()
                .user_agent(concat!("cardex/", env!("CARGO_PKG_VERSION")))
                .tls_backend_preconfigured(tls)
                .redirect(redirect::within_origin())
                .referer(false)
                .connect_timeout(connect_limit)
                .read_timeout(idle_limit)
                .no_proxy()
        };
        let failed = |error: reqwest::Error| unusable(error.without_url().to_string());
        let through = |url: &Url| {
            let matcher = Matcher::builder().all(url.as_str()).no(settings.no_proxy.join(",")).build_strict();
            let matcher = matcher.ok().filter(|_| url.scheme() == "http");
            let matcher = matcher.ok_or_else(|| unusable("the proxy is an http:// URL".into()))?;
            reqwest::Proxy::all(url.clone())
                .and_then(|proxy| builder().proxy(proxy).build())
                .map(|client| (matcher, client))
                .map_err(failed)
        };
        let proxy = settings.proxy.as_ref().map(through).transpose()?;
        let direct = builder().dns_resolver(guard.clone()).build().map_err(failed)?;
        let time_limit = Duration::from_secs(settings.timeout_seconds);
        Ok(Self(Arc::new(Shared { guard, direct, proxy, tls, connect_limit, time_limit, idle_limit })))
    }

    /// Refuses what can be told from the URL alone. A name is checked when it is resolved, at each connection.
    pub fn check(&self, url: &Url) -> Result<(), Failure> {
        self.0.guard.check_url(url)
    }

    /// Starts a request, to be handed to [`Self::fetch`] or [`Self::send`].
    pub fn request(&self, method: Method, url: &Url) -> Result<RequestBuilder, Failure> {
        self.check(url)?;
        Ok(self.0.direct.request(method, url.clone()))
    }

    /// The body of a GET that must succeed.
    pub async fn get(&self, url: &Url, byte_limit: usize) -> Result<Bytes, Failure> {
        self.fetch(self.request(Method::GET, url)?, byte_limit).await?.success()
    }

    /// The whole reply, within the request's own timeout, or else `outbound.timeout_seconds`.
    pub async fn fetch(&self, request: RequestBuilder, byte_limit: usize) -> Result<Fetched, Failure> {
        let request = request.build()?;
        let time_limit = request.timeout().copied().unwrap_or(self.0.time_limit);
        let exchange = async { Fetched::read(self.execute(request).await?, byte_limit).await };
        tokio::time::timeout(time_limit, exchange).await.map_err(|_| Failure::TimedOut)?
    }

    /// Returns with the headers. The body may go on for as long as it is never silent for `outbound.idle_seconds`.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        self.execute(request.build()?).await
    }

    /// A client for this URL's origin and no other, from which it follows no redirect away.
    pub async fn client_for(&self, url: &Url) -> Result<&Client, Failure> {
        Ok(self.proxy_for(url).await?.map_or(&self.0.direct, |(_, client)| client))
    }

    /// A TCP connection to the URL's host and port, through the proxy if there is one.
    pub async fn connect(&self, url: &Url) -> Result<TcpStream, Failure> {
        let connecting = async {
            let Some((proxy, _)) = self.proxy_for(url).await? else {
                return TcpStream::connect(&*self.addresses(url).await?).await.map_err(Failure::unreachable);
            };
            let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
            if let Some(credentials) = proxy.basic_auth() {
                tunnel = tunnel.with_auth(credentials.clone());
            }
            let port = url.port_or_known_default().unwrap_or_default();
            let target = format!("{}://{}:{port}", url.scheme(), url.host_str().unwrap_or_default());
            let stream = tunnel.call(target.parse().map_err(Failure::unreachable)?).await;
            Ok(stream.map_err(Failure::unreachable)?.into_inner())
        };
        let timed = tokio::time::timeout(self.0.connect_limit, connecting).await;
        let stream = timed.map_err(|_| Failure::unreachable("connecting took too long"))??;
        stream.set_nodelay(true).map_err(Failure::unreachable)?;
        Ok(stream)
    }

    /// The trusted CAs and the client certificate, for TLS over [`Self::connect`]. It names no ALPN protocol.
    pub fn tls(&self) -> &rustls::ClientConfig {
        &self.0.tls
    }

    /// How long a stream over [`Self::connect`] may be silent.
    pub fn idle_limit(&self) -> Duration {
        self.0.idle_limit
    }

    async fn execute(&self, mut request: Request) -> Result<Response, Failure> {
        for _ in 0..=redirect::LIMIT {
            let onward = redirect::Onward::of(&request);
            let response = self.client_for(request.url()).await?.execute(request).await?;
            match onward.and_then(|onward| onward.after(&response)) {
                Some(next) => request = next?,
                None => return Ok(response),
            }
        }
        Err(redirect::too_many())
    }

    async fn addresses(&self, url: &Url) -> Result<Vec<SocketAddr>, Failure> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        self.0.guard.lookup(host, url.port_or_known_default().unwrap_or_default()).await
    }

    /// Checks the URL too. A proxy resolves names itself, so they are looked up here first;
    /// one that only the proxy can resolve is left to the proxy's own rules.
    async fn proxy_for(&self, url: &Url) -> Result<Option<(Intercept, &Client)>, Failure> {
        self.check(url)?;
        let Some((matcher, client)) = &self.0.proxy else { return Ok(None) };
        let origin = url.origin().ascii_serialization().parse().map_err(Failure::unreachable)?;
        let Some(proxy) = matcher.intercept(&origin) else { return Ok(None) };
        match self.addresses(url).await {
            Err(refusal @ Failure::Refused(_)) => Err(refusal),
            _ => Ok(Some((proxy, client))),
        }
    }
}

impl Fetched {
    /// Reads the rest of a reply, unless it is longer than `byte_limit`.
    pub async fn read(mut response: Response, byte_limit: usize) -> Result<Self, Failure> {
        if response.content_length().is_some_and(|length| length > byte_limit as u64) {
            return Err(Failure::TooLarge(byte_limit));
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            if body.len() + chunk.len() > byte_limit {
                return Err(Failure::TooLarge(byte_limit));
            }
            body.extend_from_slice(&chunk);
        }
        let headers = std::mem::take(response.headers_mut());
        Ok(Self { url: response.url().clone(), status: response.status(), headers, body: body.into() })
    }

    /// The body, if the status is 2xx.
    pub fn success(self) -> Result<Bytes, Failure> {
        if self.status.is_success() { Ok(self.body) } else { Err(Failure::Status(self.status)) }
    }
}

pub(crate) fn parse_address(text: &str) -> Result<Url, Failure> {
    text.parse().map_err(|error| Failure::Refused(format!("the address is no URL: {error}")))
}

/// The URL as it is kept for later requests.
pub(crate) fn storable(mut url: Url) -> Result<Url, &'static str> {
    if !url.username().is_empty() || url.password().is_some() {
        return Err("the URL is stored, so it may hold no user or password");
    }
    url.set_fragment(None);
    Ok(url)
}
