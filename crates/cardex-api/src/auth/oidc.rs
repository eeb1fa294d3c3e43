//! Bearer tokens from OpenID providers: the users' own, and those of workloads.

use std::collections::BTreeMap;
use std::sync::Arc;

use cardex_catalog::access::{Identity, check_name};
use cardex_catalog::records::Millis;
use cardex_catalog::{Caller, Error, Result};
use cardex_runtime::outbound::Outbound;
use jsonwebtoken::errors::ErrorKind as Fault;
use jsonwebtoken::{AlgorithmFamily, Validation};
use serde_json::Value;

use super::cache::{Verified, in_minutes};
use super::provider::Provider;
use super::roles::Claimed;
use super::settings::{IssuerSettings, RoleSource, without_slash};
use super::{AuthSettings, refused};
use crate::Settings;
use crate::http::Call;

/// How far a provider's clock may be ahead of ours. Expiry has no such grace.
const CLOCK_SKEW_SECONDS: u64 = 60;
const ANY_AUDIENCE: &str = "any";

pub(super) struct Issuers {
    main: Option<Arc<Provider>>,
    workloads: BTreeMap<String, Arc<Provider>>,
}

/// The claims of a token whose signature, issuer and times are right.
pub(super) struct Token {
    pub claims: Value,
    /// When it has to be checked again.
    until: Millis,
}

impl Issuers {
    pub fn new(settings: &Settings) -> Result<Self> {
        let auth = &settings.auth;
        if !auth.uses(super::Mechanism::Oidc) {
            return Ok(Self { main: None, workloads: BTreeMap::new() });
        }
        // The operator names these addresses, so they may be private ones.
        let outbound = Outbound::new(&settings.outbound, true)?;
        let provider = |url| Provider::new(url, outbound.clone(), auth.oidc.key_cache_seconds);
        let workloads =
            auth.issuers.iter().filter_map(|(key, issuer)| Some((key.clone(), provider(issuer.url.clone()?))));
        Ok(Self {
            main: auth.oidc.url.clone().filter(|_| auth.oidc.enabled).map(provider),
            workloads: workloads.collect(),
        })
    }

    pub fn main(&self) -> Result<&Arc<Provider>> {
        self.main.as_ref().ok_or_else(|| refused("the token is from no issuer that this registry trusts"))
    }

    /// `None` leaves the token to the cluster.
    pub async fn check(&self, call: &Call<'_>, text: &str) -> Result<Option<Verified>> {
        let settings = &call.app.settings.auth;
        // What the token says of itself only picks who verifies it.
        let said = unverified(text).unwrap_or_default();
        let issuer = said["iss"].as_str().unwrap_or_default();
        let is_at = |provider: &Provider| without_slash(&provider.url) == issuer.trim_end_matches('/');
        for (key, provider) in self.workloads.iter().filter(|(_, provider)| is_at(provider)) {
            let workload = &settings.issuers[key];
            if workload.claims.iter().all(|(path, wanted)| values(&said, path).iter().any(|value| fits(value, wanted)))
            {
                let token = verify(call, provider, Some(issuer), text).await?;
                token.require_audience(&workload.audiences)?;
                return Ok(Some(Verified { caller: token.workload(settings, key, workload)?, until: token.until }));
            }
        }
        let is_main = self.main.as_deref().is_some_and(is_at) || settings.oidc.issuer.as_deref() == Some(issuer);
        if settings.kubernetes.enabled && !is_main {
            return Ok(None);
        }
        let token = self.verify_main(call, text).await?;
        let (audiences, client) = (&settings.oidc.audiences, settings.oidc.client_id.as_slice());
        if !audiences.is_empty() || token.client() != settings.oidc.client_id.as_deref() {
            token.require_audience(if audiences.is_empty() { client } else { audiences })?;
        }
        Ok(Some(Verified { caller: token.user(settings)?, until: token.until }))
    }

    /// Signs an OAuth client in by getting a token with its secret.
    pub async fn exchange(&self, call: &Call<'_>, id: &str, secret: &str) -> Result<Verified> {
        let settings = &call.app.settings.auth;
        let scope = settings.client_credentials.scopes.join(" ");
        let form = [("grant_type", "client_credentials"), ("scope", &scope)];
        let form = &form[..if scope.is_empty() { 1 } else { 2 }];
        let tokens = self.main()?.tokens(settings.oidc.token_path.as_deref(), (id, Some(secret)), form).await?;
        let token = self.verify_main(call, &tokens.access_token).await?;
        if !settings.oidc.audiences.is_empty() {
            token.require_audience(&settings.oidc.audiences)?;
        }
        let until =
            in_minutes(settings.client_credentials.cache_minutes).min(expiry(&token.claims).unwrap_or_default());
        Ok(Verified { caller: token.user(settings)?, until })
    }

    pub async fn verify_main(&self, call: &Call<'_>, text: &str) -> Result<Token> {
        verify(call, self.main()?, call.app.settings.auth.oidc.issuer.as_deref(), text).await
    }
}

/// `issuer` overrides that of the provider's discovery document.
async fn verify(call: &Call<'_>, provider: &Arc<Provider>, issuer: Option<&str>, text: &str) -> Result<Token> {
    let header = jsonwebtoken::decode_header(text).map_err(|_| refused("the bearer token is no signed JWT"))?;
    if AlgorithmFamily::Hmac.algorithms().contains(&header.alg) {
        return Err(refused("the token is not signed with a public key"));
    }
    let known = match provider.cached() {
        Some(known) if known.keys_for(&header).next().is_some() => known,
        // The provider may have a new key.
        Some(_) => {
            call.app.auth.failures.peek(call.client())?;
            provider.refresh().await?
        }
        None => provider.refresh().await?,
    };
    let mut validation = Validation::new(header.alg);
    validation.set_issuer(&[issuer.unwrap_or(&known.metadata.issuer)]);
    validation.set_required_spec_claims(&["exp", "iss"]);
    (validation.validate_aud, validation.validate_nbf, validation.leeway) = (false, true, CLOCK_SKEW_SECONDS);
    validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS + 1;
    let mut outcomes = known.keys_for(&header).map(|key| jsonwebtoken::decode::<Value>(text, key, &validation));
    let outcome =
        outcomes.find(|outcome| !outcome.as_ref().is_err_and(|error| *error.kind() == Fault::InvalidSignature));
    let claims =
        outcome.ok_or_else(|| refused("the token is signed by no key of its issuer"))?.map_err(explained)?.claims;
    let until = expiry(&claims).unwrap_or_default().min(known.expires_on).min(in_minutes(1));
    Ok(Token { claims, until })
}

fn explained(error: jsonwebtoken::errors::Error) -> Error {
    refused(match error.kind() {
        Fault::ExpiredSignature => "the token has expired",
        Fault::ImmatureSignature => "the token is not valid yet",
        Fault::InvalidIssuer => "the token is from no issuer that this registry trusts",
        Fault::MissingRequiredClaim(_) => "the token lacks an issuer or an expiry",
        _ => "the token is malformed",
    })
}

impl Token {
    pub fn require_audience(&self, audiences: &[String]) -> Result<()> {
        let stated = texts(&self.claims, "aud");
        match audiences.iter().any(|ours| ours == ANY_AUDIENCE || stated.contains(&ours.as_str())) {
            true => Ok(()),
            false => Err(refused("the token is for another audience than those in the registry's settings")),
        }
    }

    pub fn user(&self, settings: &AuthSettings) -> Result<Caller> {
        let (claims, oidc) = (&self.claims, &settings.oidc);
        let name = match &oidc.name_claim {
            Some(path) => claim(claims, path).as_str(),
            None => ["upn", "preferred_username", "sub"].iter().find_map(|name| claims[name].as_str()),
        };
        let role_names = if oidc.role_claims.is_empty() {
            let own = &claims["resource_access"][oidc.client_id.as_deref().unwrap_or_default()];
            [texts(claims, "groups"), texts(claims, "realm_access/roles"), texts(own, "roles")].concat()
        } else {
            // Only `scope` is a list with spaces between; a role's own name may hold one.
            let names = |path: &String| {
                let separators: &[char] = if path == "scope" { &[' '] } else { &[] };
                texts(claims, path).into_iter().flat_map(move |names| names.split(separators))
            };
            oidc.role_claims.iter().flat_map(names).collect()
        };
        let claimed = Claimed {
            name: name.unwrap_or_default(),
            display_name: claims["name"].as_str(),
            role_names,
            teams: texts(claims, &oidc.teams_claim),
            client: self.client(),
            override_claim: values(claims, &settings.admin_override.claim),
            least: None,
        };
        claimed.caller(settings)
    }

    /// Another issuer says nothing of roles, and its names cannot pass for the users'.
    fn workload(&self, settings: &AuthSettings, key: &str, issuer: &IssuerSettings) -> Result<Caller> {
        let name = claim(&self.claims, &issuer.name_claim).as_str().map(|name| format!("{key}:{name}"));
        let name =
            name.filter(|name| check_name(name).is_ok()).ok_or_else(|| refused("the token has no usable name"))?;
        let teams = issuer.teams_claim.iter().flat_map(|path| texts(&self.claims, path));
        let identity = Identity {
            role: issuer.role,
            teams: teams.map(|team| format!("{key}:{team}").into()).collect(),
            mapped: settings.roles.source == RoleSource::Application,
            ..Identity::default()
        };
        Ok(Caller::signed_in(&name, identity))
    }

    fn client(&self) -> Option<&str> {
        self.claims["azp"].as_str().or(self.claims["client_id"].as_str())
    }
}

pub(super) fn unverified(token: &str) -> Option<Value> {
    jsonwebtoken::dangerous::insecure_decode_claims(token).ok()
}

pub(super) fn expiry(claims: &Value) -> Option<Millis> {
    claims["exp"].as_f64().map(|seconds| (seconds * 1000.0) as Millis)
}

/// A name that holds slashes itself, such as a URL, is tried whole first.
fn claim<'a>(claims: &'a Value, path: &str) -> &'a Value {
    claims.get(path.trim_matches('"')).unwrap_or_else(|| path.split('/').fold(claims, |value, step| &value[step]))
}

/// A claim's one value, or each of its list.
fn items<'a>(claims: &'a Value, path: &str) -> &'a [Value] {
    match claim(claims, path) {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn texts<'a>(claims: &'a Value, path: &str) -> Vec<&'a str> {
    items(claims, path).iter().filter_map(Value::as_str).collect()
}

/// With numbers and booleans written out.
fn values(claims: &Value, path: &str) -> Vec<String> {
    items(claims, path).iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect()
}

fn fits(value: &str, wanted: &str) -> bool {
    wanted.strip_suffix('*').map_or(value == wanted, |start| value.starts_with(start))
}
