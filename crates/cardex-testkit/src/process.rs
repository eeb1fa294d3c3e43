//! A real `cardex serve` on a free loopback port.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Dropping it kills the process, as `kill -9` does.
pub struct Server {
    pub url: String,
    child: Child,
    log: NamedTempFile,
}

/// A command that no setting of the surrounding shell reaches, and that downloads no model.
pub fn clean_command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    // Client commands, the trace exporter and curl would send even requests for loopback to a proxy.
    let is_setting = |name: &String| {
        ["CARDEX_", "APICURIO_", "QUARKUS_", "OTEL_"].iter().any(|prefix| name.starts_with(prefix))
            || name.to_ascii_lowercase().ends_with("_proxy")
    };
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_setting) {
        command.env_remove(name);
    }
    command.env("CARDEX_SEARCH_MODEL", "off").env("XDG_CONFIG_HOME", "/nonexistent");
    command
}

/// Sends a signal to a process that the test started.
pub fn signal(id: u32, name: &str) -> Result<()> {
    ensure!(Command::new("sh").arg("-c").arg(format!("kill -s {name} {id}")).status()?.success(), "kill failed");
    if name == "STOP" {
        // Its other threads run on until the one that got the signal has had its turn.
        crate::eventually("every thread has stopped", || is_stopped(id));
    }
    Ok(())
}

/// Always true where there is no `/proc` to tell.
fn is_stopped(id: u32) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let mut states = threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("status")).ok());
    states.all(|status| status.contains("State:\tT"))
}

impl Server {
    /// `command` is `cardex serve` with its storage flags. Returns once the server is ready, or with its log.
    pub fn start(command: &mut Command) -> Result<Self> {
        let log = NamedTempFile::new()?;
        if command.get_args().all(|argument| argument != "--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = command.stderr(File::create(&log)?).spawn().context("cannot start cardex")?;
        let mut greeting = BufReader::new(child.stdout.take().context("no output")?).lines();
        let mut server = Self { url: String::new(), child, log };
        let url = greeting.find_map(|line| Some(line.ok()?.strip_prefix("Cardex is listening on ")?.to_owned()));
        server.url = url.with_context(|| format!("cardex did not start: {}", server.log()))?;
        Ok(server)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// What it has written to standard error.
    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// Sends a signal such as `TERM` or `STOP`.
    pub fn signal(&self, name: &str) -> Result<()> {
        signal(self.id(), name)
    }

    pub fn wait(&mut self) -> Result<ExitStatus> {
        Ok(self.child.wait()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
