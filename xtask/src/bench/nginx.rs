//! nginx sending the same bytes as files: the ceiling that reads are held against.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::load::{Measure, READERS, Request, Target};
use super::process::{self, Running, SERVER_CORE};
use super::{Bench, heading};

/// Slower reads are sent one at a time. Side by side, none might end within a run.
const SLOW: Duration = Duration::from_millis(20);

pub struct Nginx {
    pub target: Target,
    _process: Running,
    _folder: TempDir,
}

impl Nginx {
    /// One process without an access log. `server` is the inside of its `server` block, and `http` goes beside that.
    pub fn start(core: &str, folder: TempDir, http: &str, server: &str) -> Result<Self> {
        Self::listening("", core, folder, http, server)
    }

    pub fn start_with_http2(core: &str, folder: TempDir, http: &str, server: &str) -> Result<Self> {
        Self::listening("http2", core, folder, http, server)
    }

    fn listening(protocol: &str, core: &str, folder: TempDir, http: &str, server: &str) -> Result<Self> {
        let port = process::free_port()?;
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;")).concat();
        let configuration = format!(
            "daemon off; master_process off; user root; pid nginx.pid; events {{ worker_connections 4096; }}
            http {{
                access_log off; keepalive_requests 100000000; default_type application/json; {temporary} {http}
                server {{ listen 127.0.0.1:{port} {protocol}; {server} }}
            }}"
        );
        std::fs::write(folder.path().join("nginx.conf"), configuration)?;
        // Its cache keeps every file open.
        let mut command = process::pinned(core, "sh");
        command.args([
            "-c",
            r#"ulimit -n "$(ulimit -Hn)"; PATH="$PATH:/usr/sbin" exec nginx -e stderr -c nginx.conf -p "$0""#,
        ]);
        let process = Running::listening(command.arg(folder.path()), port)?;
        Ok(Self {
            target: Target::new(format!("http://127.0.0.1:{port}"), process.0.id()),
            _process: process,
            _folder: folder,
        })
    }

    /// Also returns the request for each body.
    pub fn serving(bodies: &[Vec<u8>]) -> Result<(Self, Vec<Request>)> {
        let folder = tempfile::tempdir()?;
        write_files(&folder.path().join("files"), bodies)?;
        let cache = "open_file_cache max=20000 inactive=1h; open_file_cache_valid 1h;";
        let nginx = Self::start(SERVER_CORE, folder, cache, "root files;")?;
        let requests: Vec<_> = (0..bodies.len()).map(|number| Request::get(format!("/{number}"))).collect();
        for (request, body) in requests.iter().zip(bodies) {
            ensure!(nginx.target.send(request)? == *body, "nginx sent other bytes for {}", request.path);
        }
        Ok((nginx, requests))
    }
}

/// The head of the table that [`Bench::beside_nginx`] prints rows of.
pub fn comparison_heading() {
    heading(&["Operation", "Bytes", Measure::COLUMNS, &format!("nginx {}", Measure::COLUMNS), "Of nginx"]);
}

impl Bench {
    /// Checks the answer to each request, then times them and nginx sending those answers. Returns ours, then nginx's.
    pub fn beside_nginx(
        &self,
        operation: &str,
        target: &Target,
        requests: &[Request],
        check: impl Fn(usize, &[u8]) -> Result<()>,
    ) -> Result<[Measure; 2]> {
        let answer = |(index, request): (usize, &Request)| {
            let body = target.send(request)?;
            check(index, &body).with_context(|| format!("a wrong answer to {}", request.path)).map(|()| body)
        };
        let bodies: Vec<_> = requests.iter().enumerate().map(answer).collect::<Result<_>>()?;
        let (nginx, files) = Nginx::serving(&bodies)?;
        let [ours, theirs] = match is_slow(target, &requests[0])? {
            false => self.measure_in_turn([(target, requests), (&nginx.target, &files)], READERS)?,
            true => [self.measure(target, requests, 1)?, self.measure(&nginx.target, &files, READERS)?],
        };
        let bytes = bodies.iter().map(Vec::len).sum::<usize>() / bodies.len();
        let share = theirs.cpu_micros / ours.cpu_micros;
        let digits = (1.0 - share.log10().floor()).max(2.0) as usize;
        println!("| {operation} | {bytes} | {ours} | {theirs} | {share:.digits$} |");
        Ok([ours, theirs])
    }
}

pub fn is_slow(target: &Target, request: &Request) -> Result<bool> {
    // The first may build an index.
    target.send(request)?;
    let began = Instant::now();
    target.send(request).map(|_| began.elapsed() > SLOW)
}

fn write_files(folder: &Path, bodies: &[Vec<u8>]) -> Result<()> {
    std::fs::create_dir(folder)?;
    Ok(bodies
        .iter()
        .enumerate()
        .try_for_each(|(number, body)| std::fs::write(folder.join(number.to_string()), body))?)
}
