//! Obtains each kind of credential. No error holds a secret, a token, or anything that a provider has written.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cardex_catalog::Catalog;
use cardex_catalog::governance::{Auth, ClientAuth, Credential, Grant};
use http::header::ACCEPT;
use http::{HeaderValue, Method};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::RequestBuilder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::signing;
use crate::governance::Shared;
use crate::governance::rulebook::{Case, Rule};
use crate::outbound::Outbound;

/// A secret is read again this often, so that it can be replaced without a restart.
const SECRET_LIFE: Duration = Duration::from_secs(10);
/// For a token whose provider does not say.
const ASSUMED_LIFE: u64 = 300;
const LONGEST_LIFE: u64 = 86_400;
const REPLY_LIMIT: usize = 256 << 10;
const TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type";
/// The codes of RFC 6749 and RFC 8693.
const KNOWN_ERRORS: &str = "invalid_request invalid_client invalid_grant unauthorized_client unsupported_grant_type invalid_scope invalid_target";

type Result<T> = std::result::Result<T, String>;
type Form = Vec<(&'static str, String)>;

pub(super) struct Mint {
    id: Arc<str>,
    auth: Auth,
    scopes: Vec<String>,
    /// For a token that says who called.
    claims: Value,
    catalog: Arc<Catalog>,
    outbound: Outbound,
}

#[derive(Deserialize)]
struct ServiceAccount {
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    token_uri: String,
}

impl Mint {
    pub fn new(shared: &Shared, rule: &Rule<Credential>, scopes: Option<&[String]>, case: &Case) -> Self {
        let Credential { auth, prefix, .. } = &rule.terms;
        let claims = match auth {
            Auth::CallerToken { audience, .. } => {
                signing::claims(&shared.names.issuer, audience.as_ref().unwrap_or(prefix), case)
            }
            _ => Value::Null,
        };
        let scopes = scopes.or(auth.grant().map(|grant| &*grant.scopes)).unwrap_or_default().to_vec();
        let (catalog, outbound) = (shared.catalog.clone(), shared.outbound.clone());
        Self { id: rule.id.clone(), auth: auth.clone(), scopes, claims, catalog, outbound }
    }

    /// The header's value, and how long it lasts.
    pub async fn obtain(&self, subject: &str) -> Result<(HeaderValue, Duration)> {
        let obtained = self.text(subject).await.and_then(|(text, life)| {
            let mut value = HeaderValue::try_from(text).map_err(|_| "it holds a character that no header may")?;
            value.set_sensitive(true);
            Ok((value, life))
        });
        obtained.inspect_err(|cause| tracing::warn!(credential = &*self.id, cause, "a credential cannot be obtained"))
    }

    async fn text(&self, subject: &str) -> Result<(String, Duration)> {
        let by_client = || vec![("grant_type", "client_credentials".to_owned())];
        let (request, field) = match &self.auth {
            Auth::ApiKey { secret, .. } => return Ok((read(secret).await?, SECRET_LIFE)),
            Auth::Bearer { secret } => return Ok((format!("Bearer {}", read(secret).await?), SECRET_LIFE)),
            Auth::Basic { username, secret } => {
                let pair = BASE64_STANDARD.encode(format!("{username}:{}", read(secret).await?));
                return Ok((format!("Basic {pair}"), SECRET_LIFE));
            }
            Auth::CallerToken { header, .. } => {
                let token = signing::sign(&self.catalog, self.claims.clone()).await.map_err(|error| error.message)?;
                let scheme = if header.eq_ignore_ascii_case("authorization") { "Bearer " } else { "" };
                return Ok((format!("{scheme}{token}"), signing::LIFE));
            }
            Auth::ClientCredentials(grant) => (self.ask(grant, by_client()).await?, "access_token"),
            Auth::IdToken(grant) => (self.ask(grant, by_client()).await?, "id_token"),
            Auth::ServiceAccount { secret, audience } => (self.assert(&read(secret).await?, audience)?, "id_token"),
            Auth::WorkloadExchange(grant) => {
                let own = read(grant.subject_token.as_deref().unwrap_or_default()).await?;
                (self.ask(grant, exchange(grant, own, "jwt")).await?, "access_token")
            }
            Auth::UserExchange(grant) => {
                (self.ask(grant, exchange(grant, subject.into(), "access_token")).await?, "access_token")
            }
        };
        self.token(request, field).await
    }

    async fn ask(&self, grant: &Grant, mut form: Form) -> Result<RequestBuilder> {
        let mut request = self.post(&grant.token_url)?;
        let lacks_openid = matches!(self.auth, Auth::IdToken(_)) && !self.scopes.iter().any(|scope| scope == "openid");
        let scopes: Vec<_> =
            lacks_openid.then_some("openid").into_iter().chain(self.scopes.iter().map(|it| &**it)).collect();
        let mut optional = vec![
            ("scope", (!scopes.is_empty()).then(|| scopes.join(" "))),
            ("audience", grant.audience.clone()),
            ("resource", grant.resource.clone()),
        ];
        let secret = match &grant.secret {
            Some(reference) => Some(read(reference).await?),
            None => None,
        };
        match (&grant.client_id, secret, grant.client_auth) {
            (Some(id), Some(secret), ClientAuth::Header) => {
                let encoded = |text: &str| url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encoded(id), Some(encoded(&secret)));
            }
            (id, secret, _) => optional.extend([("client_id", id.clone()), ("client_secret", secret)]),
        }
        form.extend(optional.into_iter().filter_map(|(name, value)| Some((name, value?))));
        Ok(request.form(&form))
    }

    /// RFC 7523, with the audience of the ID token as a claim of the assertion.
    fn assert(&self, key_file: &str, audience: &str) -> Result<RequestBuilder> {
        const UNUSABLE: &str = "the secret is not the key file of a service account";
        let account: ServiceAccount = serde_json::from_str(key_file).map_err(|_| UNUSABLE)?;
        let (name, now) = (&account.client_email, jsonwebtoken::get_current_timestamp());
        let claims = json!({
            "iss": name, "sub": name, "aud": account.token_uri, "target_audience": audience, "iat": now, "exp": now + 300,
        });
        let header = Header { kid: account.private_key_id, ..Header::new(Algorithm::RS256) };
        let key = EncodingKey::from_rsa_pem(account.private_key.as_bytes());
        let assertion = key.and_then(|key| jsonwebtoken::encode(&header, &claims, &key)).map_err(|_| UNUSABLE)?;
        let form = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &assertion)];
        Ok(self.post(&account.token_uri)?.form(&form))
    }

    fn post(&self, url: &str) -> Result<RequestBuilder> {
        let url = url.parse().map_err(|_| "the token endpoint's address is no URL")?;
        let request = self.outbound.request(Method::POST, &url).map_err(|failure| failure.to_string())?;
        Ok(request.header(ACCEPT, "application/json"))
    }

    async fn token(&self, request: RequestBuilder, field: &str) -> Result<(String, Duration)> {
        let reply = self.outbound.fetch(request, REPLY_LIMIT).await;
        let reply = reply.map_err(|failure| format!("at the token endpoint, {failure}"))?;
        let body: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        if !reply.status.is_success() {
            let code = KNOWN_ERRORS.split(' ').find(|code| body["error"] == *code).map(|code| format!(" ({code})"));
            return Err(format!("the token endpoint answered {}{}", reply.status, code.unwrap_or_default()));
        }
        let token = body[field].as_str().filter(|token| !token.is_empty());
        let token = token.ok_or_else(|| format!("the token endpoint gave no {field}"))?;
        let stated = body["expires_in"].as_u64().or_else(|| body["expires_in"].as_str()?.parse().ok());
        let claims = jsonwebtoken::dangerous::insecure_decode_claims::<Value>(token).ok();
        let expiry = claims.and_then(|claims| claims["exp"].as_u64());
        let left = expiry.map(|expiry| expiry.saturating_sub(jsonwebtoken::get_current_timestamp()));
        let seconds = stated.into_iter().chain(left).min().unwrap_or(ASSUMED_LIFE);
        Ok((format!("Bearer {token}"), Duration::from_secs(seconds.clamp(1, LONGEST_LIFE))))
    }
}

fn exchange(grant: &Grant, token: String, usual_type: &str) -> Form {
    vec![
        ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange".into()),
        ("subject_token", token),
        ("subject_token_type", grant.subject_token_type.clone().unwrap_or(format!("{TOKEN_TYPE}:{usual_type}"))),
        ("requested_token_type", format!("{TOKEN_TYPE}:access_token")),
    ]
}

async fn read(reference: &str) -> Result<String> {
    let secret = crate::secret::read(reference).await.map_err(|error| error.message)?;
    if secret.is_empty() { Err("the secret is empty".into()) } else { Ok(secret) }
}
