//! What it costs to follow many agents, health included, while a tenth of them hang.
//!
//! Each agent has a loopback address of its own, and so a connection of its own. Half of them send an ETag.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::cards::Card;
use super::load::{Request, Target};
use super::registry::Registry;
use super::{Bench, heading, median, process};

/// With the usual `--seconds 3`, that makes 10,000 agents on a 30-second interval. Fewer seconds keep the rate of reads.
const AGENTS_IN_THREE_SECONDS: usize = 10_000;
const INTERVALS_IN_A_SECOND: u32 = 10;

#[derive(Default)]
struct Fleet {
    a_tenth_hangs: AtomicBool,
    closes_connections: AtomicBool,
    answered: AtomicUsize,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (agents, seconds) =
        (AGENTS_IN_THREE_SECONDS * bench.seconds as usize / 3, INTERVALS_IN_A_SECOND * bench.seconds);
    let (interval, port) = (Duration::from_secs(seconds.into()), process::free_port()?);
    let needed = 3 * agents as u64;
    ensure!(rlimit::increase_nofile_limit(needed)? >= needed, "this takes a limit of {needed} open files");
    let address = |number: usize| SocketAddr::from((Ipv4Addr::from(0x7f01_0001 + number as u32), port));
    let (runtime, fleet) =
        (tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?, Arc::default());
    for number in 0..agents {
        runtime.spawn(serve(runtime.block_on(TcpListener::bind(address(number)))?, number, Arc::clone(&fleet)));
    }
    let registry = Registry::start(bench, 0, &[])?;
    let target = &registry.target;
    target.send_many(agents, 32, |number| {
        let request = json!({"url": format!("http://{}", address(number)), "id": format!("a{number}"), "intervalSeconds": seconds});
        Request::post("/api/v1/groups/fleet/registrations", &request)
    })?;
    fleet.a_tenth_hangs.store(true, Relaxed);

    println!("{agents} agents, each read every {seconds} s.\n");
    heading(&["The agents", "Of a core", "Reads a second", "Memory"]);
    for (manner, closes) in [("keep connections open", false), ("close each connection", true)] {
        fleet.closes_connections.store(closes, Relaxed);
        std::thread::sleep(interval);
        let runs = (0..bench.runs).map(|_| measure(target, &fleet, interval)).collect::<Result<Vec<_>>>()?;
        let (share, rate) =
            (median(runs.iter().map(|run| run.0).collect()), median(runs.iter().map(|run| run.1).collect()));
        // Too few would mean that the hanging hold up the others, and too many that probes are sent as well.
        let due = 0.9 * agents as f64 / f64::from(seconds);
        ensure!((0.8 * due..1.2 * due).contains(&rate), "{rate:.0} reads a second were answered, and {due:.0} are due");
        println!("| {manner} | {:.1}% | {rate:.0} | {:.0} MiB |", share * 100.0, process::memory_mib(target.pid)?.0);
    }
    let count = |path: &str| anyhow::Ok(target.json(&Request::get(path))?["count"].as_u64().unwrap_or(0) as usize);
    let hanging = agents.div_ceil(10);
    ensure!(count("/api/v1/sources?state=failing&limit=0")? == hanging, "not just the hanging sources fail");
    ensure!(count("/.well-known/agents?healthy=true")? == agents - hanging, "not just the others are healthy");
    ensure!(count("/apis/registry/v3/search/versions?limit=1")? == agents, "an unchanged card became a version");
    Ok(())
}

/// The share of a core that the server used, and the reads that were answered in a second.
fn measure(target: &Target, fleet: &Fleet, interval: Duration) -> Result<(f64, f64)> {
    let (began, cpu, answered) = (Instant::now(), process::cpu_micros(target.pid)?, fleet.answered.load(Relaxed));
    std::thread::sleep(interval);
    let seconds = began.elapsed().as_secs_f64();
    Ok((
        (process::cpu_micros(target.pid)? - cpu) / 1e6 / seconds,
        (fleet.answered.load(Relaxed) - answered) as f64 / seconds,
    ))
}

async fn serve(listener: TcpListener, number: usize, fleet: Arc<Fleet>) -> std::io::Result<()> {
    let mut document = Card::numbered(number).json;
    let url = format!("http://{}", listener.local_addr()?);
    document["supportedInterfaces"] = json!([{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}]);
    let body: Arc<str> = document.to_string().into();
    loop {
        tokio::spawn(converse(listener.accept().await?.0, number, body.clone(), fleet.clone()));
    }
}

async fn converse(stream: TcpStream, number: usize, body: Arc<str>, fleet: Arc<Fleet>) -> std::io::Result<()> {
    let mut stream = BufReader::with_capacity(512, stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        if number.is_multiple_of(10) && fleet.a_tenth_hangs.load(Relaxed) {
            return stream.read_to_string(&mut head).await.map(drop);
        }
        let closes = fleet.closes_connections.load(Relaxed);
        let (status, body) = if head.contains("if-none-match") { ("304 Not Modified", "") } else { ("200 OK", &*body) };
        let tag = if number.is_multiple_of(2) { "" } else { "ETag: \"1\"\r\n" };
        let connection = if closes { "Connection: close\r\n" } else { "" };
        let reply = format!("HTTP/1.1 {status}\r\n{tag}{connection}Content-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(reply.as_bytes()).await?;
        fleet.answered.fetch_add(1, Relaxed);
        if closes {
            return Ok(());
        }
    }
}
