//! Accepts connections, and ends them gracefully.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::{Error, ErrorKind};
use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::impatient::Impatient;
use super::tls::{Tls, Wire};
use super::{OverloadSettings, dispatch, overload};
use crate::{App, ServerSettings};

/// How long a connection may wait for a request's headers. It outlasts the usual 60 seconds of load balancers.
const IDLE_LIMIT: Duration = Duration::from_secs(75);
/// The pause after a failed accept, which mostly means that no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// How many connections may be hearing at once that they are not served, and for how long each.
const TURNED_AWAY_LIMIT: usize = 1024;
const TURN_AWAY_LIMIT: Duration = Duration::from_secs(2);
const LAST_WRITE_LIMIT: Duration = Duration::from_secs(2);

pub struct Server {
    listener: TcpListener,
    tls: Option<Arc<Tls>>,
}

impl Server {
    pub async fn bind(settings: &ServerSettings) -> io::Result<Self> {
        super::cors::check(settings)?;
        let address = settings.listen;
        let listener = TcpListener::bind(address).await;
        Ok(Self {
            tls: Tls::new(settings)?,
            listener: listener
                .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))?,
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Says "alive, but not ready" until `loading` ends.
    pub async fn while_loading<T>(&self, limits: &OverloadSettings, loading: impl Future<Output = T>) -> T {
        self.accept(None, limits, &GracefulShutdown::new(), loading).await.0
    }

    /// Serves until `stop`, then takes no new work and waits for what is in progress.
    pub async fn serve(self, app: Arc<App>, stop: impl Future<Output = ()>) {
        self.own_url(&app.settings.server).inspect(|url| app.pipeline.set_own_url(url));
        let (graceful, mut background) = (GracefulShutdown::new(), crate::background::start(&app));
        let ((), mut connections) = self.accept(Some(&app), &app.settings.overload, &graceful, stop).await;
        drop(self.listener);
        app.stop.request();
        let patience = Duration::from_secs(app.settings.server.shutdown_seconds);
        let finished = async {
            graceful.shutdown().await;
            while background.join_next().await.is_some() {}
        };
        if tokio::time::timeout(patience, finished).await.is_err() {
            tracing::warn!("ending the requests and jobs that are still in progress");
        }
        connections.shutdown().await;
        if !matches!(tokio::time::timeout(LAST_WRITE_LIMIT, app.pipeline.store_last_calls()).await, Ok(Ok(()))) {
            tracing::warn!("the last calls were not recorded");
        }
    }

    /// Where others reach this server, if that is known without a request.
    fn own_url(&self, settings: &ServerSettings) -> Option<String> {
        let local = self.address().ok().filter(|address| address.ip().is_loopback());
        let public = settings.public_url.as_ref().map(ToString::to_string);
        public.or_else(|| local.map(|address| format!("{}://{address}", settings.scheme())))
    }

    /// Returns with the connections that are still open.
    async fn accept<T>(
        &self,
        app: Option<&Arc<App>>,
        limits: &OverloadSettings,
        graceful: &GracefulShutdown,
        until: impl Future<Output = T>,
    ) -> (T, JoinSet<()>) {
        let mut builder = auto::Builder::new(TokioExecutor::new());
        builder.http1().timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT);
        builder.http2().timer(TokioTimer::new()).keep_alive_interval(IDLE_LIMIT);
        let (mut connections, mut turned_away, mut until) = (JoinSet::new(), JoinSet::new(), pin!(until));
        loop {
            app.inspect(|app| _ = app.metrics.connections.set(connections.len() as i64));
            let accepted = tokio::select! {
                accepted = self.listener.accept(), if turned_away.len() < TURNED_AWAY_LIMIT => accepted,
                Some(_) = connections.join_next() => continue,
                Some(_) = turned_away.join_next() => continue,
                output = &mut until => {
                    turned_away.detach_all();
                    return (output, connections);
                }
            };
            let Ok((stream, peer)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
            else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            // It fails only for a connection that is gone already.
            drop(stream.set_nodelay(true));
            let stream = Wire::new(stream, self.tls.as_ref());
            let stream = TokioIo::new(Impatient::new(stream, limits.patience()));
            let served_by = match app {
                None => Err(Error::new(ErrorKind::Unavailable, "the catalog is still loading")),
                Some(_) if connections.len() >= limits.connections => Err(overload::overloaded("connections")),
                Some(app) => Ok(app.clone()),
            };
            let (is_served, peer) = (served_by.is_ok(), peer.ip().to_canonical());
            let service = service_fn(move |request| {
                let response = match &served_by {
                    Ok(app) => dispatch::respond(app.clone(), peer, request).left_future(),
                    Err(why) => std::future::ready(overload::turn_away(&request, why)).right_future(),
                };
                response.map(Ok::<_, Infallible>)
            });
            let connection = graceful.watch(builder.serve_connection(stream, service).into_owned());
            match is_served {
                true => connections.spawn(connection.map(drop)),
                false => turned_away.spawn(tokio::time::timeout(TURN_AWAY_LIMIT, connection).map(drop)),
            };
        }
    }
}
