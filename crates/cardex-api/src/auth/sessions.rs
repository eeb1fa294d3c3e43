//! Browsers that are signed in. The cookie is a random token, whose hash keys a row that every replica can read.

use cardex_catalog::records::now;
use cardex_catalog::{Caller, Digest, Error, ErrorKind, Result};
use cardex_runtime::leases::in_store;
use http::HeaderValue;
use http::header::COOKIE;
use serde::{Deserialize, Serialize};

use super::cache::{Verified, in_minutes};
use super::settings::LocalUser;
use super::{Mechanism, passwords, unknown_key};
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
    /// What the key may do is decided anew for each request, so revoking it ends this too.
    Key(Caller),
    /// It ends when `auth.admin_key` changes.
    AdminKey(Digest),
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
    let token = random_token();
    let session = match local {
        Some(user) => Session::Local { name: caller.name.into(), seal: seal(&token, &user.password) },
        None => Session::Provider(caller),
    };
    keep(call, &token, &session).await
}

/// Like [`start`], for the holder of an API key. The page need not keep the key then, where a script could read it.
pub(super) async fn start_by_key(call: &Call<'_>, offered: &str) -> Result<HeaderValue> {
    let token = random_token();
    call.app.auth.failures.peek(call.client())?;
    let session = match call.app.auth.admin_by(offered) {
        Some(_) => Session::AdminKey(seal(&token, offered)),
        None => Session::Key(call.catalog().fresh_view().await?.key_holder(offered).ok_or_else(unknown_key)?),
    };
    keep(call, &token, &session).await
}

/// Whether the request has a session's cookie, which signing out would take away.
pub(crate) fn has_session(call: &Call) -> bool {
    token(call).is_some()
}

async fn keep(call: &Call<'_>, token: &str, session: &Session) -> Result<HeaderValue> {
    let (settings, body) = (&call.app.settings.auth.session, serde_json::to_string(session).map_err(Error::internal)?);
    let (key, end) = (key(token), in_minutes(settings.minutes));
    in_store(call.catalog().store(), move |store| store.put_session(&key.0, &body, end, now())).await?;
    set_cookie(call, &settings.cookie, token, settings.minutes)
}

/// Returns the `Set-Cookie` header.
pub(super) async fn end(call: &Call<'_>) -> Result<HeaderValue> {
    if let Some(token) = token(call) {
        let key = key(token);
        in_store(call.catalog().store(), move |store| store.remove_session(&key.0)).await?;
        call.app.auth.cache.forget(("session", token));
    }
    set_cookie(call, &call.app.settings.auth.session.cookie, "", 0)
}

pub(super) fn random_token() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

pub(crate) fn cookie<'a>(call: &Call<'a>, name: &str) -> Option<&'a str> {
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
    let key = key(token);
    let stored = in_store(call.catalog().store(), move |store| store.session(&key.0, now())).await?;
    let Some((body, end)) = stored else { return Ok(None) };
    let caller = match serde_json::from_str(&body).map_err(Error::internal)? {
        Session::Provider(caller) => settings.oidc.login.then_some(caller),
        Session::Key(caller) => settings.uses(Mechanism::ApiKey).then_some(caller),
        Session::AdminKey(sealed) => {
            let current = settings.admin_key.as_deref().map(str::trim).filter(|key| seal(token, key) == sealed);
            current.and_then(|key| call.app.auth.admin_by(key)).cloned()
        }
        Session::Local { name, seal: sealed } => {
            let user = settings.users.get(&name).filter(|user| settings.form && seal(token, &user.password) == sealed);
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

/// Without the token, which is not stored, it tells nothing of the secret.
fn seal(token: &str, secret: &str) -> Digest {
    Digest::of(&[token.as_bytes(), secret.as_bytes()])
}
