//! The keys with which every replica signs the tokens that say who called. They are in no export.

use serde::{Deserialize, Serialize};

use crate::records::SINGLE_ROW;
use crate::{Action, Caller, Catalog, Reader, Resource, Result};

/// A P-256 key in PKCS #8.
#[derive(Clone, Serialize, Deserialize)]
pub struct SigningKey(#[serde(with = "hex")] pub Vec<u8>);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SigningKeys(Vec<SigningKey>);

impl<'a> Reader<'a> {
    /// The key in use, then the one before it, whose tokens may still be valid.
    pub fn signing_keys(&self) -> Result<&'a [SigningKey]> {
        self.require(Action::Administer, Resource::Registry)?;
        Ok(self.view.row::<SigningKeys>(SINGLE_ROW).map_or(&[], |keys| &keys.0))
    }
}

impl Catalog {
    /// Puts the key in use if there is none yet, or if it `replaces` the one that is.
    pub async fn add_signing_key(&self, caller: &Caller, key: SigningKey, replaces: bool) -> Result<()> {
        self.administer(caller, move |change| {
            let old = change.reader().signing_keys()?.first();
            if replaces || old.is_none() {
                change.log("signing-key.create", "");
                change.set_row(SINGLE_ROW, Some(SigningKeys([key].into_iter().chain(old.cloned()).collect())));
            }
            Ok(())
        })
        .await
    }
}
