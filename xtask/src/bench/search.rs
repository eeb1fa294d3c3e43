//! Ranked search, and what its model costs.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;

use super::cards::{self, Card};
use super::catalog::{LARGE, USUAL};
use super::load::{Measure, Request, Target};
use super::process::{LOAD_CORE, SERVER_CORE};
use super::registry::{Registry, publish_request};
use super::{Bench, heading, process};

pub const SETTING: &str = "CARDEX_SEARCH_MODEL";
pub const MODEL: &str = "Xenova/all-MiniLM-L6-v2";
const QUERIES: usize = 200;

/// By words, and with vectors from a stand-in model, which gives every card its own in seconds.
pub fn at_scale(bench: &Bench) -> Result<()> {
    let (folder, random) = (tempfile::tempdir()?, &mut StdRng::seed_from_u64(4));
    let words: BTreeSet<_> = (0..LARGE).map(|_| cards::word(random)).collect();
    cardex_testkit::model::write(folder.path(), &Vec::from_iter(words))?;
    heading(&["Of 100000, one at a time", Measure::COLUMNS, "Memory, MiB"]);
    for (name, model) in [("by words", "off"), ("with stand-in vectors", &folder.path().to_string_lossy())] {
        let registry = Registry::start(bench, LARGE, &[(SETTING, model)])?;
        wait_for(&registry.target, |status| status["state"] == "off" || status["embedded"] == LARGE)?;
        for length in [3, 12] {
            let measure = bench.measure(&registry.target, &queries(&registry.target, length)?, 1)?;
            println!("| {length} words, {name} | {measure} | {:.0} |", process::memory_mib(registry.target.pid)?.0);
        }
    }
    Ok(())
}

/// What the default model takes for a query and for a card, and takes from others. It is downloaded if need be.
pub fn model(bench: &Bench) -> Result<()> {
    let small = Registry::start(bench, 0, &[(SETTING, MODEL)])?;
    small.target.send(&publish_request(&Card::numbered(0)))?;
    wait_for(&small.target, |status| status["embedded"] == 1)?;
    heading(&["A query's embedding", Measure::COLUMNS]);
    for text in ["convert money", "Can you find me a tool that converts dollars to euros for my trip next week?"] {
        let query = Request::get(format!("/api/v1/search?q={}", text.replace(' ', "+")));
        println!("| {} words | {} |", text.split(' ').count(), bench.measure(&small.target, &[query], 1)?);
    }

    let (idle, busy) = (Registry::start(bench, USUAL, &[])?, Registry::start(bench, USUAL, &[(SETTING, MODEL)])?);
    let (idle, busy) = (&idle.target, &busy.target);
    // The first cards are embedded on saved-up time, at normal priority.
    let before = wait_for(busy, |status| status["embedded"].as_u64() > Some(200))?;
    let cpu = process::cpu_micros(busy.pid)?;
    std::thread::sleep(Duration::from_secs(bench.seconds.into()));
    let embedded = |status: &Value| status["embedded"].as_f64().unwrap_or(0.0);
    let cost = (process::cpu_micros(busy.pid)? - cpu) / (embedded(&wait_for(busy, |_| true)?) - embedded(&before));

    // Left free, this thread would share the core of an idle server, and its reads would seem quicker for it.
    process::move_to(LOAD_CORE)?;
    // The two take short turns on one core, so that a slow spell of the machine hits them alike.
    let by_id = |card: Card| Request::get(format!("/.well-known/agents/{}/{}", card.group, card.id));
    let (reads, mut times) = (Vec::from_iter((0..QUERIES).map(Card::numbered).map(by_id)), [Vec::new(), Vec::new()]);
    for _ in 0..10 * bench.seconds * bench.runs {
        for ((name, target), times) in [("STOP", idle), ("CONT", busy)].into_iter().zip(&mut times) {
            cardex_testkit::process::signal(busy.pid, name)?;
            times.extend(latencies(target, &reads)?);
        }
    }
    process::move_to(&format!("{SERVER_CORE},{LOAD_CORE}"))?;
    ensure!(wait_for(busy, |_| true)?["embedded"] != USUAL, "the embedding ended before the reads did");
    let ([without, with], memory) = (times.map(super::median), process::memory_mib(busy.pid)?.0);
    println!("\nThe median read takes {without:.1} µs, and {with:.1} µs while {USUAL} cards are embedded.");
    println!("A card costs {:.1} ms of CPU, and the server takes {memory:.0} MiB.", cost / 1e3);
    Ok(())
}

/// In µs, on a plain connection, since a client library would take longer than the server does.
fn latencies(target: &Target, reads: &[Request]) -> Result<Vec<f64>> {
    let host = target.url.trim_start_matches("http://");
    let (mut connection, mut reply, mut times) = (TcpStream::connect(host)?, vec![0; 1 << 16], Vec::new());
    for read in reads {
        // The pause leaves the core to the model, which each read then has to take it from.
        std::thread::sleep(Duration::from_micros(300));
        let (request, sent) = (format!("GET {} HTTP/1.1\r\nHost: {host}\r\n\r\n", read.path), Instant::now());
        connection.write_all(request.as_bytes())?;
        let length = connection.read(&mut reply)?;
        times.push(sent.elapsed().as_secs_f64() * 1e6);
        ensure!(
            reply.starts_with(b"HTTP/1.1 200") && reply[..length].ends_with(b"}"),
            "a wrong answer to {}",
            read.path
        );
    }
    Ok(times)
}

/// The first words of cards' descriptions. Each must find something, and a long one its own card first.
fn queries(target: &Target, length: usize) -> Result<Vec<Request>> {
    let query = |card: Card| {
        let words: Vec<_> = card.json["description"].as_str().unwrap_or_default().split(' ').take(length).collect();
        let request = Request::get(format!("/api/v1/search?q={}", words.join("+")));
        let first = &target.json(&request)?["hits"][0]["artifactId"];
        ensure!(first.is_string() && (length < 10 || *first == card.id), "{} gave {first}", request.path);
        Ok(request)
    };
    (0..QUERIES).map(Card::numbered).map(query).collect()
}

fn wait_for(target: &Target, reached: impl Fn(&Value) -> bool) -> Result<Value> {
    loop {
        let status = target.json(&Request::get("/api/v1/search/status"))?;
        ensure!(status["state"] != "failed", "{}", status["problem"]);
        if reached(&status) {
            return Ok(status);
        }
        std::thread::sleep(Duration::from_millis(500));
    }
}
