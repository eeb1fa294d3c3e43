//! A request and its reply, whatever binding and version they travel in.

use futures_util::stream::BoxStream;
use http::HeaderValue;
use serde::Serialize;
use serde_json::Value;

use crate::binding::Json;
use crate::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub params: Params,
    /// Picks one of several agents behind an address. [`call`] sends the endpoint's own in its place.
    pub tenant: String,
    /// The URIs of the extensions that the client asks for, with commas between them.
    pub extensions: Option<HeaderValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Params {
    Send(SendRequest),
    Stream(SendRequest),
    GetTask(TaskQuery),
    ListTasks(TaskFilter),
    CancelTask(TaskQuery),
    Subscribe(TaskQuery),
    CreatePush(PushConfig),
    GetPush(PushQuery),
    ListPush(PushQuery),
    DeletePush(PushQuery),
    GetExtendedCard(Object),
}

pub struct Reply {
    pub outcome: Outcome,
    /// The extensions that the agent took up.
    pub extensions: Option<HeaderValue>,
}

/// It ends after an error. Dropping it closes the connection behind it.
pub type Events = BoxStream<'static, Result<Event>>;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// A task or a lone message.
    Sent(Event),
    #[serde(skip)]
    Stream(Events),
    Task(Task),
    Tasks(TaskPage),
    Push(PushConfig),
    Pushes(PushPage),
    Deleted {},
    /// In the shape of 1.0.
    Card(Value),
}

impl From<Params> for Request {
    fn from(params: Params) -> Self {
        Self { params, tenant: String::new(), extensions: None }
    }
}

impl From<Outcome> for Reply {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, extensions: None }
    }
}

impl Request {
    pub(crate) fn read(operation: Operation, json: &Json) -> Result<Self> {
        let mut params = Params::read(operation, json).map_err(Error::invalid)?;
        params.check()?;
        let tenant = match params.unknown().shift_remove("tenant") {
            Some(Value::String(tenant)) => tenant,
            None | Some(Value::Null) => String::new(),
            Some(_) => return Err(Error::invalid("tenant is not a string")),
        };
        // Under another spelling it would be passed on, and could pick another agent at the same address.
        params.unknown().retain(|name, _| !crate::model::names(name, "tenant"));
        Ok(Self { params, tenant, extensions: None })
    }
}

impl Params {
    pub fn operation(&self) -> Operation {
        match self {
            Self::Send(_) => Operation::Send,
            Self::Stream(_) => Operation::Stream,
            Self::GetTask(_) => Operation::GetTask,
            Self::ListTasks(_) => Operation::ListTasks,
            Self::CancelTask(_) => Operation::CancelTask,
            Self::Subscribe(_) => Operation::Subscribe,
            Self::CreatePush(_) => Operation::CreatePush,
            Self::GetPush(_) => Operation::GetPush,
            Self::ListPush(_) => Operation::ListPush,
            Self::DeletePush(_) => Operation::DeletePush,
            Self::GetExtendedCard(_) => Operation::GetExtendedCard,
        }
    }

    fn read(operation: Operation, json: &Json) -> Result<Self, String> {
        Ok(match operation {
            Operation::Send => Self::Send(json.read()?),
            Operation::Stream => Self::Stream(json.read()?),
            Operation::GetTask => Self::GetTask(json.read()?),
            Operation::ListTasks => Self::ListTasks(json.read()?),
            Operation::CancelTask => Self::CancelTask(json.read()?),
            Operation::Subscribe => Self::Subscribe(json.read()?),
            Operation::CreatePush => Self::CreatePush(json.read()?),
            Operation::GetPush => Self::GetPush(json.read()?),
            Operation::ListPush => Self::ListPush(json.read()?),
            Operation::DeletePush => Self::DeletePush(json.read()?),
            Operation::GetExtendedCard => Self::GetExtendedCard(json.read()?),
        })
    }

    fn check(&self) -> Result<()> {
        let require = |name, value: &str| match value {
            "" => Err(Error::invalid(format!("{name} is missing"))),
            _ => Ok(()),
        };
        match self {
            Self::Send(send) | Self::Stream(send) => send.message.check(),
            Self::GetTask(query) | Self::CancelTask(query) | Self::Subscribe(query) => require("id", &query.id),
            Self::CreatePush(config) => require("taskId", &config.task_id).and(require("url", &config.url)),
            Self::GetPush(query) | Self::ListPush(query) => require("taskId", &query.task_id),
            Self::DeletePush(query) => require("taskId", &query.task_id).and(require("id", &query.id)),
            Self::ListTasks(_) | Self::GetExtendedCard(_) => Ok(()),
        }
    }

    fn unknown(&mut self) -> &mut Object {
        match self {
            Self::Send(send) | Self::Stream(send) => &mut send.unknown,
            Self::GetTask(query) | Self::CancelTask(query) | Self::Subscribe(query) => &mut query.unknown,
            Self::ListTasks(filter) => &mut filter.unknown,
            Self::CreatePush(config) => &mut config.unknown,
            Self::GetPush(query) | Self::ListPush(query) | Self::DeletePush(query) => &mut query.unknown,
            Self::GetExtendedCard(unknown) => unknown,
        }
    }
}

impl Outcome {
    /// The reply to an operation, or one event of its stream.
    pub(crate) fn read(operation: Operation, json: &Json) -> Result<Self, String> {
        let outcome = match operation {
            Operation::Send | Operation::Stream | Operation::Subscribe => Self::Sent(json.read()?),
            Operation::GetTask | Operation::CancelTask => Self::Task(json.read()?),
            Operation::ListTasks => Self::Tasks(json.read()?),
            Operation::CreatePush | Operation::GetPush => Self::Push(json.read()?),
            Operation::ListPush => Self::Pushes(json.read()?),
            Operation::DeletePush => Self::Deleted {},
            Operation::GetExtendedCard => Self::Card(Value::Object(json.read()?)),
        };
        match &outcome {
            Self::Sent(Event::Task(task)) | Self::Task(task) if task.id.is_empty() => Err("a task has no id".into()),
            Self::Sent(Event::StatusUpdate(_) | Event::ArtifactUpdate(_)) if operation == Operation::Send => {
                Err("expected a task or a message".into())
            }
            _ => Ok(outcome),
        }
    }
}
