//! Signs Agent Cards, and verifies their signatures, which are detached JWS. Whose keys count is for the caller to say.

mod keys;
mod payload;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jsonwebtoken::{Algorithm, AlgorithmFamily};
pub use keys::{KEY_LIMIT, PrivateKey, PublicKey};
pub use payload::PayloadForm;
use serde_json::{Value, json};

use crate::syntax;

/// Any further ones are not looked at.
pub const SIGNATURE_LIMIT: usize = 8;
const HEADER_BYTES: usize = 4096;
const MEMBER: &str = "signatures";

/// A card with at least one signature.
pub struct SignedCard {
    /// Each one, or why it cannot be read.
    pub signatures: Vec<Result<Signature, &'static str>>,
    payloads: Payloads,
}

pub struct Signature {
    pub key_id: Option<String>,
    /// The `jku`. The card's author chose it, so a key that is found there proves nothing by itself.
    pub key_set_url: Option<String>,
    algorithm: Algorithm,
    protected: String,
    value: String,
}

/// What a good signature vouches for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub form: PayloadForm,
    /// JSON pointers to what the card says besides, up to 20. Anyone may have changed that.
    pub uncovered: Vec<String>,
}

struct Payloads {
    /// Both are in base64url.
    spec: String,
    sdk: String,
    not_in_sdk: Vec<String>,
    sdk_has_addresses: bool,
}

impl SignedCard {
    /// `None` for anything but a JSON object with signatures. Most cards have none, and are not parsed.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let text = syntax::text(bytes).ok().filter(|text| text.contains(MEMBER))?;
        let mut card = syntax::json(&text).ok()?;
        let read: fn(&Value) -> _ = match syntax::repeats_a_name(&text, &card) {
            true => |_| Err("an object in the card has two members of one name, so readers differ on what it says"),
            false => Signature::read,
        };
        let listed = card.as_object_mut()?.remove(MEMBER)?;
        let signatures: Vec<_> = listed.as_array()?.iter().take(SIGNATURE_LIMIT).map(read).collect();
        (!signatures.is_empty()).then(|| Self { signatures, payloads: Payloads::of(&card) })
    }

    /// Whether the two say the same and name the same keys. Most algorithms give another signature each time.
    pub fn is_like(&self, other: &Self) -> bool {
        let keys = |card: &Self| -> Vec<_> {
            card.signatures.iter().flatten().map(|each| (each.key_id.clone(), each.key_set_url.clone())).collect()
        };
        self.payloads.spec == other.payloads.spec && keys(self) == keys(other)
    }

    /// The error says why the signature does not count.
    pub fn verify(&self, signature: &Signature, key: &PublicKey) -> Result<Coverage, &'static str> {
        let Payloads { spec, sdk, not_in_sdk, sdk_has_addresses } = &self.payloads;
        let input = |payload| format!("{}.{payload}", signature.protected);
        let signs = |payload| key.verifies(signature.algorithm, &input(payload), &signature.value);
        if signs(spec) {
            Ok(Coverage { form: PayloadForm::Spec, uncovered: Vec::new() })
        } else if spec == sdk || !signs(sdk) {
            Err("the card was changed after it was signed, or another key signed it")
        } else if *sdk_has_addresses {
            Ok(Coverage { form: PayloadForm::Sdk, uncovered: not_in_sdk.clone() })
        } else {
            Err("it covers only the fields of A2A 1.0, and the card has an address that is not among them")
        }
    }
}

impl Signature {
    /// Whether this is the key to try: it has that id, or one of the two has none.
    pub fn may_be_by(&self, key: &PublicKey) -> bool {
        self.key_id.is_none() || key.kid.is_none() || self.key_id == key.kid
    }

    fn read(entry: &Value) -> Result<Self, &'static str> {
        let members = entry["protected"].as_str().zip(entry["signature"].as_str());
        let (protected, value) = members.ok_or("it lacks 'protected' or 'signature'")?;
        let header = BASE64.decode(protected).ok().filter(|header| header.len() <= HEADER_BYTES);
        let header: Value = header
            .and_then(|header| serde_json::from_slice(&header).ok())
            .ok_or("its protected header is not JSON of up to 4 KiB in base64url")?;
        if header.get("crit").is_some() {
            return Err("its header has extensions that must be understood");
        }
        let algorithm = header["alg"].as_str().and_then(|name| name.parse().ok());
        let algorithm = algorithm.filter(|known| !AlgorithmFamily::Hmac.algorithms().contains(known));
        let text = |name: &str| header[name].as_str().map(Into::into);
        Ok(Self {
            key_id: text("kid"),
            key_set_url: text("jku"),
            algorithm: algorithm.ok_or("its algorithm is none of ES256, ES384, EdDSA, RS… and PS…")?,
            protected: protected.into(),
            value: value.into(),
        })
    }
}

impl Payloads {
    fn of(card: &Value) -> Self {
        let [spec, sdk] = [PayloadForm::Spec, PayloadForm::Sdk].map(|form| form.of(card));
        let encoded = |payload| BASE64.encode(serde_json_canonicalizer::to_vec(payload).expect("it was read as JSON"));
        let mut not_in_sdk = Vec::new();
        payload::uncovered(&spec, &sdk, "", &mut not_in_sdk);
        let sdk_has_addresses = payload::addresses(card).is_subset(&payload::addresses(&sdk));
        Self { spec: encoded(&spec), sdk: encoded(&sdk), not_in_sdk, sdk_has_addresses }
    }
}

/// Signs in the SDKs' form, and in the specification's too where that differs.
/// Earlier signatures under the same key id go, and the others stay.
pub fn sign(bytes: &[u8], key: &PrivateKey, key_set_url: Option<&str>) -> Result<Value, String> {
    let mut card = syntax::text(bytes).and_then(|text| syntax::json(&text)).map_err(|error| error.to_string())?;
    let members = card.as_object_mut().ok_or("an Agent Card must be a JSON object")?;
    let mut signatures = match members.shift_remove(MEMBER) {
        Some(Value::Array(earlier)) => earlier,
        _ => Vec::new(),
    };
    signatures.retain(|entry| !Signature::read(entry).is_ok_and(|earlier| earlier.key_id == key.public.kid));

    let mut header = json!({"alg": key.algorithm, "typ": "JOSE", "kid": key.public.kid});
    key_set_url.into_iter().for_each(|url| header["jku"] = url.into());
    let (protected, Payloads { spec, sdk, .. }) = (BASE64.encode(header.to_string()), Payloads::of(&card));
    for payload in [&sdk].into_iter().chain((spec != sdk).then_some(&spec)) {
        signatures.push(json!({"protected": protected, "signature": key.sign(&format!("{protected}.{payload}"))?}));
    }
    if signatures.len() > SIGNATURE_LIMIT {
        return Err(format!("the card would have more signatures than the limit of {SIGNATURE_LIMIT}"));
    }
    card[MEMBER] = signatures.into();
    Ok(card)
}

#[cfg(test)]
mod tests;
