//! What it costs to follow many agents, health included, while a tenth of them hang.
//!
//! Each two agents have a loopback address of their own, and so connections of their own. Half of them send an ETag.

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
const INTERVAL_FOR_EACH_SECOND: u32 = 10;
/// With one, the mock would need more than the 20,000 open files that a container commonly allows.
const AGENTS_ON_A_HOST: usize = 2;

#[derive(Default)]
struct Fleet {
    a_tenth_hangs: AtomicBool,
    closes_connections: AtomicBool,
    answered: AtomicUsize,
}

pub fn run(bench: &Bench) -> Result<()> {
    let (agents, seconds) =
        (AGENTS_IN_THREE_SECONDS * bench.seconds as usize / 3, INTERVAL_FOR_EACH_SECOND * bench.seconds);
    let (interval, port) = (Duration::from_secs(seconds.into()), process::free_port()?);
    let needed = (agents + agents / AGENTS_ON_A_HOST + 1000) as u64;
    ensure!(rlimit::increase_nofile_limit(needed)? >= needed, "this takes a limit of {needed} open files");
    let address =
        |number: usize| SocketAddr::from((Ipv4Addr::from(0x7f01_0001 + (number / AGENTS_ON_A_HOST) as u32), port));
    let (runtime, fleet) =
        (tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?, Arc::default());
    for number in (0..agents).step_by(AGENTS_ON_A_HOST) {
        runtime.spawn(serve(runtime.block_on(TcpListener::bind(address(number)))?, number, Arc::clone(&fleet)));
    }
    let registry = Registry::start(bench, 0, &[])?;
    let target = &registry.target;
    target.send_many(agents, 32, |number| {
        let request = json!({"url": format!("http://{}/{number}", address(number)), "id": format!("a{number}"), "intervalSeconds": seconds});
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
    // An agent is down only after several timeouts, which a short run does not last for.
    let deadline = Instant::now() + 8 * interval;
    while count("/.well-known/agents?healthy=true")? != agents - hanging && Instant::now() < deadline {
        std::thread::sleep(Duration::from_secs(1));
    }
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

async fn serve(listener: TcpListener, first: usize, fleet: Arc<Fleet>) -> std::io::Result<()> {
    let url = format!("http://{}", listener.local_addr()?);
    let card = |number| {
        let mut card = Card::numbered(number).json;
        card["supportedInterfaces"][0]["url"] = format!("{url}/{number}").into();
        card.to_string()
    };
    let cards: Arc<[String]> = (first..first + AGENTS_ON_A_HOST).map(card).collect();
    loop {
        tokio::spawn(converse(listener.accept().await?.0, cards.clone(), fleet.clone()));
    }
}

async fn converse(stream: TcpStream, cards: Arc<[String]>, fleet: Arc<Fleet>) -> std::io::Result<()> {
    let mut stream = BufReader::with_capacity(512, stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if stream.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        let Some(Ok(number)) = head.split('/').nth(1).map(str::parse::<usize>) else { return Ok(()) };
        let body = &cards[number % AGENTS_ON_A_HOST];
        if number.is_multiple_of(10) && fleet.a_tenth_hangs.load(Relaxed) {
            return stream.read_to_string(&mut head).await.map(drop);
        }
        let closes = fleet.closes_connections.load(Relaxed);
        let (status, body) =
            if head.contains("if-none-match") { ("304 Not Modified", "") } else { ("200 OK", body.as_str()) };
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
