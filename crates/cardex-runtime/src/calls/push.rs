//! Brings an agent's push notifications through the gateway, so that they are guarded, inspected and sealed as replies are.
//!
//! The agent is given an address of ours with a ticket, which is the caller's webhook encrypted. Nothing is stored.

use std::sync::Arc;

use aws_lc_rs::aead::{Aad, NONCE_LEN, Nonce};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_a2a::{
    Error, ErrorKind, Event, Outcome, Params, Protocol, PushConfig, Result, Task, Transport, notification,
};
use cardex_catalog::Caller;
use cardex_catalog::records::{Millis, now};
use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::errors::in_time;
use super::link::Link;
use super::seal::{Keys, Route};
use super::{CallContext, Pipeline, in_protocol};
use crate::governance::Content;
use crate::outbound::{Outbound, parse_address};

/// Where agents post, with the ticket as the parameter `ticket`.
pub const PUSH_PATH: &str = "/gateway/push";
const BEFORE_TICKET: &str = "/gateway/push?ticket=";
/// As policies and the audit name a notification.
const OPERATION: &str = "PushNotification";
/// A ticket has to fit in a URL.
const CONFIG_BYTES: usize = 4 << 10;
const DELIVERY_SECONDS: u64 = 10;

#[derive(Serialize, Deserialize)]
struct Ticket {
    webhook: PushConfig,
    protocol: Protocol,
    caller: Caller,
    agent: String,
    route: Route,
    skill: Option<CompactString>,
    hops: u32,
    expires_at: Millis,
}

impl Pipeline {
    /// Until this is set, no webhook is taken. It must not come from a request, whose sender could name any host.
    pub fn set_own_url(&self, url: &str) {
        self.own_url.get_or_init(|| format!("{}{BEFORE_TICKET}", url.trim_end_matches('/')));
    }

    pub fn relays_pushes(&self) -> bool {
        self.own_url.get().is_some()
    }

    /// Passes an agent's notification on to the caller's webhook. After an error the agent may try again.
    pub async fn relay_push(self: &Arc<Self>, ticket: &str, body: &[u8]) -> Result<()> {
        if self.known_keys().is_none() {
            // Another replica may have just made the key.
            self.catalog.fresh_view().await.map_err(in_protocol)?;
        }
        let ticket = self.known_keys().and_then(|keys| keys.read_ticket(ticket)).filter(|it| now() < it.expires_at);
        let Ticket { webhook, protocol, caller, agent, route, skill, hops, .. } =
            ticket.ok_or_else(|| Error::new(ErrorKind::NotFound, "there is no such webhook"))?;
        let context = CallContext { skill, protocol, hops, ..CallContext::new(caller) };
        let event = cardex_a2a::read_notification(body)?;
        let mut link = Link::open(self, route, &context, &agent.parse().map_err(in_protocol)?, OPERATION).await?;
        link.note_ids(&event);
        let mut outcome = match event {
            // A webhook of 0.3 expects the whole task.
            Event::StatusUpdate(_) | Event::ArtifactUpdate(_) if protocol.is_legacy() => {
                let (get, headers) = (Params::GetTask(event.ids().0.to_owned().into()), link.depart(&context).await?);
                match link.send(&context, get.into(), headers).await {
                    Ok(reply) => reply.outcome,
                    Err(error) => return Err(link.passage.failed(error).await),
                }
            }
            event => Outcome::Sent(event),
        };
        link.passage.inspect_reply(&mut outcome).await?;
        link.seal.iter().for_each(|seal| seal.close(&mut outcome));
        let event = match outcome {
            Outcome::Sent(event) => event,
            Outcome::Task(task) => Event::Task(task),
            _ => return Ok(()),
        };
        let delivered = in_time(DELIVERY_SECONDS, self.egress.send(notification(&webhook, protocol, &event)?)).await;
        if !delivered.is_ok_and(|response| response.status().is_success()) {
            return Err(link.passage.trail.refuse(Error::new(ErrorKind::Unavailable, "the webhook did not take it")));
        }
        link.passage.trail.answered();
        Ok(())
    }
}

impl Link {
    /// Puts our address in the place of the caller's webhook.
    pub(super) async fn divert(&self, context: &CallContext, config: &mut PushConfig) -> Result<()> {
        // What is hosted posts through the guard by itself.
        if self.hosted.is_some() && self.seal.is_none() && !self.passage.admission.inspects_replies() {
            return Ok(());
        }
        let pipeline = &self.passage.trail.pipeline;
        let unknown =
            || Error::new(ErrorKind::PushNotSupported, "push notifications take the setting server.public_url");
        let own_url = pipeline.own_url.get().ok_or_else(unknown)?;
        check_webhook(&pipeline.egress.outbound, config, context.protocol)?;
        let PushConfig { id, task_id, url, token, authentication, .. } = std::mem::take(config);
        let webhook = PushConfig { url, token, authentication, ..PushConfig::default() };
        if to_bytes(&webhook).len() > CONFIG_BYTES {
            return Err(Error::invalid(format!("a push configuration takes up to {} KiB", CONFIG_BYTES >> 10)));
        }
        let CallContext { caller, skill, protocol, hops, .. } = context.clone();
        let agent = self.passage.entry.scope.name().to_string();
        let expires_at = now() + Millis::from(pipeline.settings.push_seconds) * 1000;
        let ticket = Ticket { webhook, protocol, caller, agent, route: self.route, skill, hops, expires_at };
        let url = format!("{own_url}{}", pipeline.keys().await?.write_ticket(&ticket));
        *config = PushConfig { id, task_id, url, ..PushConfig::default() };
        Ok(())
    }

    /// Shows the caller its own webhooks again. An agent holds the tickets of others too, and may answer with any.
    pub(super) fn restore_webhooks(&self, outcome: &mut Outcome) {
        let configs = match outcome {
            Outcome::Push(config) => std::slice::from_mut(config),
            Outcome::Pushes(page) => &mut page.configs[..],
            _ => return,
        };
        let Some(keys) = self.passage.trail.pipeline.known_keys() else { return };
        for config in configs {
            let ticket = config.url.rsplit_once(BEFORE_TICKET).and_then(|(_, ticket)| keys.read_ticket(ticket));
            let own = ticket.filter(|ticket| ticket.caller.name == self.passage.trail.caller.name);
            if let Some(Ticket { webhook, .. }) = own {
                (config.url, config.token, config.authentication) =
                    (webhook.url, webhook.token, webhook.authentication);
            }
        }
    }
}

/// Refuses one that nothing could be posted to.
pub(crate) fn check_webhook(outbound: &Outbound, config: &PushConfig, protocol: Protocol) -> Result<()> {
    let allowed = parse_address(&config.url).and_then(|url| outbound.check(&url));
    allowed.map_err(|refusal| Error::invalid(format!("the push URL is refused: {refusal}")))?;
    notification(config, protocol, &Event::Task(Task::default())).map(drop)
}

/// The webhook that a request sets. One under a name of 0.3 is dropped, since an agent of 0.3 would use it.
pub(super) fn webhook_in(params: &mut Params) -> Option<&mut PushConfig> {
    match params {
        Params::CreatePush(config) => Some(config),
        Params::Send(send) | Params::Stream(send) => {
            let is_webhook = |name: &str| name.to_lowercase().replace('_', "").contains("pushnotification");
            send.configuration.unknown.retain(|name, _| !is_webhook(name));
            send.configuration.task_push_notification_config.as_deref_mut()
        }
        _ => None,
    }
}

/// An agent that turns a webhook down may quote it, and whoever holds a ticket can post as that agent.
pub(super) fn conceal_tickets(error: &mut Error) {
    let is_of_ticket = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    error.visit(&mut |_, pieces| {
        let (start, rest) = pieces.first()?.split_once(BEFORE_TICKET)?;
        let others = rest.split(BEFORE_TICKET).map(|text| text.trim_start_matches(is_of_ticket));
        Some(vec![Vec::from_iter([start].into_iter().chain(others)).join(PUSH_PATH)])
    });
}

impl Keys {
    fn write_ticket(&self, ticket: &Ticket) -> String {
        let (nonce, mut bytes) = (rand::random::<[u8; NONCE_LEN]>(), to_bytes(ticket));
        let sealed =
            self.tickets.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut bytes);
        sealed.expect("a ticket is short");
        BASE64_URL_SAFE_NO_PAD.encode([&nonce[..], &bytes].concat())
    }

    fn read_ticket(&self, text: &str) -> Option<Ticket> {
        let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let plain = self.tickets.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), sealed).ok()?;
        serde_json::from_slice(plain).ok()
    }
}

fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("it is JSON")
}
