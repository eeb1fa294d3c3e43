//! The keys that sign cards and that verify them. Shared secrets are neither: a registry could forge with one.

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jsonwebtoken::Algorithm::{self, *};
use jsonwebtoken::jwk::{Jwk, ThumbprintHash};
use jsonwebtoken::{DecodingKey, EncodingKey, crypto};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::syntax;

pub const KEY_LIMIT: usize = 50;
const KINDS: &str = "EC (P-256, P-384), Ed25519 or RSA";

/// A public JSON Web Key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PublicKey {
    kty: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    alg: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    crv: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    x: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    y: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    n: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    e: String,
    /// When it stops counting, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    exp: Option<i64>,
}

pub struct PrivateKey {
    key: EncodingKey,
    pub(super) algorithm: Algorithm,
    pub public: PublicKey,
}

impl PublicKey {
    /// Reads a key set, a single JSON Web Key, or a public key in PEM.
    pub fn read_all(bytes: &[u8]) -> Result<Vec<Self>, String> {
        let text = syntax::text(bytes).map_err(|error| error.to_string())?;
        if text.contains("PRIVATE KEY-----") {
            return Err("this is a private key; give the public one".into());
        }
        if text.contains("-----BEGIN") {
            return Self::from_pem(text.as_bytes()).map(|key| vec![key]).ok_or(format!("the key is not {KINDS}"));
        }
        let root = syntax::json(&text).map_err(|_| "the keys are neither JSON nor PEM")?;
        Self::among(root["keys"].as_array().map_or(std::slice::from_ref(&root), Vec::as_slice))
    }

    /// Leaves out the keys that are of another kind, or not for signatures.
    pub fn among(keys: &[Value]) -> Result<Vec<Self>, String> {
        if keys.len() > KEY_LIMIT {
            return Err(format!("there are more keys than the limit of {KEY_LIMIT}"));
        }
        if keys.iter().any(|key| key.get("d").or(key.get("k")).is_some()) {
            return Err("one of the keys is private or a shared secret; give only public keys".into());
        }
        let for_signatures = keys.iter().filter(|key| key.get("use").is_none_or(|purpose| purpose == "sig"));
        let usable = |key: &Self| !key.algorithms().is_empty() && key.decoding().is_some();
        Ok(for_signatures.filter_map(|key| Self::deserialize(key).ok().filter(usable)).collect())
    }

    /// As in RFC 7638. It tells the key from every other, whatever they are called.
    pub fn thumbprint(&self) -> String {
        self.jwk().and_then(|jwk| jwk.thumbprint(ThumbprintHash::SHA256).ok()).unwrap_or_default()
    }

    /// `now` is in milliseconds since 1970.
    pub fn has_expired(&self, now: i64) -> bool {
        self.exp.is_some_and(|expiry| expiry <= now / 1000)
    }

    pub(super) fn verifies(&self, algorithm: Algorithm, input: &str, signature: &str) -> bool {
        let is_allowed = self.alg.as_ref().is_none_or(|only| only.parse().ok() == Some(algorithm));
        let key = self.decoding().filter(|_| is_allowed && self.algorithms().contains(&algorithm));
        key.is_some_and(|key| crypto::verify(signature, input.as_bytes(), &key, algorithm).unwrap_or(false))
    }

    fn algorithms(&self) -> &'static [Algorithm] {
        match (&*self.kty, &*self.crv) {
            ("EC", "P-256") => &[ES256],
            ("EC", "P-384") => &[ES384],
            ("OKP", "Ed25519") => &[EdDSA],
            ("RSA", _) => &[RS256, RS384, RS512, PS256, PS384, PS512],
            _ => &[],
        }
    }

    fn jwk(&self) -> Option<Jwk> {
        serde_json::from_value(serde_json::to_value(self).ok()?).ok()
    }

    fn decoding(&self) -> Option<DecodingKey> {
        DecodingKey::from_jwk(&self.jwk()?).ok()
    }

    fn of(jwk: Jwk) -> Option<Self> {
        serde_json::from_value(serde_json::to_value(jwk).ok()?).ok()
    }

    fn from_pem(pem: &[u8]) -> Option<Self> {
        let key = [DecodingKey::from_ec_pem, DecodingKey::from_ed_pem, DecodingKey::from_rsa_pem];
        let key = key.into_iter().find_map(|read| read(pem).ok())?;
        Self::of(Jwk::from_decoding_key(&key, None).ok()?).filter(|key| !key.algorithms().is_empty())
    }
}

impl PrivateKey {
    /// A new P-256 key in PEM, for ES256, which every SDK can verify.
    pub fn generate() -> Result<String, String> {
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).and_then(|pair| pair.to_pkcs8v1());
        let text = BASE64_STANDARD.encode(pair.map_err(|_| "no key could be made")?);
        let lines: Vec<_> = text.as_bytes().chunks(64).map(String::from_utf8_lossy).collect();
        Ok(format!("-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n", lines.join("\n")))
    }

    /// Reads PEM. Without `key_id`, the key goes by its thumbprint.
    pub fn read(bytes: &[u8], key_id: Option<&str>) -> Result<Self, String> {
        let text = syntax::text(bytes).map_err(|error| error.to_string())?;
        let pem = text.as_bytes();
        let readings = [
            (EncodingKey::from_ec_pem(pem), ES256),
            (EncodingKey::from_ec_pem(pem), ES384),
            (EncodingKey::from_ed_pem(pem), EdDSA),
            (EncodingKey::from_rsa_pem(pem), RS256),
        ];
        let found = readings.into_iter().find_map(|(key, algorithm)| {
            let key = key.ok()?;
            let mut public = PublicKey::of(Jwk::from_encoding_key(&key, algorithm).ok()?)?;
            public.kid = Some(key_id.map_or_else(|| public.thumbprint(), Into::into));
            Some(Self { key, algorithm, public })
        });
        found.ok_or(format!("it is not a private key in unencrypted PKCS#8 PEM, of the kind {KINDS}"))
    }

    pub(super) fn sign(&self, input: &str) -> Result<String, String> {
        crypto::sign(input.as_bytes(), &self.key, self.algorithm).map_err(|error| format!("cannot sign: {error}"))
    }
}
