//! Push notifications: a task's webhooks, and posting its events to each in order.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use bytes::Bytes;
use cardex_a2a::{Error, ErrorKind, Event, Protocol, PushConfig, PushPage, PushQuery, Result, new_id, notification};
use cardex_catalog::{Action, Resource};
use serde::{Deserialize, Serialize};

use super::record::{Record, from_text, to_text};
use super::{Session, Tasks};
use crate::calls::{check_webhook, in_protocol};
use crate::lock;
use crate::outbound::{Failure, parse_address};

const WEBHOOK_LIMIT: usize = 10;
const CONFIG_BYTES: usize = 16 << 10;
const ATTEMPT_LIMIT: Duration = Duration::from_secs(10);
/// The pause before each attempt.
const PAUSES: [Duration; 4] =
    [Duration::ZERO, Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(8)];
/// A webhook that is this far behind loses its oldest events.
const BACKLOG_LIMIT: usize = 256;

#[derive(Serialize, Deserialize)]
struct Webhook {
    config: PushConfig,
    protocol: Protocol,
}

/// What waits to be posted, by task and configuration. Each queue has one worker for as long as it is listed.
#[derive(Default)]
pub(super) struct Deliveries(Mutex<Queues>);

type Queues = HashMap<(String, String), VecDeque<http::Request<Bytes>>>;

impl Session<'_> {
    pub(super) async fn create_push(&self, config: PushConfig) -> Result<PushConfig> {
        self.edit_push(&config.task_id, |record| self.add_push(record, config.clone())).await
    }

    /// 0.3 lets the id be left out.
    pub(super) async fn get_push(&self, query: &PushQuery) -> Result<PushConfig> {
        let mut configs = self.list_push(query).await?.configs.into_iter();
        configs.find(|config| config.id == query.id || query.id.is_empty()).ok_or_else(|| {
            Error::new(ErrorKind::TaskNotFound, format!("the task has no push configuration '{:.80}'", query.id))
        })
    }

    /// They always fit one page.
    pub(super) async fn list_push(&self, query: &PushQuery) -> Result<PushPage> {
        self.require_push()?;
        let webhooks = webhooks(&self.own(&query.task_id).await?)?;
        Ok(PushPage { configs: webhooks.into_iter().map(|webhook| webhook.config).collect(), ..PushPage::default() })
    }

    pub(super) async fn delete_push(&self, query: &PushQuery) -> Result<()> {
        let without = |record: &mut Record| others(record, &query.id).map(|kept| record.push = to_text(&kept));
        self.edit_push(&query.task_id, without).await
    }

    /// Adds it to the record alone, in place of any with its id.
    pub(super) fn add_push(&self, record: &mut Record, mut config: PushConfig) -> Result<PushConfig> {
        self.require_push()?;
        config.task_id.clone_from(&record.row.id);
        if config.id.is_empty() {
            config.id = new_id();
        }
        check_webhook(&self.tasks.0.outbound, &config, self.protocol)?;
        let mut webhooks = others(record, &config.id)?;
        if webhooks.len() >= WEBHOOK_LIMIT || to_text(&config).len() > CONFIG_BYTES {
            let kib = CONFIG_BYTES >> 10;
            return Err(Error::invalid(format!(
                "a task takes {WEBHOOK_LIMIT} push configurations of up to {kib} KiB each"
            )));
        }
        webhooks.push(Webhook { config: config.clone(), protocol: self.protocol });
        record.push = to_text(&webhooks);
        Ok(config)
    }

    async fn edit_push<T>(&self, id: &str, edit: impl Fn(&mut Record) -> Result<T>) -> Result<T> {
        self.require_push()?;
        loop {
            let mut record = self.own(id).await?;
            let known = record.push.clone();
            let output = edit(&mut record)?;
            if self.tasks.in_store(move |store| store.replace_task_push(&record.row.id, &known, &record.push)).await? {
                return Ok(output);
            }
        }
    }

    fn require_push(&self) -> Result<()> {
        if !self.push_notifications {
            return Err(Error::new(ErrorKind::PushNotSupported, "this agent sends no push notifications"));
        }
        let view = self.tasks.0.catalog.view();
        view.reader(self.caller).require(Action::Call, Resource::Registry).map_err(in_protocol)
    }
}

impl Tasks {
    /// Queues events that were just stored for the task's webhooks, unless their owner has lost access.
    pub(super) fn notify(&self, record: &Record, events: &[Event]) {
        if record.push.is_empty()
            || !self.0.catalog.view().reader(&record.memo.caller).may(Action::Call, Resource::Registry)
        {
            return;
        }
        for Webhook { config, protocol } in webhooks(record).unwrap_or_default() {
            let whole = protocol.is_legacy().then(|| [Event::Task(record.task.clone())]);
            let events = whole.as_ref().map_or(events, |whole| whole).iter();
            let updates = events.filter(|event| !matches!(event, Event::Message(_)));
            for request in updates.filter_map(|event| notification(&config, protocol, event).ok()) {
                self.enqueue((record.row.id.clone(), config.id.clone()), request);
            }
        }
    }

    fn enqueue(&self, key: (String, String), request: http::Request<Bytes>) {
        let mut queues = lock(&self.0.deliveries.0);
        let queue = queues.entry(key.clone()).or_insert_with(|| {
            tokio::spawn(self.clone().deliver(key));
            VecDeque::new()
        });
        queue.drain(..queue.len().saturating_sub(BACKLOG_LIMIT - 1));
        queue.push_back(request);
    }

    async fn deliver(self, key: (String, String)) {
        while let Some(request) = self.0.deliveries.next(&key) {
            let mut outcome = Ok(());
            for pause in PAUSES {
                tokio::time::sleep(pause).await;
                outcome = self.post(&request).await;
                if !outcome.as_ref().is_err_and(Failure::may_pass) {
                    break;
                }
            }
            if let Err(failure) = outcome {
                tracing::warn!(task = key.0, %failure, "a push notification was not delivered");
            }
        }
    }

    async fn post(&self, request: &http::Request<Bytes>) -> Result<(), Failure> {
        let (outbound, url) = (&self.0.outbound, parse_address(&request.uri().to_string())?);
        let outgoing = outbound.request(request.method().clone(), &url)?.timeout(ATTEMPT_LIMIT);
        let status =
            outbound.send(outgoing.headers(request.headers().clone()).body(request.body().clone())).await?.status();
        if status.is_success() { Ok(()) } else { Err(Failure::Status(status)) }
    }
}

impl Deliveries {
    pub fn are_done(&self) -> bool {
        lock(&self.0).is_empty()
    }

    fn next(&self, key: &(String, String)) -> Option<http::Request<Bytes>> {
        let mut queues = lock(&self.0);
        let next = queues.get_mut(key)?.pop_front();
        if next.is_none() {
            queues.remove(key);
        }
        next
    }
}

fn webhooks(record: &Record) -> Result<Vec<Webhook>> {
    if record.push.is_empty() { Ok(Vec::new()) } else { from_text(&record.push) }
}

fn others(record: &Record, id: &str) -> Result<Vec<Webhook>> {
    Ok(webhooks(record)?.into_iter().filter(|webhook| webhook.config.id != id).collect())
}
