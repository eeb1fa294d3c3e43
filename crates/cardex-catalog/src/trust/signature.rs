//! What was found of a card's signatures, and what that comes to with the signers that are trusted now.

use std::fmt;

use cardex_formats::signature::PayloadForm;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::index::{IdSet, Term};
use crate::{ArtifactEntry, Reader, VersionEntry, View};

/// How one signature fared with one key. It is stored with the content.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Check {
    pub(super) key_id: Option<String>,
    pub(super) key_set_url: Option<String>,
    /// The thumbprint of the key, or the origin that it came from. `None` if there was no key to try.
    pub(super) anchor: Option<String>,
    /// `None` unless the signature is good.
    pub(super) form: Option<PayloadForm>,
    pub(super) uncovered: Vec<String>,
    pub(super) fault: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SignatureState {
    /// A trusted signer signed it.
    Verified,
    /// It names a trusted signer's key, and the signature is not good.
    Invalid,
    /// It has signatures, and no trusted key to check them with.
    Untrusted,
    #[default]
    Unsigned,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SignatureReport {
    pub state: SignatureState,
    /// The name of the trusted signer.
    pub signer: Option<String>,
    pub key_id: Option<String>,
    /// Which payload the signature is made over.
    pub form: Option<PayloadForm>,
    /// JSON pointers to what the card says and the signature does not cover, up to 20.
    pub uncovered: Vec<String>,
    /// Why it is not verified.
    pub reason: Option<String>,
}

impl Check {
    pub(crate) fn vouched_by(&self) -> Option<&str> {
        self.form.and(self.anchor.as_deref())
    }
}

impl SignatureReport {
    /// The best that the checks come to. `signer_of` names who is trusted under an anchor.
    pub(super) fn of<'a>(checks: &[Check], signer_of: impl Fn(&str) -> Option<&'a str>) -> Self {
        let report = |check: &Check| {
            let signer = check.anchor.as_deref().and_then(&signer_of);
            let untried = check.fault.as_deref().filter(|_| check.anchor.is_none());
            let (state, reason) = match (signer, check.form) {
                (Some(_), Some(_)) => (SignatureState::Verified, None),
                (Some(_), None) => (SignatureState::Invalid, check.fault.as_deref()),
                (None, _) => (SignatureState::Untrusted, untried.or(Some("no trusted key has signed it"))),
            };
            let (form, uncovered) = signer.map(|_| (check.form, check.uncovered.clone())).unwrap_or_default();
            let (signer, reason) = (signer.map(Into::into), reason.map(Into::into));
            Self { state, signer, key_id: check.key_id.clone(), form, uncovered, reason }
        };
        checks.iter().map(report).min_by_key(|report| (report.state as u8, report.uncovered.len())).unwrap_or_default()
    }
}

/// It completes "the card …".
impl fmt::Display for SignatureReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (signer, reason) = (self.signer.as_deref().unwrap_or_default(), self.reason.as_deref().unwrap_or_default());
        match self.state {
            SignatureState::Verified => write!(formatter, "is signed by '{signer}'"),
            SignatureState::Invalid => write!(formatter, "has a signature that is not valid: {reason}"),
            SignatureState::Untrusted => write!(formatter, "has no signature that can be trusted: {reason}"),
            SignatureState::Unsigned => formatter.write_str("is not signed"),
        }
    }
}

impl View {
    pub(crate) fn signature(&self, checks: &[Check]) -> SignatureReport {
        let signer_of = |wanted: &str| self.anchors().find(|(_, anchor)| *anchor == wanted).map(|(name, _)| name);
        SignatureReport::of(checks, signer_of)
    }

    /// The artifacts whose latest version has the signature of a signer that is trusted now.
    pub(crate) fn signed_artifacts(&self) -> IdSet {
        IdSet::union(self.anchors().map(|(_, anchor)| self.artifacts.with(Term::VouchedBy(anchor))))
    }
}

impl Reader<'_> {
    pub fn signature(&self, entry: &VersionEntry) -> SignatureReport {
        self.view.signature(&entry.version.content.signatures)
    }

    /// That of the latest version.
    pub fn signature_state(&self, entry: &ArtifactEntry) -> SignatureState {
        entry.latest.as_ref().map(|latest| self.signature(latest).state).unwrap_or_default()
    }
}
