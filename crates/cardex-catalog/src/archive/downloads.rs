//! Links by which a browser fetches an export without credentials. They are records, so any replica honours one, once.

use serde::{Deserialize, Serialize};

use super::{Export, Selection};
use crate::records::{Millis, now};
use crate::*;

const LIFETIME: Millis = 30_000;

/// Its key is the hash of the link's id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Download {
    selection: Selection,
    expires: Millis,
}

impl Catalog {
    /// Returns the secret id of the link.
    pub async fn offer_download(&self, caller: &Caller, selection: Selection) -> Result<String> {
        let id = uuid::Uuid::new_v4().to_string();
        let key = key_of(&id);
        self.administer(caller, move |change| {
            change.reader().may_export(&selection)?;
            for (old, download) in change.view.all_rows::<Download>() {
                if download.expires < change.now {
                    change.set_row::<Download>(old, None);
                }
            }
            change.set_row(key, Some(Download { selection, expires: change.now + LIFETIME }));
            change.log("download.offer", "");
            Ok(id)
        })
        .await
    }

    pub async fn redeem_download(&self, id: &str) -> Result<Export> {
        let key = key_of(id);
        // A guess never gets as far as the writer.
        find(&self.view(), &key)?;
        let server = Caller::UNRESTRICTED;
        let selection = self.administer(&server, move |change| {
            let selection = find(change.view, &key)?;
            change.set_row::<Download>(key, None);
            change.log("download.redeem", "");
            Ok(selection)
        });
        self.export(&server, selection.await?).await
    }
}

fn find(view: &View, key: &str) -> Result<Selection> {
    let found = view.row::<Download>(key).filter(|download| download.expires >= now());
    let missing = || {
        Error::not_found(
            Thing::Other,
            format_args!("such download; a link works once, for {} seconds", LIFETIME / 1000),
        )
    };
    found.map(|download| download.selection.clone()).ok_or_else(missing)
}

fn key_of(id: &str) -> String {
    Digest::of(&[id.as_bytes()]).to_string()
}
