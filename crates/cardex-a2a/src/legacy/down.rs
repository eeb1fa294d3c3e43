//! From 1.0 to 0.3.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{CANCELLED, Edit, WRAPPED_DATA, wrap};
use crate::model::decoded;
use crate::{Operation, Protocol, Role, TaskState, card};

#[derive(Clone, Copy)]
pub(crate) struct Down(pub Protocol);

impl Down {
    pub fn params(self, operation: Operation, params: &mut Value) {
        match operation {
            Operation::Send | Operation::Stream => {
                params.at("message", |message| self.message(message));
                let configuration = self.configuration(params.remove("configuration").unwrap_or_else(|| json!({})));
                params.set("configuration", configuration);
                self.limit(params, &["message", "configuration", "metadata"]);
            }
            Operation::CreatePush => {
                let (parent, id) = (format!("tasks/{}", text(&params["taskId"])), text(&params["id"]).to_owned());
                self.task_push(params);
                if self.is_rest() {
                    *params = json!({"parent": parent, "configId": id, "config": params});
                }
            }
            Operation::GetPush | Operation::ListPush | Operation::DeletePush => {
                params.rename("id", "pushNotificationConfigId");
                params.rename("taskId", "id");
            }
            Operation::CancelTask if self.is_rest() => {
                *params = json!({"name": format!("tasks/{}", text(&params["id"]))})
            }
            _ => {}
        }
    }

    pub fn result(self, operation: Operation, result: &mut Value) {
        match operation {
            Operation::Send | Operation::Stream | Operation::Subscribe => self.event(result),
            Operation::GetTask | Operation::CancelTask => self.task(result),
            Operation::ListTasks => result.each("tasks", |task| self.task(task)),
            Operation::CreatePush | Operation::GetPush => self.task_push(result),
            Operation::ListPush => {
                result.each("configs", |config| self.task_push(config));
                if !self.is_rest() {
                    *result = result.remove("configs").unwrap_or_default();
                }
            }
            Operation::DeletePush if self.is_rest() => {}
            Operation::DeletePush => *result = Value::Null,
            Operation::GetExtendedCard => card::merge_legacy(result),
        }
    }

    fn is_rest(self) -> bool {
        self.0 == Protocol::Rest03
    }

    /// Readers of the older proto refuse a field that it lacks.
    fn limit(self, object: &mut Value, names: &[&str]) {
        if self.is_rest() {
            object.keep(names);
        }
    }

    fn tag(self, object: &mut Value, kind: &str) {
        if !self.is_rest() {
            object.set("kind", kind);
        }
    }

    fn configuration(self, mut configuration: Value) -> Value {
        let blocking = configuration.remove("returnImmediately").is_none();
        configuration.set("blocking", blocking);
        if let Some(mut config) = configuration.remove("taskPushNotificationConfig") {
            self.push(&mut config);
            configuration.set(if self.is_rest() { "pushNotification" } else { "pushNotificationConfig" }, config);
        }
        self.limit(&mut configuration, &["acceptedOutputModes", "pushNotification", "historyLength", "blocking"]);
        configuration
    }

    fn event(self, event: &mut Value) {
        event.at("task", |task| self.task(task));
        event.at("message", |message| self.message(message));
        event.at("statusUpdate", |update| {
            update.set("final", state_of(&update["status"]).is_settled());
            self.stateful(update, "status-update");
            self.limit(update, &["taskId", "contextId", "status", "final", "metadata"]);
        });
        event.at("artifactUpdate", |update| {
            self.tag(update, "artifact-update");
            update.at("artifact", |artifact| self.artifact(artifact));
            self.limit(update, &["taskId", "contextId", "artifact", "append", "lastChunk", "metadata"]);
        });
        if let Some(inner) =
            event.as_object_mut().filter(|_| !self.is_rest()).and_then(|event| event.values_mut().next())
        {
            *event = inner.take();
        }
    }

    fn task(self, task: &mut Value) {
        self.stateful(task, "task");
        task.each("artifacts", |artifact| self.artifact(artifact));
        task.each("history", |message| self.message(message));
        self.limit(task, &["id", "contextId", "status", "artifacts", "history", "metadata"]);
    }

    /// What a task and a status update share. Both need a context and a state, however empty.
    fn stateful(self, holder: &mut Value, kind: &str) {
        self.tag(holder, kind);
        if holder.get("contextId").is_none() {
            holder.set("contextId", "");
        }
        let mut status = holder.remove("status").unwrap_or_else(|| json!({}));
        match state_of(&status) {
            TaskState::Canceled if self.is_rest() => status.set("state", CANCELLED),
            _ if self.is_rest() => status.keep(&["state", "message", "timestamp"]),
            state => status.set("state", state.label()),
        }
        status.at("message", |message| self.message(message));
        holder.set("status", status);
    }

    fn message(self, message: &mut Value) {
        self.tag(message, "message");
        self.parts(message);
        if self.is_rest() {
            message.rename("parts", "content");
            message.keep(&["messageId", "contextId", "taskId", "role", "content", "metadata", "extensions"]);
        } else {
            message.set("role", if message["role"] == Role::User.name() { "user" } else { "agent" });
        }
    }

    fn artifact(self, artifact: &mut Value) {
        self.parts(artifact);
        self.limit(artifact, &["artifactId", "name", "description", "parts", "metadata", "extensions"]);
    }

    fn parts(self, holder: &mut Value) {
        if holder.get("parts").is_none() {
            holder.set("parts", json!([]));
        }
        holder.each("parts", |part| {
            let kind = ["text", "data"].into_iter().find(|kind| part.get(kind).is_some()).unwrap_or("file");
            match kind {
                "data" => self.data(part),
                "file" => self.file(part),
                _ => {}
            }
            self.tag(part, kind);
            self.limit(part, &["text", "file", "data", "metadata"]);
        });
    }

    fn data(self, part: &mut Value) {
        // Data that comes with the mark would be unwrapped by its reader, wrapped or not.
        if !part["data"].is_object() || part["metadata"][WRAPPED_DATA] == true {
            part["data"] = wrap("value", part["data"].take());
            part["metadata"][WRAPPED_DATA] = true.into();
        }
        if self.is_rest() {
            part["data"] = wrap("data", part["data"].take());
        }
    }

    fn file(self, part: &mut Value) {
        let (bytes, uri) = if self.is_rest() { ("fileWithBytes", "fileWithUri") } else { ("bytes", "uri") };
        // Readers of 0.3 know only the standard alphabet, with padding.
        if let Some(once) = part["raw"].as_str().and_then(decoded).map(|bytes| STANDARD.encode(bytes)) {
            // See `decode_once`.
            part.set("raw", if self.is_rest() { STANDARD.encode(once) } else { once });
        }
        let mut file = json!({});
        file.adopt(part, &[("raw", bytes), ("url", uri), ("mediaType", "mimeType"), ("filename", "name")]);
        part.set("file", file);
    }

    fn task_push(self, config: &mut Value) {
        let (name, value) = match text(&config["taskId"]) {
            task if self.is_rest() => ("name", format!("tasks/{task}/pushNotificationConfigs/{}", text(&config["id"]))),
            task => ("taskId", task.to_owned()),
        };
        self.push(config);
        *config = json!({name: value, "pushNotificationConfig": config});
    }

    fn push(self, config: &mut Value) {
        config.remove("taskId");
        config.at("authentication", |authentication| {
            let schemes = Vec::from_iter(authentication.remove("scheme"));
            authentication.set("schemes", schemes);
        });
        self.limit(config, &["id", "url", "token", "authentication"]);
    }
}

fn state_of(status: &Value) -> TaskState {
    TaskState::ALL.iter().copied().find(|state| status["state"] == state.name()).unwrap_or_default()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
