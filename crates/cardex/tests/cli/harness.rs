//! A folder to work in, with servers and commands that run there.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use cardex_testkit::eventually;
use cardex_testkit::process::{Server, clean_command};
use serde_json::Value;
use tempfile::TempDir;

const CARDEX: &str = env!("CARGO_BIN_EXE_cardex");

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

pub enum Typed<'a> {
    Seen(&'a str),
    /// Once the program has switched the echo off.
    Unseen(&'a str),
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
        self.program(CARDEX, arguments)
    }

    /// A script that finds `cardex` on its path.
    pub fn shell(&self, script: &str) -> Command {
        let (mut shell, folder) = (self.program("sh", &["-c", script, "sh"]), Path::new(CARDEX).parent().unwrap());
        shell.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())).env("SHELL", "/bin/sh");
        shell
    }

    fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = clean_command(program);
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
        child.wait_with_output().unwrap().into()
    }

    /// Runs a script on a terminal, and types a line. All that the terminal shows is `out`.
    /// `None` where there is no `script` to make a terminal.
    pub fn at_terminal(&self, script: &str, typed: Typed) -> Option<Ran> {
        is_installed("script").then_some(())?;
        let mut shell = self.shell(r#"exec script -qefc "tty; $1" /dev/null"#);
        let mut child = shell.arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut screen, mut keys) = (BufReader::new(child.stdout.take().unwrap()), child.stdin.take().unwrap());
        let (mut device, mut out) = (String::new(), String::new());
        screen.read_line(&mut device).unwrap();
        if let Typed::Unseen(_) = typed {
            let modes = || Command::new("stty").args(["-a", "-F", device.trim()]).output().unwrap().stdout;
            eventually("the echo is off", || String::from_utf8_lossy(&modes()).contains(" -echo "));
        }
        let (Typed::Seen(line) | Typed::Unseen(line)) = typed;
        writeln!(keys, "{line}").unwrap();
        screen.read_to_string(&mut out).unwrap();
        Some(Ran { status: child.wait().unwrap().code().unwrap(), out, err: String::new() })
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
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

/// A machine with only Rust may lack it, and what needs it is then left out.
fn is_installed(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

pub fn http() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}
