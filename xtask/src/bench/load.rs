//! Sends requests with `wrk`, and takes the server's CPU time for each.

use std::fmt;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::Value;

use super::process::{self, LOAD_CORE};
use super::{Bench, median};

/// In a timed request, it is replaced by digits that no other request has.
pub const UNIQUE: &str = "@unique-mark@";
pub const READERS: u32 = 32;

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub path: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

/// A running server on loopback.
#[derive(Clone)]
pub struct Target {
    pub url: String,
    pub pid: u32,
    /// Sent with every request as a bearer token.
    pub token: Option<String>,
}

/// Medians of several runs.
#[derive(Clone, Copy)]
pub struct Measure {
    /// The server's CPU time for one request.
    pub cpu_micros: f64,
    pub per_second: f64,
    pub p99_millis: f64,
    /// Answered in all runs together.
    pub requests: u64,
}

impl Request {
    pub fn get(path: impl Into<String>) -> Self {
        Self { method: Method::GET, path: path.into(), headers: Vec::new(), body: String::new() }
    }

    pub fn post(path: impl Into<String>, body: &Value) -> Self {
        Self { method: Method::POST, body: body.to_string(), ..Self::get(path) }
            .header("Content-Type", "application/json")
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn on_the_wire(&self, target: &Target) -> String {
        let Self { method, path, body, .. } = self;
        let mut headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        headers.extend(target.token.iter().map(|token| format!("Authorization: Bearer {token}\r\n")));
        headers.extend((!body.is_empty()).then(|| format!("Content-Length: {}\r\n", body.len())));
        format!("{method} {path} HTTP/1.1\r\nHost: {}\r\n{headers}\r\n{body}", target.url.trim_start_matches("http://"))
    }
}

impl Target {
    pub fn new(url: String, pid: u32) -> Self {
        Self { url, pid, token: None }
    }

    pub fn with_token(&self, token: &str) -> Self {
        Self { token: Some(token.to_owned()), ..self.clone() }
    }

    /// The body of a reply that must be a success.
    pub fn send(&self, request: &Request) -> Result<Vec<u8>> {
        static CLIENT: LazyLock<reqwest::blocking::Client> = LazyLock::new(|| {
            reqwest::blocking::Client::builder().no_proxy().timeout(None).build().expect("the client is plain")
        });
        let builder = CLIENT.request(request.method.clone(), format!("{}{}", self.url, request.path));
        let builder = request.headers.iter().fold(builder, |builder, (name, value)| builder.header(*name, value));
        let builder = self.token.iter().fold(builder, |builder, token| builder.bearer_auth(token));
        let response = builder.body(request.body.clone()).send()?;
        let (status, body) = (response.status(), response.bytes()?);
        ensure!(
            status.is_success(),
            "{} {}: {status} {}",
            request.method,
            request.path,
            String::from_utf8_lossy(&body)
        );
        Ok(body.into())
    }

    pub fn json(&self, request: &Request) -> Result<Value> {
        Ok(serde_json::from_slice(&self.send(request)?)?)
    }

    /// Sends request number 0, 1 and so on up to `count`, from several threads.
    pub fn send_many(&self, count: usize, threads: usize, request: impl Fn(usize) -> Request + Sync) -> Result<()> {
        let request = &request;
        std::thread::scope(|scope| {
            let share = |first| {
                scope.spawn(move || {
                    (first..count).step_by(threads).try_for_each(|number| self.send(&request(number)).map(drop))
                })
            };
            let senders: Vec<_> = (0..threads).map(share).collect();
            senders.into_iter().try_for_each(|sender| sender.join().expect("a sender does not panic"))
        })
    }
}

impl Bench {
    /// Any error voids the measure.
    pub fn measure(&self, target: &Target, requests: &[Request], connections: u32) -> Result<Measure> {
        let [measure] = self.measure_in_turn([(target, requests)], connections)?;
        Ok(measure)
    }

    pub fn measure_in_turn<const N: usize>(
        &self,
        loads: [(&Target, &[Request]); N],
        connections: u32,
    ) -> Result<[Measure; N]> {
        self.in_turn(loads, |target, requests| self.run_once(target, requests, connections))
    }

    /// The runs of several servers alternate, so that a slow spell of the machine hits them alike.
    pub fn in_turn<Load: ?Sized, const N: usize>(
        &self,
        loads: [(&Target, &Load); N],
        run_once: impl Fn(&Target, &Load) -> Result<Measure>,
    ) -> Result<[Measure; N]> {
        let mut runs = [const { Vec::new() }; N];
        for _ in 0..self.runs {
            for ((target, load), runs) in loads.iter().zip(&mut runs) {
                process::wait_until_idle(target.pid)?;
                runs.push(run_once(target, load)?);
            }
        }
        Ok(runs.map(|runs| {
            let middle = |figure: fn(&Measure) -> f64| median(runs.iter().map(figure).collect());
            Measure {
                cpu_micros: middle(|run| run.cpu_micros),
                per_second: middle(|run| run.per_second),
                p99_millis: middle(|run| run.p99_millis),
                requests: runs.iter().map(|run| run.requests).sum(),
            }
        }))
    }

    /// One run, on a server that has other work.
    pub fn measure_while_busy(&self, target: &Target, requests: &[Request]) -> Result<Measure> {
        self.run_once(target, requests, READERS)
    }

    fn run_once(&self, target: &Target, requests: &[Request], connections: u32) -> Result<Measure> {
        static RUN: AtomicU32 = AtomicU32::new(0);
        let folder = tempfile::tempdir()?;
        let (script, list) = (folder.path().join("requests.lua"), folder.path().join("requests"));
        std::fs::write(&script, include_str!("requests.lua"))?;
        let framed =
            requests.iter().map(|request| request.on_the_wire(target)).map(|text| format!("{}\n{text}", text.len()));
        std::fs::write(&list, framed.collect::<String>())?;
        let mut wrk = process::pinned(LOAD_CORE, "wrk");
        wrk.args(["-t1", &format!("-c{connections}"), &format!("-d{}s", self.seconds), "--timeout", "60s", "-s"])
            .arg(script);
        wrk.args([&target.url, "--"]).arg(list).arg(RUN.fetch_add(1, Ordering::Relaxed).to_string());

        let (output, cpu) = process::output_and_cpu_micros(&mut wrk, target.pid)?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let result = printed.lines().find_map(|line| line.strip_prefix("result "));
        let result = result.with_context(|| format!("wrk failed: {}", String::from_utf8_lossy(&output.stderr)))?;
        let figures = result.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
        let [answered, errors, micros, p99] = figures[..] else { anyhow::bail!("wrk printed {result}") };
        ensure!(errors == 0.0 && answered > 0.0, "{errors} errors in {answered} requests such as {}", requests[0].path);
        Ok(Measure {
            cpu_micros: cpu / answered,
            per_second: answered / micros * 1e6,
            p99_millis: p99 / 1e3,
            requests: answered as u64,
        })
    }
}

impl Measure {
    /// The cells that it prints as.
    pub const COLUMNS: &str = "CPU µs | Per second | p99 ms";
}

impl fmt::Display for Measure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.1} | {:.0} | {:.1}", self.cpu_micros, self.per_second, self.p99_millis)
    }
}
