//! Authentication: from a request's credentials to a [`Caller`]. What a caller may do is the catalog's to say.

mod cache;
mod gate;
mod kubernetes;
mod limits;
mod login;
mod oidc;
mod passwords;
mod provider;
mod roles;
mod schemes;
mod sessions;
mod settings;

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cache::{Cache, Fingerprint, Verified};
use cardex_catalog::access::KEY_PREFIX;
use cardex_catalog::{Caller, Error, ErrorKind, Result, Role};
use http::header::AUTHORIZATION;
use http::{HeaderName, HeaderValue};
use kubernetes::Cluster;
pub(crate) use limits::Limiter;
use limits::Turns;
pub(crate) use login::routes;
use oidc::Issuers;
use passwords::Users;
pub use passwords::hash_password;
pub(crate) use schemes::{security_requirements, security_schemes};
pub(crate) use sessions::{cookie, has_session};
pub use settings::AuthSettings;
pub(crate) use settings::{Mechanism, RoleSource};

use crate::Settings;
use crate::http::Call;

/// Google's clients send a key in the second.
const KEY_HEADERS: [HeaderName; 2] = [HeaderName::from_static("x-api-key"), HeaderName::from_static("x-goog-api-key")];

pub(crate) struct Auth {
    mechanisms: Vec<Mechanism>,
    /// Its length and fingerprint, and whom it signs in.
    admin_key: Option<(usize, Fingerprint, Caller)>,
    users: Users,
    issuers: Issuers,
    cluster: Option<Cluster>,
    cache: Cache,
    requests: Limiter,
    failures: Limiter,
    /// For checks that another server makes.
    remote: Turns,
    challenges: Vec<HeaderValue>,
}

impl Auth {
    pub fn new(settings: &Settings) -> Result<Self> {
        let auth = &settings.auth;
        auth.check().map_err(Error::bad_request)?;
        let admin = Caller::user("admin", Some(Role::Admin));
        let (limits, mechanisms) = (&auth.limits, auth.mechanisms());
        let burst = if limits.burst == 0 { limits.requests_per_second } else { limits.burst };
        let failures = limits.failed_sign_ins_per_minute;
        Ok(Self {
            admin_key: auth.admin_key.as_deref().map(str::trim).map(|key| (key.len(), Fingerprint::of(key), admin)),
            users: Users::new(auth)?,
            issuers: Issuers::new(settings)?,
            cluster: auth.kubernetes.enabled.then(|| Cluster::new(settings)).transpose()?,
            cache: Cache::default(),
            requests: Limiter::new("requests", limits.requests_per_second, Duration::from_secs(1), burst),
            failures: Limiter::new("failed sign-ins", failures, Duration::from_secs(60), failures),
            remote: Turns::new(16),
            challenges: gate::challenges(&mechanisms),
            mechanisms,
        })
    }

    /// Whom a request is for until its credentials have been looked at.
    pub fn stranger(&self) -> Caller {
        if self.mechanisms.is_empty() { Caller::UNRESTRICTED } else { Caller::ANONYMOUS }
    }

    /// The first mechanism that finds its kind of credential decides.
    async fn identify(&self, call: &mut Call<'_>) -> Result<Caller> {
        let settings = &call.app.settings.auth;
        let bearer = offered(call, "bearer");
        for mechanism in &self.mechanisms {
            let caller = match (mechanism, bearer) {
                (Mechanism::ApiKey, _) => match self.key_in(call, bearer) {
                    Some(key) => return self.key_holder(call, key).await,
                    None => None,
                },
                (Mechanism::Basic, _) => match offered(call, "basic") {
                    Some(pair) => self.cache.get(("basic", pair), || self.check_basic(call, pair)).await?,
                    None => None,
                },
                (Mechanism::ProxyHeader, _) => roles::from_proxy(call)?,
                (Mechanism::Oidc, Some(token)) => {
                    self.cache.get(("oidc", token), || self.issuers.check(call, token)).await?
                }
                (Mechanism::Kubernetes, Some(token)) => {
                    self.cache.get(("kubernetes", token), || self.review(call, token)).await?
                }
                (Mechanism::Form, _) => sessions::holder(call).await?,
                (Mechanism::Oidc | Mechanism::Kubernetes, None) => None,
            };
            match caller {
                Some(caller) if settings.roles.source == RoleSource::Header => {
                    return Ok(roles::with_header_role(call, caller));
                }
                Some(caller) => return Ok(caller),
                None => {}
            }
        }
        match call.head.headers.get(AUTHORIZATION) {
            Some(_) => Err(refused("the Authorization header holds no credential that this registry knows")),
            // A key starts a session too, where no form does.
            None if settings.uses(Mechanism::ApiKey) && !settings.uses(Mechanism::Form) => {
                Ok(sessions::holder(call).await?.unwrap_or(Caller::ANONYMOUS))
            }
            None => Ok(Caller::ANONYMOUS),
        }
    }

    fn key_in<'a>(&self, call: &Call<'a>, bearer: Option<&'a str>) -> Option<&'a str> {
        let in_header = || KEY_HEADERS.iter().find_map(|name| call.head.headers.get(name));
        let bearer = bearer.filter(|token| token.starts_with(KEY_PREFIX) || self.admin_by(token).is_some());
        bearer.or_else(|| in_header().map(|key| key.to_str().unwrap_or_default()))
    }

    fn admin_by(&self, key: &str) -> Option<&Caller> {
        let (length, fingerprint, admin) = self.admin_key.as_ref()?;
        (key.len() == *length && Fingerprint::of(key) == *fingerprint).then_some(admin)
    }

    /// Keys are never cached: the view is asked each time.
    async fn key_holder(&self, call: &mut Call<'_>, key: &str) -> Result<Caller> {
        if let Some(caller) = self.admin_by(key).cloned().or_else(|| call.view.key_holder(key)) {
            return Ok(caller);
        }
        // Another replica may have just made it.
        self.failures.peek(call.client())?;
        call.view = Box::pin(call.catalog().fresh_view()).await?;
        call.view.key_holder(key).ok_or_else(unknown_key)
    }

    async fn check_basic(&self, call: &Call<'_>, pair: &str) -> Result<Option<Verified>> {
        let settings = &call.app.settings.auth;
        let pair = BASE64_STANDARD.decode(pair).ok().and_then(|pair| String::from_utf8(pair).ok());
        let pair = pair.as_deref().and_then(|pair| pair.split_once(':'));
        let (name, password) = pair.ok_or_else(|| refused("the Basic credentials are not NAME:PASSWORD in Base64"))?;
        if settings.basic && (settings.users.contains_key(name) || !settings.client_credentials.enabled) {
            let caller = self.users.check(call, name, password).await?;
            return Ok(Some(Verified::for_minutes(caller, passwords::CACHE_MINUTES)));
        }
        let _turn = self.remote.take(call).await?;
        self.issuers.exchange(call, name, password).await.map(Some)
    }

    async fn review(&self, call: &Call<'_>, token: &str) -> Result<Option<Verified>> {
        let Some(cluster) = &self.cluster else { return Ok(None) };
        let _turn = self.remote.take(call).await?;
        cluster.review(&call.app.settings.auth, token).await.map(Some)
    }

    /// Counts a refused credential against its address, and turns it into 429 once there are too many.
    fn counted(&self, call: &Call, error: Error) -> Error {
        match error.kind {
            ErrorKind::Unauthenticated => self.failures.take(call.client()).err().unwrap_or(error),
            _ => error,
        }
    }
}

/// What the `Authorization` header holds, if it is of this scheme.
fn offered<'a>(call: &Call<'a>, scheme: &str) -> Option<&'a str> {
    let (given, credential) = str::from_utf8(call.head.headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credential.trim())
}

/// The message never repeats the credential.
fn refused(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Unauthenticated, message)
}

fn unknown_key() -> Error {
    refused("the API key is unknown, revoked or expired")
}

/// The cause goes to the log only, since whoever asks is not signed in.
fn unavailable(what: &str, cause: impl std::fmt::Display) -> Error {
    tracing::warn!(%cause, "{what} cannot be used");
    Error::new(ErrorKind::Unavailable, format!("{what} cannot be used right now, so the sign-in cannot be checked"))
}
