//! The token that tells a target who called, and the keys by which it is checked.

use std::time::Duration;

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, KeyPair};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_catalog::governance::{Auth, Credential, SigningKey};
use cardex_catalog::{Caller, Catalog, Digest, Error, Result};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::governance::rulebook::Case;

pub(super) const LIFE: Duration = Duration::from_secs(300);

/// A JWK Set. The first key is made once a credential needs one.
pub async fn public_keys(catalog: &Catalog) -> Result<Value> {
    let (view, server) = (catalog.view(), Caller::UNRESTRICTED);
    let signs = |(_, credential): (_, &Credential)| matches!(credential.auth, Auth::CallerToken { .. });
    if view.reader(&server).controls()?.any(signs) {
        key_in_use(catalog).await?;
    }
    // Another replica may have signed with a key that it has only just made.
    let view = catalog.fresh_view().await.unwrap_or(view);
    let keys: Result<Vec<_>> = view.reader(&server).signing_keys()?.iter().map(public).collect();
    Ok(json!({"keys": keys?}))
}

/// The key that was in use stays published until the next rotation.
pub async fn rotate_signing_key(catalog: &Catalog, caller: &Caller) -> Result<()> {
    catalog.add_signing_key(caller, generate()?, true).await
}

pub(super) fn claims(issuer: &str, audience: &str, case: &Case) -> Value {
    let caller = &case.variables["caller"];
    json!({
        "iss": issuer,
        "sub": caller["name"],
        "aud": audience,
        "role": caller["role"],
        "teams": caller["teams"],
        "target": case.scope().name().to_string(),
    })
}

pub(super) async fn sign(catalog: &Catalog, mut claims: Value) -> Result<String> {
    let (key, now) = (key_in_use(catalog).await?, jsonwebtoken::get_current_timestamp());
    claims["iat"] = now.into();
    claims["exp"] = (now + LIFE.as_secs()).into();
    let header = Header { kid: public(&key)?["kid"].as_str().map(Into::into), ..Header::new(Algorithm::ES256) };
    jsonwebtoken::encode(&header, &claims, &EncodingKey::from_ec_der(&key.0)).map_err(Error::internal)
}

async fn key_in_use(catalog: &Catalog) -> Result<SigningKey> {
    let server = Caller::UNRESTRICTED;
    loop {
        if let Some(key) = catalog.view().reader(&server).signing_keys()?.first() {
            return Ok(key.clone());
        }
        catalog.add_signing_key(&server, generate()?, false).await?;
    }
}

fn generate() -> Result<SigningKey> {
    let key = EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &SystemRandom::new());
    Ok(SigningKey(key.map_err(Error::internal)?.as_ref().to_vec()))
}

fn public(key: &SigningKey) -> Result<Value> {
    let pair = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &key.0).map_err(Error::internal)?;
    // A mark, then both coordinates.
    let point = pair.public_key().as_ref();
    let [kid, x, y] =
        [&Digest::of(&[point]).0[..12], &point[1..33], &point[33..]].map(|bytes| BASE64_URL_SAFE_NO_PAD.encode(bytes));
    Ok(json!({"kty": "EC", "crv": "P-256", "alg": "ES256", "use": "sig", "kid": kid, "x": x, "y": y}))
}
