//! Talks to a running registry.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result};
pub use cardex_catalog::escaping::segment;
use cardex_catalog::{EntryName, VersionExpression};
use cardex_formats::Problem;
use reqwest::blocking::{ClientBuilder, RequestBuilder, Response};
use reqwest::header::{COOKIE, ORIGIN};
use reqwest::{Method, StatusCode, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::logins::{Credential, Logins};

pub const APICURIO: &str = "/apis/registry/v3";
pub const NATIVE: &str = "/api/v1";

pub const HOW_TO_SIGN_IN: &str = "run `cardex login`, or give a key with --token or CARDEX_TOKEN";

const USUAL_SERVER: &str = "http://127.0.0.1:8080";
const CONNECT_LIMIT: Duration = Duration::from_secs(10);

/// The flags of every client command.
#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The registry's address [default: that of `cardex login`, or else http://127.0.0.1:8080]
    #[arg(long, env = "CARDEX_SERVER", value_name = "URL", value_parser = server_url)]
    server: Option<Url>,
    /// An API key or a bearer token [default: what `cardex login` saved for that registry]
    #[arg(long, env = "CARDEX_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Prints JSON, for scripts
    #[arg(long)]
    pub json: bool,
}

pub struct Client {
    http: reqwest::blocking::Client,
    pub base: String,
    pub credential: Option<Credential>,
}

/// A part of a list that goes by cursors.
#[derive(Deserialize)]
pub struct Page<T> {
    #[serde(alias = "events", alias = "calls", alias = "runs")]
    pub items: Vec<T>,
    pub next: Option<String>,
}

/// The server answered, and said no.
#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub message: String,
    pub problems: Vec<Problem>,
}

/// Our own error body, or Apicurio's, which has the message as its title.
#[derive(Deserialize)]
struct ErrorBody {
    title: String,
    detail: String,
    name: Option<String>,
    #[serde(default)]
    problems: Vec<Problem>,
}

impl Connection {
    /// Another registry than the one that the flags name, and that their token is not for.
    pub fn to(server: &str, token: Option<String>) -> Result<Self> {
        Ok(Self { server: Some(server_url(server).map_err(anyhow::Error::msg)?), token, json: false })
    }

    pub fn client(&self) -> Result<Client> {
        self.client_with(reqwest::blocking::Client::builder())
    }

    pub fn client_with(&self, http: ClientBuilder) -> Result<Client> {
        let given = self.given_token().map(|token| Credential::Token(token.into()));
        let mut logins = if self.server.is_none() || given.is_none() { Logins::read()? } else { Logins::default() };
        let named = self.server.as_ref().map(|server| server.as_str().trim_end_matches('/').to_owned());
        let base = named.or(logins.current).unwrap_or_else(|| USUAL_SERVER.into());
        let mut http = http.connect_timeout(CONNECT_LIMIT).timeout(None);
        if base.starts_with("http:") {
            // Reading the system's certificates takes longer than a whole command.
            http = http.tls_certs_only([]);
        }
        Ok(Client { http: http.build()?, credential: given.or_else(|| logins.servers.remove(&base)), base })
    }

    pub fn given_token(&self) -> Option<&str> {
        self.token.as_deref().map(str::trim).filter(|token| !token.is_empty())
    }
}

impl Client {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.base));
        match &self.credential {
            Some(Credential::Token(token)) => request.bearer_auth(token),
            // A change by cookie is taken only from the registry's own origin.
            Some(Credential::Cookie(cookie)) => request.header(COOKIE, cookie).header(ORIGIN, self.origin()),
            None => request,
        }
    }

    fn origin(&self) -> String {
        self.base.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    pub fn put(&self, path: &str) -> RequestBuilder {
        self.request(Method::PUT, path)
    }

    pub fn delete(&self, path: &str) -> RequestBuilder {
        self.request(Method::DELETE, path)
    }

    /// Fails only if there is no answer.
    pub fn attempt(&self, request: RequestBuilder) -> Result<Response> {
        let unreachable =
            || format!("no answer from {}; start it with `cardex serve`, or name another with --server", self.base);
        request
            .send()
            .map_err(|error| anyhow::anyhow!("{}", anyhow::Error::from(error).root_cause()))
            .with_context(unreachable)
    }

    /// An answer other than success is a [`Refusal`].
    pub fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = self.attempt(request)?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let (message, problems) = match response.json::<ErrorBody>() {
            Ok(body) => (if body.name.is_some() { body.title } else { body.detail }, body.problems),
            Err(_) => (format!("{} answered {status}", self.base), Vec::new()),
        };
        Err(Refusal { status, message, problems }.into())
    }

    pub fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.send(request)?.json().with_context(|| format!("{} did not answer as a Cardex does", self.base))
    }

    /// The first `limit` items of a list, and the cursor after them. `ask` takes a cursor, and how many are lacking.
    pub fn pages<T: DeserializeOwned>(
        &self,
        limit: usize,
        ask: impl Fn(Option<String>, usize) -> RequestBuilder,
    ) -> Result<Page<T>> {
        let mut all = Page { items: Vec::new(), next: None };
        while all.items.len() < limit {
            let page: Page<T> = self.json(ask(all.next, limit - all.items.len()))?;
            all.items.extend(page.items);
            all.next = page.next;
            if all.next.is_none() {
                break;
            }
        }
        Ok(all)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)?;
        match self.status {
            StatusCode::UNAUTHORIZED => write!(formatter, "; {HOW_TO_SIGN_IN}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Refusal {}

/// `None` where the server says 404.
pub fn unless_absent<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if status_of(&error) == Some(StatusCode::NOT_FOUND) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Sets the refusal of one request apart from what would stop any other too: no answer, or no sign-in.
pub fn or_refusal<T>(outcome: Result<T>) -> Result<Result<T, Refusal>> {
    match outcome {
        Err(error) if status_of(&error) != Some(StatusCode::UNAUTHORIZED) => error.downcast().map(Err),
        outcome => outcome.map(Ok),
    }
}

/// Whether the same request is worth trying again.
pub fn may_pass(error: &anyhow::Error) -> bool {
    status_of(error).is_none_or(|status| status.is_server_error())
}

fn status_of(error: &anyhow::Error) -> Option<StatusCode> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.status)
}

/// In our own API.
pub fn entry_path(entry: &EntryName) -> String {
    format!("{NATIVE}/groups/{}/entries/{}", segment(&entry.group), segment(&entry.artifact))
}

/// In Apicurio's API.
pub fn artifact_path(entry: &EntryName) -> String {
    format!("{APICURIO}/groups/{}/artifacts/{}", segment(&entry.group), segment(&entry.artifact))
}

/// In Apicurio's API: the entry's version, or its latest.
pub fn version_path(entry: &EntryName) -> String {
    let version = entry.version.as_ref().unwrap_or(&VersionExpression::LATEST).to_string();
    format!("{}/versions/{}", artifact_path(entry), segment(&version))
}

/// Takes `host:port`, and the address of Apicurio's API, as well as a plain URL.
fn server_url(text: &str) -> Result<Url, String> {
    let text = text.trim().trim_end_matches('/').trim_end_matches(APICURIO);
    let url = if text.contains("://") { text.parse() } else { format!("http://{text}").parse() };
    url.ok()
        .filter(|url: &Url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| "it is no http or https URL".into())
}
