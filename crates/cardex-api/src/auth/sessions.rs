//! Browsers that are signed in. The cookie is a random token, whose hash keys a row that every replica can read.

use cardex_catalog::records::now;
use cardex_catalog::{Caller, Digest, Error, ErrorKind, Result};
use http::HeaderValue;
use http::header::COOKIE;
use serde::{Deserialize, Serialize};

use super::cache::{Verified, in_minutes};
use super::passwords;
use super::settings::LocalUser;
use crate::http::Call;

/// How long another replica may go on accepting a session that was ended.
const CACHE_MILLIS: i64 = 5000;

#[derive(Serialize, Deserialize)]
enum Session {
    /// It ends when the user's password changes, and follows their groups.
    Local {
        name: String,
        seal: Digest,
    },
    Provider(Caller),
}

/// `None` also for a session that has ended, so that its browser can still reach the login page.
pub(super) async fn holder(call: &Call<'_>) -> Result<Option<Caller>> {
    let Some(token) = token(call) else { return Ok(None) };
    let caller = call.app.auth.cache.get(("session", token), || load(call, token)).await?;
    // A browser sends the cookie whichever page asks, but always says which one did.
    if caller.is_some() && !call.head.method.is_safe() && !call.is_from_own_page() {
        let message = "a change by cookie must come from the registry's own pages, as its Origin header shows";
        return Err(Error::new(ErrorKind::Forbidden, message));
    }
    Ok(caller)
}

/// Returns the `Set-Cookie` header.
pub(super) async fn start(call: &Call<'_>, caller: Caller, local: Option<&LocalUser>) -> Result<HeaderValue> {
    let (settings, token) = (&call.app.settings.auth.session, random_token());
    let session = match local {
        Some(user) => Session::Local { name: caller.name.into(), seal: seal(&token, user) },
        None => Session::Provider(caller),
    };
    let body = serde_json::to_string(&session).map_err(Error::internal)?;
    let (store, key, end) = (call.catalog().store().clone(), key(&token), in_minutes(settings.minutes));
    tokio::task::spawn_blocking(move || store.put_session(&key.0, &body, end, now())).await??;
    set_cookie(call, &settings.cookie, &token, settings.minutes)
}

/// Returns the `Set-Cookie` header.
pub(super) async fn end(call: &Call<'_>) -> Result<HeaderValue> {
    if let Some(token) = token(call) {
        let (store, key) = (call.catalog().store().clone(), key(token));
        tokio::task::spawn_blocking(move || store.remove_session(&key.0)).await??;
        call.app.auth.cache.forget(("session", token));
    }
    set_cookie(call, &call.app.settings.auth.session.cookie, "", 0)
}

pub(super) fn random_token() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

pub(super) fn cookie<'a>(call: &Call<'a>, name: &str) -> Option<&'a str> {
    let headers = call.head.headers.get_all(COOKIE).into_iter();
    let pairs = headers.filter_map(|header| std::str::from_utf8(header.as_bytes()).ok()).flat_map(|all| all.split(';'));
    pairs.filter_map(|pair| pair.trim().split_once('=')).find(|(given, _)| *given == name).map(|(_, value)| value)
}

pub(super) fn set_cookie(call: &Call, name: &str, value: &str, minutes: u64) -> Result<HeaderValue> {
    let secure = if call.base_url().starts_with("https:") { "; Secure" } else { "" };
    let cookie =
        format!("{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", minutes.saturating_mul(60));
    cookie.try_into().map_err(Error::internal)
}

async fn load(call: &Call<'_>, token: &str) -> Result<Option<Verified>> {
    let settings = &call.app.settings.auth;
    let (store, key) = (call.catalog().store().clone(), key(token));
    let stored = tokio::task::spawn_blocking(move || store.session(&key.0, now())).await??;
    let Some((body, end)) = stored else { return Ok(None) };
    let caller = match serde_json::from_str(&body).map_err(Error::internal)? {
        Session::Provider(caller) => settings.oidc.login.then_some(caller),
        Session::Local { name, seal: sealed } => {
            let user = settings.users.get(&name).filter(|user| settings.form && seal(token, user) == sealed);
            user.map(|user| passwords::caller(settings, &name, user)).transpose()?
        }
    };
    Ok(caller.map(|caller| Verified { caller, until: end.min(now() + CACHE_MILLIS) }))
}

fn token<'a>(call: &Call<'a>) -> Option<&'a str> {
    cookie(call, &call.app.settings.auth.session.cookie)
}

fn key(token: &str) -> Digest {
    Digest::of(&[token.as_bytes()])
}

/// Without the token, which is not stored, it tells nothing of the password.
fn seal(token: &str, user: &LocalUser) -> Digest {
    Digest::of(&[token.as_bytes(), user.password.as_bytes()])
}
