//! TLS to PostgreSQL, by libpq's parameters in the URL.

use std::collections::HashMap;
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{Error, Result, pem};

const PARAMETERS: [&str; 4] = ["sslmode", "sslrootcert", "sslcert", "sslkey"];

/// The parameters that the driver does not understand in full.
pub(super) struct Parameters(HashMap<&'static str, String>);

#[derive(Debug)]
struct Verifier {
    /// `None` believes any certificate.
    roots: Option<Roots>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

#[derive(Debug)]
struct Roots {
    certificates: Vec<CertificateDer<'static>>,
    store: RootCertStore,
}

impl Parameters {
    /// Returns them with what is left of the URL.
    pub fn take_from(url: &str) -> (Self, String) {
        let mut taken = HashMap::new();
        let Some((base, query)) = url.rsplit_once('?') else { return (Self(taken), url.into()) };
        let mut left = Vec::new();
        for pair in query.split('&') {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            match PARAMETERS.into_iter().find(|known| *known == name) {
                Some(name) => drop(taken.insert(name, percent_decode_str(value).decode_utf8_lossy().into())),
                None => left.push(pair),
            }
        }
        (Self(taken), format!("{base}?{}", left.join("&")))
    }

    pub fn connector(&self) -> Result<(SslMode, MakeRustlsConnect)> {
        let root_file = self.get("sslrootcert");
        let mode = self.get("sslmode").unwrap_or(if root_file == Some("system") { "verify-full" } else { "prefer" });
        let (ssl_mode, roots) = match (mode, root_file) {
            ("disable", _) => (SslMode::Disable, None),
            ("verify-full", None | Some("system")) => {
                (SslMode::Require, Some(rustls_native_certs::load_native_certs().certs))
            }
            // Anyone can get a certificate for some name from a public authority.
            (_, Some("system")) => return Err(Error::BadUrl("sslrootcert=system takes sslmode=verify-full".into())),
            ("verify-ca", None) => return Err(Error::BadUrl("sslmode=verify-ca takes an sslrootcert".into())),
            ("allow" | "prefer", _) => (SslMode::Prefer, None),
            ("require" | "verify-ca" | "verify-full", file) => (SslMode::Require, file.map(certificates).transpose()?),
            _ => {
                let modes = "disable, allow, prefer, require, verify-ca or verify-full";
                return Err(Error::BadUrl(format!("sslmode must be {modes}")));
            }
        };
        let unusable = |cause| Error::BadUrl(format!("TLS cannot be set up: {cause}"));
        let provider = Arc::new(crypto::aws_lc_rs::default_provider());
        let algorithms = provider.signature_verification_algorithms;
        let builder =
            ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions().map_err(unusable)?;
        let verifier = Verifier { roots: roots.map(Roots::new), checks_name: mode == "verify-full", algorithms };
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let config = match (self.get("sslcert"), self.get("sslkey")) {
            (None, None) => builder.with_no_client_auth(),
            (Some(chain), Some(key_file)) => {
                let key = pem::key(key_file.as_ref()).map_err(Error::BadUrl)?;
                builder.with_client_auth_cert(certificates(chain)?, key).map_err(unusable)?
            }
            _ => return Err(Error::BadUrl("sslcert and sslkey go together".into())),
        };
        Ok((ssl_mode, MakeRustlsConnect::new(config)))
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }
}

impl Roots {
    fn new(certificates: Vec<CertificateDer<'static>>) -> Self {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        Self { certificates, store }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> std::result::Result<ServerCertVerified, rustls::Error> {
        let Some(roots) = &self.roots else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(presented)?;
        // A self-signed certificate is its own root, as PostgreSQL's manual sets it up.
        if !roots.certificates.contains(presented) {
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots.store, intermediates, now, self.algorithms.all)?;
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> std::result::Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn certificates(file: &str) -> Result<Vec<CertificateDer<'static>>> {
    pem::certificates(file.as_ref()).map_err(Error::BadUrl)
}
