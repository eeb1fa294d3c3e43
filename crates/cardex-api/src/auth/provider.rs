//! One OpenID provider: its discovery document, its signing keys, and its token endpoint.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use cardex_catalog::records::{Millis, now};
use cardex_catalog::{Error, Result};
use cardex_runtime::outbound::Outbound;
use http::Method;
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use super::settings::{discovery_url, without_slash};
use super::{refused, unavailable};

pub(super) const REPLY_LIMIT: usize = 1 << 20;
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(5);
/// Keys in use are fetched again after this long, so that one that was withdrawn stops counting.
const REFRESH_MILLIS: Millis = 5 * 60_000;
/// However many unknown keys tokens name, the provider is not asked more often than this.
const PAUSE: Duration = Duration::from_secs(1);
const PROVIDER: &str = "the identity provider";

pub(super) struct Provider {
    pub url: Url,
    outbound: Outbound,
    cache_millis: Millis,
    known: RwLock<Option<Arc<Known>>>,
    /// When the last attempt ended, and with what.
    attempt: Mutex<Option<(Instant, Result<Arc<Known>>)>>,
}

pub(super) struct Known {
    pub metadata: Metadata,
    keys: Vec<Key>,
    refresh_on: Millis,
    pub expires_on: Millis,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub issuer: String,
    jwks_uri: Url,
    pub authorization_endpoint: Option<Url>,
    token_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

struct Key {
    id: Option<String>,
    algorithm: Option<Value>,
    key: DecodingKey,
}

#[derive(Deserialize)]
pub(super) struct Tokens {
    pub access_token: String,
    pub id_token: Option<String>,
}

/// An OAuth client's id, and its secret if it has one.
pub(super) type Client<'a> = (&'a str, Option<&'a str>);

impl Provider {
    pub fn new(url: Url, outbound: Outbound, cache_seconds: u64) -> Arc<Self> {
        let cache_millis = cache_seconds.min(u32::MAX.into()) as Millis * 1000;
        Arc::new(Self { url, outbound, cache_millis, known: RwLock::default(), attempt: Mutex::default() })
    }

    /// What was last fetched, unless that has run out. Before it does, it is fetched again in the background.
    pub fn cached(self: &Arc<Self>) -> Option<Arc<Known>> {
        let known = self.known.read().unwrap_or_else(PoisonError::into_inner).clone();
        let known = known.filter(|known| now() < known.expires_on)?;
        if now() >= known.refresh_on && self.attempt.try_lock().is_ok() {
            tokio::spawn(self.clone().attempt());
        }
        Some(known)
    }

    pub async fn known(self: &Arc<Self>) -> Result<Arc<Known>> {
        match self.cached() {
            Some(known) => Ok(known),
            None => self.refresh().await,
        }
    }

    /// It runs as a task, so that a client who hangs up neither ends it for the others nor skips the pause.
    pub async fn refresh(self: &Arc<Self>) -> Result<Arc<Known>> {
        tokio::spawn(self.clone().attempt()).await?
    }

    /// Those who ask while an attempt is under way share its outcome.
    async fn attempt(self: Arc<Self>) -> Result<Arc<Known>> {
        let asked = Instant::now();
        let mut attempt = self.attempt.lock().await;
        match &*attempt {
            Some((ended, outcome)) if *ended >= asked => return outcome.clone(),
            Some((ended, _)) => tokio::time::sleep_until(*ended + PAUSE).await,
            None => {}
        }
        let outcome = self.fetch().await.map(Arc::new);
        if let Ok(known) = &outcome {
            *self.known.write().unwrap_or_else(PoisonError::into_inner) = Some(known.clone());
        }
        attempt.insert((Instant::now(), outcome)).1.clone()
    }

    /// `path` overrides the token endpoint.
    pub async fn tokens(
        self: &Arc<Self>,
        path: Option<&str>,
        client: Client<'_>,
        form: &[(&str, &str)],
    ) -> Result<Tokens> {
        let metadata = &self.known().await?.metadata;
        let endpoint = self.token_endpoint(path, metadata).ok_or_else(|| self.failed("it has no token endpoint"))?;
        let mut request = self.outbound.request(Method::POST, &endpoint).map_err(|cause| self.failed(cause))?;
        let methods = metadata.token_endpoint_auth_methods_supported.as_ref();
        let mut form = form.to_vec();
        match client {
            (id, Some(secret))
                if methods.is_none_or(|all| all.iter().any(|method| method == "client_secret_basic")) =>
            {
                let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encoded(id), Some(encoded(secret)));
            }
            (id, secret) => {
                form.extend([("client_id", id)].into_iter().chain(secret.map(|secret| ("client_secret", secret))))
            }
        }
        let reply = self.outbound.fetch(request.form(&form).timeout(TIME_LIMIT), REPLY_LIMIT).await;
        match reply.map_err(|cause| self.failed(cause))? {
            reply if matches!(reply.status.as_u16(), 400 | 401 | 403) => {
                Err(refused("the identity provider refused the sign-in"))
            }
            reply => self.parse(&reply.success().map_err(|cause| self.failed(cause))?),
        }
    }

    fn token_endpoint(&self, path: Option<&str>, metadata: &Metadata) -> Option<Url> {
        let Some(path) = path else { return metadata.token_endpoint.clone() };
        path.parse().or_else(|_| format!("{}/{}", without_slash(&self.url), path.trim_start_matches('/')).parse()).ok()
    }

    async fn fetch(&self) -> Result<Known> {
        let metadata: Metadata = self.get(&discovery_url(&self.url).parse().map_err(Error::internal)?).await?;
        let keys = self.get::<KeySet>(&metadata.jwks_uri).await?.keys.into_iter().filter_map(Key::read).collect();
        let refresh_on = now() + REFRESH_MILLIS.min(self.cache_millis / 2);
        Ok(Known { metadata, keys, refresh_on, expires_on: now() + self.cache_millis })
    }

    async fn get<T: DeserializeOwned>(&self, url: &Url) -> Result<T> {
        let body = async {
            let request = self.outbound.request(Method::GET, url)?.timeout(TIME_LIMIT);
            self.outbound.fetch(request, REPLY_LIMIT).await?.success()
        };
        self.parse(&body.await.map_err(|cause| self.failed(cause))?)
    }

    fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T> {
        serde_json::from_slice(body).map_err(|_| self.failed("its reply is not what OpenID Connect prescribes"))
    }

    fn failed(&self, cause: impl std::fmt::Display) -> Error {
        unavailable(PROVIDER, format_args!("{}: {cause}", self.url.origin().ascii_serialization()))
    }
}

impl Known {
    /// The keys that may have signed a token with this header.
    pub fn keys_for<'a>(&'a self, header: &'a Header) -> impl Iterator<Item = &'a DecodingKey> {
        let algorithm = serde_json::to_value(header.alg).unwrap_or_default();
        let fits = move |key: &&Key| {
            (header.kid.is_none() || key.id == header.kid)
                && key.algorithm.as_ref().is_none_or(|own| *own == algorithm)
                && key.key.family().algorithms().contains(&header.alg)
        };
        self.keys.iter().filter(fits).map(|key| &key.key)
    }
}

impl Key {
    /// Only public keys for signatures count; any other in the set is passed over.
    fn read(jwk: Value) -> Option<Self> {
        let (id, algorithm) = (jwk["kid"].as_str().map(str::to_owned), jwk.get("alg").cloned());
        let signs = jwk.get("use").is_none_or(|usage| usage == "sig");
        let key = DecodingKey::from_jwk(&serde_json::from_value(jwk).ok()?).ok()?;
        (signs && key.family() != AlgorithmFamily::Hmac).then_some(Self { id, algorithm, key })
    }
}
