//! The eleven operations, and their names on each binding.

use http::Method;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Send,
    Stream,
    GetTask,
    ListTasks,
    CancelTask,
    Subscribe,
    CreatePush,
    GetPush,
    ListPush,
    DeletePush,
    GetExtendedCard,
}

pub(crate) struct Names {
    pub operation: Operation,
    /// In JSON-RPC and gRPC at 1.0.
    pub current: &'static str,
    /// In JSON-RPC at 0.3.
    pub legacy: &'static str,
    pub method: Method,
    /// In HTTP+JSON. Braces hold the name of a parameter.
    pub path: &'static str,
    /// The messages of `proto/a2a.proto` that go in and come out.
    pub messages: (&'static str, &'static str),
}

macro_rules! names {
    ($($operation:ident: $current:literal, $legacy:literal, $method:ident $path:literal, $input:ident -> $output:ident;)*) => {
        pub(crate) static NAMES: &[Names] = &[$(Names {
            operation: Operation::$operation,
            current: $current,
            legacy: $legacy,
            method: Method::$method,
            path: $path,
            messages: (concat!("lf.a2a.v1.", stringify!($input)), concat!("lf.a2a.v1.", stringify!($output))),
        },)*];
    };
}

// In the order of the enum. The JSON-RPC binding of 0.3 defines no list of tasks; its text uses this name for one.
names! {
    Send: "SendMessage", "message/send", POST "/message:send", Send -> Event;
    Stream: "SendStreamingMessage", "message/stream", POST "/message:stream", Send -> Event;
    GetTask: "GetTask", "tasks/get", GET "/tasks/{id}", GetTask -> Task;
    ListTasks: "ListTasks", "tasks/list", GET "/tasks", ListTasks -> TaskPage;
    CancelTask: "CancelTask", "tasks/cancel", POST "/tasks/{id}:cancel", CancelTask -> Task;
    Subscribe: "SubscribeToTask", "tasks/resubscribe", POST "/tasks/{id}:subscribe", Subscribe -> Event;
    CreatePush: "CreateTaskPushNotificationConfig", "tasks/pushNotificationConfig/set",
        POST "/tasks/{taskId}/pushNotificationConfigs", PushConfig -> PushConfig;
    GetPush: "GetTaskPushNotificationConfig", "tasks/pushNotificationConfig/get",
        GET "/tasks/{taskId}/pushNotificationConfigs/{id}", OnePush -> PushConfig;
    ListPush: "ListTaskPushNotificationConfigs", "tasks/pushNotificationConfig/list",
        GET "/tasks/{taskId}/pushNotificationConfigs", ListPush -> PushPage;
    DeletePush: "DeleteTaskPushNotificationConfig", "tasks/pushNotificationConfig/delete",
        DELETE "/tasks/{taskId}/pushNotificationConfigs/{id}", OnePush -> Empty;
    GetExtendedCard: "GetExtendedAgentCard", "agent/getAuthenticatedExtendedCard",
        GET "/extendedAgentCard", GetCard -> Card;
}

impl Operation {
    /// As A2A 1.0 calls it, such as `SendMessage`.
    pub fn name(self) -> &'static str {
        self.names().current
    }

    /// The one that a JSON-RPC method of either version names.
    pub fn of_method(method: &str) -> Option<Self> {
        NAMES.iter().find(|names| names.current == method || names.legacy == method).map(|names| names.operation)
    }

    pub fn streams(self) -> bool {
        matches!(self, Self::Stream | Self::Subscribe)
    }

    pub(crate) fn names(self) -> &'static Names {
        &NAMES[self as usize]
    }
}
