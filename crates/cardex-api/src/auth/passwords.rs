//! Local users, from the settings.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use cardex_catalog::{Caller, Error, Result};

use super::cache::Fingerprint;
use super::limits::Turns;
use super::roles::Claimed;
use super::settings::LocalUser;
use super::{AuthSettings, refused};
use crate::http::Call;

/// Users change only with a restart, so this bounds nothing but how long a fingerprint stays in memory.
pub(super) const CACHE_MINUTES: u64 = 10;

pub(super) struct Users {
    /// Each check takes a core and about 19 MiB.
    turns: Turns,
}

/// Argon2id with a random salt, as `auth.users.NAME.password` takes it.
pub fn hash_password(password: &str) -> Result<String> {
    Ok(Argon2::default().hash_password(password.as_bytes()).map_err(Error::internal)?.to_string())
}

impl Users {
    pub fn new(settings: &AuthSettings) -> Result<Self> {
        for (name, LocalUser { password, .. }) in &settings.users {
            if hash_in(password).is_none() && (!settings.plain_passwords || password.is_empty()) {
                let advice = "`cardex keys hash-password` makes one";
                return Err(Error::bad_request(format!("auth.users.{name}.password is no Argon2 hash; {advice}")));
            }
        }
        Ok(Self { turns: Turns::new(2) })
    }

    pub async fn check(&self, call: &Call<'_>, name: &str, password: &str) -> Result<Caller> {
        let settings = &call.app.settings.auth;
        let user = settings.users.get(name);
        // Someone else's hash is tried for an unknown name, so that the time taken does not tell which names exist.
        let expected = user.or(settings.users.values().next()).map(|user| user.password.clone()).unwrap_or_default();
        let (turn, password) = (self.turns.take(call).await?, password.to_owned());
        let matches = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            match hash_in(&expected) {
                Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
                None => Fingerprint::of(&password) == Fingerprint::of(&expected),
            }
        });
        match (matches.await?, user) {
            (true, Some(user)) => caller(settings, name, user),
            _ => Err(refused("the name or the password is wrong")),
        }
    }
}

pub(super) fn caller(settings: &AuthSettings, name: &str, user: &LocalUser) -> Result<Caller> {
    Claimed::in_groups(name, user.groups.iter().map(String::as_str)).caller(settings)
}

fn hash_in(password: &str) -> Option<PasswordHash> {
    PasswordHash::new(password).ok().filter(|hash| password.starts_with("$argon2") && hash.hash.is_some())
}
