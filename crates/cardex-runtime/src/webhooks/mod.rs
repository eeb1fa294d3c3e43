//! Sends the change stream to webhooks: in order, at least once, from one replica at a time.

mod courier;
mod signature;

use std::collections::HashMap;
use std::sync::Arc;

use cardex_catalog::changes::{Cursor, Filter, Webhook};
use cardex_catalog::records::Millis;
use cardex_catalog::{Action, Caller, Catalog, Error, Resource, Result};
use cardex_store::{Lease, Store};
use serde::{Deserialize, Serialize};
use tokio::task::{AbortHandle, JoinSet};
use url::Url;

use crate::Stop;
use crate::leases::{in_store, lead};
use crate::outbound::{Outbound, storable};
use courier::Courier;
use signature::Keys;

#[derive(Clone)]
pub struct Webhooks {
    pub catalog: Arc<Catalog>,
    pub outbound: Outbound,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// Every change up to here has been delivered.
    pub cursor: Cursor,
    /// In a row, since the last success.
    pub failures: u32,
    pub error: Option<String>,
    /// The `modified_on` of the webhook when its receiver asked for no more. Setting it again lifts that.
    refused_as_of: Option<Millis>,
}

impl Webhooks {
    /// Refuses an address or a secret that could never work.
    pub async fn set(&self, caller: &Caller, id: String, url: Url, secret: String, filter: Filter) -> Result<()> {
        self.catalog.view().reader(caller).require(Action::Administer, Resource::Registry)?;
        let url = storable(url).map_err(Error::bad_request)?;
        self.outbound.check(&url)?;
        Keys::read(&secret).await?;
        self.catalog.set_webhook(caller, id, url.into(), secret, filter).await
    }

    /// The caller's webhooks by id, with how far each has come.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<(String, Webhook, Progress)>> {
        let stored = in_store(self.catalog.store(), Store::webhook_progress).await?;
        let view = self.catalog.view();
        let hooks = view.reader(caller).webhooks()?;
        Ok(hooks.map(|(id, hook)| (id.into(), hook.clone(), Progress::of(id, hook, &stored))).collect())
    }

    /// Runs until the server stops.
    pub async fn deliver(self, stop: Stop) {
        // A server that has never had a webhook does not even ask for the lease.
        let mut revisions = self.catalog.revisions();
        let first = async { while self.all().is_empty() && revisions.changed().await.is_ok() {} };
        stop.unless_requested(first).await;
        lead(self.catalog.store(), &stop, "webhooks", async |lease| {
            if let Err(error) = self.supervise(lease).await {
                tracing::warn!(%error, "webhooks are held up");
            }
        })
        .await;
    }

    /// Keeps a courier running for each webhook as it is now.
    async fn supervise(&self, lease: Lease) -> Result<()> {
        let (mut revisions, mut tasks) = (self.catalog.revisions(), JoinSet::new());
        let mut running = HashMap::<String, (Webhook, AbortHandle)>::new();
        loop {
            let hooks = self.all();
            let outdated = running.extract_if(|id, (hook, _)| hooks.get(id) != Some(hook));
            if outdated.map(|(_, (_, task))| task.abort()).count() > 0 || running.len() < hooks.len() {
                let stored = self.forget_all_but(&hooks, &lease).await?;
                for (id, hook) in hooks {
                    running.entry(id).or_insert_with_key(|id| {
                        let (id, progress) = (id.clone(), Progress::of(id, &hook, &stored));
                        let courier =
                            Courier { shared: self.clone(), lease: lease.clone(), id, hook: hook.clone(), progress };
                        (hook, tasks.spawn(courier.run()))
                    });
                }
            }
            while tasks.try_join_next().is_some() {}
            revisions.changed().await.map_err(Error::internal)?;
        }
    }

    /// Returns the stored progress.
    async fn forget_all_but(&self, hooks: &HashMap<String, Webhook>, lease: &Lease) -> Result<HashMap<String, String>> {
        let (kept, lease): (Vec<_>, _) = (hooks.iter().map(|(id, hook)| key(id, hook)).collect(), lease.clone());
        in_store(self.catalog.store(), move |store| {
            let stored = store.webhook_progress()?;
            let mut left_over = stored.keys().filter(|key| !kept.contains(key));
            left_over.try_for_each(|key| store.set_webhook_progress(&lease, key, None))?;
            Ok(stored)
        })
        .await
    }

    fn all(&self) -> HashMap<String, Webhook> {
        let (view, server) = (self.catalog.view(), Caller::UNRESTRICTED);
        let hooks = view.reader(&server).webhooks().into_iter().flatten();
        hooks.map(|(id, hook)| (id.to_owned(), hook.clone())).collect()
    }
}

impl Progress {
    fn of(id: &str, hook: &Webhook, stored: &HashMap<String, String>) -> Self {
        let progress = stored.get(&key(id, hook)).and_then(|text| serde_json::from_str(text).ok());
        progress.unwrap_or_else(|| Self::at(hook.since))
    }

    fn at(cursor: Cursor) -> Self {
        Self { cursor, failures: 0, error: None, refused_as_of: None }
    }

    pub fn is_disabled(&self, hook: &Webhook) -> bool {
        self.refused_as_of == Some(hook.modified_on)
    }
}

/// A webhook that is deleted and made again starts afresh.
fn key(id: &str, hook: &Webhook) -> String {
    format!("{id} {}", hook.since)
}
