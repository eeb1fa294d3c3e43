//! Replicas on one database, and a terse way to ask them things.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::process::Command;
use std::time::Duration;

use cardex_testkit::cards::card;
use cardex_testkit::postgres::Database;
use cardex_testkit::process::{Server, clean_command};
use cardex_testkit::proxy::Proxy;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const V3: &str = "/apis/registry/v3";
pub const ADMIN_KEY: &str = "an-admin-key-that-only-these-tests-use";

/// Storage, and the settings of the servers that are started on it.
pub struct Site {
    pub folder: TempDir,
    pub postgres: Option<Database>,
    settings: Vec<(String, String)>,
}

pub struct Replica {
    pub server: Server,
    api: Api,
}

/// A client of one replica.
#[derive(Clone)]
pub struct Api {
    url: String,
    client: Client,
    headers: Vec<(&'static str, String)>,
}

/// The status is 0 if no answer came.
#[derive(Debug, Default)]
pub struct Reply {
    pub status: u16,
    pub revision: String,
    pub retry_after: bool,
    pub body: Value,
}

/// A change stream, read only when the test asks.
pub struct Stream(BufReader<TcpStream>);

/// The long form where `cargo xtask faults` asks for it.
pub fn size<T>(quick: T, long: T) -> T {
    if std::env::var_os("FAULTS_LONG").is_some() { long } else { quick }
}

pub fn seed() -> u64 {
    std::env::var("FAULTS_SEED").map_or(1, |seed| seed.parse().unwrap())
}

/// Runs `work` for each number at once.
pub fn together<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(count), &work);
    std::thread::scope(|scope| {
        let spawn = |number| {
            scope.spawn(move || {
                start.wait();
                work(number)
            })
        };
        (0..count).map(spawn).collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list"))
}

impl Site {
    pub fn sqlite() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), postgres: None, settings: Vec::new() }
    }

    pub fn postgres() -> Option<Self> {
        Some(Self { postgres: Some(Database::create()?), ..Self::sqlite() })
    }

    pub fn both() -> impl Iterator<Item = Self> {
        [Self::sqlite()].into_iter().chain(Self::postgres())
    }

    pub fn with(mut self, variable: &str, value: &str) -> Self {
        self.settings.push((variable.into(), value.into()));
        self
    }

    pub fn database(&self) -> &Database {
        self.postgres.as_ref().unwrap()
    }

    /// Changes the catalog's tables behind the servers' backs.
    pub fn sql(&self, sql: &str) {
        let file = self.folder.path().join("cardex-data/catalog.db");
        match &self.postgres {
            Some(database) => drop(database.sql(sql)),
            None => rusqlite::Connection::open(file).unwrap().execute_batch(sql).unwrap(),
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command =
            clean_command(std::env::var_os("FAULTS_BINARY").unwrap_or(env!("CARGO_BIN_EXE_cardex").into()));
        command.args(arguments).current_dir(&self.folder).envs(self.settings.iter().cloned());
        command.envs(self.postgres.iter().map(|database| ("CARDEX_STORAGE_DATABASE_URL", database.url())));
        command
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn start(&self) -> Replica {
        self.start_with(&[])
    }

    pub fn start_with(&self, flags: &[&str]) -> Replica {
        let server = Server::start(self.command(&["serve"]).args(flags)).unwrap();
        let key = self.settings.iter().find(|(variable, _)| variable == "CARDEX_AUTH_ADMIN_KEY");
        let api = key.iter().fold(Api::new(&server.url), |api, (_, key)| api.with("x-api-key", key));
        Replica { server, api }
    }

    /// A replica that reaches the database through a proxy of its own.
    pub fn start_behind_proxy(&self) -> (Replica, Proxy) {
        let proxy = Proxy::to(self.database().port);
        (self.start_with(&["--database-url", &self.database().url_through(proxy.port)]), proxy)
    }
}

impl Deref for Replica {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Api {
    pub fn new(url: &str) -> Self {
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(60)).build().unwrap();
        Self { url: url.into(), client, headers: Vec::new() }
    }

    /// A client that sends this header with every request.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut api = self.clone();
        api.headers.retain(|(other, _)| *other != name);
        api.headers.push((name, value.into()));
        api
    }

    /// A client that reads nothing older than this reply.
    pub fn since(&self, reply: &Reply) -> Self {
        self.with("cardex-revision", &reply.revision)
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.url));
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    pub fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path))
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(body))
    }

    pub fn put(&self, path: &str, body: &Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(body))
    }

    pub fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path))
    }

    /// Makes [`document`] the latest version of `GROUP/ID`.
    pub fn publish(&self, entry: &str, version: &str) -> Reply {
        let (group, id) = entry.split_once('/').unwrap();
        self.post(&format!("/api/v1/groups/{group}/entries?id={id}"), &document(entry, version))
    }

    pub fn label(&self, entry: &str, key: &str, value: &str) -> Reply {
        self.put(&artifact(entry), &json!({"labels": {key: value}}))
    }

    /// Every change after a cursor, read in pages.
    pub fn changes(&self, after: &str) -> Vec<Value> {
        let (mut after, mut changes) = (after.to_owned(), Vec::new());
        loop {
            let page = self.get(&format!("/api/v1/changes?after={after}&limit=37")).ok().body;
            changes.extend_from_slice(items(&page["changes"]));
            if page["more"] == false {
                return changes;
            }
            after = page["next"].as_str().unwrap().into();
        }
    }

    /// Returns once the stream is open.
    pub fn watch(&self, query: &str) -> Stream {
        let mut socket = self.connect();
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        // HTTP/1.0 has no chunks to undo.
        let head = format!("GET /api/v1/changes?{query} HTTP/1.0\r\nHost: localhost\r\nAccept: text/event-stream");
        socket.write_all(format!("{head}\r\n{headers}\r\n").as_bytes()).unwrap();
        let (mut stream, mut status) = (BufReader::new(socket), String::new());
        stream.read_line(&mut status).unwrap();
        assert!(status.contains(" 200 "), "{status}");
        Stream(stream)
    }

    pub fn connect(&self) -> TcpStream {
        let socket = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        socket
    }

    pub fn gauge(&self, name: &str) -> u64 {
        let text = self.request(Method::GET, "/metrics").send().unwrap().text().unwrap();
        text.lines().find_map(|line| line.strip_prefix(&format!("cardex_{name} "))?.parse().ok()).unwrap()
    }
}

/// What [`Api::publish`] stores, which a check can tell from the name alone.
pub fn document(entry: &str, version: &str) -> Value {
    card(entry, version, &["a"])
}

/// The path of `GROUP/ID`.
pub fn artifact(entry: &str) -> String {
    format!("{V3}/groups/{}", entry.replace('/', "/artifacts/"))
}

impl Reply {
    pub fn to(request: RequestBuilder) -> Self {
        let Ok(response) = request.send() else { return Self::default() };
        let (status, headers) = (response.status().as_u16(), response.headers());
        let revision = headers.get("cardex-revision").map_or("", |value| value.to_str().unwrap()).into();
        Self {
            status,
            revision,
            retry_after: headers.contains_key("retry-after"),
            body: response.json().unwrap_or_default(),
        }
    }

    pub fn is_ok(&self) -> bool {
        (200..300).contains(&self.status)
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(self.is_ok(), "{self:?}");
        self
    }

    /// Asserts the status, that the cause is named, and that a 503 says when to try again.
    #[track_caller]
    pub fn refused(&self, status: u16, cause: &str) {
        let is_clear = self.body.to_string().contains(cause) && (status != 503 || self.retry_after);
        assert!(self.status == status && is_clear, "{self:?}");
    }

    /// The revision without its token.
    pub fn number(&self) -> i64 {
        self.revision.split('-').next().unwrap().parse().unwrap()
    }
}

impl Iterator for Stream {
    type Item = Value;

    /// The data of the next event. It fails if none comes, heartbeats or not.
    fn next(&mut self) -> Option<Value> {
        let mut lines = (&mut self.0).lines().map(Result::unwrap).take(40);
        lines.find_map(|line| Some(serde_json::from_str(line.strip_prefix("data: ")?).unwrap()))
    }
}
