//! From 0.3 to 1.0.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::{CANCELLED, Edit, WRAPPED_DATA, wrap};
use crate::{Operation, Protocol, Role, TaskState, card};

#[derive(Clone, Copy)]
pub(crate) struct Up(pub Protocol);

impl Up {
    pub fn params(self, operation: Operation, params: &mut Value) {
        match operation {
            Operation::Send | Operation::Stream => {
                respell(params, "request", "message");
                params.at("message", |message| self.message(message));
                params.at("configuration", |configuration| self.configuration(configuration));
            }
            Operation::CreatePush => {
                // The proto puts the configuration in the body, and the official SDKs put the whole request there.
                if let Some(config) = params.remove("config") {
                    *params = config;
                }
                task_push(params);
            }
            Operation::GetPush | Operation::ListPush | Operation::DeletePush if !self.is_rest() => {
                params.rename("id", "taskId");
                params.rename("pushNotificationConfigId", "id");
            }
            Operation::ListTasks => params.at("status", state),
            Operation::CancelTask | Operation::Subscribe if self.is_rest() => drop(params.remove("name")),
            _ => {}
        }
    }

    pub fn result(self, operation: Operation, result: &mut Value) {
        match operation {
            Operation::Send | Operation::Stream | Operation::Subscribe => self.event(result),
            Operation::GetTask | Operation::CancelTask => self.task(result),
            Operation::ListTasks => {
                name_list("tasks", result);
                result.each("tasks", |task| self.task(task));
            }
            Operation::CreatePush | Operation::GetPush => task_push(result),
            Operation::ListPush => {
                name_list("configs", result);
                result.each("configs", task_push);
            }
            Operation::DeletePush => {}
            Operation::GetExtendedCard => card::upgrade(result),
        }
    }

    fn is_rest(self) -> bool {
        self.0 == Protocol::Rest03
    }

    fn configuration(self, configuration: &mut Value) {
        // ProtoJSON leaves out `false`.
        let blocking = configuration.remove("blocking").map_or(!self.is_rest(), |blocking| blocking != false);
        configuration.set("returnImmediately", !blocking);
        for name in ["pushNotificationConfig", "pushNotification"] {
            configuration.rename(name, "taskPushNotificationConfig");
        }
        configuration.at("taskPushNotificationConfig", push);
    }

    fn event(self, event: &mut Value) {
        if !self.is_rest() {
            // Agents of 0.2 may leave out the kind.
            let has = |name| event.get(name).is_some();
            let name = match event["kind"].as_str() {
                Some("message") => "message",
                Some("task") => "task",
                _ if has("artifact") => "artifactUpdate",
                _ if has("parts") => "message",
                _ if has("taskId") => "statusUpdate",
                _ => "task",
            };
            event.remove("kind");
            *event = wrap(name, event.take());
        }
        event.at("task", |task| self.task(task));
        event.at("message", |message| self.message(message));
        event.at("statusUpdate", |update| {
            update.remove("final");
            update.at("status", |status| self.status(status));
        });
        event.at("artifactUpdate", |update| update.at("artifact", |artifact| self.parts(artifact)));
    }

    fn task(self, task: &mut Value) {
        task.remove("kind");
        task.at("status", |status| self.status(status));
        task.each("artifacts", |artifact| self.parts(artifact));
        task.each("history", |message| self.message(message));
    }

    fn status(self, status: &mut Value) {
        status.at("state", state);
        status.at("message", |message| self.message(message));
        // Python writes UTC without saying so, and 1.0 needs the zone.
        status.at("timestamp", |timestamp| {
            if let Value::String(text) = timestamp
                && text.split_once('T').is_some_and(|(_, time)| !time.contains(['Z', 'z', '+', '-']))
            {
                text.push('Z');
            }
        });
    }

    fn message(self, message: &mut Value) {
        message.remove("kind");
        respell(message, "content", "parts");
        message.at("role", |role| match role.as_str() {
            Some("user") => *role = Role::User.name().into(),
            Some("agent") => *role = Role::Agent.name().into(),
            _ => {}
        });
        self.parts(message);
    }

    fn parts(self, holder: &mut Value) {
        holder.each("parts", |part| {
            part.remove("kind");
            if let Some(mut file) = part.remove("file") {
                file.at("fileWithBytes", decode_once);
                let content = [("bytes", "raw"), ("fileWithBytes", "raw"), ("uri", "url"), ("fileWithUri", "url")];
                part.adopt(&mut file, &content);
                part.adopt(&mut file, &[("mimeType", "mediaType"), ("name", "filename")]);
            }
            if self.is_rest() {
                part.at("data", |data| *data = data.remove("data").unwrap_or(Value::Object(Default::default())));
            }
            if part["metadata"][WRAPPED_DATA] == true && part["data"].get("value").is_some() {
                part["data"] = part["data"]["value"].take();
                part["metadata"].remove(WRAPPED_DATA);
                if part["metadata"].as_object().is_some_and(|metadata| metadata.is_empty()) {
                    part.remove("metadata");
                }
            }
        });
    }
}

/// Beside the field that it would stand for, the older proto's name is just a field that we do not know.
fn respell(object: &mut Value, from: &str, to: &str) {
    if object[to].is_null() {
        object.rename(from, to);
    }
}

fn state(state: &mut Value) {
    let Some(given) = state.as_str() else { return };
    let known = TaskState::ALL.iter().copied().find(|known| known.label() == given);
    if let Some(known) = known.or((given == CANCELLED).then_some(TaskState::Canceled)) {
        *state = known.name().into();
    }
}

/// Over HTTP+JSON the official Python SDK puts a file's base64 where the bytes belong, and can read nothing else.
fn decode_once(bytes: &mut Value) {
    let inner = bytes.as_str().and_then(|outer| String::from_utf8(STANDARD.decode(outer).ok()?).ok());
    if let Some(inner) = inner.filter(|inner| STANDARD.decode(inner).is_ok()) {
        *bytes = inner.into();
    }
}

fn name_list(name: &str, result: &mut Value) {
    if result.is_array() {
        *result = wrap(name, result.take());
    }
}

/// The configuration is nested, beside its task's id or a name of the form `tasks/…/pushNotificationConfigs/…`.
fn task_push(outer: &mut Value) {
    let Some(mut config) = outer.remove("pushNotificationConfig") else { return };
    if let Some(task) = outer["name"].as_str().and_then(|name| name.split('/').nth(1)) {
        config.set("taskId", task);
    }
    config.adopt(outer, &[("taskId", "taskId")]);
    push(&mut config);
    *outer = config;
}

fn push(config: &mut Value) {
    config.at("authentication", |authentication| {
        let first = authentication.remove("schemes").and_then(|mut schemes| schemes.get_mut(0).map(Value::take));
        authentication.set("scheme", first);
    });
}
