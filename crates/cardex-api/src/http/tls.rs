//! TLS for the listener, from certificate files that may be replaced while it runs.

use std::io::{self, IoSlice};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use cardex_runtime::pem;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs::default_provider;
use tokio_rustls::server::TlsStream;
use tokio_rustls::{Accept, TlsAcceptor};

use crate::ServerSettings;

const RELOAD_INTERVAL: Duration = Duration::from_secs(60);

pub(super) struct Tls {
    chain: PathBuf,
    key: PathBuf,
    /// With when the files are to be read again.
    current: Mutex<(Arc<ServerConfig>, Instant)>,
}

/// A connection whose handshake, if it has one, happens on first use, and so under the same time limits as the rest.
pub(super) enum Wire {
    Plain(TcpStream),
    Greeting(Box<Accept<TcpStream>>),
    Secure(Box<TlsStream<TcpStream>>),
    Failed,
}

trait Stream: AsyncRead + AsyncWrite + Unpin {}

impl<T: AsyncRead + AsyncWrite + Unpin> Stream for T {}

impl Tls {
    /// `None` if TLS is off.
    pub fn new(settings: &ServerSettings) -> io::Result<Option<Arc<Self>>> {
        let (chain, key) = match (settings.tls_certificate.clone(), settings.tls_key.clone()) {
            (None, None) => return Ok(None),
            (None, Some(_)) => return Err(io::Error::other("server.tls_key needs server.tls_certificate")),
            (Some(chain), key) => (chain.clone(), key.unwrap_or(chain)),
        };
        let current = Mutex::new((load(&chain, &key).map_err(io::Error::other)?, Instant::now() + RELOAD_INTERVAL));
        Ok(Some(Arc::new(Self { chain, key, current })))
    }

    fn config(self: &Arc<Self>) -> Arc<ServerConfig> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        if Instant::now() >= current.1 {
            current.1 = Instant::now() + RELOAD_INTERVAL;
            let tls = self.clone();
            tokio::task::spawn_blocking(move || match load(&tls.chain, &tls.key) {
                Ok(config) => tls.current.lock().unwrap_or_else(PoisonError::into_inner).0 = config,
                Err(cause) => tracing::warn!(cause, "keeping the certificate that was read before"),
            });
        }
        current.0.clone()
    }
}

fn load(chain: &Path, key: &Path) -> Result<Arc<ServerConfig>, String> {
    let (certificates, key) = (pem::certificates(chain)?, pem::key(key)?);
    let builder = ServerConfig::builder_with_provider(default_provider().into()).with_safe_default_protocol_versions();
    let config = builder.and_then(|builder| builder.with_no_client_auth().with_single_cert(certificates, key));
    let mut config = config.map_err(|error| format!("{} cannot be used with its key: {error}", chain.display()))?;
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config))
}

impl Wire {
    pub fn new(stream: TcpStream, tls: Option<&Arc<Tls>>) -> Self {
        match tls {
            Some(tls) => Self::Greeting(Box::new(TlsAcceptor::from(tls.config()).accept(stream))),
            None => Self::Plain(stream),
        }
    }

    fn stream(&mut self, context: &mut Context) -> Poll<io::Result<Pin<&mut dyn Stream>>> {
        if let Self::Greeting(handshake) = self {
            *self =
                ready!(Pin::new(handshake).poll(context)).map_or(Self::Failed, |stream| Self::Secure(stream.into()));
        }
        Poll::Ready(match self {
            Self::Plain(stream) => Ok(Pin::new(stream)),
            Self::Secure(stream) => Ok(Pin::new(stream)),
            Self::Greeting(_) | Self::Failed => Err(io::ErrorKind::ConnectionAborted.into()),
        })
    }
}

impl AsyncRead for Wire {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        ready!(self.get_mut().stream(context))?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Wire {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        ready!(self.get_mut().stream(context))?.poll_write(context, bytes)
    }

    fn poll_write_vectored(self: Pin<&mut Self>, context: &mut Context, parts: &[IoSlice]) -> Poll<io::Result<usize>> {
        ready!(self.get_mut().stream(context))?.poll_write_vectored(context, parts)
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        ready!(self.get_mut().stream(context))?.poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        ready!(self.get_mut().stream(context))?.poll_shutdown(context)
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    /// Writes a new key with its certificate, and returns how [`served`] shows that.
    fn issue(file: &Path) -> String {
        let request = "req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout -";
        std::fs::write(file, Command::new("openssl").args(request.split(' ')).output().unwrap().stdout).unwrap();
        hex::encode(&pem::certificates(file).unwrap()[0])
    }

    /// What a connection gets once the files have been read again.
    fn served(tls: &Arc<Tls>) -> String {
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        tls.current.lock().unwrap().1 = Instant::now();
        runtime.block_on(async { tls.config() });
        cardex_testkit::eventually("the files are read", || Arc::strong_count(tls) == 1);
        format!("{:?}", tls.config().cert_resolver)
    }

    #[test]
    fn a_new_certificate_is_taken_up_and_a_broken_one_is_not() {
        if Command::new("openssl").arg("version").output().is_err() {
            return eprintln!("skipped: openssl is not installed");
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        let first = issue(file.path());
        let settings = ServerSettings { tls_certificate: Some(file.path().into()), ..ServerSettings::default() };
        let tls = Tls::new(&settings).unwrap().unwrap();
        std::fs::write(&file, "half-written").unwrap();
        assert!(served(&tls).contains(&first));
        let second = issue(file.path());
        assert!(served(&tls).contains(&second));
    }
}
