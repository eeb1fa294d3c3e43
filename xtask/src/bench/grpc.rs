//! Unary gRPC calls, sent by `h2load` since `wrk` has no HTTP/2.

use anyhow::{Context, Result, ensure};

use super::Bench;
use super::load::{Measure, READERS, Target};
use super::process::{self, LOAD_CORE};

const SEND_MESSAGE: &str = "/lf.a2a.v1.A2AService/SendMessage";
const CONNECTIONS: u32 = 4;

/// A `SendMessage` of one text, as a gRPC frame.
pub struct Call(Vec<u8>);

impl Call {
    pub fn new(tenant: &str, text: &str) -> Self {
        const ROLE_USER: [u8; 2] = [4 << 3, 1];
        let message = [&field(1, b"m")[..], &ROLE_USER, &field(5, &field(1, text.as_bytes()))].concat();
        let request = [field(1, tenant.as_bytes()), field(2, &message)].concat();
        Self([&[0][..], &(request.len() as u32).to_be_bytes(), &request].concat())
    }

    /// The frame that answers it, which is empty after an error.
    pub fn send(&self, target: &Target) -> Result<Vec<u8>> {
        let client = reqwest::blocking::Client::builder().no_proxy().http2_prior_knowledge().build()?;
        let request = client.post(format!("{}{SEND_MESSAGE}", target.url)).body(self.0.clone());
        let request = headers(target).fold(request, |request, (name, value)| request.header(name, value));
        Ok(request.send()?.error_for_status()?.bytes()?.into())
    }

    /// One run, with as many calls under way as `wrk` has connections.
    pub fn measure(&self, bench: &Bench, target: &Target) -> Result<Measure> {
        let folder = tempfile::tempdir()?;
        let (frame, log) = (folder.path().join("frame"), folder.path().join("log"));
        std::fs::write(&frame, &self.0)?;
        let mut h2load = process::pinned(LOAD_CORE, "h2load");
        h2load.args([
            format!("-c{CONNECTIONS}"),
            format!("-m{}", READERS / CONNECTIONS),
            format!("-D{}", bench.seconds),
        ]);
        h2load.args(headers(target).map(|(name, value)| format!("--header={name}: {value}")));
        h2load.arg("--data").arg(frame).arg("--log-file").arg(&log).arg(format!("{}{SEND_MESSAGE}", target.url));

        let (output, cpu) = process::output_and_cpu_micros(&mut h2load, target.pid)?;
        ensure!(output.status.success(), "h2load failed: {}", String::from_utf8_lossy(&output.stderr));
        let micros = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
            [_, "200", micros] => Ok(micros.parse::<u32>()?),
            _ => anyhow::bail!("a call failed: {line}"),
        };
        let mut times = std::fs::read_to_string(log)?.lines().map(micros).collect::<Result<Vec<_>>>()?;
        times.sort_unstable();
        let (answered, p99) = (times.len() as f64, times.get(times.len() * 99 / 100).context("no call was answered")?);
        Ok(Measure {
            cpu_micros: cpu / answered,
            per_second: answered / f64::from(bench.seconds),
            p99_millis: f64::from(*p99) / 1e3,
            requests: times.len() as u64,
        })
    }
}

fn headers(target: &Target) -> impl Iterator<Item = (&'static str, String)> {
    let always = [("content-type", "application/grpc".into()), ("te", "trailers".into())];
    always.into_iter().chain(target.token.iter().map(|token| ("authorization", format!("Bearer {token}"))))
}

/// A protobuf field that holds fewer than 128 bytes, so that its length takes one.
fn field(number: u8, bytes: &[u8]) -> Vec<u8> {
    let length = i8::try_from(bytes.len()).expect("the texts are short");
    [&[number << 3 | 2, length as u8][..], bytes].concat()
}
