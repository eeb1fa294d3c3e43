//! Ties the ids of an agent's tasks and contexts to the caller who was given them.
//!
//! The agent sees one client, so it cannot tell callers apart. A sealed id is the agent's own with a tag that any
//! replica can check, and that holds for one caller and one agent.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_a2a::{Error, ErrorKind, Event, Message, Outcome, Params, Result, Status, Task};
use cardex_catalog::EntryName;
use futures_util::{StreamExt, TryStreamExt};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

const TAG_BYTES: usize = 18;

pub(super) struct Seal(Hmac<Sha256>);

impl Seal {
    /// It holds for every version of the agent.
    pub fn new(key: &[u8; 32], caller: &str, agent: &EntryName) -> Self {
        let mac = Hmac::new_from_slice(key).expect("a key may have any length");
        let parts = [caller, &agent.group, &agent.artifact];
        Self(parts.iter().fold(mac, |mac, part| mac.chain_update((part.len() as u64).to_be_bytes()).chain_update(part)))
    }

    /// Turns the ids in a request into the agent's own.
    pub fn open(&self, params: &mut Params) -> Result<()> {
        let task = |id: &mut String| match self.open_id(id) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::TaskNotFound, "there is no such task")),
        };
        match params {
            Params::Send(send) | Params::Stream(send) => {
                let message = &mut send.message;
                let push = send.configuration.task_push_notification_config.iter_mut().map(|push| &mut push.task_id);
                [&mut message.task_id]
                    .into_iter()
                    .chain(&mut message.reference_task_ids)
                    .chain(push)
                    .try_for_each(task)?;
                match self.open_id(&mut message.context_id) {
                    true => Ok(()),
                    false => {
                        Err(Error::invalid("contextId is not one that this agent gave you; leave it out to get one"))
                    }
                }
            }
            Params::GetTask(query) | Params::CancelTask(query) | Params::Subscribe(query) => task(&mut query.id),
            Params::CreatePush(config) => task(&mut config.task_id),
            Params::GetPush(query) | Params::ListPush(query) | Params::DeletePush(query) => task(&mut query.task_id),
            Params::ListTasks(_) => Err(Error::unsupported("an agent's tasks cannot be listed through the registry")),
            Params::GetExtendedCard(_) => Ok(()),
        }
    }

    /// Seals the ids in a reply.
    pub fn close(self, mut outcome: Outcome) -> Outcome {
        match &mut outcome {
            Outcome::Sent(event) => self.close_event(event),
            Outcome::Task(task) => self.close_task(task),
            Outcome::Push(config) => self.close_ids([&mut config.task_id]),
            Outcome::Pushes(page) => self.close_ids(page.configs.iter_mut().map(|config| &mut config.task_id)),
            Outcome::Stream(_) | Outcome::Tasks(_) | Outcome::Deleted {} | Outcome::Card(_) => {}
        }
        let Outcome::Stream(events) = outcome else { return outcome };
        let close = move |mut event| {
            self.close_event(&mut event);
            event
        };
        Outcome::Stream(events.map_ok(close).boxed())
    }

    fn close_event(&self, event: &mut Event) {
        match event {
            Event::Task(task) => self.close_task(task),
            Event::Message(message) => self.close_message(message),
            Event::StatusUpdate(update) => {
                self.close_ids([&mut update.task_id, &mut update.context_id]);
                self.close_status(&mut update.status);
            }
            Event::ArtifactUpdate(update) => self.close_ids([&mut update.task_id, &mut update.context_id]),
        }
    }

    fn close_task(&self, task: &mut Task) {
        self.close_ids([&mut task.id, &mut task.context_id]);
        self.close_status(&mut task.status);
        task.history.iter_mut().for_each(|message| self.close_message(message));
    }

    fn close_status(&self, status: &mut Status) {
        status.message.iter_mut().for_each(|message| self.close_message(message));
    }

    fn close_message(&self, message: &mut Message) {
        self.close_ids(
            [&mut message.task_id, &mut message.context_id].into_iter().chain(&mut message.reference_task_ids),
        );
    }

    fn close_ids<'a>(&self, ids: impl IntoIterator<Item = &'a mut String>) {
        for id in ids.into_iter().filter(|id| !id.is_empty()) {
            let tag = self.0.clone().chain_update(&*id).finalize().into_bytes();
            id.push('.');
            BASE64_URL_SAFE_NO_PAD.encode_string(&tag[..TAG_BYTES], id);
        }
    }

    /// Says whether the id was absent or rightly sealed.
    fn open_id(&self, id: &mut String) -> bool {
        let Some((own, tag)) = id.rsplit_once('.') else { return id.is_empty() };
        let tag = BASE64_URL_SAFE_NO_PAD.decode(tag).ok().filter(|tag| tag.len() == TAG_BYTES);
        let holds = tag.is_some_and(|tag| self.0.clone().chain_update(own).verify_truncated_left(&tag).is_ok());
        id.truncate(own.len());
        holds
    }
}
