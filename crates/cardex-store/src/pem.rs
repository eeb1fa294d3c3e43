//! Reads certificates and keys from PEM files. An error names the file.

use std::path::Path;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

pub fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(text_of(file)?.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(chain) if chain.is_empty() => Err(format!("{} holds no PEM certificate", file.display())),
        read => read.map_err(|error| format!("{}: {error}", file.display())),
    }
}

pub fn key(file: &Path) -> Result<PrivateKeyDer<'static>, String> {
    PrivateKeyDer::from_pem_slice(text_of(file)?.as_bytes())
        .map_err(|error| format!("{} gives no private key: {error}", file.display()))
}

/// Behind a byte-order mark, the parser would pass over the first certificate in silence.
fn text_of(file: &Path) -> Result<String, String> {
    let bytes = std::fs::read(file).map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_order_mark_hides_no_certificate() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let one = "-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n";
        let text = format!("\u{feff}{one}{one}");
        for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
            std::fs::write(&file, bytes).unwrap();
            assert_eq!(super::certificates(file.path()).unwrap().len(), 2);
        }
    }
}
