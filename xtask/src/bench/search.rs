//! Ranked search, and what its model costs.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::Value;

use super::cards::{self, Card};
use super::catalog::{LARGE, USUAL};
use super::load::{Measure, Request, Target};
use super::registry::Registry;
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

/// What embedding with the default model takes, and takes from others. It is downloaded if need be.
pub fn model(bench: &Bench) -> Result<()> {
    let by_id = |card: Card| Request::get(format!("/.well-known/agents/{}/{}", card.group, card.id));
    let reads: Vec<_> = (0..QUERIES).map(Card::numbered).map(by_id).collect();
    heading(&["Model", "Median read, µs", "Memory, MiB", "CPU ms to embed a card"]);
    for model in ["off", MODEL] {
        let registry = Registry::start(bench, USUAL, &[(SETTING, model)])?;
        let target = &registry.target;
        let before = wait_for(target, |status| status["state"] == "off" || status["embedded"] != 0)?;
        let (began, cpu, mut times) = (Instant::now(), process::cpu_micros(target.pid)?, Vec::new());
        // Reads come at a pace that leaves the core to the model, which each then has to take it from.
        for read in reads.iter().cycle().take_while(|_| began.elapsed().as_secs() < (bench.seconds * bench.runs).into())
        {
            std::thread::sleep(Duration::from_millis(2));
            let sent = Instant::now();
            target.send(read)?;
            times.push(sent.elapsed().as_secs_f64() * 1e6);
        }
        let embedded = |status: &Value| status["embedded"].as_f64().unwrap_or(0.0);
        let cards = embedded(&wait_for(target, |_| true)?) - embedded(&before);
        let cost = if cards > 0.0 { (process::cpu_micros(target.pid)? - cpu) / cards / 1e3 } else { 0.0 };
        println!("| {model} | {:.0} | {:.0} | {cost:.1} |", super::median(times), process::memory_mib(target.pid)?.0);
    }
    Ok(())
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
