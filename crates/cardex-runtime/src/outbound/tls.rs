//! Whom the client trusts, and how it proves who it is.

use std::sync::LazyLock;

use rustls::{ClientConfig, RootCertStore};

use super::OutboundSettings;
use crate::pem;

static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

pub(super) fn config(settings: &OutboundSettings) -> Result<ClientConfig, String> {
    let mut roots = SYSTEM_ROOTS.clone();
    for file in &settings.ca_files {
        for certificate in pem::certificates(file)? {
            roots.add(certificate).map_err(|error| format!("{}: {error}", file.display()))?;
        }
    }
    let builder = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let builder =
        builder.with_safe_default_protocol_versions().map_err(|error| error.to_string())?.with_root_certificates(roots);
    match (&settings.client_certificate, &settings.client_key) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (None, Some(_)) => Err("client_key needs client_certificate".into()),
        (Some(chain), key) => builder
            .with_client_auth_cert(pem::certificates(chain)?, pem::key(key.as_ref().unwrap_or(chain))?)
            .map_err(|error| format!("{}: {error}", chain.display())),
    }
}
