//! The secret with which every replica seals the ids that it hands to callers.

use serde::{Deserialize, Serialize};

use crate::records::SINGLE_ROW;
use crate::{Caller, Catalog, Result, View};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SealKey(#[serde(with = "hex")] [u8; 32]);

impl View {
    /// `None` until [`Catalog::seal_key`] has made it.
    pub fn seal_key(&self) -> Option<[u8; 32]> {
        self.row::<SealKey>(SINGLE_ROW).map(|key| key.0)
    }
}

impl Catalog {
    /// It is made when it is first needed.
    pub async fn seal_key(&self) -> Result<[u8; 32]> {
        if let Some(key) = self.view().seal_key() {
            return Ok(key);
        }
        self.administer(&Caller::UNRESTRICTED, |change| {
            let key = change.view.row(SINGLE_ROW).copied().unwrap_or_else(|| {
                let key = SealKey(rand::random());
                change.set_row(SINGLE_ROW, Some(key));
                change.log("seal-key.create", "");
                key
            });
            Ok(key.0)
        })
        .await
    }
}
