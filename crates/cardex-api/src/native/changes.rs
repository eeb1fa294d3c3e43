//! The change stream, as pages and as server-sent events.

use std::fmt::Write;
use std::sync::Arc;
use std::time::Duration;

use cardex_catalog::changes::{Cursor, Event, Filter, Logged};
use cardex_catalog::{Action, Caller, Error, ErrorKind, Resource, Result};
use http::header::{ACCEPT, CACHE_CONTROL};
use http::{HeaderValue, Method};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, timeout_at};

use super::Api;
use super::event_stream::{EVENT_STREAM, HEARTBEAT, error_event, event_stream};
use crate::App;
use crate::http::{Access, Call, Response, reply};

const RETRY_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangePage {
    #[schemars(with = "Vec<EventSchema>")]
    pub changes: Vec<Event>,
    /// What to send as `after` next. It moves past changes that are not shown, too.
    #[schemars(with = "String")]
    pub next: Cursor,
    /// Whether more changes are there already. A page may be empty even so.
    pub more: bool,
}

#[derive(JsonSchema)]
#[schemars(rename = "Event")]
pub struct EventSchema {
    pub cursor: String,
    pub revision: i64,
    pub at: String,
    pub entries: Vec<EntryChangeSchema>,
    /// Read afresh: the caller's rights changed, or more entries did than an event holds.
    pub resync: Option<bool>,
    /// For admins: `actor`, `action`, `subject` and `detail`.
    pub audit: Option<std::collections::BTreeMap<String, String>>,
}

#[derive(JsonSchema)]
#[schemars(rename = "EntryChange", rename_all = "camelCase")]
pub struct EntryChangeSchema {
    /// `added`, `updated` or `removed`.
    pub change: String,
    pub group_id: String,
    pub artifact_id: String,
    pub artifact_type: String,
    pub version: Option<String>,
}

/// One reader of the log. It holds a cursor and no queue, so falling behind costs the server nothing.
struct Watcher {
    app: Arc<App>,
    caller: Caller,
    filter: Filter,
    cursor: Cursor,
}

pub(super) fn routes(api: &mut Api) {
    api.add(Method::GET, "/changes", Access::Visible, changes)
        .named("changes", "Lists changes in order, or with `Accept: text/event-stream` streams them.")
        .query::<String>("after", "A cursor or a revision; 0 is the very start. By default, now.")
        .query::<Vec<String>>("group", "Only entries in these groups.")
        .query::<Vec<String>>("type", "Only entries of these types.")
        .query::<u32>("limit", "The most changes on a page: 100 by default, and at most 500.")
        .returns::<ChangePage>();
}

async fn changes(call: &Call<'_>) -> Result<Response> {
    let query = call.query();
    let filter = Filter {
        groups: query.all("group").map(str::parse).collect::<Result<_>>()?,
        types: query.all("type").map(str::parse).collect::<Result<_, _>>()?,
    };
    // A browser that reconnects repeats the first URL, and adds where it has come to.
    let after = call.header("last-event-id").or(query.text("after")).map(str::parse).transpose()?;
    let cursor = after.unwrap_or(call.view.cursor());
    let mut watcher = Watcher { app: call.app.clone(), caller: call.caller.clone(), filter, cursor };
    let logged = call.catalog().changes_after(cursor).await?;
    let mut response = if call.header(ACCEPT).is_some_and(|accepted| accepted.contains(EVENT_STREAM)) {
        watcher.start()?
    } else {
        let changes = watcher.advance(&logged, query.amount("limit", 100, 1..=500)?)?;
        let more = watcher.cursor.revision < call.catalog().revision();
        reply::json(&ChangePage { changes, next: watcher.cursor, more })?
    };
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

impl Watcher {
    /// Moves past the changes until `limit` of them are for the caller, whose rights are checked anew.
    fn advance(&mut self, logged: &[Logged], limit: usize) -> Result<Vec<Event>> {
        let view = self.app.catalog.view();
        let reader = view.reader(&self.caller);
        if !self.caller.is_anonymous() && !reader.is_signed_in() {
            reader.require(Action::Call, Resource::Registry)?;
        }
        let passed = logged.iter().inspect(|logged| self.cursor = logged.cursor);
        Ok(passed.filter_map(|logged| reader.event(logged, &self.filter)).take(limit).collect())
    }

    fn start(mut self) -> Result<Response> {
        let place = self.app.budgets.watchers.take(1)?;
        let (sender, mut receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            let stop = self.app.stop.clone();
            tokio::select! {
                () = self.feed(&sender) => {}
                () = sender.closed() => {}
                () = stop.requested() => {}
            }
            drop(place);
        });
        Ok(event_stream(futures_util::stream::poll_fn(move |context| receiver.poll_recv(context))))
    }

    /// Ends with an error event, or when the client has stopped reading.
    async fn feed(&mut self, sender: &mpsc::Sender<String>) {
        let patience = self.app.settings.overload.patience();
        let mut next = Ok(self.place());
        while let Ok(text) = next {
            if sender.send_timeout(text, patience).await.is_err() {
                return;
            }
            next = match timeout_at(Instant::now() + HEARTBEAT, self.next_events()).await {
                Ok(events) => events.and_then(|events| frames(&events)),
                Err(_) if self.app.is_too_stale(Instant::now().into_std()) => Err(self.app.staleness()),
                Err(_) => self.advance(&[], 0).map(|_| self.place()),
            };
        }
        if let Err(error) = next {
            drop(sender.send_timeout(error_event(error), patience).await);
        }
    }

    /// Waits for at least one, through any outage of the database. Nothing is lost if it is dropped meanwhile.
    async fn next_events(&mut self) -> Result<Vec<Event>> {
        loop {
            match self.app.catalog.wait_for_changes(self.cursor).await {
                Err(error) if error.kind == ErrorKind::Unavailable => sleep(RETRY_PAUSE).await,
                logged => match self.advance(&logged?, usize::MAX)? {
                    events if events.is_empty() => {}
                    events => return Ok(events),
                },
            }
        }
    }

    /// An id with no data moves a client's place, and is no event.
    fn place(&self) -> String {
        format!("id: {}\n\n", self.cursor)
    }
}

fn frames(events: &[Event]) -> Result<String> {
    let mut text = String::new();
    for event in events {
        let data = serde_json::to_string(event).map_err(Error::internal)?;
        write!(text, "id: {}\ndata: {data}\n\n", event.cursor).map_err(Error::internal)?;
    }
    Ok(text)
}
