//! Delivers to one webhook.

use std::time::Duration;

use cardex_catalog::changes::{Event, Webhook};
use cardex_catalog::{Action, Error, ErrorKind, Resource, Result};
use cardex_store::Lease;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Response, StatusCode};
use serde_json::json;
use url::Url;

use super::{Keys, Progress, Webhooks, key};
use crate::leases::in_store;
use crate::outbound::Failure;

const TIME_LIMIT: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub(super) struct Courier {
    pub shared: Webhooks,
    pub lease: Lease,
    pub id: String,
    pub hook: Webhook,
    pub progress: Progress,
}

/// A failed attempt, and how long the receiver asked to be left alone.
struct Setback(Error, Duration);

impl Courier {
    /// Ends only if the receiver answers 410.
    pub async fn run(mut self) {
        while !self.progress.is_disabled(&self.hook) {
            let Err(Setback(error, asked)) = self.deliver_next().await else { continue };
            let pause = FIRST_PAUSE.saturating_mul(2_u32.saturating_pow(self.progress.failures)).max(asked);
            self.progress.failures += 1;
            tracing::warn!(webhook = self.id, failures = self.progress.failures, %error, "a delivery failed");
            self.progress.error = Some(error.message);
            self.save().await;
            tokio::time::sleep(pause.min(LONGEST_PAUSE).mul_f64(rand::random_range(1.0..1.25))).await;
        }
    }

    async fn deliver_next(&mut self) -> Result<(), Setback> {
        let catalog = self.shared.catalog.clone();
        let changes = match catalog.wait_for_changes(self.progress.cursor).await {
            Err(error) if error.kind == ErrorKind::Gone => return self.start_over().await,
            changes => changes?,
        };
        for (place, logged) in changes.iter().enumerate() {
            let event = catalog.view().reader(&self.hook.caller).event(logged, &self.hook.filter);
            self.require_rights()?;
            let event = event.filter(|event| event.resync || !event.entries.is_empty());
            let is_sent = event.is_some();
            if let Some(event) = event {
                let (at, data) = (event.at.clone(), Event { audit: None, ..event });
                self.send(logged.cursor, json!({"type": "catalog.changed", "timestamp": at, "data": data})).await?;
            }
            self.progress = Progress::at(logged.cursor);
            // A page can take a slow receiver an hour, and the next courier repeats whatever is not stored.
            if is_sent || place + 1 == changes.len() {
                self.save().await;
            }
        }
        Ok(())
    }

    /// Tells the receiver that changes are lost to it, and goes on from now.
    async fn start_over(&mut self) -> Result<(), Setback> {
        self.require_rights()?;
        let (cursor, now) = (self.shared.catalog.fresh_view().await?.cursor(), jiff::Timestamp::now());
        let body = json!({"type": "catalog.resync", "timestamp": format!("{now:.3}"), "data": {"cursor": cursor}});
        self.send(format!("{cursor}_resync"), body).await?;
        self.progress = Progress::at(cursor);
        self.save().await;
        Ok(())
    }

    /// Without this, changes would be passed over as hidden, and not kept for whoever sets the webhook again.
    fn require_rights(&self) -> Result<()> {
        let allowed = self.shared.catalog.view().reader(&self.hook.caller).may(Action::Administer, Resource::Registry);
        let refusal =
            || Error::new(ErrorKind::Forbidden, "whoever set this webhook is no admin any more; set it again");
        allowed.then_some(()).ok_or_else(refusal)
    }

    async fn send(&mut self, message: impl ToString, body: serde_json::Value) -> Result<(), Setback> {
        let url: Url = self.hook.url.parse().map_err(Error::internal)?;
        let response = self.post(&url, &format!("msg_{}_{}", self.id, message.to_string()), body.to_string()).await?;
        // After most redirects the message is not sent again, so success there is no delivery.
        if *response.url() != url || response.status().is_redirection() {
            return Err(Error::bad_request("the receiver redirects; set the webhook to its final URL").into());
        }
        if response.status().is_success() {
            return Ok(());
        }
        self.progress.refused_as_of = (response.status() == StatusCode::GONE).then_some(self.hook.modified_on);
        let seconds = response.headers().get(RETRY_AFTER).and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        Err(Setback(Failure::Status(response.status()).into(), Duration::from_secs(seconds.unwrap_or(0))))
    }

    async fn post(&self, url: &Url, id: &str, body: String) -> Result<Response> {
        let timestamp = jiff::Timestamp::now().as_second();
        let signature = Keys::read(&self.hook.secret).await?.sign(id, timestamp, &body);
        let request = self.shared.outbound.client_for(url).await?.post(url.clone()).timeout(TIME_LIMIT);
        let request = request
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", signature);
        Ok(request.body(body).send().await.map_err(Failure::from)?)
    }

    /// If it fails, the worst outcome is that the next courier delivers some changes again.
    async fn save(&self) {
        let (lease, key, progress) = (self.lease.clone(), key(&self.id, &self.hook), json!(self.progress).to_string());
        let store = self.shared.catalog.store();
        if let Err(error) =
            in_store(store, move |store| store.set_webhook_progress(&lease, &key, Some(&progress))).await
        {
            tracing::debug!(webhook = self.id, %error, "cannot store a webhook's progress");
        }
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self(error, Duration::ZERO)
    }
}
