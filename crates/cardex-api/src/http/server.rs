//! Accepts connections, and ends them gracefully.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::dispatch;
use crate::{App, ServerSettings};

/// How long a connection may wait for a request's headers. It outlasts the usual 60 seconds of load balancers.
const IDLE_LIMIT: Duration = Duration::from_secs(75);
/// The pause after a failed accept, which mostly means that no file descriptor is free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub struct Server {
    listener: TcpListener,
}

impl Server {
    pub async fn bind(settings: &ServerSettings) -> io::Result<Self> {
        let address = settings.listen;
        if !address.ip().is_loopback() && !settings.open {
            return Err(io::Error::other(format!(
                "listening on {address} would make anyone who can reach it an admin; \
                 listen on 127.0.0.1, or set server.open (CARDEX_SERVER_OPEN=true) if that is what you want"
            )));
        }
        let listener = TcpListener::bind(address).await;
        Ok(Self {
            listener: listener
                .map_err(|error| io::Error::new(error.kind(), format!("cannot listen on {address}: {error}")))?,
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until `stop`, then takes no new work and waits for what is in progress.
    pub async fn serve(self, app: Arc<App>, stop: impl Future<Output = ()>) {
        let mut builder = auto::Builder::new(TokioExecutor::new());
        builder.http1().timer(TokioTimer::new()).header_read_timeout(IDLE_LIMIT);
        builder.http2().timer(TokioTimer::new()).keep_alive_interval(IDLE_LIMIT);
        let (graceful, mut connections, mut stop) = (GracefulShutdown::new(), JoinSet::new(), pin!(stop));
        let mut background = crate::background::start(&app);
        loop {
            app.metrics.connections.set(connections.len() as i64);
            let accepted = tokio::select! {
                accepted = self.listener.accept() => accepted,
                Some(_) = connections.join_next() => continue,
                () = &mut stop => break,
            };
            let Ok((stream, peer)) = accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
            else {
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            // It fails only for a connection that is gone already.
            drop(stream.set_nodelay(true));
            let (app, peer) = (app.clone(), peer.ip().to_canonical());
            let service =
                service_fn(move |request| dispatch::respond(app.clone(), peer, request).map(Ok::<_, Infallible>));
            connections.spawn(graceful.watch(builder.serve_connection(TokioIo::new(stream), service).into_owned()));
        }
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
    }
}
