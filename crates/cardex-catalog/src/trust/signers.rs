//! The keys and origins whose signatures count.

use std::collections::BTreeMap;

use cardex_formats::signature::PublicKey;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::ids::quoted;
use crate::records::now;
use crate::*;

const SIGNER_LIMIT: usize = 200;
const ORIGIN_LIMIT: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signer {
    /// By thumbprint.
    pub keys: BTreeMap<String, PublicKey>,
    /// Any key in a set that a signature's `jku` names at one of these counts too.
    pub origins: Vec<String>,
}

impl Signer {
    pub fn new(keys: Vec<PublicKey>, origins: &[String]) -> Result<Self> {
        if keys.is_empty() && origins.is_empty() {
            let kinds = "EC (P-256, P-384), Ed25519 or RSA";
            return Err(Error::bad_request(format!("a signer takes an origin, or a public key that is {kinds}")));
        }
        if origins.len() > ORIGIN_LIMIT {
            return Err(Error::bad_request(format!("a signer has at most {ORIGIN_LIMIT} origins")));
        }
        let keys = keys.into_iter().map(|key| (key.thumbprint(), key)).collect();
        Ok(Self { keys, origins: origins.iter().map(|text| origin(text)).collect::<Result<_>>()? })
    }
}

impl View {
    pub fn has_signers(&self) -> bool {
        self.anchors().next().is_some()
    }

    /// The thumbprint of each key that has not expired, and each origin, with its signer's name.
    pub(super) fn anchors(&self) -> impl Iterator<Item = (&str, &str)> {
        self.all_rows::<Signer>().flat_map(|(name, signer)| {
            let now = now();
            let keys = signer.keys.iter().filter(move |(_, key)| !key.has_expired(now));
            keys.map(|(thumbprint, _)| thumbprint).chain(&signer.origins).map(move |anchor| (name, &**anchor))
        })
    }
}

impl<'a> Reader<'a> {
    /// By name.
    pub fn signers(&self) -> Result<impl Iterator<Item = (&'a str, &'a Signer)> + use<'a>> {
        self.require(Action::Read, Resource::Registry).map(|()| self.view.all_rows())
    }
}

impl Catalog {
    /// `None` removes it. By the time this returns, every stored card has been checked with the new keys.
    pub async fn set_signer(&self, caller: &Caller, name: String, signer: Option<Signer>) -> Result<()> {
        let adds = signer.is_some();
        self.write(caller, move |change| {
            change.reader().require(Action::Administer, Resource::Registry)?;
            access::check_name(&name)?;
            match (change.view.row::<Signer>(&name), &signer) {
                (None, None) => return Err(Error::not_found(Thing::Other, format_args!("signer {}", quoted(&name)))),
                (None, _) if change.view.all_rows::<Signer>().count() >= SIGNER_LIMIT => {
                    let message = format!("there can be at most {SIGNER_LIMIT} signers");
                    return Err(Error::new(ErrorKind::LimitExceeded, message));
                }
                (old, new) if old == new.as_ref() => return Ok(()),
                _ => change.log(if adds { "signer.set" } else { "signer.remove" }, &name),
            }
            change.set_row(name, signer);
            Ok(())
        })
        .await?;
        // A removal needs none: a check counts only while its anchor is trusted.
        if adds { self.check_signatures_again(false).await } else { Ok(()) }
    }
}

fn origin(text: &str) -> Result<String> {
    let is_bare = |url: &Url| url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization());
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && is_bare(url));
    let refusal = || Error::bad_request(format!("{} is not an origin, such as https://keys.example.com", quoted(text)));
    url.map(|url| url.origin().ascii_serialization()).ok_or_else(refusal)
}
