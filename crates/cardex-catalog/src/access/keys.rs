//! API keys. A key is `cdx_ID_SECRET`, and only its hash is kept.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::caller::Proof;
use super::check_name;
use crate::change::Change;
use crate::records::{Millis, now};
use crate::*;

pub const KEY_PREFIX: &str = "cdx_";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ApiKey {
    pub id: CompactString,
    /// Whom it signs in. Keys with one name own the same things and hold the same grants, so one can replace another.
    pub name: CompactString,
    pub role: Option<Role>,
    /// The groups that it is limited to, if any.
    pub groups: Vec<GroupId>,
    pub expires_on: Option<Millis>,
    pub revoked_on: Option<Millis>,
    pub created_by: CompactString,
    pub created_on: Millis,
    hash: Digest,
}

#[derive(Clone, Debug, Default)]
pub struct NewKey {
    pub name: String,
    pub role: Option<Role>,
    pub groups: Vec<GroupId>,
    pub expires_on: Option<Millis>,
}

impl ApiKey {
    pub fn holder(&self) -> Caller {
        Caller { name: self.name.clone(), proof: Proof::Key(self.id.clone()) }
    }

    pub fn is_valid(&self) -> bool {
        self.revoked_on.is_none() && self.expires_on.is_none_or(|end| now() < end)
    }
}

impl View {
    /// Whom a key signs in, if it is valid. Comparing hashes tells nothing of the secret, however long it takes.
    pub fn key_holder(&self, secret: &str) -> Option<Caller> {
        let (id, _) = secret.strip_prefix(KEY_PREFIX)?.split_once('_')?;
        let key = self.row::<ApiKey>(id).filter(|key| key.hash == hash(secret) && key.is_valid())?;
        Some(key.holder())
    }
}

impl<'a> Reader<'a> {
    /// Oldest first, with those that no longer count.
    pub fn keys(&self) -> Result<Vec<&'a ApiKey>> {
        self.require(Action::Administer, Resource::Registry)?;
        let mut keys: Vec<_> = self.view.all_rows::<ApiKey>().map(|(_, key)| key).collect();
        keys.sort_by_key(|key| key.created_on);
        Ok(keys)
    }
}

impl Catalog {
    /// Returns the key with its secret, which cannot be had again.
    pub async fn create_key(&self, caller: &Caller, new: NewKey) -> Result<(ApiKey, String)> {
        self.administer(caller, move |change| change.create_key(new)).await
    }

    /// The secret of a new admin key, unless the catalog has ever had one.
    pub async fn create_first_key(&self) -> Result<Option<String>> {
        self.administer(&Caller::UNRESTRICTED, |change| {
            if change.view.all_rows::<ApiKey>().any(|(_, key)| key.role == Some(Role::Admin) && key.groups.is_empty()) {
                return Ok(None);
            }
            let new = NewKey { name: "admin".into(), role: Some(Role::Admin), ..NewKey::default() };
            Ok(Some(change.create_key(new)?.1))
        })
        .await
    }

    pub async fn revoke_key(&self, caller: &Caller, id: String) -> Result<ApiKey> {
        self.administer(caller, move |change| {
            change.reader().require(Action::Administer, Resource::Registry)?;
            // The id is not repeated, since a whole key is easily given in its place.
            let key =
                change.view.row::<ApiKey>(&id).ok_or_else(|| Error::not_found(Thing::Other, "key with that id"))?;
            let revoked = ApiKey { revoked_on: key.revoked_on.or(Some(change.now)), ..key.clone() };
            if key.revoked_on.is_none() {
                change.log("key.revoke", &id);
                change.log_detail(&key.name);
                change.set_row(id, Some(revoked.clone()));
            }
            Ok(revoked)
        })
        .await
    }
}

impl Change<'_> {
    pub(super) fn create_key(&mut self, NewKey { name, role, groups, expires_on }: NewKey) -> Result<(ApiKey, String)> {
        self.reader().require(Action::Administer, Resource::Registry)?;
        check_name(&name)?;
        if expires_on.is_some_and(|end| end <= self.now) {
            return Err(Error::bad_request("the key's expiry is in the past"));
        }
        let id = hex::encode(rand::random::<[u8; 8]>());
        let secret = format!("{KEY_PREFIX}{id}_{}", hex::encode(rand::random::<[u8; 16]>()));
        let limits: String = groups.iter().map(|group| format!(" group={group}")).collect();
        self.log("key.create", &id);
        self.log_detail(format_args!("{name} role={}{limits}", role.map_or("none", Role::name)));
        let key = ApiKey {
            id: id.into(),
            name: name.into(),
            role,
            groups,
            expires_on,
            revoked_on: None,
            created_by: self.caller.name.clone(),
            created_on: self.now,
            hash: hash(&secret),
        };
        self.set_row(key.id.as_str(), Some(key.clone()));
        Ok((key, secret))
    }
}

fn hash(secret: &str) -> Digest {
    Digest::of(&[secret.as_bytes()])
}
