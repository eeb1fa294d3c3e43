//! `cardex mcp`.

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, anyhow};
use cardex_api::mcp::{self, Code, Fault};
use reqwest::StatusCode;
use reqwest::header::ACCEPT;
use serde_json::Value;

use crate::client::{Client, Connection, Refusal};

/// How many messages may be under way, so that a slow one holds up no other.
const WORKERS: usize = 8;
const REPLY_LIMIT: Duration = Duration::from_secs(300);

/// Serves the registry's MCP tools and prompts over standard input and output, for desktop assistants.
///
/// It relays to a running server, and ends when its input does.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add cardex -- cardex mcp --server https://registry.example")]
pub struct Mcp {
    #[command(flatten)]
    connection: Connection,
}

impl Mcp {
    pub fn run(self) -> Result<ExitCode> {
        let client = self.connection.client()?;
        let lines = Mutex::new(io::BufReader::new(io::stdin()).split(b'\n').fuse());
        let next = || lines.lock().unwrap_or_else(PoisonError::into_inner).next().transpose();
        let work = || -> io::Result<()> {
            while let Some(line) = next()? {
                if let Some(reply) = relay(&client, &line) {
                    let mut out = io::stdout().lock();
                    out.write_all(format!("{reply}\n").as_bytes())?;
                    out.flush()?;
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers = [(); WORKERS].map(|()| scope.spawn(work));
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Every request gets a reply, whatever becomes of the server. Nothing else does.
fn relay(client: &Client, line: &[u8]) -> Option<Value> {
    if line.trim_ascii().is_empty() {
        return None;
    }
    let message: Value = match serde_json::from_slice(line) {
        Ok(message) => message,
        Err(error) => return Some(Fault::new(Code::Parse, format!("the line is not JSON: {error}")).reply(None)),
    };
    exchange(client, &message).unwrap_or_else(|error| {
        let fail = |request: &Value| {
            let id = request.get("method").and(request.get("id"))?;
            Some(Fault::new(Code::Internal, format!("{error:#}")).reply(Some(id.clone())))
        };
        match &message {
            Value::Array(batch) => {
                Some(batch.iter().filter_map(fail).collect::<Value>()).filter(|all| all[0].is_object())
            }
            request => fail(request),
        }
    })
}

fn exchange(client: &Client, message: &Value) -> Result<Option<Value>> {
    let request = client.post(mcp::PATH).header(ACCEPT, "application/json, text/event-stream");
    let request = mcp::routing_headers(message).fold(request, |request, (name, value)| request.header(name, value));
    let response = client.attempt(request.json(message).timeout(REPLY_LIMIT))?;
    let status = response.status();
    if status == StatusCode::ACCEPTED {
        return Ok(None);
    }
    let reply: Value = response.json().unwrap_or_default();
    match reply["error"]["message"].as_str() {
        _ if reply.is_array() || (reply["jsonrpc"] == "2.0" && reply.get("id").is_some()) => Ok(Some(reply)),
        Some(_) if status == StatusCode::BAD_REQUEST && message["id"].is_null() => Ok(Some(reply)),
        // It was refused unread, so the reply lacks the id that the client waits for.
        Some(message) => Err(Refusal { status, message: message.into(), problems: Vec::new() }.into()),
        None => Err(anyhow!("the server did not answer as a Cardex does ({status})")),
    }
}
