//! Asks an MCP server over Streamable HTTP what it offers, or only whether it answers, in either generation.

mod exchange;

use std::time::Duration;

use exchange::Session;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::{Value, json};
use url::Url;

use crate::outbound::{Failure, Outbound};

const PAGE_LIMIT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    /// Each request says all that there is to know.
    Stateless,
    /// It opens with `initialize`.
    Handshake,
}

/// A server that wants credentials fails with [`Failure::Status`], 401 or 403.
#[derive(Clone, Copy)]
pub struct McpClient<'a> {
    pub outbound: &'a Outbound,
    pub url: &'a Url,
    /// Sent with each request.
    pub headers: &'a HeaderMap,
    /// For all the requests of one call together.
    pub time_limit: Duration,
}

#[derive(Clone, Debug)]
pub struct Offer {
    pub generation: Generation,
    /// The server's `serverInfo`: its name, title, version and so on.
    pub info: Value,
    pub instructions: Option<String>,
    pub tools: Vec<Value>,
}

impl McpClient<'_> {
    /// Whether it speaks MCP just now. `known`, from an earlier call, is tried first and so saves a request.
    pub async fn ping(&self, known: Option<Generation>) -> Result<Generation, Failure> {
        self.in_time(async {
            let (session, _) = self.open(known).await?;
            let generation = session.generation;
            session.close().await;
            Ok(generation)
        })
        .await
    }

    pub async fn list_tools(&self, known: Option<Generation>) -> Result<Offer, Failure> {
        self.in_time(async {
            let (mut session, mut greeting) = self.open(known).await?;
            let (generation, tools) = (session.generation, all_tools(&mut session).await);
            session.close().await;
            let has_tools = !greeting["capabilities"]["tools"].is_null();
            let tools = match tools {
                // Some list tools without saying that they have any, so all are asked.
                Err(Failure::Unexpected(_) | Failure::Status(StatusCode::NOT_FOUND)) if !has_tools => Vec::new(),
                tools => tools?,
            };
            let places = ["/serverInfo", "/_meta/io.modelcontextprotocol~1serverInfo"];
            let info = places.into_iter().find_map(|place| greeting.pointer_mut(place).map(Value::take));
            let instructions = greeting["instructions"].as_str().map(Into::into);
            Ok(Offer { generation, info: info.unwrap_or_default(), instructions, tools })
        })
        .await
    }

    async fn in_time<T>(&self, conversation: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        tokio::time::timeout(self.time_limit, conversation).await.map_err(|_| Failure::TimedOut)?
    }

    /// A server that turns one generation down, in whatever words, is asked in the other.
    async fn open(&self, known: Option<Generation>) -> Result<(Session<'_>, Value), Failure> {
        let (first, second) = match known {
            Some(Generation::Handshake) => (Generation::Handshake, Generation::Stateless),
            _ => (Generation::Stateless, Generation::Handshake),
        };
        match Session::open(*self, first).await {
            Err(Failure::Status(status)) if !matches!(status.as_u16(), 401 | 403) => Session::open(*self, second).await,
            Err(Failure::Unexpected(_)) => Session::open(*self, second).await,
            outcome => outcome,
        }
    }
}

async fn all_tools(session: &mut Session<'_>) -> Result<Vec<Value>, Failure> {
    let (mut tools, mut params) = (Vec::new(), json!({}));
    for _ in 0..PAGE_LIMIT {
        let mut page = session.call("tools/list", params).await?;
        let listed = page["tools"].as_array_mut();
        tools.append(listed.ok_or_else(|| Failure::Unexpected("the reply to tools/list has no tools".into()))?);
        match page["nextCursor"].as_str().filter(|cursor| !cursor.is_empty()) {
            Some(cursor) => params = json!({"cursor": cursor}),
            None => return Ok(tools),
        }
    }
    Err(Failure::Broken(format!("the list of tools did not end within {PAGE_LIMIT} pages")))
}
