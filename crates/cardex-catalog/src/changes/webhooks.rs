//! Webhooks as records: where changes are sent, and on whose behalf.

use serde::{Deserialize, Serialize};

use super::{Cursor, Filter};
use crate::ids::check_plain_id;
use crate::records::Millis;
use crate::{Action, Caller, Catalog, Error, ErrorKind, Reader, Resource, Result, Thing};

const WEBHOOK_LIMIT: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub url: String,
    /// Names the signing secret, which is never stored.
    pub secret: String,
    pub filter: Filter,
    /// It is sent what this caller may see.
    pub caller: Caller,
    /// Deliveries begin after this change. Setting the webhook again keeps it.
    pub since: Cursor,
    pub modified_on: Millis,
}

impl<'a> Reader<'a> {
    /// By id.
    pub fn webhooks(&self) -> Result<impl Iterator<Item = (&'a str, &'a Webhook)> + use<'a>> {
        self.require(Action::Administer, Resource::Registry)?;
        Ok(self.view.all_rows())
    }

    pub fn webhook(&self, id: &str) -> Result<&'a Webhook> {
        self.require(Action::Administer, Resource::Registry)?;
        self.view.row(id).ok_or_else(|| Error::not_found(Thing::Other, format_args!("webhook '{id}'")))
    }
}

impl Catalog {
    pub async fn set_webhook(
        &self,
        caller: &Caller,
        id: String,
        url: String,
        secret: String,
        filter: Filter,
    ) -> Result<()> {
        self.administer(caller, move |change| {
            let others = change.reader().webhooks()?.filter(|(other, _)| *other != id).count();
            check_plain_id(&id, "webhook")?;
            if others >= WEBHOOK_LIMIT {
                return Err(Error::new(
                    ErrorKind::LimitExceeded,
                    format!("there can be at most {WEBHOOK_LIMIT} webhooks"),
                ));
            }
            let since = change.view.row::<Webhook>(&id).map_or_else(|| change.view.cursor(), |old| old.since);
            let (caller, modified_on) = (change.caller.clone(), change.now);
            change.log("webhook.set", &id);
            change.set_row(id, Some(Webhook { url, secret, filter, caller, since, modified_on }));
            Ok(())
        })
        .await
    }

    pub async fn delete_webhook(&self, caller: &Caller, id: String) -> Result<()> {
        self.administer(caller, move |change| {
            change.reader().webhook(&id)?;
            change.log("webhook.delete", &id);
            change.set_row::<Webhook>(id, None);
            Ok(())
        })
        .await
    }
}
