//! A folder to work in, with servers and commands that run there.

use std::io::Write;
use std::process::{Command, Stdio};

use cardex_testkit::process::{Server, clean_command};
use serde_json::Value;
use tempfile::TempDir;

pub struct Desk {
    pub folder: TempDir,
    /// The server that client commands talk to.
    pub server: Option<Server>,
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Desk {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), server: None }
    }

    pub fn with_server() -> Self {
        let mut desk = Self::new();
        desk.server = Some(Server::start(&mut desk.command(&["serve"])).unwrap());
        desk
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = clean_command(env!("CARGO_BIN_EXE_cardex"));
        // Without a server, nothing may be reached, least of all one on the default port.
        let server = self.server.as_ref().map_or("http://127.0.0.1:0", |server| &server.url);
        command.args(arguments).current_dir(&self.folder).env("CARDEX_SERVER", server);
        command.env("XDG_CONFIG_HOME", self.folder.path());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(b"", arguments)
    }

    pub fn pipe(&self, input: &[u8], arguments: &[&str]) -> Ran {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    /// The output of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts exit status 1, and that the cause is named.
    #[track_caller]
    pub fn refused(self, cause: &str) {
        assert!(self.status == 1 && (self.out.contains(cause) || self.err.contains(cause)), "{self:?}");
    }
}

pub fn http() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}
