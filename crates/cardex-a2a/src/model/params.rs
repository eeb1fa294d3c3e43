//! The parameters of the operations, and the pages that lists return.

use super::object::{defaults, nothing};
use super::{Message, Object, Task, TaskState};

object! {
    SendRequest, without "defaults" {
        message: Message,
        configuration: SendConfiguration,
        metadata: Option<Object>,
    }
}

object! {
    SendConfiguration, without "defaults" {
        accepted_output_modes: Vec<String>,
        task_push_notification_config: Option<Box<PushConfig>>,
        history_length: Option<u32>,
        return_immediately: bool,
    }
}

object! {
    /// Names a task to read, cancel or follow.
    TaskQuery, without "defaults" {
        id: String,
        history_length: Option<u32>,
        metadata: Option<Object>,
    }
}

object! {
    TaskFilter, without "defaults" {
        context_id: String,
        status: TaskState,
        page_size: Option<u32>,
        page_token: String,
        history_length: Option<u32>,
        status_timestamp_after: String,
        include_artifacts: bool,
    }
}

object! {
    TaskPage, without "nothing" {
        tasks: Vec<Task>,
        next_page_token: String,
        page_size: u32,
        total_size: u32,
    }
}

object! {
    /// Where a task's events are posted.
    PushConfig, without "defaults" {
        id: String,
        task_id: String,
        url: String,
        token: String,
        authentication: Option<PushAuthentication>,
    }
}

object! {
    PushAuthentication, without "defaults" {
        scheme: String,
        credentials: String,
    }
}

object! {
    /// Names one push configuration of a task, or a page of them.
    PushQuery, without "defaults" {
        task_id: String,
        id: String,
        page_size: u32,
        page_token: String,
    }
}

object! {
    PushPage, without "nothing" {
        configs: Vec<PushConfig>,
        next_page_token: String,
    }
}

impl From<Message> for SendRequest {
    fn from(message: Message) -> Self {
        Self { message, ..Self::default() }
    }
}

impl From<String> for TaskQuery {
    fn from(id: String) -> Self {
        Self { id, ..Self::default() }
    }
}
