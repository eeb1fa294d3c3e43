//! Twenty minutes of mixed load on the large catalog, to see errors and growth.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::json;

use super::cards::{self, Card};
use super::catalog::LARGE;
use super::load::Request;
use super::registry::{Registry, V3};
use super::{Bench, heading, process};

const MINUTES: u64 = 20;
const EDITED: usize = 2000;
const CLIENTS: u64 = 4;
/// Each client waits this long between requests, so that the load does not depend on the machine.
const PAUSE: Duration = Duration::from_millis(10);

pub fn run(bench: &Bench) -> Result<()> {
    let registry = Registry::start(bench, LARGE, &[])?;
    let (target, answered, began) = (&registry.target, &AtomicU64::new(0), Instant::now());
    heading(&["Minute", "Requests so far", "Memory, MiB"]);
    std::thread::scope(|scope| {
        let client = |seed| {
            let random = &mut StdRng::seed_from_u64(seed);
            while began.elapsed().as_secs() < 60 * MINUTES {
                target.send(&request(random))?;
                answered.fetch_add(1, Ordering::Relaxed);
                std::thread::sleep(PAUSE);
            }
            anyhow::Ok(())
        };
        let clients: Vec<_> = (0..CLIENTS).map(|seed| scope.spawn(move || client(seed))).collect();
        for minute in (2..=MINUTES).step_by(2).take_while(|_| clients.iter().all(|client| !client.is_finished())) {
            std::thread::sleep(Duration::from_secs(60 * minute).saturating_sub(began.elapsed()));
            println!("| {minute} | {} | {:.0} |", answered.load(Ordering::Relaxed), process::memory_mib(target.pid)?.0);
        }
        clients.into_iter().try_for_each(|client| client.join().expect("no client panics"))
    })
}

/// One in ten is a write. It changes one of a few entries, so that the catalog itself soon stops growing.
fn request(random: &mut StdRng) -> Request {
    let Card { group, id, skills, .. } = Card::numbered(random.random_range(0..LARGE));
    let word = cards::word(random);
    match random.random_range(0..10) {
        0 => {
            let Card { group, id, .. } = Card::numbered(random.random_range(0..EDITED));
            let labels = json!({"labels": {"mark": word}, "description": format!("Now about {word}")});
            Request { method: Method::PUT, ..Request::post(format!("{V3}/groups/{group}/artifacts/{id}"), &labels) }
        }
        1 => Request::get(format!("/api/v1/search?q={word}+{}", cards::word(random))),
        2 => Request::get(format!("/.well-known/agents?skill={}", skills[0])),
        3 => Request::get(format!("/.well-known/agents?name={word}")),
        4 => Request::get(format!("{V3}/search/artifacts?labels=mark:{word}")),
        5 => Request::get(format!("/v1/projects/-/locations/global/agents?pageSize=20&filter=skills.id:{}", skills[0])),
        6 => Request::get(format!("/.well-known/ard/agents?filter=capabilities%3D{}", skills[0])),
        7 => {
            let call = json!({"name": "search", "arguments": {"query": word}});
            let request =
                Request::post("/mcp", &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}));
            request.header("Accept", "application/json, text/event-stream")
        }
        _ => Request::get(format!("/.well-known/agents/{group}/{id}")),
    }
}
