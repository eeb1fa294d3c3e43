//! Shows what a card's signatures come to, and keeps the list of trusted signers.

use cardex_catalog::trust::{SignatureReport, Signer};
use cardex_catalog::{Error, Result};
use cardex_formats::signature::PublicKey;
use http::Method;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::http::{Access, Call, Response, reply};
use crate::native::Api;
use crate::native::entries::ENTRY;

const SIGNER: &str = "/signers/{name}";
/// That of a card.
const CARD_BYTES: usize = 1 << 20;

/// A JSON Web Key Set is one as it stands.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct NewSigner {
    /// Public JSON Web Keys: EC (P-256, P-384), Ed25519 or RSA.
    keys: Vec<Value>,
    /// Such as `https://keys.example.com`. Any key in a set that a signature's `jku` names there counts.
    origins: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TrustedSigner {
    pub name: String,
    pub keys: Vec<PublicKey>,
    pub origins: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SignerList {
    pub signers: Vec<TrustedSigner>,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, &format!("{ENTRY}/signature"), Access::Visible, signature)
        .named("signature", "Says whether a trusted signer signed a version.")
        .query::<String>("version", "By default the latest.")
        .returns::<SignatureReport>();
    api.add(Method::POST, "/signatures/verify", Access::Read, verify)
        .named("verify", "Says whether a trusted signer signed an Agent Card. Nothing is stored.")
        .takes_content()
        .returns::<SignatureReport>();
    api.add(Method::GET, "/signers", Access::Read, list)
        .named("listSigners", "Lists the keys and origins whose signatures count.")
        .returns::<SignerList>();
    api.add(Method::PUT, SIGNER, Access::Admin, set)
        .named("setSigner", "Trusts these keys and origins under this name, and checks the stored cards with them.")
        .takes::<NewSigner>()
        .returns_nothing();
    api.add(Method::DELETE, SIGNER, Access::Admin, delete)
        .named("deleteSigner", "Stops trusting a signer. Its signatures stop counting at once.")
        .returns_nothing();
}

async fn signature(call: &Call<'_>) -> Result<Response> {
    let reader = call.reader();
    reply::json(&reader.signature(reader.current_version(&call.queried_version()?)?))
}

async fn verify(call: &Call<'_>) -> Result<Response> {
    let card = call.bytes().await?;
    if card.len() > CARD_BYTES {
        return Err(Error::bad_request("the Agent Card is over the limit of 1 MiB"));
    }
    reply::json(&call.catalog().verify_card(card).await?)
}

async fn list(call: &Call<'_>) -> Result<Response> {
    let shown = |(name, signer): (&str, &Signer)| TrustedSigner {
        name: name.into(),
        keys: signer.keys.values().cloned().collect(),
        origins: signer.origins.clone(),
    };
    reply::json(&SignerList { signers: call.reader().signers()?.map(shown).collect() })
}

async fn set(call: &Call<'_>) -> Result<Response> {
    let NewSigner { keys, origins } = call.json().await?;
    let signer = Signer::new(PublicKey::among(&keys).map_err(Error::bad_request)?, &origins)?;
    let (catalog, caller, name) = (call.app.catalog.clone(), call.caller.clone(), call.text_param("name")?.into());
    // The stored cards are checked to the end, even if the client gives up.
    tokio::spawn(async move { catalog.set_signer(&caller, name, Some(signer)).await }).await??;
    reply::no_content()
}

async fn delete(call: &Call<'_>) -> Result<Response> {
    call.catalog().set_signer(&call.caller, call.text_param("name")?.into(), None).await?;
    reply::no_content()
}
