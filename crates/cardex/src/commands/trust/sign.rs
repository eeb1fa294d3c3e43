//! `cardex sign`.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result};
use cardex_formats::signature::{self, PrivateKey};
use reqwest::Url;
use serde_json::json;

use crate::documents::Loaded;
use crate::output;

/// Signs an Agent Card and prints it. Without a card, it prints the public key as a JWKS. It needs no registry.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardex sign --new-key --key signing.pem > jwks.json\n  cardex sign card.json --key signing.pem --output card.json"
)]
pub struct Sign {
    /// The card's file
    card: Option<PathBuf>,
    /// A private key in PKCS#8 PEM: EC (P-256, P-384), Ed25519 or RSA
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// First makes a P-256 key in that file, which must not exist
    #[arg(long)]
    new_key: bool,
    /// What the key is called [default: its thumbprint]
    #[arg(long, value_name = "KID")]
    key_id: Option<String>,
    /// Where the JWKS is served, for the signature's jku
    #[arg(long, value_name = "URL", requires = "card")]
    jku: Option<Url>,
    /// Writes to this file, which may be the card's own
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Sign {
    pub fn run(self) -> Result<ExitCode> {
        if self.new_key {
            create(&self.key).with_context(|| format!("cannot create {}", self.key.display()))?;
            output::note(format_args!("Made the private key {}. Keep it secret.", self.key.display()));
        }
        let key = PrivateKey::read(&Loaded::file(&self.key)?.bytes, self.key_id.as_deref())
            .map_err(Error::msg)
            .with_context(|| format!("cannot sign with {}", self.key.display()))?;
        let result = match &self.card {
            None => json!({"keys": [key.public]}),
            Some(card) => signature::sign(&Loaded::file(card)?.bytes, &key, self.jku.as_ref().map(Url::as_str))
                .map_err(Error::msg)
                .with_context(|| format!("cannot sign {}", card.display()))?,
        };
        match &self.output {
            None => output::json(&result)?,
            Some(path) => std::fs::write(path, format!("{result:#}\n"))
                .with_context(|| format!("cannot write {}", path.display()))?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn create(path: &Path) -> Result<()> {
    let (pem, mut options) = (PrivateKey::generate().map_err(Error::msg)?, OpenOptions::new());
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    Ok(options.write(true).create_new(true).open(path)?.write_all(pem.as_bytes())?)
}
