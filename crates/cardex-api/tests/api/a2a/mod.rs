//! The registry as an agent, its stored tasks, and the relay to registered agents.

mod access;
mod gateway;
mod push;
mod scripted;
mod skills;
mod tasks;

use std::sync::Arc;

use cardex_a2a::{Endpoint, Event, Events, Message, Outcome, Params, Part, Protocol, Result, Role, SendRequest, Task};
use cardex_api::{App, Server, Settings};
use cardex_catalog::Catalog;
use cardex_runtime::calls::Egress;
use cardex_store::{Location, Store};
use http::HeaderMap;
use serde_json::Value;

use crate::harness::Registry;

/// Speaks one protocol to one address.
struct Client {
    egress: Egress,
    url: String,
    protocol: Protocol,
    tenant: String,
    headers: HeaderMap,
}

/// A server whose agent follows [`scripted::Script`].
struct Scripted {
    url: String,
    app: Arc<App>,
    serving: tokio::task::JoinHandle<()>,
}

impl Scripted {
    async fn start(location: &Location, mut settings: Value) -> Self {
        settings["server"]["listen"] = "127.0.0.1:0".into();
        let settings: Settings = serde_json::from_value(settings).unwrap();
        let location = location.clone();
        let store = tokio::task::spawn_blocking(move || Store::open(&location).unwrap()).await.unwrap();
        let catalog = Catalog::open(store, Default::default()).await.unwrap();
        let server = Server::bind(&settings.server).await.unwrap();
        let url = format!("http://{}", server.address().unwrap());
        let mut app = App::new(Arc::new(catalog), settings).unwrap();
        app.executor = Arc::new(scripted::Script);
        let app = Arc::new(app);
        Self { url, serving: tokio::spawn(server.serve(app.clone(), std::future::pending())), app }
    }

    async fn in_folder(settings: Value) -> (Self, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        (Self::start(&Location::Folder(folder.path().into()), settings).await, folder)
    }

    fn client(&self, protocol: Protocol) -> Client {
        Client::new(&self.app, format!("{}/a2a", self.url), protocol)
    }
}

impl Client {
    fn new(app: &App, url: String, protocol: Protocol) -> Self {
        Self {
            egress: Egress::new(app.outbound.clone()),
            url,
            protocol,
            tenant: String::new(),
            headers: HeaderMap::new(),
        }
    }

    async fn call(&self, params: Params) -> Result<Outcome> {
        let endpoint = Endpoint { url: &self.url, protocol: self.protocol, tenant: &self.tenant };
        Ok(cardex_a2a::call(&self.egress, endpoint, &params.into(), self.headers.clone()).await?.outcome)
    }

    async fn task(&self, params: Params) -> Task {
        match self.call(params).await.unwrap() {
            Outcome::Task(task) | Outcome::Sent(Event::Task(task)) => task,
            _ => panic!("no task came over {}", self.protocol),
        }
    }

    async fn send(&self, send: impl Into<SendRequest>) -> Task {
        self.task(Params::Send(send.into())).await
    }

    async fn events(&self, params: Params) -> Events {
        let Outcome::Stream(events) = self.call(params).await.unwrap() else { panic!("no stream came") };
        events
    }

    /// The error of a request that must be refused.
    async fn refusal(&self, params: Params) -> cardex_a2a::Error {
        self.call(params).await.err().unwrap_or_else(|| panic!("it was not refused over {}", self.protocol))
    }
}

/// A client of the registry's own agent.
fn client(registry: &Registry, protocol: Protocol) -> Client {
    Client::new(&registry.app, format!("{}/a2a", registry.url), protocol)
}

fn said(parts: impl Into<Vec<Part>>) -> Message {
    Message::new(Role::User, parts.into())
}

/// A message that makes the scripted agent behave in one way.
fn cue(prefix: &str) -> Message {
    let message = said([Part::text("hello")]);
    Message { message_id: format!("{prefix}-{}", message.message_id), ..message }
}

fn reply_to(task: &Task, message: Message) -> Message {
    Message { task_id: task.id.clone(), ..message }
}
