//! Tasks, and the events that move them.

use serde::{Deserialize, Serialize};

use super::object::defaults;
use super::{Artifact, Message, Object};

enumeration!(TaskState {
    Unspecified = "TASK_STATE_UNSPECIFIED",
    Submitted = "TASK_STATE_SUBMITTED",
    Working = "TASK_STATE_WORKING",
    Completed = "TASK_STATE_COMPLETED",
    Failed = "TASK_STATE_FAILED",
    Canceled = "TASK_STATE_CANCELED",
    InputRequired = "TASK_STATE_INPUT_REQUIRED",
    Rejected = "TASK_STATE_REJECTED",
    AuthRequired = "TASK_STATE_AUTH_REQUIRED",
});

object! {
    Status, without "defaults" {
        state: TaskState,
        message: Option<Box<Message>>,
        /// RFC 3339.
        timestamp: String,
    }
}

object! {
    Task, without "defaults" {
        id: String,
        context_id: String,
        status: Status,
        artifacts: Vec<Artifact>,
        history: Vec<Message>,
        metadata: Option<Object>,
    }
}

object! {
    StatusUpdate, without "defaults" {
        task_id: String,
        context_id: String,
        status: Status,
        metadata: Option<Object>,
    }
}

object! {
    ArtifactUpdate, without "defaults" {
        task_id: String,
        context_id: String,
        artifact: Artifact,
        /// The parts follow those of the artifact with the same id, and do not replace them.
        append: bool,
        last_chunk: bool,
        metadata: Option<Object>,
    }
}

/// One item of a stream. The reply to a send is one of the first two.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "Wrapper")]
pub enum Event {
    Task(Task),
    Message(Message),
    StatusUpdate(StatusUpdate),
    ArtifactUpdate(ArtifactUpdate),
}

object! {
    /// An event as it is read, so that a stray field beside it does no harm.
    Wrapper, without "defaults" {
        task: Option<Task>,
        message: Option<Message>,
        status_update: Option<StatusUpdate>,
        artifact_update: Option<ArtifactUpdate>,
    }
}

impl TaskState {
    pub fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Canceled | Self::Rejected)
    }

    /// The task waits for its caller.
    pub fn is_interrupted(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    /// Nothing more happens unless the caller acts.
    pub fn is_settled(self) -> bool {
        self.is_terminal() || self.is_interrupted()
    }

    /// As people and A2A 0.3 spell it, such as `input-required`.
    pub fn label(self) -> String {
        match self {
            Self::Unspecified => "unknown".into(),
            _ => self.name()["TASK_STATE_".len()..].to_ascii_lowercase().replace('_', "-"),
        }
    }
}

impl Task {
    /// Brings the task up to date. What a status says moves to the history once another status follows.
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Task(task) => *self = task,
            Event::Message(message) => {
                let said = self.take_status_message();
                self.history.extend(said.into_iter().chain([message]));
            }
            Event::StatusUpdate(update) => {
                let said = self.take_status_message();
                self.history.extend(said);
                self.status = update.status;
                if let Some(metadata) = update.metadata {
                    self.metadata.get_or_insert_default().extend(metadata);
                }
            }
            Event::ArtifactUpdate(ArtifactUpdate { artifact, append, .. }) => {
                match self.artifacts.iter_mut().rfind(|known| known.artifact_id == artifact.artifact_id) {
                    Some(known) if append => known.parts.extend(artifact.parts),
                    Some(known) => *known = artifact,
                    None => self.artifacts.push(artifact),
                }
            }
        }
    }

    /// Keeps the last `length` messages, or all if none is given.
    pub fn with_history(mut self, length: Option<u32>) -> Self {
        let excess = length.map_or(0, |length| self.history.len().saturating_sub(length as usize));
        self.history.drain(..excess);
        self
    }

    fn take_status_message(&mut self) -> Option<Message> {
        self.status.message.take().map(|message| *message)
    }
}

impl Event {
    /// Those of its task and its context. A lone message may have neither.
    pub fn ids(&self) -> (&str, &str) {
        match self {
            Self::Task(Task { id: task_id, context_id, .. })
            | Self::Message(Message { task_id, context_id, .. })
            | Self::StatusUpdate(StatusUpdate { task_id, context_id, .. })
            | Self::ArtifactUpdate(ArtifactUpdate { task_id, context_id, .. }) => (task_id, context_id),
        }
    }

    /// The state that it puts its task in.
    pub fn state(&self) -> Option<TaskState> {
        match self {
            Self::Task(Task { status, .. }) | Self::StatusUpdate(StatusUpdate { status, .. }) => Some(status.state),
            Self::Message(_) | Self::ArtifactUpdate(_) => None,
        }
    }
}

impl TryFrom<Wrapper> for Event {
    type Error = &'static str;

    fn try_from(wrapper: Wrapper) -> Result<Self, Self::Error> {
        (wrapper.task.map(Self::Task))
            .or(wrapper.message.map(Self::Message))
            .or(wrapper.status_update.map(Self::StatusUpdate))
            .or(wrapper.artifact_update.map(Self::ArtifactUpdate))
            .ok_or("expected one of task, message, statusUpdate and artifactUpdate")
    }
}
