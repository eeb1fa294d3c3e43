//! Checks a card's signatures with the trusted keys: when it is published, and again when those change.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;

use bytes::Bytes;
use cardex_formats::signature::{PublicKey, Signature, SignedCard};
use tokio::task::spawn_blocking;
use url::Url;

use super::{Check, SignatureReport, Signer};
use crate::records::{Content, Row, Table, Version, now};
use crate::{Caller, Catalog, Result, View};

const VERSIONS_PER_CHANGE: usize = 500;
/// What a card says of its key is kept in memory, so it is cut to this many characters.
const KEY_ID_CHARACTERS: usize = 128;

/// The keys at a URL, or why they cannot be had just now.
type Fetched = Result<Vec<PublicKey>, String>;

/// Fetches a key set. It is asked only for URLs at trusted origins, and must follow no redirect away from them.
pub type KeySets = Box<dyn Fn(Url) -> Pin<Box<dyn Future<Output = Fetched> + Send>> + Send + Sync>;

/// The signers of one view, and the key sets that have been fetched from their origins.
#[derive(Clone)]
pub(crate) struct Keyring {
    signers: Table<Signer>,
    fetched: HashMap<String, (String, Arc<Fetched>)>,
}

impl Check {
    /// Marks a card as signed until it is checked. It is empty for a card without signatures.
    pub(crate) fn pending(bytes: &[u8]) -> Box<[Self]> {
        let pending = |_| Self { fault: Some("it has not been checked yet".into()), ..Self::default() };
        SignedCard::read(bytes).map(pending).into_iter().collect()
    }
}

impl SignatureReport {
    /// Checks a card with these keys alone, which go by the name `signer`.
    pub fn with_keys(card: &[u8], signer: &str, keys: Vec<PublicKey>) -> Result<Self> {
        let signers = Table::unit(signer.to_owned(), Arc::new(Signer::new(keys, &[])?));
        let checks = SignedCard::read(card).map(|card| Keyring { signers, fetched: HashMap::new() }.check(&card));
        Ok(Self::of(&checks.unwrap_or_default(), |_| Some(signer)))
    }
}

impl Keyring {
    pub fn of(view: &View) -> Self {
        Self { signers: Signer::table(&view.tables).clone(), fetched: HashMap::new() }
    }

    pub fn is_that_of(&self, view: &View) -> bool {
        self.signers == *Signer::table(&view.tables)
    }

    /// The URL, if it is at a trusted origin.
    fn trusted(&self, url: &str) -> Option<Url> {
        let url = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http"))?;
        let origin = url.origin().ascii_serialization();
        self.signers.values().any(|signer| signer.origins.contains(&origin)).then_some(url)
    }

    fn check(&self, card: &SignedCard) -> Vec<Check> {
        let mut checks = Vec::new();
        for signature in &card.signatures {
            match signature {
                Ok(signature) => checks.extend(self.check_one(card, signature)),
                Err(fault) => checks.push(Check { fault: Some((*fault).into()), ..Check::default() }),
            }
        }
        checks
    }

    fn check_one(&self, card: &SignedCard, signature: &Signature) -> Vec<Check> {
        let fetched = signature.key_set_url.as_ref().and_then(|url| self.fetched.get(url));
        let at_origin = fetched.iter().flat_map(|(origin, keys)| keys.iter().flatten().map(move |key| (origin, key)));
        let (listed, now) = (self.signers.values().flat_map(|signer| &signer.keys), now());
        let untried = Check {
            key_id: signature.key_id.as_ref().map(|id| id.chars().take(KEY_ID_CHARACTERS).collect()),
            key_set_url: fetched.and(signature.key_set_url.clone()),
            ..Check::default()
        };
        let mut checks = Vec::new();
        for (anchor, key) in
            listed.chain(at_origin).filter(|(_, key)| signature.may_be_by(key) && !key.has_expired(now))
        {
            let tried = Check { anchor: Some(anchor.clone()), ..untried.clone() };
            match card.verify(signature, key) {
                Ok(covers) => checks.push(Check { form: Some(covers.form), uncovered: covers.uncovered, ..tried }),
                // A key that was tried only for want of an id says nothing against the card.
                Err(_) if key.kid.is_none() || signature.key_id.is_none() => {}
                Err(fault) => checks.push(Check { fault: Some(fault.into()), ..tried }),
            }
        }
        if checks.is_empty() {
            let failure = fetched.and_then(|(_, keys)| Result::as_ref(keys).err());
            checks
                .push(Check { fault: failure.map(|cause| format!("its keys cannot be fetched: {cause}")), ..untried });
        }
        checks
    }

    /// An origin that cannot be reached has revoked nothing.
    fn outlasts_outage(&self, old: &Check) -> bool {
        let fetched = old.key_set_url.as_ref().and_then(|url| self.fetched.get(url));
        fetched.is_some_and(|(origin, keys)| keys.is_err() && old.vouched_by() == Some(origin))
    }
}

impl Catalog {
    /// Until this is called, no origin's keys are found.
    pub fn fetch_key_sets_with(&self, key_sets: KeySets) {
        self.key_sets.get_or_init(|| key_sets);
    }

    /// What publishing the card would find.
    pub async fn verify_card(&self, card: Bytes) -> Result<SignatureReport> {
        let view = self.view();
        let checks = self.check_signatures(&mut Keyring::of(&view), card).await?;
        Ok(view.signature(&checks))
    }

    /// Stores what has changed for the signed versions, or with `by_origin` for those whose keys are fetched.
    pub async fn check_signatures_again(&self, by_origin: bool) -> Result<()> {
        let view = self.view();
        let mut keyring = Keyring::of(&view);
        let is_due = |check: &Check| !by_origin || check.key_set_url.is_some();
        let due: Vec<_> = view.versions.iter().filter(|it| it.version.content.signatures.iter().any(is_due)).collect();
        for entries in due.chunks(VERSIONS_PER_CHANGE) {
            let mut changed = Vec::new();
            for entry in entries {
                let old = &entry.version.content;
                // It may have been erased meanwhile.
                let Ok(bytes) = self.content(entry).await else { continue };
                let mut checks = self.check_signatures(&mut keyring, bytes).await?;
                checks.extend(old.signatures.iter().filter(|check| keyring.outlasts_outage(check)).cloned());
                changed.extend((*checks != *old.signatures).then_some((entry.version.number, old.blob, checks)));
            }
            if changed.is_empty() {
                continue;
            }
            let keyring = keyring.clone();
            self.administer(&Caller::UNRESTRICTED, move |change| {
                // Whoever has added a key meanwhile checks them all.
                let view = change.view;
                let has_no_new_key =
                    view.all_rows().all(|(name, now)| keyring.signers.get(name).is_some_and(|then| **then == *now));
                for (number, blob, checks) in changed.into_iter().filter(|_| has_no_new_key) {
                    if let Some(old) = view.versions.get(number).filter(|old| old.version.content.blob == blob) {
                        let content = Content { signatures: checks.into(), ..old.version.content.clone() };
                        change.put_version(Version { content, ..Version::clone(&old.version) });
                    }
                }
                change.log("signatures.check", "");
                Ok(())
            })
            .await?;
        }
        Ok(())
    }

    pub(crate) async fn check_signatures(&self, keyring: &mut Keyring, bytes: Bytes) -> Result<Vec<Check>> {
        let Some(card) = spawn_blocking(move || SignedCard::read(&bytes)).await? else { return Ok(Vec::new()) };
        for named in card.signatures.iter().flatten().filter_map(|signature| signature.key_set_url.as_ref()) {
            let url = keyring.trusted(named).filter(|_| !keyring.fetched.contains_key(named));
            if let Some((url, fetch)) = url.zip(self.key_sets.get()) {
                let origin = url.origin().ascii_serialization();
                keyring.fetched.insert(named.clone(), (origin, Arc::new(fetch(url).await)));
            }
        }
        let keyring = keyring.clone();
        Ok(spawn_blocking(move || keyring.check(&card)).await?)
    }
}
