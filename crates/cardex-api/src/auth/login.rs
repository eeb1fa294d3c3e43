//! How a browser signs in and out: with a password or an API key, or at the identity provider by the code flow with PKCE.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_catalog::{Digest, Error, ErrorKind, Result};
use http::header::{CACHE_CONTROL, LOCATION, SET_COOKIE, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};

use super::{Mechanism, refused, sessions, unavailable};
use crate::Settings;
use crate::http::{Access, Call, Query, Response, Routes, reply};

/// Holds the secret of one sign-in at the provider, and the page to return to.
const FLOW_COOKIE: &str = "cardex-login";
const FLOW_MINUTES: u64 = 10;
const CALLBACK: &str = "/auth/oidc/callback";

pub(crate) fn routes(routes: &mut Routes, settings: &Settings) {
    let (auth, mut face) = (&settings.auth, routes.face("", reply::problem));
    if auth.uses(Mechanism::Form) || auth.uses(Mechanism::ApiKey) {
        face.get("/auth/login", Access::Open, page);
        face.post("/auth/login", Access::Open, submit);
        face.post("/auth/logout", Access::Open, logout);
    }
    if auth.form {
        face.post("/j_security_check", Access::Open, submit);
    }
    if auth.oidc.login {
        face.get("/auth/oidc/start", Access::Open, start);
        face.get(CALLBACK, Access::Open, finish);
    }
}

async fn page(call: &Call<'_>) -> Result<Response> {
    let auth = &call.app.settings.auth;
    if auth.oidc.login && !auth.form {
        return start(call).await;
    }
    let back: String = form_urlencoded::byte_serialize(return_path(&call.query()).as_bytes()).collect();
    redirect(&format!("{}/sign-in?return={back}", call.base_url()), [])
}

async fn submit(call: &Call<'_>) -> Result<Response> {
    let body = call.bytes().await?;
    let form = Query::parse(std::str::from_utf8(&body).ok().filter(|text| text.len() <= 8192).unwrap_or_default());
    match session_for(call, &form).await.map_err(|error| call.app.auth.counted(call, error)) {
        Ok(cookie) => redirect(&format!("{}{}", call.base_url(), return_path(&call.query())), [cookie]),
        Err(error) if error.kind == ErrorKind::Unauthenticated => {
            let mut refusal = reply::problem(&error, &call.app.settings);
            // A Basic challenge would make the browser put its own dialog over the page.
            refusal.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Form"));
            Ok(refusal)
        }
        Err(error) => Err(error),
    }
}

/// Returns the `Set-Cookie` header. The fields go by Quarkus's names too.
async fn session_for(call: &Call<'_>, form: &Query<'_>) -> Result<HeaderValue> {
    let (auth, settings) = (&call.app.auth, &call.app.settings.auth);
    if let Some(key) = form.text("key").filter(|_| settings.uses(Mechanism::ApiKey)) {
        return sessions::start_by_key(call, key.trim()).await;
    }
    let field = |name: &str| form.text(name).or(form.text(&format!("j_{name}")));
    let (name, password) = field("username").zip(field("password")).filter(|_| settings.form).ok_or_else(|| {
        Error::bad_request("the form takes a username and a password (auth.form), or a key (auth.api_keys)")
    })?;
    sessions::start(call, auth.users.check(call, name, password).await?, settings.users.get(name)).await
}

async fn logout(call: &Call<'_>) -> Result<Response> {
    redirect(&format!("{}/", call.base_url()), [sessions::end(call).await?])
}

async fn start(call: &Call<'_>) -> Result<Response> {
    let oidc = &call.app.settings.auth.oidc;
    let endpoint = call.app.auth.issuers.main()?.known().await?.metadata.authorization_endpoint.clone();
    let mut url = endpoint.ok_or_else(|| unavailable("the identity provider", "it has no authorization endpoint"))?;
    let verifier = sessions::random_token();
    url.query_pairs_mut().extend_pairs([
        ("response_type", "code"),
        ("client_id", oidc.client_id.as_deref().unwrap_or_default()),
        ("redirect_uri", &format!("{}{CALLBACK}", call.base_url())),
        ("scope", &oidc.scope()),
        ("state", &derived("state", &verifier)),
        ("nonce", &derived("nonce", &verifier)),
        ("code_challenge", &derived("", &verifier)),
        ("code_challenge_method", "S256"),
    ]);
    let flow = format!("{verifier}.{}", hex::encode(return_path(&call.query())));
    redirect(url.as_str(), [sessions::set_cookie(call, FLOW_COOKIE, &flow, FLOW_MINUTES)?])
}

async fn finish(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let flow = sessions::cookie(call, FLOW_COOKIE).and_then(|flow| flow.split_once('.'));
    let (verifier, back) = flow
        .filter(|(verifier, _)| query.text("state") == Some(&derived("state", verifier)))
        .ok_or_else(|| refused("this browser did not start that sign-in, or took too long; start again"))?;
    let code = query.text("code").ok_or_else(|| refused("the identity provider refused the sign-in"))?;
    let caller = redeem(call, code, verifier).await.map_err(|error| call.app.auth.counted(call, error))?;
    let back = hex::decode(back).ok().and_then(|back| String::from_utf8(back).ok()).filter(|back| is_own_path(back));
    let cookies = [sessions::start(call, caller, None).await?, sessions::set_cookie(call, FLOW_COOKIE, "", 0)?];
    redirect(&format!("{}{}", call.base_url(), back.as_deref().unwrap_or("/")), cookies)
}

async fn redeem(call: &Call<'_>, code: &str, verifier: &str) -> Result<cardex_catalog::Caller> {
    let (settings, issuers) = (&call.app.settings.auth, &call.app.auth.issuers);
    let (oidc, callback) = (&settings.oidc, format!("{}{CALLBACK}", call.base_url()));
    let client = (oidc.client_id.as_deref().unwrap_or_default(), oidc.client_secret.as_deref());
    let form = [
        ("grant_type", "authorization_code"),
        ("code", code),
        ("redirect_uri", &callback),
        ("code_verifier", verifier),
    ];
    let _turn = call.app.auth.remote.take(call).await?;
    let tokens = issuers.main()?.tokens(oidc.token_path.as_deref(), client, &form).await?;
    let mut token = issuers.verify_main(call, tokens.id_token.as_deref().unwrap_or_default()).await?;
    token.require_audience(oidc.client_id.as_slice())?;
    if token.claims["nonce"] != derived("nonce", verifier) {
        return Err(refused("the ID token belongs to another sign-in"));
    }
    // Keycloak puts roles only in the access token.
    if let Ok(mut access) = issuers.verify_main(call, &tokens.access_token).await
        && access.claims["sub"] == token.claims["sub"]
        && let (Some(known), Some(more)) = (token.claims.as_object_mut(), access.claims.as_object_mut())
    {
        more.append(known);
        token = access;
    }
    token.user(settings)
}

/// With no purpose, it is PKCE's challenge.
fn derived(purpose: &str, verifier: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Digest::of(&[format!("{purpose}{verifier}").as_bytes()]).0)
}

fn return_path<'q>(query: &'q Query) -> &'q str {
    query.text("return").filter(|path| is_own_path(path)).unwrap_or("/")
}

/// Put after the server's own address, such a path cannot lead anywhere else.
fn is_own_path(path: &str) -> bool {
    path.starts_with('/') && path.len() <= 1024 && path.bytes().all(|byte| byte.is_ascii_graphic())
}

fn redirect(url: &str, cookies: impl IntoIterator<Item = HeaderValue>) -> Result<Response> {
    let mut response = reply::with_status(StatusCode::SEE_OTHER, Response::default());
    let headers = response.headers_mut();
    headers.insert(LOCATION, url.try_into().map_err(Error::internal)?);
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.extend(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie)));
    Ok(response)
}
