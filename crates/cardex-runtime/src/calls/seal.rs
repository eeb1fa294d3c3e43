//! Ties the ids of a target's tasks, contexts and sessions to the caller who was given them.
//!
//! The target sees one client, so it cannot tell callers apart. A sealed id is the target's own with a tag that any
//! replica can check, and that holds for one caller and one target: `ID.TAG`. From a skill's address it also names the
//! agent: `ID.AGENT.TAG`. A context that the caller named itself reaches the agent with a prefix that is the caller's.

use std::sync::Arc;

use aws_lc_rs::aead::{AES_256_GCM_SIV, LessSafeKey, UnboundKey};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use cardex_a2a::{Error, ErrorKind, Event, Message, Outcome, Params, Result, Status, Task};
use cardex_catalog::{ArtifactId, GroupId};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::{CallContext, Pipeline, in_protocol};

const TAG_BYTES: usize = 18;
const CHOSEN: &str = "cx-";

/// What is derived from the registry's key, once.
pub(super) struct Keys {
    source: [u8; 32],
    ids: Hmac<Sha256>,
    pub tickets: LessSafeKey,
}

/// The kind of address by which an agent is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Route {
    Agent,
    Skill,
}

pub(super) struct Seal {
    mac: Hmac<Sha256>,
    /// `.AGENT`, or nothing.
    agent: String,
}

impl Pipeline {
    /// The registry's key is made when it is first needed.
    pub(super) async fn keys(&self) -> Result<Arc<Keys>> {
        match self.known_keys() {
            Some(keys) => Ok(keys),
            None => Ok(Arc::new(Keys::new(Box::pin(self.catalog.seal_key()).await.map_err(in_protocol)?))),
        }
    }

    pub(super) fn known_keys(&self) -> Option<Arc<Keys>> {
        let source = self.catalog.view().seal_key()?;
        self.keys.load_full().filter(|keys| keys.source == source).or_else(|| {
            self.keys.store(Some(Arc::new(Keys::new(source))));
            self.keys.load_full()
        })
    }
}

impl Keys {
    fn new(source: [u8; 32]) -> Self {
        let ids = Hmac::<Sha256>::new_from_slice(&source).expect("a key may have any length");
        let tickets = ids.clone().chain_update("push tickets").finalize().into_bytes();
        let tickets = LessSafeKey::new(UnboundKey::new(&AES_256_GCM_SIV, &tickets).expect("it has 32 bytes"));
        Self { source, ids, tickets }
    }
}

impl Seal {
    /// It holds for every version of the target.
    pub fn new(keys: &Keys, route: Route, context: &CallContext, group: &GroupId, target: &ArtifactId) -> Self {
        let (skill, agent) = match route {
            Route::Agent => ("", String::new()),
            Route::Skill => {
                (context.skill.as_deref().unwrap_or_default(), format!(".{}", BASE64_URL_SAFE_NO_PAD.encode(&**target)))
            }
        };
        let mut mac = keys.ids.clone();
        for part in [&*context.caller.name, group, target, skill] {
            mac.update(&(part.len() as u64).to_be_bytes());
            mac.update(part.as_bytes());
        }
        Self { mac, agent }
    }

    /// The agent that an id from a skill's address claims to be of.
    pub fn claimed_agent(id: &str) -> Option<ArtifactId> {
        String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(id.rsplit('.').nth(1)?).ok()?).ok()?.parse().ok()
    }

    /// Turns the ids in a request into the agent's own.
    pub fn open(&self, params: &mut Params) -> Result<()> {
        let task = |id: &mut String| {
            if !id.is_empty() {
                id.truncate(self.opened(id).ok_or_else(no_such_task)?.len());
            }
            Ok(())
        };
        match params {
            Params::Send(send) | Params::Stream(send) => {
                let message = &mut send.message;
                self.open_context(&mut message.context_id);
                let push = send.configuration.task_push_notification_config.iter_mut().map(|push| &mut push.task_id);
                [&mut message.task_id].into_iter().chain(&mut message.reference_task_ids).chain(push).try_for_each(task)
            }
            Params::GetTask(query) | Params::CancelTask(query) | Params::Subscribe(query) => task(&mut query.id),
            Params::CreatePush(config) => task(&mut config.task_id),
            Params::GetPush(query) | Params::ListPush(query) | Params::DeletePush(query) => task(&mut query.task_id),
            Params::ListTasks(_) | Params::GetExtendedCard(_) => Ok(()),
        }
    }

    /// The target's own id, if this is rightly sealed.
    pub fn opened<'a>(&self, id: &'a str) -> Option<&'a str> {
        let (rest, tag) = id.rsplit_once('.')?;
        let (own, tag) = (rest.strip_suffix(&self.agent)?, BASE64_URL_SAFE_NO_PAD.decode(tag).ok()?);
        let holds = tag.len() == TAG_BYTES && self.mac.clone().chain_update(own).verify_truncated_left(&tag).is_ok();
        holds.then_some(own)
    }

    /// Seals the ids in a reply. A stream is left to [`Self::close_event`].
    pub fn close(&self, outcome: &mut Outcome) {
        match outcome {
            Outcome::Sent(event) => self.close_event(event),
            Outcome::Task(task) => self.close_task(task),
            Outcome::Tasks(page) => page.tasks.iter_mut().for_each(|task| self.close_task(task)),
            Outcome::Push(config) => self.close_id(&mut config.task_id),
            Outcome::Pushes(page) => page.configs.iter_mut().for_each(|config| self.close_id(&mut config.task_id)),
            Outcome::Stream(_) | Outcome::Deleted {} | Outcome::Card(_) => {}
        }
    }

    pub fn close_event(&self, event: &mut Event) {
        match event {
            Event::Task(task) => self.close_task(task),
            Event::Message(message) => self.close_message(message),
            Event::StatusUpdate(update) => {
                self.close_ids(&mut update.task_id, &mut update.context_id);
                self.close_status(&mut update.status);
            }
            Event::ArtifactUpdate(update) => self.close_ids(&mut update.task_id, &mut update.context_id),
        }
    }

    pub fn close_id(&self, id: &mut String) {
        if !id.is_empty() {
            let tag = self.mac.clone().chain_update(&*id).finalize().into_bytes();
            id.reserve(self.agent.len() + 1 + TAG_BYTES / 3 * 4);
            id.extend([&self.agent, "."]);
            BASE64_URL_SAFE_NO_PAD.encode_string(&tag[..TAG_BYTES], id);
        }
    }

    pub fn close_context(&self, id: &mut String) {
        match id.starts_with(CHOSEN).then(|| self.prefix()).filter(|prefix| id.starts_with(prefix)) {
            Some(prefix) => id.replace_range(..prefix.len(), ""),
            None => self.close_id(id),
        }
    }

    fn open_context(&self, id: &mut String) {
        match self.opened(id).map(str::len) {
            Some(length) => id.truncate(length),
            None if id.is_empty() => {}
            None => id.insert_str(0, &self.prefix()),
        }
    }

    /// It is the tag of a byte that is in no text, and so of no id.
    fn prefix(&self) -> String {
        let tag = self.mac.clone().chain_update([0xff]).finalize().into_bytes();
        format!("{CHOSEN}{}-", BASE64_URL_SAFE_NO_PAD.encode(&tag[..12]))
    }

    fn close_task(&self, task: &mut Task) {
        self.close_ids(&mut task.id, &mut task.context_id);
        self.close_status(&mut task.status);
        task.history.iter_mut().for_each(|message| self.close_message(message));
    }

    fn close_status(&self, status: &mut Status) {
        status.message.iter_mut().for_each(|message| self.close_message(message));
    }

    fn close_message(&self, message: &mut Message) {
        self.close_ids(&mut message.task_id, &mut message.context_id);
        message.reference_task_ids.iter_mut().for_each(|id| self.close_id(id));
    }

    fn close_ids(&self, task: &mut String, context: &mut String) {
        self.close_id(task);
        self.close_context(context);
    }
}

pub(super) fn no_such_task() -> Error {
    Error::new(ErrorKind::TaskNotFound, "there is no such task")
}

#[cfg(test)]
mod tests {
    use cardex_catalog::Caller;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn seal(route: Route, caller: &str, agent: &str, skill: &str) -> Seal {
        let context = CallContext { skill: Some(skill.into()), ..CallContext::new(Caller::user(caller, None)) };
        Seal::new(&Keys::new([7; 32]), route, &context, &GroupId::default(), &agent.parse().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_id_opens_for_its_own_caller_agent_and_skill_alone(own in "[a-c.é-]{1,12}", by_skill: bool) {
            let route = if by_skill { Route::Skill } else { Route::Agent };
            let (ours, mut id) = (seal(route, "owner", "a.b", "s"), own.clone());
            ours.close_id(&mut id);
            prop_assert_eq!(ours.opened(&id), Some(own.as_str()));
            prop_assert!(!by_skill || Seal::claimed_agent(&id).as_deref() == Some("a.b"));
            for other in [seal(route, "other", "a.b", "s"), seal(route, "owner", "c", "s"), seal(Route::Skill, "owner", "a.b", "t")] {
                prop_assert_eq!(other.opened(&id), None);
            }
        }

        #[test]
        fn a_context_that_a_caller_names_comes_back_the_same_and_is_nobody_elses(chosen in "(cx-)?[a-c.é-]{1,12}") {
            let seals = ["owner", "other"].map(|caller| seal(Route::Agent, caller, "a", ""));
            let [mut ours, mut theirs] = [chosen.clone(), chosen.clone()];
            seals[0].open_context(&mut ours);
            seals[1].open_context(&mut theirs);
            prop_assert_ne!(&ours, &theirs);
            seals[0].close_context(&mut ours);
            prop_assert_eq!(ours, chosen);
        }
    }
}
